//! Objects that pass from one module to another. Terraform deletes and creates them, however alike they look.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use indexmap::IndexSet;

use crate::kube::render::Service;
use crate::note::{Note, abridged};
use crate::stack::Stack;
use crate::vendor::object::{Id, Object};

/// The objects of one cluster that change hands, by their old and their new module.
pub struct Handovers<'a>(BTreeMap<(&'a str, &'a str), BTreeSet<Id>>);

impl<'a> Handovers<'a> {
    /// A module that a `moved` block of `stack` renames keeps its objects.
    pub fn find(stack: &Stack, cluster: &str, before: &'a [Service], after: &'a [Service]) -> Self {
        let [before, after] = [before, after].map(|services| {
            let services = services.iter().filter(|service| service.cluster == cluster);
            let owners = services.flat_map(|it| it.objects.iter().map(|object| (object.id(), it.module.as_str())));
            owners.collect::<HashMap<Id, &str>>()
        });
        let mut handovers: BTreeMap<_, BTreeSet<Id>> = BTreeMap::new();
        for (id, new) in after {
            if let Some(&old) = before.get(&id).filter(|old| **old != new) {
                handovers.entry((old, new)).or_default().insert(id);
            }
        }
        handovers.retain(|(old, new), _| !is_renamed(stack, old, new));
        Self(handovers)
    }

    pub fn contains(&self, object: &Object) -> bool {
        self.0.values().any(|ids| ids.contains(&object.id()))
    }

    pub fn notes(&self) -> impl Iterator<Item = Note> {
        self.0.iter().map(|((old, new), ids)| {
            let kinds: IndexSet<&str> = ids.iter().map(|id| id.kind.as_str()).collect();
            let text = format!(
                "Objects pass from {old} to {new}, so Terraform deletes them and creates them anew: {}. To keep \
                 them, add a moved block, or use terraform state mv.",
                abridged(&Vec::from_iter(kinds))
            );
            Note::new("object-recreated", text)
        })
    }
}

/// Whether `moved` blocks lead from the module `old` to `new`, in any number of steps.
fn is_renamed(stack: &Stack, old: &str, new: &str) -> bool {
    let blocks = stack.repo.directories().flat_map(|directory| directory.blocks(stack.repo, "moved"));
    let renames = blocks.filter_map(|block| {
        let module = |side| block.node.body.get(side)?.as_reference().filter(|(root, _)| *root == "module");
        Some((module("from")?.1, module("to")?.1))
    });
    let renames: HashMap<&str, &str> = renames.collect();
    let names = std::iter::successors(Some(old), |name| renames.get(name).copied());
    names.take(renames.len() + 1).any(|name| name == new)
}
