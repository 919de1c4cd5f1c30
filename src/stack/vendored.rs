//! Tells a vendored service: a local module that names itself in its `locals`.

use super::{Kind, Module};
use crate::repo::{Directory, Repo};

/// The argument by which a service from a template picks the manifests of its cluster.
pub const CLUSTER_ARGUMENT: &str = "cluster";

impl<'r> Module<'r> {
    pub(super) fn classify_vendored(&mut self) {
        let repo = self.call.repo;
        self.is_inside_vendored = local(repo, self.call.directory, "vendored_service").is_some();
        let Some(directory) = self.call.local_module() else { return };
        let Some(name) = local(repo, directory, "vendored_service") else { return };
        self.kind = Kind::Service;
        self.service = Some(name.to_owned());
        self.pin = local(repo, directory, "vendored_version");
        self.vendored = Some(directory);
    }

    /// The name of a vendored service, and the path of its module.
    pub fn vendored_module(&self) -> Option<(&str, &str)> {
        Some((self.service.as_deref()?, &self.vendored?.path))
    }

    /// The name under which the catalog has this service. A vendored one may be called alike.
    pub fn catalog_name(&self) -> Option<&str> {
        self.service.as_deref().filter(|_| self.vendored.is_none())
    }
}

fn local<'r>(repo: &'r Repo, directory: &Directory, name: &str) -> Option<&'r str> {
    directory.local(repo, name)?.node.value.as_str()
}
