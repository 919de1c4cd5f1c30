//! Arguments, prompts and output. This is the only code that prints.

mod add;
mod answers;
mod catalog;
mod check;
mod completions;
mod config;
mod cursor;
mod diff;
pub mod edit;
mod framework;
mod kbst;
mod kubeconfig;
mod list;
mod local;
mod man;
pub mod new;
mod output;
mod remove;
mod render;
mod table;
mod undo;
mod upgrade;
mod vendoring;

use std::path::PathBuf;

use clap::{CommandFactory as _, Parser, Subcommand};

use self::output::Ui;
use crate::error::Result;

/// Scaffolds a Terraform repository for Kubernetes clusters and keeps it upgradeable
#[derive(Parser)]
#[command(name = "stackwright", version, disable_version_flag = true, max_term_width = 100)]
#[command(after_help = "Examples:\n  stackwright new kind playground\n  \
    stackwright catalog add cert-manager\n  \
    stackwright upgrade --dry-run")]
struct Cli {
    /// The repository, or the stack's directory in it
    #[arg(short, long, global = true, default_value = ".", value_name = "DIR", display_order = 900)]
    path: PathBuf,
    /// Print the result as one JSON object
    #[arg(long, global = true, display_order = 901)]
    json: bool,
    /// Print the version
    #[arg(short, short_alias = 'V', long, action = clap::ArgAction::Version, display_order = 902)]
    version: (),
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    New(Box<new::Args>),
    Upgrade(upgrade::Args),
    Catalog(Box<catalog::Args>),
    Add(Box<add::Args>),
    Remove(remove::Args),
    List(list::Args),
    Config(config::Args),
    Check(check::Args),
    Framework(framework::Args),
    Render(render::Args),
    Diff(diff::Args),
    Kubeconfig(kubeconfig::Args),
    #[command(alias = "loc")]
    Local(local::Args),
    Undo(undo::Args),
    Init(Box<kbst::Init>),
    /// Upgrade, and then move every service to its newest version, as one change
    #[command(long_about = None, after_help = "Example:\n  stackwright update --dry-run")]
    Update(upgrade::Args),
    #[command(visible_alias = "completion")]
    Completions(completions::Args),
    Man(man::Args),
    #[command(hide = true, alias = "repo")]
    Repository(kbst::Retired),
    #[command(hide = true)]
    Manifest(kbst::Retired),
}

/// How a run ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Exit {
    /// Done, or nothing to do.
    Done = 0,
    /// A check found something.
    Found = 1,
    /// Nothing was written.
    Error = 2,
    /// An upgrade stopped at a gate, after writing the releases before it.
    Gate = 3,
}

/// Every command and flag.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Runs the command line of this process.
pub fn run() -> Exit {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(usage) => return output::usage(&usage),
    };
    let ui = Ui { path: cli.path, json: cli.json };
    cli.command.run(&ui).unwrap_or_else(|error| {
        ui.error(&error);
        Exit::Error
    })
}

impl Command {
    fn run(self, ui: &Ui) -> Result<Exit> {
        match self {
            Self::New(args) => args.run(ui),
            Self::Upgrade(args) => args.run(ui),
            Self::Catalog(args) => args.run(ui),
            Self::Add(args) => args.run(ui),
            Self::Remove(args) => args.run(ui),
            Self::List(args) => args.run(ui),
            Self::Config(args) => args.run(ui),
            Self::Check(args) => args.run(ui),
            Self::Framework(args) => args.run(ui),
            Self::Render(args) => args.run(ui),
            Self::Diff(args) => args.run(ui),
            Self::Kubeconfig(args) => args.run(ui),
            Self::Local(args) => args.run(ui),
            Self::Undo(args) => args.run(ui),
            Self::Init(args) => args.run(ui),
            Self::Update(args) => args.run_with_services(ui),
            Self::Completions(args) => args.run(ui),
            Self::Man(args) => args.run(ui),
            Self::Repository(args) => args.repository(),
            Self::Manifest(args) => args.manifest(),
        }
    }
}
