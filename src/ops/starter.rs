//! The starter's part of `upgrade`: merges its changes, unless a gate stands in the way.

use std::collections::{BTreeSet, HashMap};

use crate::change::Draft;
use crate::config::Inheritance;
use crate::error::Result;
use crate::note::{Note, abridged};
use crate::repo::{FileKind, paths};
use crate::scaffold::changes::{FileChange, Outcome};
use crate::scaffold::tree::Entry;
use crate::scaffold::update::Update;
use crate::syntax::version::Version;
use crate::upgrade::{self, Applied, Framework, Gate, GateKind, Pins, Report};

/// What `--framework` and a report call the starter.
pub const NAME: &str = "starter";

const CONFLICT: &str = "starter-conflict";
const CONFIGURATION: &str = "starter-configuration";
const PINS: &str = "starter-pins";
pub const GATES: [&str; 3] = [CONFLICT, CONFIGURATION, PINS];

/// An update that is merged into a copy of the draft.
pub struct Trial {
    draft: Draft,
    pub outcomes: Vec<Outcome>,
    /// The pins that the merge would move, and the blocks whose values it would change.
    moved: Vec<String>,
    changed: Vec<String>,
}

/// The versions that each module, and each file with images, pins.
#[derive(Default)]
struct Pinned {
    versions: HashMap<String, BTreeSet<Version>>,
    /// By the directory and the name of a module.
    inheritance: HashMap<(String, String), Inheritance>,
}

impl Pinned {
    fn find(draft: &mut Draft, frameworks: &[Framework]) -> Result<Self> {
        let mut pinned = Self::default();
        for framework in frameworks {
            let Pins { modules, images, .. } = Pins::find(draft, framework)?;
            for pin in modules {
                let inheritance = framework.inheritance_at(Some(&pin.version));
                let place = paths::join(&pin.id.directory, &format!("module.{}", pin.id.name));
                pinned.versions.entry(place).or_default().insert(pin.version);
                pinned.inheritance.extend(inheritance.map(|it| ((pin.id.directory, pin.id.name), it)));
            }
            for pin in images {
                let place = draft.repo().get(pin.file).map(|file| file.path.clone()).unwrap_or_default();
                pinned.versions.entry(place).or_default().insert(pin.version);
            }
        }
        Ok(pinned)
    }
}

impl Trial {
    pub fn run(draft: &mut Draft, update: &Update, frameworks: &[Framework]) -> Result<Self> {
        let before = Pinned::find(draft, frameworks)?;
        let mut merged = draft.clone();
        let outcomes = update.apply(&mut merged)?;

        let mut moved = Vec::new();
        if !before.versions.is_empty() {
            for (place, after) in Pinned::find(&mut merged, frameworks)?.versions {
                let Some(lost) = before.versions.get(&place).and_then(|it| it.difference(&after).next()) else {
                    continue;
                };
                moved.extend(after.last().map(|version| format!("{place}: from {lost} to {version}")));
            }
        }
        moved.sort();

        let is_terraform = |path: &str| FileKind::of(paths::file_name(path)) != FileKind::Other;
        let inheritance =
            |directory: &str, name: &str| before.inheritance.get(&(directory.to_owned(), name.to_owned()));
        let mut changed =
            match update.changes.iter().any(|change| is_terraform(&change.path) || is_terraform(&change.from)) {
                true => upgrade::changed_blocks(draft.repo(), merged.repo(), &inheritance),
                false => Vec::new(),
            };
        let written = update.changes.iter().zip(&outcomes).filter(|(_, outcome)| **outcome != Outcome::Untouched);
        let written = written.map(|(change, _)| &*change.from).filter(|path| !is_terraform(path));
        let read = upgrade::read_by_functions(merged.repo(), written);
        changed.extend(read.into_iter().map(|path| format!("{path} changes, and Terraform reads it")));
        Ok(Self { draft: merged, outcomes, moved, changed })
    }

    /// Whether the starter writes out another release than is pinned, so that the patches must go first.
    pub fn moves_pins(&self) -> bool {
        !self.moved.is_empty()
    }

    /// Makes the merge part of `draft` if all its gates are accepted. Then the report has a `to`.
    /// `is_held` says that a framework waits at a gate, which no merge may take a pin past.
    pub fn decide(
        &self,
        draft: &mut Draft,
        update: &Update,
        is_held: bool,
        accepts: &mut dyn FnMut(&Gate) -> Result<bool>,
    ) -> Result<Report> {
        let mut report = Report { target: update.to.clone(), ..staying(update.from.clone(), Vec::new()) };
        let gates = self.gates(update, is_held);
        if !upgrade::all_accepted(&gates, accepts)? {
            return Ok(Report { blocking: gates.len(), gates, ..report });
        }
        *draft = self.draft.clone();
        (report.to, report.accepted) = (Some(update.to.clone()), gates);
        for gate in report.accepted.iter_mut().filter(|gate| gate.id == CONFLICT) {
            gate.text = format!("Settle each conflict, and take out its markers:\n  {}", gate.concerns.join("\n  "));
        }
        let kinds = [
            (Outcome::Merged, "starter-merged", "The starter's changes are merged into these files."),
            (Outcome::Added, "starter-added", "The starter adds these files."),
            (Outcome::Renamed, "starter-renamed", "The starter renames files to these, and your edits move along."),
            (Outcome::Removed, "starter-removed", "The starter removes these files."),
        ];
        for (outcome, id, why) in kinds {
            let files: Vec<String> = self.with(update, outcome).map(|change| change.path.clone()).collect();
            if !files.is_empty() {
                report.patches.push(Applied { id: id.into(), release: update.to.clone(), why: why.into(), files });
            }
        }
        report.notes = self.notes(update);
        Ok(report)
    }

    fn with<'a>(&'a self, update: &'a Update, wanted: Outcome) -> impl Iterator<Item = &'a FileChange> {
        update.changes.iter().zip(&self.outcomes).filter(move |(_, outcome)| **outcome == wanted).map(|it| it.0)
    }

    fn gates(&self, update: &Update, is_held: bool) -> Vec<Gate> {
        let conflicts =
            update.changes.iter().zip(&self.outcomes).filter_map(|(FileChange { from, theirs, .. }, it)| {
                Some(match it {
                    Outcome::Conflict(line) => format!("{from}:{line}"),
                    Outcome::Unreadable => format!("{from}: Terraform could not read the merged file"),
                    Outcome::Kept if theirs.is_none() => format!("{from}: the starter removes it; yours stays"),
                    Outcome::Kept => format!("{from}: it cannot be merged; yours stays"),
                    _ => return None,
                })
            });
        let gates = [
            (
                CONFLICT,
                "You and the starter have changed the same lines. Accepting writes both versions, between conflict \
                 markers, for you to settle.",
                conflicts.collect(),
            ),
            (
                PINS,
                "The starter would move these pins without the patches of the releases between. Upgrade the framework \
                 first, or have the starter take its release from an answer.",
                self.moved.clone(),
            ),
            (
                CONFIGURATION,
                "The starter's changes alter what Terraform applies, which can replace resources. They do not get the \
                 patches of releases that you have taken already. Read the diff, and plan every environment.",
                self.changed.clone(),
            ),
        ];
        let gates =
            gates.into_iter().filter(|(_, _, concerns)| !concerns.is_empty()).map(|(id, text, concerns)| Gate {
                id: id.to_owned(),
                release: update.to.clone(),
                text: text.to_owned(),
                kind: if id == PINS && is_held { GateKind::Refusal } else { GateKind::Gate },
                concerns,
                script: None,
            });
        gates.collect()
    }

    fn notes(&self, update: &Update) -> Vec<Note> {
        let links = self.with(update, Outcome::Link).filter_map(|change| {
            let Some(Entry::Link(target)) = &change.theirs else { return None };
            let command = shell_words::join(["ln", "-sn", "--", target, &change.path]);
            Some(Note::new(
                "starter-link",
                format!("An upgrade writes no links. To have the starter's, run:\n  {command}"),
            ))
        });
        let taken: Vec<&str> = self.with(update, Outcome::Taken).map(|change| &*change.path).collect();
        let text = format!("The starter now brings {} too. Yours stays as it is.", abridged(&taken));
        links.chain((!taken.is_empty()).then(|| Note::new("starter-path-taken", text))).collect()
    }
}

/// The report for a starter that stays at `version`.
pub fn staying(version: String, notes: Vec<Note>) -> Report {
    Report { framework: NAME.to_owned(), target: version.clone(), from: vec![version], notes, ..Report::default() }
}
