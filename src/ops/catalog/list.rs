//! `catalog list` and `catalog show`: the services on offer, and where they are installed.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::catalog::{Catalog, Service};
use crate::error::{Error, Result};
use crate::repo::Repo;
use crate::stack::{Kind, Stack};
use crate::syntax::version::Version;

#[derive(Serialize)]
pub struct Entry {
    pub name: String,
    pub description: String,
    pub origin: &'static str,
    /// The newest stable release, unless the catalog knows none.
    pub newest: Option<Version>,
    pub installed: Vec<Installation>,
}

#[derive(Serialize)]
pub struct Installation {
    pub module: String,
    pub cluster: Option<String>,
    /// As it is written.
    pub version: Option<String>,
    pub file: String,
    pub line: usize,
}

/// Every service that is on offer or installed, by name.
pub fn list(repo: &Repo, catalog: &Catalog) -> Result<Vec<Entry>> {
    let entry = |name: &str| Entry {
        name: name.to_owned(),
        description: catalog.get(name).map(|service| service.description.clone()).unwrap_or_default(),
        origin: "catalog",
        newest: catalog.get(name).and_then(Service::latest).map(|release| release.version.clone()),
        installed: Vec::new(),
    };
    let stack = Stack::read(repo)?;
    let mut entries: BTreeMap<&str, Entry> = catalog.services().map(|it| (&*it.name, entry(&it.name))).collect();
    for module in stack.of_kind(Kind::Service) {
        let name = module.service.as_deref().unwrap_or_default();
        entries.entry(name).or_insert_with(|| entry(name)).installed.push(Installation {
            module: module.name().to_owned(),
            cluster: stack.cluster_of(module).map(|cluster| cluster.name().to_owned()),
            version: module.pin.map(str::to_owned),
            file: module.call.file.path.clone(),
            line: module.call.line(),
        });
    }
    Ok(entries.into_values().collect())
}

/// The entry of [`list`] that is called `name`.
pub fn show(repo: &Repo, catalog: &Catalog, name: &str) -> Result<Entry> {
    let mut entries = list(repo, catalog)?;
    match entries.iter().position(|entry| entry.name == name) {
        Some(position) => Ok(entries.swap_remove(position)),
        None => Err(Error::unknown("service", name, entries.iter().map(|entry| entry.name.as_str()))),
    }
}
