//! `catalog list` and `catalog show`: the services on offer, and where they are installed.

use std::collections::BTreeMap;

use serde::Serialize;

use super::vendored;
use crate::catalog::{Catalog, Service};
use crate::change::Draft;
use crate::error::{Error, Result};
use crate::repo::Repo;
use crate::scaffold::services::{Origin, Services};
use crate::scaffold::{lock, settings, tables};
use crate::stack::Stack;
use crate::syntax::version::Version;
use crate::vendor::record::Record;

#[derive(Serialize)]
pub struct Entry {
    pub name: String,
    pub description: String,
    /// `catalog`, `channel`, `helm`, `manifest`, or for a vendored module without a record, `local`.
    pub origin: &'static str,
    /// Where a vendored service comes from.
    pub location: Option<String>,
    /// Where most of its objects are, unless its configuration moves them.
    pub namespace: Option<String>,
    pub after: Vec<String>,
    /// The newest stable release, unless the catalog knows none. For a channel, what `refresh` found.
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
    let mut draft = Draft::new(repo.clone());
    let services = Services(tables::services(&mut draft, settings::PATH)?);
    let records = tables::services::<Record>(&mut draft, lock::PATH)?;
    let entry = |(name, is_offered): (&str, bool)| {
        let offer = catalog.get(name).filter(|_| is_offered);
        let own = services.0.get(name).filter(|_| !is_offered);
        let (origin, location) = own.and_then(|it| it.origin()).unzip();
        let repository = own.and_then(|it| it.repo.as_ref()).map(|url| format!(" in {url}")).unwrap_or_default();
        let refreshed = own.and_then(|it| vendored::offered(repo.root(), name, it.channel.as_ref()?));
        // An update may have gone further since.
        let refreshed = refreshed.and_then(|it| Some(it).max(Version::parse(records.get(name)?.version.as_ref()?)));
        Entry {
            name: name.to_owned(),
            description: offer.map(|service| service.description.clone()).unwrap_or_default(),
            origin: if is_offered { "catalog" } else { origin.map_or("local", Origin::name) },
            location: location.map(|location| format!("{location}{repository}")),
            namespace: offer.map_or_else(|| records.get(name)?.namespace.clone(), |it| it.namespace.clone()),
            after: services.after(name).to_vec(),
            newest: offer.and_then(Service::latest).map(|release| release.version.clone()).or(refreshed),
            installed: Vec::new(),
        }
    };
    let stack = Stack::read(repo)?;
    // A vendored service comes before the catalog's of the same name.
    let offered = catalog.services().map(|service| (&*service.name, true));
    let mut entries: BTreeMap<(&str, bool), Entry> = offered.map(|key| (key, entry(key))).collect();
    for module in stack.services() {
        let key = (module.service.as_deref().unwrap_or_default(), module.vendored.is_none());
        entries.entry(key).or_insert_with(|| entry(key)).installed.push(Installation {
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
