//! `upgrade`.

mod markdown;
mod summary;

use std::path::PathBuf;

use indexmap::IndexMap;
use serde_json::json;

use super::Exit;
use super::answers::{self, Person};
use super::edit::{DryRun, Session};
use super::output::Ui;
use crate::catalog::Catalog;
use crate::error::Result;
use crate::note::Note;
use crate::ops::catalog::{self as services, UpdateOptions};
use crate::ops::upgrade::{self, Options, Upgraded};
use crate::scaffold::answer::Answers;
use crate::upgrade::{Gate, GateKind, Report};

/// Move every pin to the newest release, and apply each release's patches on the way
///
/// What the repository's starter has changed is merged in too.
/// The upgrade stops at a gate wherever a release can destroy or replace something. The releases
/// before the gate are written, and the exit code is 3.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  stackwright upgrade --dry-run\n  stackwright upgrade --accept gke-release-channel"
)]
pub struct Args {
    /// The release to end on [default: the newest]
    #[arg(long, value_name = "RELEASE")]
    to: Option<String>,
    /// Pass the gate with this id
    #[arg(long, value_name = "GATE", num_args = 1.., value_delimiter = ',')]
    accept: Vec<String>,
    /// Write nothing, and exit with 1 if there is an upgrade
    #[arg(long)]
    check: bool,
    /// Move the pins without patches or gates; this can destroy resources
    #[arg(long, conflicts_with = "accept")]
    pins_only: bool,
    /// Upgrade only this framework, or with `starter`, only merge its changes
    #[arg(long, value_name = "NAME")]
    framework: Option<String>,
    /// Answer a new question of the starter, or change an answer; repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Also write the upgrade as Markdown, for a pull request
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    flags: DryRun,
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        self.run_as(ui, "upgrade", None)
    }

    /// `update`: unless a gate stops the upgrade, the services move too.
    pub fn run_with_services(self, ui: &Ui) -> Result<Exit> {
        self.run_as(ui, "update", Some(&Catalog::load()?))
    }

    fn run_as(self, ui: &Ui, name: &str, catalog: Option<&Catalog>) -> Result<Exit> {
        let writes = !self.flags.dry_run && !self.check;
        let mut session = Session::open(ui, !writes)?;
        if self.check && !self.flags.dry_run {
            session.hide_diff();
        }
        let answers = answers::with_set(IndexMap::new(), &self.set)?;
        let options =
            Options { to: self.to, accept: self.accept, pins_only: self.pins_only, framework: self.framework, answers };
        let mut asked = Vec::new();
        let mut ask = |gate: &Gate| {
            if !writes || !ui.is_interactive() {
                return Ok(false);
            }
            asked.push(gate.id.clone());
            ui.say(summary::gate(gate));
            ui.confirm(&format!("Accept {}?", gate.id))
        };
        let mut person = Person::new(ui, Vec::new(), options.answers.is_empty());
        let Upgraded { frameworks, starter, unrecorded } =
            match upgrade::run(session.draft, &options, &mut ask, &mut person) {
                // That the starter has a new question is all that a check needs to know.
                Err(error) if self.check && person.was_missed => {
                    ui.error(&error);
                    return Ok(Exit::Found);
                }
                upgraded => upgraded?,
            };
        let has_news = |it: &&Report| frameworks.is_empty() || it.to.is_some() || it.blocking + it.notes.len() > 0;
        let reports: Vec<Report> = starter.iter().filter(has_news).chain(&frameworks).cloned().collect();
        let catalog = catalog.filter(|_| reports.iter().all(|report| report.gates.is_empty()));
        let services = catalog.map(|it| services::update(session.draft, it, &UpdateOptions::default())).transpose()?;
        if reports.is_empty() && services.is_none() {
            return Err(upgrade::nothing_to_manage(session.draft));
        }
        let command = continuation(ui, name, &options, &reports, &unrecorded);
        // Opened first, so that a path that cannot be written fails before anything changes.
        let document = self.report.as_deref().map(markdown::Document::open).transpose()?;
        let plan = session.write(name)?;
        if let Some(Err(error)) = document.map(|document| document.write(&reports, command.as_deref())) {
            ui.say(format_args!("The report is lost: {error}"));
        }

        session.tell(&reports.iter().map(|report| summary::changes(report, writes)).collect::<String>());
        let accepted = reports.iter().flat_map(Report::open_steps).map(|gate| Note::new(&gate.id, &gate.text));
        let mut notes: Vec<Note> = reports.iter().flat_map(|report| report.notes.clone()).chain(accepted).collect();
        let gates: Vec<&Gate> = reports.iter().flat_map(|report| &report.gates).collect();
        let mut result = json!({ "gates": gates, "continue": command, "frameworks": frameworks, "starter": starter });
        if let Some(services) = services {
            if !services.moves.is_empty() {
                session.tell(&super::catalog::moves(&services.moves));
            }
            result["updates"] = json!(services.moves);
            notes.extend(services.notes);
        }
        session.report(&plan, &notes, result);
        if !ui.json {
            ui.say(summary::next_steps(
                &reports,
                writes && !plan.is_empty(),
                self.flags.dry_run,
                &asked,
                command.as_deref(),
            ));
        }

        Ok(match (self.check, gates.is_empty()) {
            (true, no_gates) if !no_gates || !plan.is_empty() => Exit::Found,
            (false, false) => Exit::Gate,
            _ => Exit::Done,
        })
    }
}

/// The command that goes on past the gates that stopped this run, if there is a way on.
fn continuation(ui: &Ui, name: &str, options: &Options, reports: &[Report], answers: &Answers) -> Option<String> {
    let blocks = reports.iter().map(|report| &report.gates[..report.blocking]);
    let passable = blocks.filter(|gates| gates.iter().all(|gate| gate.kind != GateKind::Refusal)).flatten();
    let mut ids: indexmap::IndexSet<&str> = passable.map(|gate| &*gate.id).collect();
    if ids.is_empty() {
        return None;
    }
    // What was accepted in advance stays accepted.
    let ahead = reports.iter().flat_map(|report| &report.gates).filter(|gate| gate.kind == GateKind::Gate);
    ids.extend(ahead.filter(|gate| options.accept.contains(&gate.id)).map(|gate| &*gate.id));

    let path = Some(ui.path.to_string_lossy()).filter(|path| path != ".");
    let answers: Vec<String> = answers.iter().map(|(name, answer)| format!("{name}={answer}")).collect();
    let flags =
        [("--path", path.as_deref()), ("--framework", options.framework.as_deref()), ("--to", options.to.as_deref())];
    let flags = flags
        .into_iter()
        .filter_map(|(flag, value)| Some([flag, value?]))
        .chain(answers.iter().map(|pair| ["--set", pair]))
        .chain(ids.into_iter().map(|id| ["--accept", id]));
    Some(shell_words::join(["stackwright", name].into_iter().chain(flags.flatten())))
}
