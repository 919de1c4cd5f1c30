//! `check`.

use annotate_snippets::Level;
use serde_json::json;

use super::output::{Ui, diagnostic};
use super::{Exit, edit};
use crate::error::Result;
use crate::note::counted;
use crate::ops;

/// Find what Terraform finds late or never, with file and line
///
/// The exit code is 1 if there is a finding. To switch one off, list its id under `[check]` in
/// stackwright.toml, as in `ignore = ["branch-pin"]`.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackwright check --json")]
pub struct Args {}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let findings = ops::check::run(edit::read(ui)?)?;
        ui.print_json(&json!({ "findings": findings }));
        if findings.is_empty() {
            return Ok(Exit::Done);
        }
        let shown = findings
            .iter()
            .map(|it| diagnostic(Level::WARNING, Some(it.id), &it.text, Some(&it.place), Some(&it.fix)) + "\n\n");
        ui.print(shown.collect::<String>() + &counted(findings.len(), "finding"));
        Ok(Exit::Found)
    }
}
