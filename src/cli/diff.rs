//! `diff`.

use std::fmt::Write as _;
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use serde_json::json;

use super::output::{BOLD, DIM, Ui, WARNING};
use super::render::Selection;
use super::{Exit, edit};
use crate::change::Action;
use crate::error::Result;
use crate::kube::diff::{Change, Report};
use crate::note::Note;
use crate::ops::diff;

/// Show what changes in the Kubernetes manifests, object by object
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackwright diff --env ops --base origin/main")]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The git revision to compare with
    #[arg(long, default_value = "HEAD", value_name = "REV")]
    base: String,
    /// Compare with the live cluster of this file instead; --base then only tells what is deleted
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// Leave out the label or annotation with this key; may be repeated
    #[arg(long, value_name = "KEY")]
    ignore: Vec<String>,
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let (repo, options) = (edit::read(ui)?, self.selection.options(false));
        let (report, notes) = match &self.kubeconfig {
            Some(kubeconfig) => diff::against_cluster(repo, &options, kubeconfig, &self.base, &self.ignore)?,
            None => diff::against_revision(repo, &options, &self.base, &self.ignore)?,
        };
        Ok(show(ui, &report, &notes))
    }
}

fn show(ui: &Ui, report: &Report, notes: &[Note]) -> Exit {
    let deletions = report.deletions();
    let listed: Vec<_> = deletions.iter().map(|it| json!({ "cluster": it.cluster, "id": it.id })).collect();
    ui.print_json(&json!({ "objects": report.changes, "deletions": listed, "notes": notes }));
    ui.notes(notes);
    if report.changes.is_empty() {
        ui.print("No changes.");
        return Exit::Done;
    }

    for change in report.changes.iter().filter(|change| change.action != Action::Delete) {
        let verb = if change.action == Action::Create { "create" } else { "modify" };
        ui.print(format_args!("{BOLD}{verb} {}{BOLD:#}\n{}\n", title(change), coloured(&change.text)));
    }
    for change in &deletions {
        let loss = change.takes_along().map(|loss| format!(", {WARNING}{loss}{WARNING:#}")).unwrap_or_default();
        ui.print(format_args!("{BOLD}delete {}{BOLD:#}{loss}", title(change)));
    }
    let [created, modified, deleted] = [Action::Create, Action::Modify, Action::Delete]
        .map(|action| report.changes.iter().filter(|change| change.action == action).count());
    let gap = if deletions.is_empty() { "" } else { "\n" };
    ui.print(format_args!("{gap}{created} to create, {modified} to modify, {deleted} to delete."));
    Exit::Found
}

fn title(Change { cluster, id, .. }: &Change) -> String {
    if cluster.is_empty() { id.to_string() } else { format!("{id} in {cluster}") }
}

fn coloured(hunks: &str) -> String {
    hunks.lines().fold(String::new(), |mut text, line| {
        let style = match line.chars().next() {
            Some('+') => AnsiColor::Green.on_default(),
            Some('-') => AnsiColor::Red.on_default(),
            Some('@') => DIM,
            _ => Style::new(),
        };
        let _ = writeln!(text, "{style}{line}{style:#}");
        text
    })
}
