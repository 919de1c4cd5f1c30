//! `local apply` and `local destroy`.

use std::time::Duration;

use serde_json::json;

use super::output::{DIM, Ui};
use super::table::table;
use super::{Exit, edit};
use crate::error::Result;
use crate::kube::cluster::{Outcome, Status};
use crate::kube::local::{Engine, Local};
use crate::note::counted;
use crate::ops::local::{self, Options, Report};
use crate::repo::{self, Repo, Snapshot};

/// Run the services on a throwaway cluster
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  stackwright local apply --env ops\n  \
    stackwright local destroy")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Apply(Apply),
    /// End the throwaway cluster, and delete all that is in it
    #[command(after_help = "Example:\n  stackwright local destroy")]
    Destroy,
}

/// Apply the services of one cluster to a throwaway cluster, which is started if need be
///
/// Services go in their order, and objects that are no longer rendered are deleted. The cluster has
/// a kubeconfig of its own: your current context is never used or changed.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackwright local apply --engine apiserver --env ops --watch")]
struct Apply {
    /// What runs the cluster [default: the one it has, or kind]
    #[arg(long)]
    engine: Option<Engine>,
    /// The cluster whose services are applied [default: the only one]
    #[arg(short, long, value_name = "CLUSTER")]
    cluster_name: Option<String>,
    /// The environment [default: loc if there is one, or the base]
    #[arg(long)]
    env: Option<String>,
    /// A mirror of the catalog's archives, or a checkout of the catalog
    #[arg(long, env = "STACKWRIGHT_CATALOG", hide_env_values = true, value_name = "URL|DIR")]
    catalog: Option<String>,
    /// How long each wait may take, such as 90s or 10m
    #[arg(long, default_value = "5m", value_name = "TIME", value_parser = duration)]
    timeout: Duration,
    /// Keep the order, but wait for no workload to be ready
    #[arg(long)]
    no_wait: bool,
    /// Apply again whenever a file changes, until interrupted
    #[arg(long)]
    watch: bool,
    // `kbst` watched unless it was told this.
    #[arg(long = "skip-watch", hide = true, conflicts_with = "watch")]
    _skip_watch: bool,
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        match self.command {
            Command::Apply(apply) => apply.run(ui),
            Command::Destroy => {
                let engine = local::destroy(&repo::resolve_root(&ui.path)?)?;
                ui.print_json(&json!({ "destroyed": engine.is_some(), "engine": engine }));
                ui.print(if engine.is_some() { "Destroyed the local cluster." } else { "There is no local cluster." });
                Ok(Exit::Done)
            }
        }
    }
}

impl Apply {
    fn run(self, ui: &Ui) -> Result<Exit> {
        let Self { engine, cluster_name: cluster, env: environment, catalog, timeout, no_wait, watch, .. } = self;
        let options = Options { engine, cluster, environment, catalog, timeout, waits: !no_wait };
        let root = repo::resolve_root(&ui.path)?;
        // Taken before the files are read, so that an edit during a run causes another.
        let snapshot = watch.then(|| Snapshot::take(&root));
        let repo = edit::read(ui)?;
        let mut local = Local::lock(&root)?;
        let progress = |text: &str| ui.say(format_args!("{DIM}{text}{DIM:#}"));
        let mut apply = |repo: &Repo| local::apply(repo, &mut local, &options, &progress).map(|it| show(ui, &it));

        let exit = apply(repo)?;
        let Some(mut snapshot) = snapshot else { return Ok(exit) };
        loop {
            ui.say("Watching for changes. Ctrl-C stops, and leaves the cluster running.");
            snapshot = snapshot.next(&root);
            if let Err(error) = Repo::open(&root).and_then(|repo| apply(&repo)) {
                ui.error(&error);
            }
        }
    }
}

fn show(ui: &Ui, report: &Report) -> Exit {
    let Report { engine, kubeconfig, environment, services, pruned, notes, failure } = report;
    let with = |status| services.iter().filter(|it| it.status == status).collect::<Vec<_>>();
    let mut result = json!({
        "engine": engine,
        "kubeconfig": kubeconfig.to_string_lossy(),
        "environment": environment,
        "applied": with(Status::Applied),
        "failed": with(Status::Failed),
        "skipped": with(Status::Skipped),
        "pruned": pruned,
        "notes": notes,
    });
    if let Some(error) = failure {
        (result["error"], result["help"]) = (json!(error.message), json!(error.help));
    }
    ui.print_json(&result);

    let deletions = pruned.iter().map(|id| format!("pruned   {id}\n"));
    ui.print(table(&services.iter().flat_map(rows).collect::<Vec<_>>()) + &deletions.collect::<String>());
    let path = kubeconfig.to_string_lossy();
    ui.print(format_args!(
        "\nThe cluster is up, for the environment {environment}. To use it:\n  export KUBECONFIG={}",
        shell_words::quote(&path)
    ));
    ui.notes(notes);
    failure.as_ref().map_or(Exit::Done, |error| {
        ui.say_error(error);
        Exit::Error
    })
}

/// A row for the service, and one for each further line of its reason.
fn rows(outcome: &Outcome) -> Vec<Vec<String>> {
    let status = match outcome.status {
        Status::Applied => "applied",
        Status::Failed => "failed ",
        Status::Skipped => "skipped",
    };
    let detail = outcome.reason.clone().unwrap_or_else(|| counted(outcome.objects, "object"));
    let heads = [[status, &outcome.name]].into_iter().chain(std::iter::repeat(["", ""]));
    heads.zip(detail.lines()).map(|([status, name], line)| [status, name, line].map(String::from).into()).collect()
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let units = [('s', 1), ('m', 60), ('h', 3600)];
    let with_unit = units.into_iter().find_map(|(unit, seconds)| Some((text.strip_suffix(unit)?, seconds)));
    let (number, seconds) = with_unit.unwrap_or((text, 1));
    let number = number.parse::<u32>().ok().filter(|number| *number > 0);
    number.map(|number| Duration::from_secs(seconds) * number).ok_or("give a time above zero, such as 90s or 10m")
}
