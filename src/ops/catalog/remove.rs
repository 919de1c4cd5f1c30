//! `catalog remove`: takes out a service's blocks, and the files that held nothing else.

use super::{Remarks, installed};
use crate::catalog::Catalog;
use crate::change::Draft;
use crate::change::Removal;
use crate::error::Result;
use crate::note::Note;
use crate::stack::Stack;

/// Removes the service called `name` from `clusters`, or from everywhere if that is empty.
pub fn remove(draft: &mut Draft, catalog: &Catalog, name: &str, clusters: &[String]) -> Result<Vec<Note>> {
    let stack = Stack::read(draft.repo())?;
    let (mut removal, mut remarks) = (Removal::default(), Remarks::default());
    let warning = format!(
        "The next apply deletes every object of {name}. Its namespaces and custom resource definitions take \
         everything in them along."
    );
    for module in installed(&stack, catalog, &[name.to_owned()], clusters)? {
        removal.module(&module.call);
        remarks.add("service-removed", &warning, module);
    }
    removal.apply(draft)?;
    Ok(remarks.into_notes(catalog))
}
