//! Compares what Terraform would apply in two states of a repository, whose blocks may differ.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use super::verify::differences;
use crate::config::{Inheritance, Scope};
use crate::repo::{Directory, Located, Repo, paths};
use crate::syntax::ast::{Block, ExprKind};

/// By address. Overrides, and blocks without labels, share one.
type Blocks<'r> = IndexMap<String, Vec<Located<'r, Block>>>;

/// Each block that comes, goes or gets other values, in words that quote no value.
/// `inheritance` is that of a module, by its directory and name.
pub fn changed_blocks<'i>(
    before: &Repo,
    after: &Repo,
    inheritance: &dyn Fn(&str, &str) -> Option<&'i Inheritance>,
) -> Vec<String> {
    let directories: BTreeSet<&str> = before.directories().chain(after.directories()).map(|it| &*it.path).collect();
    let mut found = Vec::new();
    for path in directories {
        let [(old, old_scopes), (new, new_scopes)] = [before, after].map(|repo| {
            repo.directory(path).map(|it| (applied_blocks(repo, it), Scope::all(repo, it))).unwrap_or_default()
        });
        for address in old.keys().chain(new.keys()).collect::<IndexSet<_>>() {
            let change = match (old.get(address), new.get(address)) {
                (None, _) => "is added".to_owned(),
                (_, None) => "is removed".to_owned(),
                (Some(old), Some(new)) => {
                    let inheritance = address.strip_prefix("module.").and_then(|name| inheritance(path, name));
                    let scopes = old_scopes.iter().zip(&new_scopes);
                    let keys: IndexSet<String> =
                        scopes.flat_map(|(a, b)| changed_keys([(a, old), (b, new)], inheritance)).collect();
                    if keys.is_empty() {
                        continue;
                    }
                    format!("changes in {}", Vec::from_iter(keys).join(", "))
                }
            };
            found.push(format!("{} {change}", paths::join(path, address)));
        }
    }
    found
}

/// Those of `candidates` that a function such as `file` or `templatefile` seems to read, going by their names.
pub fn read_by_functions<'p>(repo: &Repo, candidates: impl Iterator<Item = &'p str>) -> Vec<&'p str> {
    let mut calls = BTreeSet::new();
    for file in repo.directories().flat_map(|directory| directory.files(repo)) {
        file.body.walk(&mut |expr| {
            if let ExprKind::Call { name, .. } = &expr.kind
                && (name.starts_with("file") || name == "templatefile")
            {
                calls.insert(file.source(&expr.span));
            }
        });
    }
    let is_read = |path: &&str| {
        let directory = paths::file_name(paths::parent(path));
        let lists = |call: &str| call.starts_with("fileset") && !directory.is_empty() && call.contains(directory);
        calls.iter().any(|call| call.contains(paths::file_name(path)) || lists(call))
    };
    candidates.filter(is_read).collect()
}

/// Variables and locals count only through the blocks that use them.
fn applied_blocks<'r>(repo: &'r Repo, directory: &'r Directory) -> Blocks<'r> {
    let all = directory.files(repo).flat_map(|file| file.body.blocks.iter().map(move |node| Located { file, node }));
    by_address(all.flat_map(|block| match &*block.node.kind {
        "variable" | "locals" | "output" | "check" => Vec::new(),
        "terraform" => nested(&block).filter(|it| matches!(&*it.node.kind, "backend" | "cloud")).collect(),
        _ => vec![block],
    }))
}

fn nested<'r>(block: &Located<'r, Block>) -> impl Iterator<Item = Located<'r, Block>> + use<'r> {
    let block = *block;
    block.node.body.blocks.iter().map(move |inner| block.with(inner))
}

fn by_address<'r>(blocks: impl Iterator<Item = Located<'r, Block>>) -> Blocks<'r> {
    let mut found = Blocks::new();
    for block in blocks {
        let Block { kind, labels, body, .. } = block.node;
        let alias = body.string("alias").filter(|_| kind == "provider");
        let parts: Vec<&str> = [&**kind].into_iter().chain(labels.iter().map(|it| &**it)).chain(alias).collect();
        found.entry(parts.join(".")).or_default().push(block);
    }
    found
}

/// The paths at which the blocks of one address differ, each side read in its scope.
fn changed_keys<'r>(sides: [(&Scope<'r>, &[Located<'r, Block>]); 2], inheritance: Option<&Inheritance>) -> Vec<String> {
    let [(old_scope, old), (new_scope, new)] = sides;
    if old.len() != new.len() {
        return vec!["the number of its blocks".to_owned()];
    }
    let mut keys = Vec::new();
    for (old, new) in old.iter().zip(new) {
        let [before, after] = [(old_scope, old), (new_scope, new)].map(|(scope, block)| {
            let written = scope.arguments([*block]);
            match inheritance {
                Some(inheritance) => inheritance.resolve(written),
                None => written,
            }
        });
        keys.extend(differences(&before, &after).iter().map(ToString::to_string));

        let [old, new] = [old, new].map(|block| by_address(nested(block)));
        let differs = |address: &&String| {
            let [old, new] = [&old, &new].map(|blocks| blocks.get(*address).map_or(&[][..], Vec::as_slice));
            !changed_keys([(old_scope, old), (new_scope, new)], None).is_empty()
        };
        let added = new.keys().filter(|address| !old.contains_key(*address));
        keys.extend(old.keys().chain(added).filter(differs).cloned());
    }
    keys
}
