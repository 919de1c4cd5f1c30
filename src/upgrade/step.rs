//! One step of an upgrade: into one release.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::json;

use super::condition::Truth;
use super::entry::{Action, Notice};
use super::patch::{Job, Outcome};
use super::report::raise;
use super::selector::{Modules, Selector};
use super::subject::Subjects;
use super::{
    Applied, Framework, Gate, GateKind, ModulePin, Pins, Release, Report, bounds, dormant, pins, services, texts,
};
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
        let release = release.whole()?;
        let pins = self.pins.clone();
        let modules = pins.modules.iter().filter(|pin| pin.version < release.version).collect();
        let mut step = Step { progress: self, framework, release, modules, gates: Vec::new() };
        step.leave_previous()?;
        step.raise_digests();
        for gate in &release.gates {
            step.raise(gate, release, GateKind::Gate)?;
        }
        step.raise_dormant_keys()?;
        step.tell(&release.notes)?;
        step.raise_services()?;
        step.apply_patches()?;
        step.enforce_bounds()?;
        let gates = step.gates;
        self.report.releases.push(release.version.to_string());
        Ok(gates)
    }

    /// Adds those of the framework's standing notes that concern a module on its way to `release`.
    pub fn tell_standing_notes(&mut self, framework: &Framework, release: &Release) -> Result<()> {
        let pins = self.pins.clone();
        let modules = pins.modules.iter().filter(|pin| pin.version < release.version).collect();
        Step { progress: self, framework, release, modules, gates: Vec::new() }.tell(&framework.notes)
    }
}

/// A note, gate or stop as it applies to one repository.
struct Worded<'a> {
    text: String,
    script: Option<String>,
    concerned: Vec<(&'a ModulePin, Truth)>,
    /// The lines of pipelines that it is about, if it is about any.
    lines: Vec<String>,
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

    /// What `notice` has to say at `release`, if it concerns anything.
    fn word(&self, notice: &Notice, release: &Release) -> Result<Option<Worded<'a>>> {
        let repo = self.progress.draft.repo();
        let mut modules = self.modules_in(&notice.module);
        modules.retain(|module| module.version <= release.version);
        let concerned =
            Subjects::new(repo, self.framework.inheritance.as_ref(), &modules).matching(&modules, notice.when.as_ref());
        let mut lines = Vec::new();
        if let Some(pattern) = notice.pipelines.as_ref().filter(|_| !concerned.is_empty()) {
            for path in pins::pipelines(repo) {
                let text = String::from_utf8_lossy(&repo.bytes(path)?).into_owned();
                let matching = text
                    .lines()
                    .zip(1..)
                    .filter(|(line, _)| !line.trim_start().starts_with('#') && pattern.is_match(line));
                lines.extend(matching.map(|(_, number)| format!("{path}:{number}")));
            }
        }
        if concerned.is_empty() || notice.pipelines.is_some() && lines.is_empty() {
            return Ok(None);
        }
        let render = |text: &str| {
            self.framework.texts.render(text, || {
                let calls = concerned.iter().filter_map(|(module, _)| repo.call(&module.id));
                json!({ "modules": calls.map(|call| texts::describe(&call, self.framework, release)).collect::<Vec<_>>() })
            })
        };
        let (text, script) = (render(&notice.text)?, notice.script.as_deref().map(render).transpose()?);
        Ok(Some(Worded { text, script, concerned, lines }))
    }

    fn previous(&self) -> Option<&'a Release> {
        self.framework.up_to(&self.release.version).nth_back(1)
    }

    /// Raises the stops of the release before this one.
    fn leave_previous(&mut self) -> Result<()> {
        let Some(previous) = self.previous() else { return Ok(()) };
        previous.whole()?.stops.iter().try_for_each(|stop| self.raise(stop, previous, GateKind::Stop))
    }

    fn raise(&mut self, notice: &Notice, release: &Release, kind: GateKind) -> Result<()> {
        let Some(Worded { text, script, concerned, lines }) = self.word(notice, release)? else { return Ok(()) };
        let kind = match kind {
            GateKind::Stop if concerned.iter().any(|(module, _)| module.version < release.version) => {
                GateKind::StopAhead
            }
            // What cannot be known is left to the person, who can look it up.
            _ if notice.refuse && concerned.iter().any(|(_, truth)| *truth == Truth::Yes) => GateKind::Refusal,
            kind => kind,
        };
        let modules = concerned.iter().filter_map(|(module, truth)| {
            let doubt = if *truth == Truth::Maybe { ", perhaps: the files do not tell" } else { "" };
            Some(self.progress.draft.repo().call(&module.id)?.describe() + doubt)
        });
        let concerns = if lines.is_empty() { modules.collect() } else { lines };
        raise(
            &mut self.gates,
            Gate { id: notice.id.clone(), release: release.version.to_string(), text, kind, concerns, script },
        );
        Ok(())
    }

    fn raise_own(&mut self, id: &str, kind: GateKind, text: String, concerns: Vec<String>) {
        if !concerns.is_empty() {
            let release = self.release.version.to_string();
            raise(&mut self.gates, Gate { id: id.to_owned(), release, text, kind, concerns, script: None });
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
        self.raise_own(DIGEST_GATE, GateKind::Gate, text.to_owned(), places);
    }

    fn raise_dormant_keys(&mut self) -> Result<()> {
        let concerns = dormant::find(self.progress.draft.repo(), self.framework, self.release, &self.modules)?;
        let text = "These keys have been ignored so far, and take effect with this release, which can replace what they \
                    configure. Remove them to keep things as they are, or accept.";
        self.raise_own(&dormant::gate(self.release), GateKind::Gate, text.to_owned(), concerns);
        Ok(())
    }

    fn tell(&mut self, notes: &[Notice]) -> Result<()> {
        for note in notes {
            let Some(Worded { text, script, concerned, mut lines }) = self.word(note, self.release)? else { continue };
            if lines.is_empty() {
                lines.extend(concerned.iter().map(|(module, _)| module.id.name.clone()));
            }
            let script: String =
                script.iter().flat_map(|script| script.lines()).map(|line| format!("\n  {line}")).collect();
            let text = format!("{text}{script}\nAt {}, for {}.", self.release.version, abridged(&lines));
            self.progress.report.notes.push(Note::new(&note.id, text));
        }
        Ok(())
    }

    fn report_edits(&mut self, id: &str, why: &str, files: Vec<String>) {
        let release = self.release.version.to_string();
        self.progress.report.add_patch(Applied { id: id.to_owned(), release, why: why.to_owned(), files });
    }

    fn raise_services(&mut self) -> Result<()> {
        let raised = services::raise(&mut self.progress.draft, self.framework, self.release, &self.modules)?;
        let text = "These services cannot be loaded at this release, and the lowest versions that can also change what \
                    runs in the cluster. Read their release notes, and check that a configured variant still exists. \
                    Accepting moves them.";
        self.raise_own(services::GATE, GateKind::Gate, text.to_owned(), raised.risky);
        self.report_edits(
            services::GATE,
            "Services move to the lowest versions that this release can load.",
            raised.files,
        );
        Ok(())
    }

    fn apply_patches(&mut self) -> Result<()> {
        for patch in &self.release.patches {
            let modules = self.modules_in(&patch.module);
            let job = Job { framework: self.framework, release: self.release, patch, modules: &modules };
            for Outcome { files, patched, declared, unreached, instruction, notes } in
                job.apply(&mut self.progress.draft)?
            {
                let (kind, text) = match instruction {
                    Some(instruction) => {
                        (GateKind::Gate, format!("{} Make this edit by hand: {instruction}", patch.why))
                    }
                    None => (
                        GateKind::Refusal,
                        format!("{} That cannot be done safely until these are changed:", patch.why),
                    ),
                };
                self.raise_own(&patch.id, kind, text, unreached);
                if matches!(patch.action, Action::Add { .. }) && !files.is_empty() {
                    // A module that was added has a pin of its own, which later releases move.
                    Arc::make_mut(&mut self.progress.pins).modules =
                        Pins::of_modules(self.progress.draft.repo(), self.framework).modules;
                }
                self.report_edits(&patch.id, &patch.why, files);
                self.progress.declared.push(Arc::new((declared, patched)));
                self.progress.report.notes.extend(notes);
            }
        }
        Ok(())
    }

    fn enforce_bounds(&mut self) -> Result<()> {
        for bound in &self.release.terraform_bounds {
            let modules = self.modules_in(&bound.module);
            let files = bounds::require_terraform(&mut self.progress.draft, &bound.version, &modules)?;
            self.report_edits("terraform-version", &format!("This release needs Terraform {}.", bound.version), files);
        }
        Ok(())
    }
}
