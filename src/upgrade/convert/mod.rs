//! The `convert` operation: rewrites each module's configuration by its key table.
//!
//! Renaming key by key goes wrong where inheritance changes too. So each environment is resolved by
//! the old rule and converted whole ([`target`]), the overrides are derived again ([`rewrite`]), and
//! the edited files are read back by the new rule and compared with the targets.

mod arguments;
mod inline;
mod outputs;
mod rewrite;
mod table;
mod target;
mod values;

use std::collections::HashMap;

use serde_json::Value as Json;

pub use self::table::{Key, KeyType, Table};
use super::patch::{Job, Outcome, Unreachable, check_editable};
use super::selector::Selector;
use super::{ModulePin, Pins};
use crate::change::{Draft, Edit};
use crate::config::{Configuration, Inheritance, Scope};
use crate::error::{Error, Result};
use crate::note::{Note, abridged};
use crate::parallel;
use crate::repo::{ModuleCall, Repo};

/// A module to convert, with its table.
type Task<'a> = (&'a ModulePin, &'a Table);

/// The rules of inheritance on both sides, and what can be a parent.
struct Rules<'a> {
    before: Inheritance,
    after: Inheritance,
    /// By directory and name, the path of each module of the framework.
    paths: HashMap<(&'a str, &'a str), &'a str>,
}

/// The edits for one module, and what they must come to.
#[derive(Default)]
struct Converted {
    edits: Vec<Edit>,
    /// By environment.
    targets: Vec<(String, Json)>,
    dropped: Vec<String>,
}

pub fn apply(draft: &mut Draft, job: &Job) -> Result<Outcome> {
    let mut tasks: Vec<Task> = Vec::new();
    for module in job.modules {
        tasks.extend(job.framework.table(&module.path)?.map(|table| (*module, table)));
    }
    let missing = || {
        Error::new(format!("patch {} converts, but the framework has no [inheritance]", job.patch.id))
            .help("add that table to framework.toml")
    };
    let pins = Pins::of_modules(draft.repo(), job.framework);
    let rules = Rules {
        before: job.framework.inheritance.clone().ok_or_else(missing)?,
        after: job.framework.inheritance_at(Some(&job.release.version)).ok_or_else(missing)?,
        paths: pins.modules.iter().map(|pin| ((&*pin.id.directory, &*pin.id.name), &*pin.path)).collect(),
    };

    let start = draft.repo().clone();
    let mut outcome = Outcome { declared: vec![Selector::default()], ..Outcome::default() };
    outcome.patched = job.modules.iter().map(|module| module.id.clone()).collect();
    let tasks = inline::move_inline(draft, &rules.before, tasks, &mut outcome)?;
    outputs::follow(draft, &tasks, &mut outcome)?;

    // Parents first: what belongs to one can take values from its new configuration.
    let (parents, children): (Vec<Task>, Vec<Task>) = tasks.into_iter().partition(|(_, table)| table.parent.is_none());
    let mut dropped = Vec::new();
    for tasks in [parents, children] {
        let repo = draft.repo();
        let results = parallel::map(&tasks, |(module, table)| convert(&call_of(repo, module)?, table, &rules));
        let edits: Vec<Edit> = results.iter().flatten().flat_map(|converted| converted.edits.iter().cloned()).collect();
        outcome.files.extend(draft.paths_of(&edits));
        draft.edit(edits)?;

        let pairs: Vec<_> = tasks.iter().zip(results).collect();
        let checked = parallel::map(&pairs, |((module, table), converted)| {
            let converted = converted.as_ref().map_err(String::clone)?;
            check(&call_of(draft.repo(), module)?, table, &rules.after, &converted.targets).map(|()| &converted.dropped)
        });
        for ((module, _), checked) in tasks.iter().zip(checked) {
            match checked {
                Ok(keys) if keys.is_empty() => {}
                Ok(keys) => dropped.push(format!("{} ({})", module.id.name, keys.join(", "))),
                Err(reason) => outcome.fail(&start, module, &reason),
            }
        }
    }
    if !dropped.is_empty() {
        let text = format!("These had no effect, or have no successor, and are removed from {}.", abridged(&dropped));
        outcome.notes.push(Note::new("dropped-keys", text));
    }
    Ok(outcome)
}

fn call_of<'r>(repo: &'r Repo, module: &ModulePin) -> Result<ModuleCall<'r>, Unreachable> {
    repo.call(&module.id).ok_or_else(|| "its block is gone".to_owned())
}

fn convert(call: &ModuleCall, table: &Table, rules: &Rules) -> Result<Converted, Unreachable> {
    check_editable(call.repo, call.file)?;
    if call.blocks().count() > 1 {
        return Err("an override file changes it; merge the two blocks".to_owned());
    }
    let parent = arguments::parent(call, table, rules)?;
    let mut converted = Converted {
        edits: Edit::all(call.file, arguments::splices(call, table, parent.as_ref())).collect(),
        ..Converted::default()
    };
    if table.keys.is_empty() {
        return Ok(converted);
    }

    let configuration = literal_configuration(call, &rules.before)?;
    let inherited = parent.filter(|_| table.keys.values().any(|key| key.parent_overlay.is_some()));
    let parent_configuration = inherited
        .map(|parent| {
            literal_configuration(&parent, &rules.after)
                .map_err(|why| format!("it takes values from {}, where {why}", parent.name()))
        })
        .transpose()?;
    let context = target::Context {
        call,
        table,
        parent: parent.map(|it| it.name()),
        parent_configuration: parent_configuration.as_ref(),
    };
    let targets = context.targets(&configuration)?;
    let (splices, dropped) = rewrite::splices(call.file, table, &configuration, &targets)?;
    converted.edits.extend(Edit::all(call.file, splices));
    converted.dropped = dropped;
    converted.targets =
        targets.iter().map(|(environment, target)| (environment.to_string(), target::to_json(target))).collect();
    Ok(converted)
}

/// The configuration of `call`, in which a reference stays a reference.
fn literal_configuration<'r>(
    call: &ModuleCall<'r>,
    inheritance: &Inheritance,
) -> Result<Configuration<'r>, Unreachable> {
    let arguments = Scope::opaque(call).arguments(call.blocks());
    if let (Err(base), Some(name)) = (inheritance.base_in(&arguments), &inheritance.base_argument) {
        return Err(format!("its {name} at {} is not a literal", base.position()));
    }
    let configuration = inheritance.read(&arguments).map_err(|unknown| match unknown {
        Some(value) => format!("its {} at {} is not a literal", inheritance.map, value.position()),
        None => format!("it has no {}", inheritance.map),
    })?;
    for environment in &configuration.written.members {
        let body = environment.written.filter(|it| it.entry.name().is_some()).and_then(|it| it.entry.value.as_object());
        if body.is_none_or(|body| body.entries.iter().any(|entry| entry.name().is_none())) {
            return Err(format!("environment {} is not a literal object with literal keys", environment.key));
        }
    }
    match configuration.written.get(&configuration.base) {
        Some(_) => Ok(configuration),
        None => Err(format!("it has no base environment {}", configuration.base)),
    }
}

/// Reads the edited module by the new rule: every environment must come to its target.
fn check(
    call: &ModuleCall,
    table: &Table,
    inheritance: &Inheritance,
    targets: &[(String, Json)],
) -> Result<(), Unreachable> {
    if targets.is_empty() {
        return Ok(());
    }
    let configuration = literal_configuration(call, inheritance)?;
    for (environment, target) in targets {
        let effective = configuration.effective(environment).map(|value| value.unmasked()).unwrap_or_default();
        if let Some(key) = target::first_difference(table, target, &effective) {
            let overlay = key.split('.').next().and_then(|name| table.keys.get(name)?.parent_overlay.as_ref());
            let key = overlay.map_or(key.clone(), |path| format!("{key}, which takes in {path} of its parent,"));
            return Err(format!(
                "in environment {environment}, {key} would not keep its value, since the new inheritance cannot clear or \
                 replace what the base sets; use a base that is no workspace and holds only what all share"
            ));
        }
    }
    Ok(())
}
