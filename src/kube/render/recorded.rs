//! What `stackwright.lock` says about downloads.

use std::collections::HashMap;

use serde::Deserialize;

use crate::error::Result;
use crate::repo::{self, Repo};
use crate::scaffold::lock;
use crate::syntax::toml;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Recorded {
    /// The SHA-256 of an archive of the catalog, by its name.
    pub archives: HashMap<String, String>,
    services: HashMap<String, Vendored>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Vendored {
    /// By path from the module's directory.
    files: HashMap<String, String>,
}

impl Recorded {
    pub fn read(repo: &Repo) -> Result<Self> {
        if !repo.root().join(lock::PATH).exists() {
            return Ok(Self::default());
        }
        toml::parse(lock::PATH, &repo::read_text(repo.root(), lock::PATH)?)
    }

    /// Whether `path` holds someone else's manifests. Kubestack's name for such a file counts without a record.
    pub fn is_vendored(&self, path: &str) -> bool {
        let files = self.services.values().flat_map(|service| service.files.keys().map(String::as_str));
        let mut manifests = files.filter(|file| file.starts_with("manifests/")).chain(["manifests/upstream.yaml"]);
        manifests.any(|file| path.ends_with(file))
    }
}
