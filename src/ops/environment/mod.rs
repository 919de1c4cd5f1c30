//! `add env` and `remove --env`: one key more or less in every map of environments.

mod edits;
mod maps;
mod names;
mod readers;

use std::collections::BTreeSet;

use self::maps::EnvironmentMap;
use super::catalog;
use super::remove::Removed;
use super::terraform::Terraform;
use crate::change::{Draft, Edit};
use crate::error::{Error, Result};
use crate::note::{Note, abridged};
use crate::repo::{FileKind, Repo};
use crate::scaffold::lists;
use crate::stack::{self, Kind, Stack};

/// The starters' question for the environments.
const ANSWER: &str = "environment_names";

pub struct Options {
    pub name: String,
    /// Modules whose environments the person keeps in step by hand.
    pub except: Vec<String>,
}

/// Adds an environment, which inherits everything, wherever it is missing.
pub fn add(draft: &mut Draft, options: &Options) -> Result<Vec<Note>> {
    let name = &options.name;
    stack::names::check_name("environment name", name)?;
    let stack = Stack::read(draft.repo())?;
    let maps = maps::find(&stack, &options.except)?;
    let others = maps::names(&maps);
    let edits = edits::additions(&maps, name)?;
    let is_new = !edits.is_empty();
    let mut notes = Vec::from_iter(ignored_files(draft.repo(), &edits));
    draft.edit(edits)?;

    if is_new {
        let stack = Stack::read(draft.repo())?;
        if let Some(map) = maps::find(&stack, &options.except)?.iter().find(|map| map.member(name).is_none()) {
            return Err(map.unreachable("a variable's type drops the new key", &format!("add {name} to the type")));
        }
        notes.extend(names::check(&stack, name)?);
        notes.extend(readers::lookups_that_fail(stack.repo, name));
        let text = format!(
            "{name} inherits every value of the base environment, node counts included. Override what should differ, \
             then create the workspace {name} and apply it."
        );
        notes.push(Note::new("environment-added", text));
    }
    notes.extend(lists::change_list(draft, ANSWER, |names| {
        if !names.contains(name) {
            names.push(name.clone());
        }
    })?);
    notes.extend(catalog::refill(draft)?);
    notes.extend(readers::pipelines_without(draft.repo(), name, &others));
    Ok(notes)
}

/// Removes an environment with its values. The base cannot go.
pub fn remove(draft: &mut Draft, options: &Options) -> Result<Removed> {
    let name = &options.name;
    let stack = Stack::read(draft.repo())?;
    let maps = maps::find(&stack, &options.except)?;
    check_removable(stack.repo, &maps, name)?;
    let destroy = destroy_commands(&stack, name);
    let (mut edits, mut notes) = (edits::removals(&maps, name)?, Vec::new());
    // In a `merge`, taking one entry away can uncover another.
    while !edits.is_empty() {
        notes.extend(ignored_files(draft.repo(), &edits));
        draft.edit(edits)?;
        edits = edits::removals(&maps::find(&Stack::read(draft.repo())?, &options.except)?, name)?;
    }
    readers::refuse_dangling(draft.repo(), name)?;
    notes.extend(lists::change_list(draft, ANSWER, |names| names.retain(|other| other != name))?);
    notes.extend(catalog::refill(draft)?);
    notes.extend(readers::pipelines_with(draft.repo(), name));
    Ok(Removed { notes, destroy })
}

/// For each root module, the lines that destroy the workspace's resources and then the workspace.
fn destroy_commands(stack: &Stack<'_>, workspace: &str) -> Vec<String> {
    let roots = stack.by_root().into_iter().filter_map(|(root, modules)| {
        // The framework's release tells the program; a stack of services alone has none.
        let own = modules.iter().filter(|module| module.kind != Kind::Custom);
        Some(Terraform::at(root, stack, own.min_by_key(|module| module.kind)?))
    });
    let commands = |terraform: Terraform| {
        [
            terraform.in_workspace(workspace, &["destroy"]),
            terraform.in_workspace("default", &["workspace", "delete", workspace]),
        ]
    };
    roots.flat_map(commands).collect()
}

fn check_removable(repo: &Repo, maps: &[EnvironmentMap], name: &str) -> Result<()> {
    let names = maps::names(maps);
    if !names.iter().any(|known| known == name) {
        return Err(Error::unknown("environment", name, names.iter().map(String::as_str)));
    }
    if let Some(map) = maps.iter().find(|map| map.base == name) {
        return Err(Error::new(format!(
            "{name} is the base environment of {}, which the others inherit from",
            map.owner
        ))
        .at(map.place())
        .help("the base cannot be removed; name another environment"));
    }
    maps.first().map_or(Ok(()), |map| readers::refuse_in_types(repo, name, &map.base))
}

fn ignored_files(repo: &Repo, edits: &[Edit]) -> Option<Note> {
    let files = edits.iter().filter_map(|edit| repo.get(edit.file));
    let ignored = files.filter(|file| matches!(file.kind, FileKind::Variables(_)) && repo.is_ignored(file));
    let paths = Vec::from_iter(ignored.map(|file| file.path.as_str()).collect::<BTreeSet<_>>());
    let text = format!("Git ignores {}. Make the same edit in every other copy, a pipeline's too.", abridged(&paths));
    (!paths.is_empty()).then(|| Note::new("ignored-file", text))
}
