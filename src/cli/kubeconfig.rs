//! `kubeconfig`.

use std::path::PathBuf;

use super::output::{Ui, unanswered};
use super::table::table;
use super::{Exit, edit};
use crate::error::{Error, Result};
use crate::kube::kubeconfig::Action;
use crate::ops::kubeconfig::{self, Options, Report};
use crate::stack::Stack;

/// Write a kubeconfig for each cluster, with names that never collide
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  stackwright kubeconfig --env ops --merge\n  \
    stackwright kubeconfig eks_shop_eu-west-1 --env apps --from downloaded.yaml")]
pub struct Args {
    /// The cluster's module, as `list` shows it [default: every cluster]
    cluster: Option<String>,
    /// The environment
    #[arg(long)]
    env: Option<String>,
    /// Read this kubeconfig instead of calling the cloud's tool
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The context to take from that file, where its name does not tell
    #[arg(long, value_name = "NAME", requires = "from")]
    context: Option<String>,
    /// Where the files go, outside the repository [default: ~/.kube/stackwright]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also add the entries to KUBECONFIG, or ~/.kube/config
    #[arg(long)]
    merge: bool,
    /// Get the credentials and show the names, but write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let stack = Stack::read(edit::read(ui)?)?;
        let environment = self.env.map_or_else(|| ask_environment(ui, &stack), Ok)?;
        let options = Options {
            cluster: self.cluster.as_deref(),
            environment: &environment,
            from: self.from.as_deref(),
            context: self.context.as_deref(),
            out: self.out.as_deref(),
            merge: self.merge,
            dry_run: self.dry_run,
        };
        let report = kubeconfig::run(&stack, &options, |target| ui.say(format_args!("Fetching {target}")))?;
        ui.print_json(&report);
        ui.notes(&report.notes);
        ui.print(summary(&report, self.dry_run));
        if let Some(first) = report.kubeconfigs.first().filter(|_| !self.dry_run) {
            let next = match first.merged_into {
                Some(_) => format!("kubectl config use-context {}", first.context),
                None => format!("export KUBECONFIG={}", shell_words::quote(&first.path)),
            };
            ui.print(format_args!("\nTo use {}:\n  {next}", first.cluster));
        }
        Ok(Exit::Done)
    }
}

fn ask_environment(ui: &Ui, stack: &Stack) -> Result<String> {
    let mut names = stack.environments();
    if names.is_empty() || !ui.is_interactive() {
        let choice = if names.is_empty() { "NAME".to_owned() } else { names.join(" or --env ") };
        return Err(Error::new("the environment is missing").help(format!("add --env {choice}")));
    }
    let menu = dialoguer::Select::new().with_prompt("Environment").items(&names);
    let chosen = super::cursor::restoring(|| menu.interact()).map_err(unanswered)?;
    Ok(names.swap_remove(chosen))
}

fn summary(report: &Report, dry_run: bool) -> String {
    let contexts = report.kubeconfigs.iter().map(|it| vec![it.cluster.clone(), it.context.clone()]);
    let rows: Vec<_> = [vec!["CLUSTER".to_owned(), "CONTEXT".to_owned()]].into_iter().chain(contexts).collect();
    let changes = report.changes.iter().map(|change| {
        let verb = match (change.action, dry_run) {
            (Action::Create, false) => "Created",
            (Action::Modify, false) => "Updated",
            (Action::Create, true) => "Would create",
            (Action::Modify, true) => "Would update",
        };
        format!("{verb} {}\n", change.path)
    });
    let changes: String = changes.collect();
    format!("{}\n{}", table(&rows), if changes.is_empty() { "Up to date." } else { &changes })
}
