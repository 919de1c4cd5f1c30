//! `add` and its subcommands.

pub mod cluster;
mod environment;
mod extension;
mod node_pool;
mod nodes;

use clap::Subcommand;

use super::output::Ui;
use super::{Exit, catalog};
use crate::error::Result;

/// Add a cluster, a node pool or another part to the stack
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  stackwright add cluster eks acme us-east-2\n  \
    stackwright add env staging")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(visible_alias = "c")]
    Cluster(cluster::Args),
    #[command(visible_alias = "np")]
    NodePool(node_pool::Args),
    #[command(visible_alias = "svc")]
    Service(catalog::Add),
    #[command(visible_alias = "environment")]
    Env(environment::Args),
    Extension(extension::Args),
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        match self.command {
            Command::Cluster(args) => args.run(ui),
            Command::NodePool(args) => args.run(ui),
            Command::Service(args) => args.run(ui),
            Command::Env(args) => args.run(ui),
            Command::Extension(args) => args.run(ui),
        }
    }
}
