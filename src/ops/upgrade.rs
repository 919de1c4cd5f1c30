//! `upgrade`: merges the starter's changes, and moves every framework that a repository pins.

use std::mem::ManuallyDrop;

use indexmap::IndexMap;

use super::framework;
use super::starter::{self, Trial};
use crate::change::Draft;
use crate::error::{Error, Result};
use crate::scaffold::answer::Answers;
use crate::scaffold::question::Respondent;
use crate::scaffold::settings::Settings;
use crate::scaffold::update::{self, Standing};
use crate::upgrade::{self, Framework, Gate, Pins, Report, Request};

#[derive(Default)]
pub struct Options {
    pub to: Option<String>,
    pub accept: Vec<String>,
    pub pins_only: bool,
    pub framework: Option<String>,
    /// Answers for the starter as they were typed, by the name of their question.
    pub answers: IndexMap<String, String>,
}

#[derive(Default)]
pub struct Upgraded {
    /// One for each framework that is pinned.
    pub frameworks: Vec<Report>,
    pub starter: Option<Report>,
    /// The answers that a gate has kept from being recorded. None is secret.
    pub unrecorded: Answers,
}

type Accepts<'a> = dyn FnMut(&Gate) -> Result<bool> + 'a;

/// Upgrades `draft`. `ask` is given each gate that `options` do not accept.
pub fn run(
    draft: &mut Draft,
    options: &Options,
    ask: &mut Accepts,
    respondent: &mut dyn Respondent,
) -> Result<Upgraded> {
    let mut settings = Settings::read(draft.repo().root())?;
    let has_starter = settings.starter.is_some();
    let takes_starter = !options.pins_only && options.framework.as_ref().is_none_or(|name| name == starter::NAME);
    let standing = match settings.starter.as_ref().filter(|_| takes_starter) {
        Some(starter) => Some(update::find(draft, starter, &options.answers, respondent)?),
        None if options.answers.is_empty() => None,
        None => return Err(Error::new("--set answers a starter, and this upgrade takes none").help("leave it out")),
    };
    if let Some(Standing::Changed(update)) = &standing {
        let brought: Vec<String> =
            update.frameworks.iter().filter(|it| !settings.frameworks.contains(it)).cloned().collect();
        settings.frameworks.extend(brought);
    }
    // Freeing them would take as long as upgrading a small repository.
    let all = ManuallyDrop::new(framework::all(draft.repo().root(), &settings)?);
    let chosen = choose(&all, options, has_starter)?;
    let accepts = &mut |gate: &Gate| if options.accept.contains(&gate.id) { Ok(true) } else { ask(gate) };

    let update = match standing {
        Some(Standing::Changed(update)) => update,
        Some(Standing::Stays(version, notes)) => {
            let (frameworks, starter) = (patch(draft, &chosen, options, accepts)?, starter::staying(version, notes));
            return Ok(Upgraded { frameworks, starter: Some(starter), ..Upgraded::default() });
        }
        None => return Ok(Upgraded { frameworks: patch(draft, &chosen, options, accepts)?, ..Upgraded::default() }),
    };

    // The merge goes first, so that this run's patches reach what it adds, unless it would do their work on the pins.
    let (mut trial, mut patched) = (Trial::run(draft, &update, &all)?, None);
    if trial.moves_pins() {
        patched = Some(patch(draft, &chosen, options, accepts)?);
        trial = Trial::run(draft, &update, &all)?;
    }
    let is_held = patched.iter().flatten().any(|report| report.blocking > 0);
    let mut report = trial.decide(draft, &update, is_held, accepts)?;
    let frameworks = patched.map_or_else(|| patch(draft, &chosen, options, accepts), Ok)?;
    if report.to.is_none() {
        return Ok(Upgraded { frameworks, starter: Some(report), unrecorded: update.answers });
    }
    report.notes.extend(update.finish(draft, &trial.outcomes)?);
    Ok(Upgraded { frameworks, starter: Some(report), ..Upgraded::default() })
}

/// The frameworks that `options` ask for. A name or gate that nothing has is an error.
fn choose<'f>(all: &'f [Framework], options: &Options, has_starter: bool) -> Result<Vec<&'f Framework>> {
    let names = || all.iter().map(|known| &*known.name).chain(has_starter.then_some(starter::NAME));
    if let Some(unknown) = options.framework.as_ref().filter(|name| !names().any(|known| known == *name)) {
        return Err(Error::unknown("framework", unknown, names()));
    }
    let chosen: Vec<_> =
        all.iter().filter(|it| options.framework.as_ref().is_none_or(|name| it.name == *name)).collect();
    let of_starter = || starter::GATES.into_iter().filter(|_| has_starter).map(String::from);
    let ids = || chosen.iter().flat_map(|framework| framework.acceptable_ids()).chain(of_starter());
    if let Some(unknown) = options.accept.iter().find(|id| !ids().any(|known| known == **id)) {
        return Err(Error::unknown("gate", unknown, ids().collect::<Vec<_>>().iter().map(String::as_str)));
    }
    Ok(chosen)
}

/// Moves each of `frameworks` that is pinned.
fn patch(
    draft: &mut Draft,
    frameworks: &[&Framework],
    options: &Options,
    accepts: &mut Accepts,
) -> Result<Vec<Report>> {
    let mut pinned = Vec::new();
    for &framework in frameworks {
        pinned.extend(Some((framework, Pins::find(draft, framework)?)).filter(|(_, pins)| !pins.is_empty()));
    }
    if let Some(to) = &options.to {
        keep_target(&mut pinned, to)?;
    }
    let mut reports = Vec::new();
    for (framework, pins) in pinned {
        // The edits for one framework move the pins of the next within a file.
        let pins = if reports.is_empty() { pins } else { Pins::find(draft, framework)? };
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
