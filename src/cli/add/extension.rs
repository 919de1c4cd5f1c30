//! `add extension`.

use crate::cli::Exit;
use crate::cli::edit::{self, DryRun};
use crate::cli::output::Ui;
use crate::error::Result;
use crate::ops::extension;

/// Add locals by which your own resources vary by environment and see the clusters' outputs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackwright add extension share -c aks_gc0_westeurope")]
pub struct Args {
    /// The name of the local that holds the current workspace's values
    name: String,
    /// A cluster whose outputs it sees; may be repeated [default: every cluster]
    #[arg(short, long = "cluster-name", value_name = "CLUSTER")]
    clusters: Vec<String>,
    #[command(flatten)]
    flags: DryRun,
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let command = format!("add extension {}", self.name);
        edit::run(ui, self.flags, &command, |draft| extension::add(draft, &self.name, &self.clusters))
    }
}
