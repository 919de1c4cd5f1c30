//! One step of an upgrade: into one release.

use std::collections::HashSet;
use std::sync::Arc;

use super::condition::Truth;
use super::entry::Notice;
use super::report::raise;
use super::selector::{Modules, Selector};
use super::subject::Subjects;
use super::{Applied, Framework, Gate, GateKind, ModulePin, Pins, Release, Report, bounds, patch};
use crate::change::Draft;
use crate::error::Result;
use crate::note::{Note, abridged};
use crate::repo::CallId;

/// The gate for an image that is pinned by digest.
pub const DIGEST_GATE: &str = "image-digest";

/// An upgrade part of the way. Cloning one is cheap, and keeps a state to go back to.
#[derive(Clone)]
pub struct Progress {
    pub draft: Draft,
    pub pins: Arc<Pins>,
    pub report: Report,
    /// The paths that patches have changed, and in which modules.
    declared: Vec<Arc<(Vec<Selector>, HashSet<CallId>)>>,
}

impl Progress {
    pub fn new(draft: Draft, pins: Pins, report: Report) -> Self {
        Self { draft, pins: Arc::new(pins), report, declared: Vec::new() }
    }

    pub fn declares(&self, module: &ModulePin, path: &Selector) -> bool {
        self.declared.iter().any(|it| it.1.contains(&module.id) && it.0.iter().any(|declared| declared.overlaps(path)))
    }

    /// Applies `release` as if its gates were accepted, and returns those gates.
    pub fn enter(&mut self, framework: &Framework, release: &Release) -> Result<Vec<Gate>> {
        let pins = self.pins.clone();
        let modules = pins.modules.iter().filter(|pin| pin.version < release.version).collect();
        let mut step = Step { progress: self, framework, release, modules, gates: Vec::new() };
        step.leave_previous();
        step.raise_digests();
        for gate in &release.gates {
            step.raise(gate, release, GateKind::Gate);
        }
        step.tell(&release.notes);
        step.apply_patches()?;
        step.enforce_bounds()?;
        let gates = step.gates;
        self.report.releases.push(release.version.to_string());
        Ok(gates)
    }

    /// Adds those of the framework's standing notes that concern a module on its way to `release`.
    pub fn tell_standing_notes(&mut self, framework: &Framework, release: &Release) {
        let pins = self.pins.clone();
        let modules = pins.modules.iter().filter(|pin| pin.version < release.version).collect();
        Step { progress: self, framework, release, modules, gates: Vec::new() }.tell(&framework.notes);
    }
}

struct Step<'a> {
    progress: &'a mut Progress,
    framework: &'a Framework,
    release: &'a Release,
    /// The modules that are pinned before `release`.
    modules: Vec<&'a ModulePin>,
    gates: Vec<Gate>,
}

impl<'a> Step<'a> {
    fn modules_in(&self, paths: &Modules) -> Vec<&'a ModulePin> {
        self.modules.iter().copied().filter(|module| paths.contains(&module.path)).collect()
    }

    fn concerned(&self, notice: &Notice) -> Vec<(&'a ModulePin, Truth)> {
        let modules = self.modules_in(&notice.module);
        Subjects::new(self.progress.draft.repo(), self.framework.inheritance.as_ref(), &modules)
            .matching(&modules, notice.when.as_ref())
    }

    fn previous(&self) -> Option<&'a Release> {
        self.framework.up_to(&self.release.version).nth_back(1)
    }

    /// Raises the stops of the release before this one.
    fn leave_previous(&mut self) {
        let Some(previous) = self.previous() else { return };
        for stop in &previous.stops {
            self.raise(stop, previous, GateKind::Stop);
        }
    }

    fn raise(&mut self, notice: &Notice, release: &Release, kind: GateKind) {
        let mut concerned = self.concerned(notice);
        concerned.retain(|(module, _)| module.version <= release.version);
        if concerned.is_empty() {
            return;
        }
        let kind = match kind {
            GateKind::Stop if concerned.iter().any(|(module, _)| module.version < release.version) => {
                GateKind::StopAhead
            }
            // What cannot be known is left to the person, who can look it up.
            _ if notice.refuse && concerned.iter().any(|(_, truth)| *truth == Truth::Yes) => GateKind::Refusal,
            kind => kind,
        };
        let concerns = concerned.iter().filter_map(|(module, truth)| {
            let doubt = if *truth == Truth::Maybe { ", perhaps: a value cannot be known" } else { "" };
            Some(self.progress.draft.repo().call(&module.id)?.describe() + doubt)
        });
        let (id, text) = (notice.id.clone(), notice.text.trim().to_owned());
        raise(
            &mut self.gates,
            Gate { id, release: release.version.to_string(), text, kind, concerns: concerns.collect() },
        );
    }

    fn raise_own(&mut self, id: &str, text: String, concerns: Vec<String>) {
        if !concerns.is_empty() {
            let release = self.release.version.to_string();
            raise(&mut self.gates, Gate { id: id.to_owned(), release, text, kind: GateKind::Gate, concerns });
        }
    }

    /// Raises the digest gate at the first release after an image's own.
    fn raise_digests(&mut self) {
        let previous = self.previous().map(|release| &release.version);
        let leaving = self
            .progress
            .pins
            .images
            .iter()
            .filter(|pin| previous <= Some(&pin.version) && pin.version < self.release.version);
        let places = leaving.filter(|pin| pin.digest.is_some()).map(|pin| pin.position.clone()).collect();
        let text = "The image is pinned by digest, so a new tag alone would change nothing. \
                    Accepting moves the tag and drops the digest; pin the new image's digest afterwards.";
        self.raise_own(DIGEST_GATE, text.to_owned(), places);
    }

    fn tell(&mut self, notes: &[Notice]) {
        for note in notes {
            let names: Vec<&str> = self.concerned(note).iter().map(|(module, _)| &*module.id.name).collect();
            if !names.is_empty() {
                let text = format!("{} ({}; {})", note.text.trim(), self.release.version, abridged(&names));
                self.progress.report.notes.push(Note::new(&note.id, text));
            }
        }
    }

    fn apply_patches(&mut self) -> Result<()> {
        for patch in &self.release.patches {
            let modules = self.modules_in(&patch.module);
            for at in &patch.at {
                let outcome =
                    patch::apply(&mut self.progress.draft, self.framework.inheritance.as_ref(), patch, at, &modules)?;
                let text = format!("{} Make this edit by hand: {}", patch.why, patch::instruction(patch, at));
                self.raise_own(&patch.id, text, outcome.unreached);
                if !outcome.files.is_empty() {
                    let patched = outcome.patched.iter().map(|module| module.id.clone()).collect();
                    self.progress.declared.push(Arc::new((patch::declared(patch, at), patched)));
                    let (id, release) = (patch.id.clone(), self.release.version.to_string());
                    self.progress.report.add_patch(Applied {
                        id,
                        release,
                        why: patch.why.clone(),
                        files: outcome.files,
                    });
                }
            }
        }
        Ok(())
    }

    fn enforce_bounds(&mut self) -> Result<()> {
        // Where a module is ahead already, its release has the last word on the providers.
        let ahead = self.progress.pins.modules.iter().filter(|pin| pin.version > self.release.version);
        let ahead: HashSet<(&str, Option<&str>)> =
            ahead.map(|pin| (&*pin.id.directory, pin.path.split('/').next())).collect();
        let mut modules = self.modules.clone();
        modules.retain(|pin| !ahead.contains(&(&*pin.id.directory, pin.path.split('/').next())));
        for applied in bounds::enforce(&mut self.progress.draft, self.framework, self.release, &modules)? {
            self.progress.report.add_patch(applied);
        }
        Ok(())
    }
}
