//! `framework`.

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;

use super::Exit;
use super::output::Ui;
use crate::error::Result;
use crate::ops;

/// Tools for those who publish modules
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLE: &str = "Example:\n  stackwright framework draft platform-v1 platform-v2 > releases/v2.0.0.toml";

#[derive(Subcommand)]
enum Command {
    /// Print a first release file from two versions of a module
    ///
    /// It holds likely renames, removed inputs, changed defaults and newly required inputs, each marked as a guess.
    #[command(after_help = EXAMPLE)]
    Draft {
        /// The module as it was
        old_dir: PathBuf,
        /// The module as it is now
        new_dir: PathBuf,
    },
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let Command::Draft { old_dir, new_dir } = self.command;
        let release = ops::framework::draft(&ui.path.join(old_dir), &ui.path.join(new_dir))?;
        ui.print_json(&json!({ "release": release }));
        ui.print_raw(release.as_bytes());
        Ok(Exit::Done)
    }
}
