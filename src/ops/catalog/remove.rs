//! `catalog remove`: takes out a service's blocks, and the files that held nothing else.

use super::{Remarks, installed, refuse_stranding, retire};
use crate::catalog::Catalog;
use crate::change::Draft;
use crate::change::Removal;
use crate::error::Result;
use crate::note::Note;
use crate::stack::Stack;

/// Removes the service called `name` from `clusters`, or from everywhere if that is empty.
/// With `force`, vendored files go even if they were edited by hand.
pub fn remove(draft: &mut Draft, catalog: &Catalog, name: &str, clusters: &[String], force: bool) -> Result<Vec<Note>> {
    let repo = draft.repo().clone();
    let stack = Stack::read(&repo)?;
    let (mut removal, mut remarks) = (Removal::default(), Remarks::default());
    let warning = format!(
        "The next apply deletes every object of {name}. Its namespaces and custom resource definitions take \
         everything in them along."
    );
    let going = installed(&stack, catalog, &[name.to_owned()], clusters)?;
    refuse_stranding(draft, &stack, &going)?;
    for module in going {
        removal.module(&module.call);
        remarks.add("service-removed", &warning, module);
    }
    removal.apply(draft)?;
    Ok([remarks.into_notes(catalog), retire(draft, &stack, force)?].concat())
}
