//! The services on offer and their releases: the embedded list, and what `refresh` added to it.

mod index;
mod limits;
mod service;

use std::collections::BTreeMap;

pub use index::{DEFAULT_INDEX, Refreshed, refresh};
pub use limits::{Limit, Tool};
pub use service::{Release, Service};

use self::index::Index;
use crate::download::Cache;
use crate::embedded;
use crate::error::{Error, Result};
use crate::note::Note;

const DATA: &str = "frameworks/kubestack/catalog.toml";

pub struct Catalog {
    services: BTreeMap<String, Service>,
    /// Why the cached index was left out. The embedded releases serve without it.
    pub cache_note: Option<Note>,
}

impl Catalog {
    /// The releases that this build knows, and those that `refresh` has cached.
    pub fn load() -> Result<Self> {
        let mut catalog = Self::embedded()?;
        match Cache::locate().map_or(Ok(Index::default()), |cache| Index::cached(&cache)) {
            Ok(index) => drop(catalog.merge(&index)),
            Err(failure) => {
                let text = format!(
                    "{failure}. Only the built-in releases are known until stackwright catalog refresh succeeds."
                );
                catalog.cache_note = Some(Note::new("catalog-cache", text));
            }
        }
        Ok(catalog)
    }

    /// The releases that this build knows, which are the same on every machine.
    pub fn embedded() -> Result<Self> {
        let services = service::parse(DATA, embedded::text(DATA).unwrap_or_default())?;
        Ok(Self { services, cache_note: None })
    }

    /// In order of name.
    pub fn services(&self) -> impl Iterator<Item = &Service> {
        self.services.values()
    }

    pub fn get(&self, name: &str) -> Option<&Service> {
        self.services.get(name)
    }

    /// Like [`Self::get`], for a name that a person typed.
    pub fn service(&self, name: &str) -> Result<&Service> {
        let names = self.services.keys().map(String::as_str);
        self.get(name).ok_or_else(|| Error::unknown("catalog service", name, names))
    }

    /// Adds the releases of `index` that are new and are Terraform modules, and returns them.
    fn merge(&mut self, index: &Index) -> Index {
        // All of today's modules share one interface, so any can stand for a new service.
        let model = self.services().find_map(Service::latest).cloned();
        let mut added = Index::default();
        for (name, versions) in &index.0 {
            for version in versions {
                let is_new = match (self.services.get_mut(name), &model) {
                    (Some(service), _) => service.admit(version),
                    (None, Some(model)) => {
                        self.services.insert(name.clone(), Service::unlisted(name, version, model));
                        true
                    }
                    (None, None) => false,
                };
                if is_new {
                    added.insert(name, version);
                }
            }
        }
        added
    }
}
