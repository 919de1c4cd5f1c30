//! `man`.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::Exit;
use super::output::Ui;
use crate::error::{Error, Result};

/// Write a man page for each command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackwright man ~/.local/share/man/man1")]
pub struct Args {
    /// Where the pages go; it is created if need be
    #[arg(value_name = "DIR")]
    directory: PathBuf,
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let directory = ui.path.join(&self.directory);
        fs::create_dir_all(&directory)
            .and_then(|()| clap_mangen::generate_to(super::command(), &directory))
            .map_err(|error| Error::io("write to", &directory, error))?;
        ui.print(format_args!("Wrote the man pages to {}.", self.directory.display()));
        ui.print_json(&json!({ "directory": directory.to_string_lossy() }));
        Ok(Exit::Done)
    }
}
