//! `completions`.

use clap_complete::Shell;
use serde_json::json;

use super::Exit;
use super::output::Ui;
use crate::error::Result;

/// Print the script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(stackwright completions bash)")]
pub struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::command(), "stackwright", &mut script);
        ui.print_raw(&script);
        ui.print_json(&json!({ "script": String::from_utf8_lossy(&script) }));
        Ok(Exit::Done)
    }
}
