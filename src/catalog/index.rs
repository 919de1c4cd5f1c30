//! Upstream's index of releases, `cli.json`, and the part of it that is kept in the cache.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Catalog;
use crate::download::{Cache, Location};
use crate::error::{Error, Result};
use crate::note::{Note, abridged};
use crate::syntax::version::Version;

pub const DEFAULT_INDEX: &str = "https://www.kubestack.com/cli.json";

const CACHE_ENTRY: &str = "catalog.json";

/// Entries that an index may list although they are no usable modules: three were retired
/// before the catalog had modules, and the last is its own test fixture.
const NOT_SERVICES: [&str; 4] = ["elasticsearch", "etcd", "memcached", "test"];

/// Versions by service name.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Index(pub BTreeMap<String, BTreeSet<Version>>);

/// What a refresh found.
pub struct Refreshed {
    /// The releases that were not known before, by service.
    pub added: BTreeMap<String, BTreeSet<Version>>,
    /// What was left out, and why.
    pub notes: Vec<Note>,
    pub cache_file: PathBuf,
}

/// Adds the releases listed at `location` to the cache, which any failure leaves as it was.
pub fn refresh(location: &Location, cache: &Cache) -> Result<Refreshed> {
    let mut notes = Vec::new();
    let listed = Index::from_upstream(&location.read()?, &mut notes).map_err(|reason| {
        Error::new(format!("{location} is not a catalog index: {reason}"))
            .help("name a copy of Kubestack's cli.json with --index; the cache is unchanged")
    })?;
    let cached = Index::cached(cache).unwrap_or_else(|failure| {
        notes.push(Note::new("catalog-cache", format!("{failure}. It was written anew.")));
        Index::default()
    });

    let mut catalog = Catalog::embedded()?;
    let mut kept = catalog.merge(&cached);
    let Index(added) = catalog.merge(&listed);
    for (name, versions) in &added {
        kept.0.entry(name.clone()).or_default().extend(versions.iter().cloned());
    }
    let json = serde_json::to_vec_pretty(&kept).map_err(|error| Error::bug(error.to_string()))?;
    cache.write(CACHE_ENTRY, &json)?;
    Ok(Refreshed { added, notes, cache_file: cache.path(CACHE_ENTRY) })
}

impl Index {
    pub(super) fn insert(&mut self, name: &str, version: &Version) {
        self.0.entry(name.to_owned()).or_default().insert(version.clone());
    }

    pub(super) fn cached(cache: &Cache) -> Result<Self> {
        let Some(bytes) = cache.read(CACHE_ENTRY)? else {
            return Ok(Self::default());
        };
        let mut index: Self = serde_json::from_slice(&bytes)
            .map_err(|error| Error::new(format!("{} is damaged: {error}", cache.path(CACHE_ENTRY).display())))?;
        index.0.retain(|name, _| is_service_name(name));
        Ok(index)
    }

    fn from_upstream(bytes: &[u8], notes: &mut Vec<Note>) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Document {
            catalog: BTreeMap<String, Entry>,
        }
        #[derive(Deserialize)]
        struct Entry {
            versions: Vec<Tag>,
        }
        #[derive(Deserialize)]
        struct Tag {
            name: String,
        }

        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let document: Document = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
        let mut index = Self::default();
        let mut skipped = Vec::new();
        for (name, entry) in document.catalog {
            if NOT_SERVICES.contains(&name.as_str()) {
                continue;
            }
            if !is_service_name(&name) {
                skipped.push(format!("{name:?}"));
                continue;
            }
            for Tag { name: tag } in entry.versions {
                // The registry spells versions without the `v` of the tags.
                match Version::parse(tag.strip_prefix('v').unwrap_or(&tag)) {
                    Some(version) => index.insert(&name, &version),
                    None => skipped.push(format!("{name} {tag:?}")),
                }
            }
        }
        if !skipped.is_empty() {
            let text = format!("Skipped what is not a valid name or version: {}.", abridged(&skipped));
            notes.push(Note::new("index-entry-skipped", text));
        }
        if index.0.is_empty() {
            return Err("it lists no release of any service".into());
        }
        Ok(index)
    }
}

/// A service's name becomes part of a file name, a module name and a registry address.
fn is_service_name(name: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    name.len() <= 64 && name.split('-').all(is_word)
}
