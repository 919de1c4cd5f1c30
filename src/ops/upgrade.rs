//! `upgrade`: moves every framework that a repository pins.

use std::mem::ManuallyDrop;

use super::framework;
use crate::change::Draft;
use crate::error::{Error, Result};
use crate::scaffold::settings::Settings;
use crate::upgrade::{self, Framework, Gate, Pins, Report, Request};

#[derive(Default)]
pub struct Options {
    pub to: Option<String>,
    pub accept: Vec<String>,
    pub pins_only: bool,
    pub framework: Option<String>,
}

/// Upgrades `draft`, with a report for each framework that it pins. `ask` is given each gate that
/// `options` do not accept.
pub fn run(draft: &mut Draft, options: &Options, ask: &mut dyn FnMut(&Gate) -> Result<bool>) -> Result<Vec<Report>> {
    let root = draft.repo().root();
    // Freeing them would take as long as upgrading a small repository.
    let mut frameworks = ManuallyDrop::new(framework::all(root, &Settings::read(root)?)?);
    if let Some(name) = &options.framework {
        if frameworks.iter().all(|known| known.name != *name) {
            return Err(Error::unknown("framework", name, frameworks.iter().map(|known| &*known.name)));
        }
        frameworks.retain(|known| known.name == *name);
    }
    let ids = || frameworks.iter().flat_map(Framework::acceptable_ids);
    if let Some(unknown) = options.accept.iter().find(|id| !ids().any(|known| known == **id)) {
        return Err(Error::unknown("gate", unknown, ids().collect::<Vec<_>>().iter().map(String::as_str)));
    }

    let mut pinned = Vec::new();
    for framework in frameworks.iter() {
        pinned.extend(Some((framework, Pins::find(draft, framework)?)).filter(|(_, pins)| !pins.is_empty()));
    }
    if let Some(to) = &options.to {
        keep_target(&mut pinned, to)?;
    }
    let mut reports = Vec::new();
    for (framework, pins) in pinned {
        // The edits for one framework move the pins of the next within a file.
        let pins = if reports.is_empty() { pins } else { Pins::find(draft, framework)? };
        let accepts = &mut |gate: &Gate| if options.accept.contains(&gate.id) { Ok(true) } else { ask(gate) };
        let mut request = Request { to: options.to.as_deref(), pins_only: options.pins_only, accepts };
        reports.push(upgrade::upgrade(draft, framework, pins, &mut request)?);
    }
    Ok(reports)
}

/// Keeps the one framework that has `release`. If none has, the first will say so.
fn keep_target(pinned: &mut Vec<(&Framework, Pins)>, release: &str) -> Result<()> {
    let having = pinned.iter().map(|(framework, _)| *framework).filter(|it| it.find(release).is_some());
    match having.map(|framework| &*framework.name).collect::<Vec<_>>()[..] {
        [] => {}
        [only] => pinned.retain(|(framework, _)| framework.name == only),
        ref names => {
            return Err(Error::new(format!("{} each have a release {release}", names.join(" and ")))
                .help("name one with --framework"));
        }
    }
    Ok(())
}

/// The error for a path without a single pin.
pub fn nothing_to_manage(draft: &Draft) -> Error {
    Error::new(format!("nothing in {} pins a known framework", draft.repo().root().display()))
        .help("check --path; services have their own versions, which stackwright catalog update moves")
}
