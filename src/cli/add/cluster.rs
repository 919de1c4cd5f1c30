//! `add cluster`, and the description of a cluster that it shares with `init`.

use clap::Subcommand;

use super::nodes;
use crate::cli::Exit;
use crate::cli::edit::{self, DryRun};
use crate::cli::output::Ui;
use crate::error::{Error, Result};
use crate::ops::grow::{self, ClusterOptions, NodeOptions};
use crate::stack::Cloud;
use crate::stack::names::NewCluster;

/// Add a cluster, with the stack's release, environments and base domain
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  stackwright add cluster gke acme europe-west1 acme-infra\n  \
                        stackwright add cluster eks acme us-east-2 --like eks_acme_eu-west-1")]
#[command(mut_subcommand("eks", |it| it.after_help("Example:\n  stackwright add cluster eks acme eu-west-1")))]
#[command(mut_subcommand("gke", |it| it.after_help("Example:\n  stackwright add cluster gke acme europe-west1 acme-infra")))]
#[command(mut_subcommand("aks", |it| it.after_help("Example:\n  stackwright add cluster aks acme westeurope acme-group")))]
#[command(mut_subcommand("scaleway", |it| it.after_help("Example:\n  stackwright add cluster scaleway acme fr-par")))]
pub struct Args {
    #[command(subcommand)]
    cluster: Cluster<Nothing>,
    /// Also give it this cluster's services, and on the same cloud, its node settings and pools
    #[arg(long, global = true, display_order = 800, value_name = "CLUSTER")]
    like: Option<String>,
    /// The domain of its DNS name [default: that of the other clusters]
    #[arg(long, global = true, display_order = 800, value_name = "DOMAIN")]
    base_domain: Option<String>,
    /// Print the change as a diff, and write nothing
    #[arg(long, global = true, display_order = 800)]
    dry_run: bool,
}

#[derive(clap::Args)]
struct Nothing;

/// A cluster on the command line, after the arguments `F`.
#[derive(Subcommand)]
pub enum Cluster<F: clap::Args> {
    /// On Amazon EKS
    Eks {
        #[command(flatten)]
        name: Name<F>,
        #[command(flatten)]
        nodes: nodes::Eks,
    },
    /// On Google GKE
    Gke {
        #[command(flatten)]
        name: Name<F>,
        /// The Google Cloud project
        #[arg(value_name = "PROJECT")]
        project_id: String,
        #[command(flatten)]
        nodes: nodes::Gke,
    },
    /// On Azure AKS
    Aks {
        #[command(flatten)]
        name: Name<F>,
        /// An existing resource group in that region
        #[arg(value_name = "GROUP")]
        resource_group: String,
        #[command(flatten)]
        nodes: nodes::Aks,
    },
    /// On Scaleway, which needs the release next
    #[command(visible_alias = "scw")]
    Scaleway {
        #[command(flatten)]
        name: Name<F>,
        /// The Scaleway project [default: that of the credentials]
        #[arg(value_name = "PROJECT")]
        project_id: Option<String>,
        #[command(flatten)]
        nodes: nodes::Scaleway,
    },
}

#[derive(clap::Args)]
pub struct Name<F: clap::Args> {
    #[command(flatten)]
    first: F,
    /// The start of the cluster's name, such as your team
    #[arg(value_name = "PREFIX")]
    name_prefix: String,
    /// The cloud's region
    region: String,
    // kbst takes these two beside the arguments, and ignores them.
    #[arg(short = 'n', long = "name-prefix", hide = true)]
    name_prefix_again: Option<String>,
    #[arg(short = 'r', long = "region", hide = true)]
    region_again: Option<String>,
}

impl<F: clap::Args> Cluster<F> {
    pub fn into_parts(self) -> Result<(F, NewCluster, NodeOptions)> {
        let (cloud, name, project_id, resource_group, nodes) = match self {
            Self::Eks { name, nodes } => (Cloud::Eks, name, None, None, nodes.into()),
            Self::Gke { name, project_id, nodes } => (Cloud::Gke, name, Some(project_id), None, nodes.into()),
            Self::Aks { name, resource_group, nodes } => (Cloud::Aks, name, None, Some(resource_group), nodes.into()),
            Self::Scaleway { name, project_id, nodes } => (Cloud::Scaleway, name, project_id, None, nodes.into()),
        };
        let Name { first, name_prefix, region, name_prefix_again, region_again } = name;
        for (flag, argument, again) in
            [("--name-prefix", &name_prefix, name_prefix_again), ("--region", &region, region_again)]
        {
            if let Some(other) = again.filter(|other| other != argument) {
                return Err(Error::new(format!("{flag} {other} contradicts the argument {argument}"))
                    .help("leave the flag out"));
            }
        }
        Ok((first, NewCluster { project_id, resource_group, ..NewCluster::new(cloud, name_prefix, region) }, nodes))
    }
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let Self { cluster, like, base_domain, dry_run } = self;
        let (Nothing, cluster, nodes) = cluster.into_parts()?;
        edit::run(ui, DryRun { dry_run }, &format!("add cluster {}", cluster.name), |draft| {
            grow::add_cluster(draft, ClusterOptions { cluster, nodes, base_domain, like })
        })
    }
}
