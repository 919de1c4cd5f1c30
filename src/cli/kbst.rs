//! The commands that are only `kbst`'s spelling of another: `init`, and those it retired.

use clap::Parser as _;

use super::add::cluster::Cluster;
use super::output::Ui;
use super::{Cli, Exit};
use crate::error::{Error, Result};
use crate::stack::Cloud;

/// Like new, with kbst's arguments, into the directory kubestack-starter-CLOUD
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackwright init eks infra.example.com acme eu-west-1")]
#[command(mut_subcommand("eks", |it| it.after_help("Example:\n  stackwright init eks example.com acme eu-west-1")))]
#[command(mut_subcommand("gke", |it| it.after_help("Example:\n  stackwright init gke example.com acme europe-west1 acme-infra")))]
#[command(mut_subcommand("aks", |it| it.after_help("Example:\n  stackwright init aks example.com acme westeurope acme-group")))]
#[command(mut_subcommand("scaleway", |it| it.after_help("Example:\n  stackwright init scaleway example.com acme fr-par --release next")))]
pub struct Init {
    #[command(subcommand)]
    cluster: Cluster<Domain>,
    /// The environments, production first [default: apps,ops]
    #[arg(long, global = true, display_order = 800, value_name = "NAMES")]
    environment_names: Option<String>,
    /// The Kubestack release, or next [default: latest]
    #[arg(long, global = true, display_order = 800, alias = "gitref")]
    release: Option<String>,
    /// Print the files as a diff, and write nothing
    #[arg(long, global = true, display_order = 800)]
    dry_run: bool,
}

#[derive(clap::Args)]
struct Domain {
    /// The domain under which each cluster gets its DNS name
    #[arg(value_name = "DOMAIN")]
    base_domain: String,
}

impl Init {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let (Domain { base_domain }, cluster, nodes) = self.cluster.into_parts()?;
        let cloud = cluster.cloud.short_name();
        let shared = [
            ("base_domain", Some(base_domain)),
            ("name_prefix", Some(cluster.name_prefix)),
            ("region", Some(cluster.region)),
            ("project_id", cluster.project_id),
            ("resource_group", cluster.resource_group),
            ("environment_names", self.environment_names),
            ("release", self.release),
        ];
        let own = [
            ("machine_type", nodes.machine_type),
            ("min", nodes.min.map(|count| count.to_string())),
            ("max", nodes.max.map(|count| count.to_string())),
            ("zones", Some(nodes.zones.join(","))),
        ];
        let shared = shared.into_iter().filter_map(|(name, value)| Some(format!("--set={name}={}", value?)));
        let own = own.into_iter().filter_map(|(name, value)| Some(format!("--set={cloud}_{name}={}", value?)));

        let starter = if cluster.cloud == Cloud::Scaleway { "scaleway" } else { cloud };
        let command = ["stackwright", "new", starter, &format!("kubestack-starter-{cloud}")].map(str::to_owned);
        let words = command.into_iter().chain(shared).chain(own).chain(self.dry_run.then(|| "--dry-run".to_owned()));
        Cli::try_parse_from(words).map_err(|error| Error::bug(error.to_string()))?.command.run(ui)
    }
}

#[derive(clap::Args)]
pub struct Retired {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

impl Retired {
    /// Answers with the command that does the work of `kbst repository`.
    pub fn repository(self) -> Result<Exit> {
        let starter = self.word(1).filter(|_| self.word(0) == Some("init")).unwrap_or("STARTER");
        Err(retired("repository", &["new", starter, "DIR"]))
    }

    /// Answers with the command that does the work of `kbst manifest`.
    pub fn manifest(self) -> Result<Exit> {
        let name = self.word(1).unwrap_or("NAME");
        let words = match (self.word(0), self.word(2)) {
            (Some("install"), Some(variant)) => vec!["catalog", "add", name, "--variant", variant],
            (Some("install"), None) => vec!["catalog", "add", name],
            (Some(verb @ ("update" | "remove")), _) => vec!["catalog", verb, name],
            _ => vec!["catalog", "--help"],
        };
        Err(retired("manifest", &words))
    }

    /// The argument at `position`, unless a flag comes first.
    fn word(&self, position: usize) -> Option<&str> {
        self.words.iter().map(String::as_str).take_while(|word| !word.starts_with('-')).nth(position)
    }
}

fn retired(command: &str, instead: &[&str]) -> Error {
    Error::new(format!("kbst retired the command {command}"))
        .help(format!("use stackwright {}", shell_words::join(instead)))
}
