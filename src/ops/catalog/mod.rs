//! `catalog`: the services of a stack, and the releases that they can have.

mod add;
mod limits;
mod list;
mod order;
mod remove;
mod update;
mod variants;
mod vendored;

use std::collections::{BTreeSet, HashSet};

pub use add::{AddOptions, add};
use indexmap::IndexMap;
pub use limits::Limits;
pub use list::{Entry, Installation, list, show};
pub use order::refuse_stranding;
pub use remove::remove;
pub use update::{Move, UpdateOptions, Updated, update};
pub use vendored::{Vendoring, refill, refresh_channels, retire};

use crate::catalog::{Catalog, Release, Service};
use crate::error::{Error, Result};
use crate::note::{Note, abridged};
use crate::stack::{Module, Stack};

/// The release that `--release` names. `latest` names none, and leaves the choice to us.
fn requested<'c>(service: &'c Service, typed: Option<&str>) -> Result<Option<&'c Release>> {
    typed.filter(|typed| *typed != "latest").map(|typed| service.release(typed)).transpose()
}

/// The modules of the services called `names` in the clusters called `clusters`. An empty list
/// stands for all, and each name must match something.
fn installed<'s, 'r>(
    stack: &'s Stack<'r>,
    catalog: &Catalog,
    names: &[String],
    clusters: &[String],
) -> Result<Vec<&'s Module<'r>>> {
    let chosen: HashSet<usize> = stack.select_clusters(clusters)?.iter().map(|cluster| cluster.index).collect();
    let is_chosen = |module: &&Module| clusters.is_empty() || module.cluster.is_some_and(|it| chosen.contains(&it));
    let mut modules: Vec<&Module> = stack.services().filter(is_chosen).collect();

    let present: BTreeSet<&str> = modules.iter().filter_map(|module| module.service.as_deref()).collect();
    if let Some(name) = names.iter().find(|name| !present.contains(name.as_str())) {
        let known = present.iter().copied().chain(catalog.services().map(|service| service.name.as_str()));
        let place = if clusters.is_empty() { "here".to_owned() } else { format!("in {}", abridged(clusters)) };
        return Err(match catalog.get(name) {
            Some(_) => Error::new(format!("{name} is not installed {place}"))
                .help("stackwright catalog list shows what is installed"),
            None => Error::unknown("service", name, known.collect::<BTreeSet<_>>()),
        });
    }
    modules.retain(|module| names.is_empty() || module.service.as_ref().is_some_and(|name| names.contains(name)));
    Ok(modules)
}

/// Remarks on modules. One that holds for a whole fleet is told once.
#[derive(Default)]
struct Remarks(IndexMap<(&'static str, String), Vec<String>>);

impl Remarks {
    fn add(&mut self, id: &'static str, text: impl Into<String>, module: &Module) {
        self.0.entry((id, text.into())).or_default().push(module.call.describe());
    }

    /// What a person should know of a release that `module` is about to get.
    fn on_release(&mut self, service: &Service, release: &Release, module: &Module) {
        let name = format!("{} {}", service.name, release.version);
        if release.version.is_prerelease() {
            self.add("service-prerelease", format!("{name} is a pre-release."), module);
        }
        if release.is_from_index {
            let text = format!("{name} is known only from the index, which does not give its needs or its variants.");
            self.add("service-unverified", text, module);
        }
    }

    fn into_notes(self, catalog: &Catalog) -> Vec<Note> {
        let remarks = self.0.into_iter();
        let notes = remarks.map(|((id, text), modules)| Note::new(id, format!("{text}\nFor {}.", abridged(&modules))));
        catalog.cache_note.iter().cloned().chain(notes).collect()
    }
}
