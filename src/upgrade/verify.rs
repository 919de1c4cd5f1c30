//! Compares a repository before and after edits, value by value.

use super::ModulePin;
use super::selector::Selector;
use super::subject::Subjects;
use crate::config::{Data, Inheritance, Map, Scope};
use crate::error::{Error, Result};
use crate::parallel;
use crate::repo::{Located, Repo, paths};
use crate::syntax::ast::Block;

/// The paths at which two maps differ.
pub fn differences(before: &Map, after: &Map) -> Vec<Selector> {
    let mut found = Vec::new();
    let added = after.keys().filter(|key| before.member(key).is_none());
    for key in before.keys().chain(added) {
        let (old, new) = (before.get(key), after.get(key));
        if old == new {
            continue;
        }
        match (old.and_then(|it| it.as_map()), new.and_then(|it| it.as_map())) {
            (Some(old), Some(new)) => {
                found.extend(
                    differences(old, new).into_iter().map(|inner| Selector([vec![key.to_owned()], inner.0].concat())),
                );
            }
            _ => found.push(Selector::of([key])),
        }
    }
    found
}

/// The last check before writing: in every environment, each module's effective configuration
/// differs only where `declared` says so.
pub fn only_declared_changes(
    [before, after]: [&Repo; 2],
    inheritance: Option<&Inheritance>,
    modules: &[&ModulePin],
    declared: impl Fn(&ModulePin, &Selector) -> bool + Sync,
) -> Result<()> {
    let [before, after] = [before, after].map(|repo| Subjects::new(repo, inheritance, modules));
    let check = |module: &&ModulePin| {
        for old in before.of(module) {
            let new = after
                .get(module, old.scope_index)
                .ok_or_else(|| Error::bug(format!("module {} would be lost", module.id.name)))?;
            let is_undeclared =
                |path: &Selector| !matches!(&*path.0[0], "source" | "version") && !declared(module, path);
            // Where nothing else that is written differs, nothing in effect does.
            if !differences(&old.written, &new.written).iter().any(|path| !matches!(&*path.0[0], "source" | "version"))
            {
                continue;
            }
            if let Some(path) = differences(old.effective(), new.effective()).into_iter().find(is_undeclared) {
                return Err(Error::bug(format!("the upgrade would change {path}, which no patch declares"))
                    .at(old.call.place()));
            }
        }
        Ok(())
    };
    parallel::try_map(modules, check).map(drop)
}

/// A block, other than those that `is_meant`, whose values differ between two states of a
/// repository that hold the same blocks.
pub fn changed_bystander(
    before: &Repo,
    after: &Repo,
    is_meant: impl Fn(&str, &Block) -> bool + Sync,
) -> Option<String> {
    before.directories().zip(after.directories()).find_map(|(old, new)| {
        let scopes: Vec<_> = Scope::all(before, old).into_iter().zip(Scope::all(after, new)).collect();
        let files: Vec<_> = old.files(before).zip(new.files(after)).collect();
        let changed = parallel::map(&files, |(old_file, new_file)| {
            let blocks = old_file.body.blocks.iter().zip(&new_file.body.blocks);
            let mut bystanders = blocks.filter(|(block, _)| !is_meant(&old.path, block));
            let (block, _) = bystanders.find(|(a, b)| {
                scopes.iter().any(|scopes| {
                    differs(scopes, Located { file: old_file, node: *a }, Located { file: new_file, node: *b })
                })
            })?;
            Some(format!("{} {} ({})", block.kind, block.labels.join("."), old_file.position(&block.span)))
        });
        changed.into_iter().flatten().next()
    })
}

fn differs<'r>(scopes: &(Scope<'r>, Scope<'r>), old: Located<'r, Block>, new: Located<'r, Block>) -> bool {
    let (before, after) = (scopes.0.arguments([old]), scopes.1.arguments([new]));
    let local_module =
        old.node.body.string("source").filter(|source| old.node.kind == "module" && source.starts_with('.'));
    let is_read = |source| {
        paths::resolve(&scopes.0.directory.path, source).is_some_and(|it| scopes.0.repo.directory(&it).is_some())
    };
    // These only pass a value on, to blocks that are compared themselves. It must just not break.
    let passes_on = |key: &str| match &*old.node.kind {
        "locals" | "variable" => true,
        _ => local_module.is_some_and(is_read) && !matches!(key, "count" | "for_each"),
    };
    let is_broken = |arguments: &Map, key: &str| {
        arguments.get(key).and_then(|value| value.find(&|it| it.data == Data::Invalid)).is_some()
    };
    let mut changed = differences(&before, &after).into_iter().map(|mut path| path.0.swap_remove(0));
    let mut nested = old.node.body.blocks.iter().zip(&new.node.body.blocks);
    changed.any(|key| !passes_on(&key) || is_broken(&after, &key) && !is_broken(&before, &key))
        || nested.any(|(a, b)| differs(scopes, old.with(a), new.with(b)))
}
