//! `add` and its subcommands.

use clap::Subcommand;

use super::output::Ui;
use super::{Exit, catalog};
use crate::error::Result;

/// Add a cluster, a node pool or another part to the stack
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(visible_alias = "svc")]
    Service(catalog::Add),
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        match self.command {
            Command::Service(args) => args.run(ui),
        }
    }
}
