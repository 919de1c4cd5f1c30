//! Ties a module to its parent, and swaps the arguments that do so.

use super::Rules;
use super::table::Table;
use crate::config;
use crate::repo::ModuleCall;
use crate::syntax::ast::Entry;
use crate::syntax::{Splice, literal};
use crate::upgrade::patch::Unreachable;

/// The one module of the table's parent kind that the arguments of `call` refer to.
pub fn parent<'r>(call: &ModuleCall<'r>, table: &Table, rules: &Rules) -> Result<Option<ModuleCall<'r>>, Unreachable> {
    let Some(path) = &table.parent else { return Ok(None) };
    let is_tie = |entry: &&Entry| entry.name().is_some_and(|name| name != rules.before.map && name != "depends_on");
    let references = config::references(
        call.repo,
        call.directory,
        call.block.body.entries.iter().filter(is_tie).map(|it| &it.value),
    );
    let is_parent = |name: &&str| rules.paths.get(&(&*call.directory.path, *name)) == Some(&&**path);
    let names: indexmap::IndexSet<&str> = config::modules_among(&references).filter(is_parent).collect();
    let parent = names.first().filter(|_| names.len() == 1).and_then(|name| call.directory.call(call.repo, name));
    match parent.filter(|parent| !parent.is_repeated()) {
        Some(parent) => Ok(Some(parent)),
        None => Err(format!("its arguments do not lead to exactly one {path} module in this directory")),
    }
}

pub fn splices(call: &ModuleCall, table: &Table, parent: Option<&ModuleCall>) -> Vec<Splice> {
    let (file, body) = (call.file, &call.block.body);
    let is_replaced =
        |name: &str| table.remove_arguments.iter().any(|it| it == name) || table.add_arguments.contains_key(name);
    let mut removed = body.entries.iter().filter(|entry| entry.name().is_some_and(is_replaced));
    let parent = parent.map_or("", ModuleCall::name);
    let added: Vec<String> =
        table.add_arguments.iter().map(|(name, it)| literal::entry(name, &it.replace("{parent}", parent))).collect();
    let added = added.join("\n");

    let mut splices = match removed.clone().next() {
        _ if added.is_empty() => Vec::new(),
        Some(first) => {
            removed.next();
            vec![Splice::replace(first.span(), file.fit(&added, file.indent_at(first.key.span.start)))]
        }
        None => match body.entries.iter().find(|entry| entry.value.as_reference() == Some(("module", parent))) {
            Some(tie) => file.insert_after(body, tie, &added),
            None => file.append(body, &[added]),
        },
    };
    splices.extend(file.remove(removed.map(Entry::span)));
    splices
}
