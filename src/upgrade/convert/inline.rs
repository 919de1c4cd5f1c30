//! Moves configuration from a variable or a local into its module, where it can take the new types.

use std::collections::{BTreeMap, HashSet};

use super::Task;
use crate::change::{Draft, Edit, Removal};
use crate::config::{Inheritance, Value};
use crate::error::Result;
use crate::note::Note;
use crate::repo::{Directory, Located, Repo};
use crate::syntax::Splice;
use crate::syntax::ast::{Entry, Expr};
use crate::upgrade::patch::{Outcome, Unreachable, check_editable};
use crate::upgrade::subject::{Subject, Subjects};

/// Returns the tasks whose configuration is inline now.
pub fn move_inline<'t>(
    draft: &mut Draft,
    inheritance: &Inheritance,
    tasks: Vec<Task<'t>>,
    outcome: &mut Outcome,
) -> Result<Vec<Task<'t>>> {
    let before = &draft.repo().clone();
    let modules: Vec<_> = tasks.iter().map(|(module, _)| *module).collect();
    let subjects = Subjects::new(before, Some(inheritance), &modules);
    let (mut inline, mut moved, mut edits) = (Vec::new(), Vec::new(), Vec::new());
    // By directory and name, the variables and locals that values are taken from, with those values.
    let mut origins: BTreeMap<(&str, (&str, &str)), Vec<&Expr>> = BTreeMap::new();
    for (module, table) in tasks {
        let argument = before.call(&module.id).and_then(|call| call.argument(&inheritance.map));
        let Some(argument) = argument.filter(|it| it.node.value.as_object().is_none() && !table.keys.is_empty()) else {
            inline.push((module, table));
            continue;
        };
        match check_editable(before, argument.file).and_then(|()| movable(&subjects.of(module), &inheritance.map)) {
            Ok(value) => {
                let origin = argument.node.value.ungrouped().as_reference();
                let holder =
                    origin.and_then(|origin| holder(before, before.directory(&module.id.directory)?, origin, &value));
                edits.extend(Edit::all(argument.file, splices(argument, &value, holder)));
                origins.entry((&module.id.directory, origin.unwrap_or_default())).or_default().push(value.site.node);
                moved.push(((module, table), value));
            }
            Err(reason) => outcome.fail(before, module, &reason),
        }
    }
    outcome.files.extend(draft.paths_of(&edits));
    draft.edit(edits)?;

    let after = Subjects::new(draft.repo(), Some(inheritance), &modules);
    for ((module, table), value) in moved {
        if after.get(module, 0).is_some_and(|subject| subject.written.get(&inheritance.map) == Some(&value)) {
            inline.push((module, table));
        } else {
            outcome.fail(before, module, "the type of its variable adds or drops keys; write the configuration inline");
        }
    }
    for ((directory, (root, name)), values) in origins {
        if let Some(directory) = before.directory(directory) {
            remove_origin(draft, (before, directory), (root, name), &values, outcome);
        }
    }
    Ok(inline)
}

/// The one literal object that the argument `name` comes to, however the variables are set.
fn movable<'r>(subjects: &[Subject<'r>], name: &str) -> Result<Value<'r>, Unreachable> {
    let values: Vec<Value> = subjects.iter().filter_map(|it| it.scope.guarded().argument(&it.call, name)).collect();
    let (Some(subject), Some(value)) = (subjects.first(), values.first()) else {
        return Err(format!("it has no {name}"));
    };
    let (repo, directory) = (subject.call.repo, subject.call.directory);
    let is_here = directory.files(repo).any(|it| it.id == value.site.file.id)
        || directory.variable_files.iter().any(|it| it.id == value.site.file.id);
    if values.iter().any(|value| value.sensitive) {
        return Err(format!(
            "its {name} is sensitive or in a git-ignored file, and must not be copied into a committed one"
        ));
    }
    if let Some(other) = values.iter().find(|other| *other != value) {
        return Err(format!("its {name} is set in two ways, at {} and {}", value.position(), other.position()));
    }
    if value.site.node.as_object().is_none() || !is_here {
        return Err(format!("its {name} at {} is not a literal in this directory", value.position()));
    }
    check_editable(repo, value.site.file)?;
    Ok(value.clone())
}

/// The expression that the variable or local `origin` has in the file of `value`.
fn holder<'r>(
    repo: &'r Repo,
    directory: &Directory,
    (root, name): (&str, &str),
    value: &Value<'r>,
) -> Option<&'r Expr> {
    match root {
        "local" => directory.local(repo, name).map(|local| &local.node.value),
        _ => value.site.file.body.get(name).or_else(|| directory.variable(repo, name)?.node.body.get("default")),
    }
}

/// Writes `value` in place of the argument's expression, under the comments that it had.
fn splices(argument: Located<Entry>, value: &Value, holder: Option<&Expr>) -> Vec<Splice> {
    let (source, start) = (value.site.file, argument.node.key.span.start);
    let comments = holder.and_then(Expr::as_object).and_then(|body| {
        let entry = body.entries.iter().find(|entry| std::ptr::eq(&entry.value, value.site.node))?;
        Some(source.portable(&(source.with_comments(body, entry).start..entry.key.span.start)))
    });
    let comments = comments.filter(|comments| !comments.is_empty()).map(|comments| {
        let indent = argument.file.indent_at(start);
        Splice::insert(
            start,
            format!("{}{}{indent}", argument.file.fit(comments.trim_end(), indent), argument.file.newline()),
        )
    });
    comments
        .into_iter()
        .chain([argument.file.replace(&argument.node.value, &source.portable(&value.site.node.span))])
        .collect()
}

/// Removes a variable or local whose values have all moved. If something else needs it, it stays, with a note.
fn remove_origin(
    draft: &mut Draft,
    (before, directory): (&Repo, &Directory),
    (root, name): (&str, &str),
    moved: &[&Expr],
    outcome: &mut Outcome,
) {
    let moved: HashSet<*const Expr> = moved.iter().map(|expr| std::ptr::from_ref(*expr)).collect();
    let has_moved = |expr: &Expr| moved.contains(&std::ptr::from_ref(expr));
    // Comments that did not move with a value, such as a cluster that is commented out, would be lost.
    let is_spent = |expr: Located<Expr>| {
        let Some(body) = expr.node.as_object().filter(|_| !has_moved(expr.node)) else { return has_moved(expr.node) };
        let ends = body.entries.iter().map(|entry| entry.value.span.end);
        let starts = body.entries.iter().map(|entry| expr.file.with_comments(body, entry).start);
        let mut gaps = [body.span.start].into_iter().chain(ends).zip(starts.chain([body.span.end]));
        body.entries.iter().all(|entry| has_moved(&entry.value))
            && !gaps.any(|(end, start)| expr.file.source(&(end..start)).contains(['#', '/']))
    };
    let files = directory.variable_files.iter().filter_map(|file| before.get(file.id));
    let in_files = files.filter_map(|file| Some(Located { file, node: file.body.get(name)? }));
    let written: Vec<Located<Expr>> = match root {
        "local" => Vec::from_iter(directory.local(before, name).map(|local| local.with(&local.node.value))),
        _ => in_files.chain(directory.variable_argument(before, name, "default")).collect(),
    };

    let repo = &draft.repo().clone();
    let mut removal = Removal::default();
    if let Some(directory) = repo.directory(&directory.path).filter(|_| written.into_iter().all(is_spent)) {
        match root {
            "local" => directory.local(repo, name).into_iter().for_each(|local| removal.local(directory, local)),
            _ => directory
                .variable(repo, name)
                .into_iter()
                .for_each(|variable| removal.variable(repo, directory, variable)),
        }
    }
    let files = removal.paths(repo);
    if !files.is_empty() && removal.apply(draft).is_ok() {
        outcome.files.extend(files);
    } else {
        let text = format!(
            "The modules no longer read {root}.{name}: their configuration is inline now. It stays, since it has other uses, values or comments."
        );
        outcome.notes.push(Note::new("configuration-moved", text));
    }
}
