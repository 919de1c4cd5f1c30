//! Keeps `required_version` in step with a release.

use std::collections::{BTreeMap, BTreeSet};

use super::{narrow, parsed};
use crate::change::{Draft, Edit};
use crate::error::Result;
use crate::repo::{Directory, Located, Repo, paths};
use crate::syntax::ast::{Block, Expr};
use crate::syntax::constraint::Constraint;
use crate::syntax::version::Version;
use crate::syntax::{Dialect, Splice, literal};
use crate::upgrade::ModulePin;

/// Brings the `required_version` of the root modules of `modules` within `bound`. Returns the files it edits.
pub fn require_terraform(draft: &mut Draft, bound: &Constraint, modules: &[&ModulePin]) -> Result<Vec<String>> {
    let repo = &draft.repo().clone();
    let (mut edits, mut files) = (Vec::new(), Vec::new());
    for root in roots(repo, modules) {
        let written = required_versions(repo, root);
        edits.extend(narrow(&written, bound, &[]));
        if written.is_empty() {
            let entry = literal::entry("required_version", &literal::string(&bound.to_string()));
            let takes_more = |it: &Located<Block>| {
                it.file.dialect == Dialect::Hcl
                    && !root.is_override(it.file)
                    && it.node.body.blocks_of("backend").next().is_none()
            };
            match blocks(repo, root).find(takes_more) {
                Some(block) => edits.extend(Edit::all(block.file, block.file.append(&block.node.body, &[entry]))),
                None => {
                    let path = paths::join(&root.path, "versions.tf");
                    draft.append(&path, &format!("terraform {}", literal::braces([entry])))?;
                    files.push(path);
                }
            }
        }
    }
    files.extend(draft.paths_of(&edits));
    draft.edit(edits)?;
    Ok(files)
}

/// Moves each `required_version` that ends before `terraform` up to it. Returns the files it edits.
pub fn admit_terraform(draft: &mut Draft, terraform: &Version, modules: &[&ModulePin]) -> Result<Vec<String>> {
    let repo = draft.repo();
    let exact = Constraint::parse(terraform.as_str()).unwrap_or_default();
    let written = roots(repo, modules).flat_map(|root| repo.loaded_by(root)).flat_map(|it| required_versions(repo, it));
    let edits = written.filter_map(|written| {
        let moved = parsed(&written).filter(|old| exact.lies_above(old))?.moved_to(terraform);
        Some(Edit::new(written.file, Splice::replace(written.node.span.clone(), literal::string(&moved.to_string()))))
    });
    let edits: Vec<Edit> = edits.collect();
    let files = draft.paths_of(&edits);
    draft.edit(edits)?;
    Ok(files)
}

fn roots<'r>(repo: &'r Repo, modules: &[&ModulePin]) -> impl Iterator<Item = &'r Directory> + use<'r> {
    let directories: BTreeSet<&str> = modules.iter().map(|module| &*module.id.directory).collect();
    let roots = directories.into_iter().filter_map(|path| repo.directory(path)).flat_map(|it| repo.roots_of(it));
    roots.map(|root| (&root.path, root)).collect::<BTreeMap<_, _>>().into_values()
}

fn blocks<'r>(repo: &'r Repo, directory: &'r Directory) -> impl Iterator<Item = Located<'r, Block>> {
    directory.blocks(repo, "terraform").filter(|block| !repo.is_ignored(block.file) && !block.file.is_outside())
}

fn required_versions<'r>(repo: &'r Repo, directory: &'r Directory) -> Vec<Located<'r, Expr>> {
    blocks(repo, directory).filter_map(|it| Some(it.with(it.node.body.get("required_version")?))).collect()
}
