//! Walks a repository through the releases, up to the target or the first gate.

use std::sync::Arc;

use super::step::{DIGEST_GATE, Progress};
use super::{Framework, Gate, GateKind, ModulePin, Pins, Release, Report, bounds, dormant, services, verify};
use crate::change::Draft;
use crate::error::{Error, Result};
use crate::note::{Note, abridged};
use crate::syntax::version::Version;

pub struct Request<'a> {
    /// The newest release, if none is given.
    pub to: Option<&'a str>,
    pub pins_only: bool,
    /// Whether the person accepts a gate. Asked only for gates that can be accepted.
    pub accepts: &'a mut dyn FnMut(&Gate) -> Result<bool>,
}

impl Framework {
    /// Every id that `--accept` can take for this framework.
    pub fn acceptable_ids(&self) -> impl Iterator<Item = String> {
        let fixed = self.gate_ids().chain([DIGEST_GATE, services::GATE]).map(str::to_owned);
        fixed.chain(self.releases().iter().map(dormant::gate))
    }
}

pub fn upgrade(draft: &mut Draft, framework: &Framework, mut pins: Pins, request: &mut Request) -> Result<Report> {
    let target = request.to.map_or_else(|| framework.newest(), |name| framework.target(name))?;
    let notes = hold_back(&mut pins, framework, target);
    let versions: Vec<Version> = pins.versions().into_iter().cloned().collect();
    let mut report = Report {
        framework: framework.name.clone(),
        from: versions.iter().map(Version::to_string).collect(),
        target: target.version.to_string(),
        notes,
        ..Report::default()
    };
    check_range(framework, &versions, target, request, &mut report)?;
    if request.pins_only {
        leave_digests(&mut pins, &mut report);
    }

    let start = Progress::new(draft.clone(), pins, report);
    let way: Vec<&Release> =
        framework.up_to(&target.version).filter(|it| versions.first().is_some_and(|from| it.version > *from)).collect();
    let (mut progress, end) =
        if request.pins_only { (start, way.last().copied()) } else { walk(start, framework, &way, request)? };

    if let Some(end) = end {
        progress.tell_standing_notes(framework, end)?;
        let pins = Arc::clone(&progress.pins);
        let (edits, count) = pins.move_to(progress.draft.repo(), end);
        progress.draft.edit(edits)?;
        (progress.report.to, progress.report.pins_moved) = (Some(end.version.to_string()), count);

        progress.report.program.clone_from(&end.program);

        let existed = |pin: &&ModulePin| draft.repo().call(&pin.id).is_some();
        let modules: Vec<&ModulePin> = pins.modules.iter().filter(existed).collect();
        let states = [draft.repo(), progress.draft.repo()];
        verify::only_declared_changes(states, framework.inheritance.as_ref(), &modules, |it, path| {
            progress.declares(it, path)
        })?;
    }
    let Progress { draft: upgraded, pins, mut report, .. } = progress;
    report.notes.extend(pins.notes(end.map(|release| &release.version).or(versions.first())));
    *draft = upgraded;
    Ok(report)
}

/// Enters each release of `way`. Returns the state at the last good release before the first gate
/// that is not accepted; past that gate it walks on only to list what is ahead.
fn walk<'f>(
    start: Progress,
    framework: &Framework,
    way: &[&'f Release],
    request: &mut Request,
) -> Result<(Progress, Option<&'f Release>)> {
    let mut current = start.clone();
    let (mut good, mut end) = (start, None);
    // Every gate since the last good release, and how many of them it takes to get past the block.
    let mut ahead: Vec<Gate> = Vec::new();
    let mut blocking = None;
    for release in way {
        let gates = current.enter(framework, release)?;
        let is_refused = gates.iter().any(|gate| gate.kind == GateKind::Refusal);
        if blocking.is_none() && !all_accepted(&gates, request.accepts)? {
            blocking = Some(ahead.len() + gates.len());
        }
        ahead.extend(gates);
        if is_refused {
            break;
        }
        if blocking.is_none() && release.avoid.is_none() {
            current.report.accepted.append(&mut ahead);
            (good, end) = (current.clone(), Some(*release));
        }
    }
    if let Some(end) = end {
        bounds::enforce(&mut good.draft, framework, end, &good.pins, &mut good.report)?;
    }
    (good.report.gates, good.report.blocking) = (ahead, blocking.unwrap_or_default());
    Ok((good, end))
}

/// Asks for none of `gates` unless each can be accepted.
pub fn all_accepted(gates: &[Gate], accepts: &mut dyn FnMut(&Gate) -> Result<bool>) -> Result<bool> {
    if !gates.iter().all(Gate::can_be_accepted) {
        return Ok(false);
    }
    for gate in gates {
        if !accepts(gate)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn check_range(
    framework: &Framework,
    versions: &[Version],
    target: &Release,
    request: &Request,
    report: &mut Report,
) -> Result<()> {
    if let Some(newest) = versions.last().filter(|newest| **newest > target.version) {
        if request.to.is_some() {
            return Err(Error::new(format!("{} is older than {newest}, which is pinned here", target.version))
                .help("an upgrade never goes back; to take one back, run stackwright undo"));
        }
        if versions.len() > 1 || framework.release_at(newest).is_none_or(|known| known.version != *newest) {
            let text = format!(
                "Pins at {newest} are left alone: they are past {}, the newest release that this stackwright would choose.",
                target.version
            );
            report.notes.push(Note::new("newer-pin", text));
        }
    }
    match (versions.first(), &framework.oldest) {
        (Some(from), Some(oldest)) if from < oldest && !request.pins_only => Err(Error::new(format!(
            "{from} is older than {oldest}, the first release of {} that can be upgraded",
            framework.name
        ))
        .help(format!("follow the release notes by hand up to {oldest}; moving only the pins can destroy resources"))),
        _ => Ok(()),
    }
}

/// Takes out of `pins` the modules that a release on the way no longer has, and tells of them.
fn hold_back(pins: &mut Pins, framework: &Framework, target: &Release) -> Vec<Note> {
    let holds =
        framework.up_to(&target.version).flat_map(|release| release.holds.iter().map(move |hold| (release, hold)));
    let notes = holds.filter_map(|(release, hold)| {
        let held = pins.modules.extract_if(.., |pin| pin.version < release.version && hold.module.contains(&pin.path));
        let names: Vec<String> = held.map(|pin| pin.id.name).collect();
        (!names.is_empty()).then(|| Note::new(&hold.id, format!("{}\nFor {}.", hold.text.trim(), abridged(&names))))
    });
    notes.collect()
}

/// Without gates, there is nobody to accept that a digest is dropped.
fn leave_digests(pins: &mut Pins, report: &mut Report) {
    let places: Vec<String> = pins.images.extract_if(.., |pin| pin.digest.is_some()).map(|pin| pin.position).collect();
    if !places.is_empty() {
        report.notes.push(Note::new(
            DIGEST_GATE,
            format!("Left alone, since a digest wins over a new tag: {}.", abridged(&places)),
        ));
    }
}
