//! `add node-pool`.

use clap::Subcommand;

use super::nodes;
use crate::cli::Exit;
use crate::cli::edit::{self, DryRun};
use crate::cli::output::Ui;
use crate::error::Result;
use crate::ops::grow::{self, NodeOptions, PoolOptions};
use crate::stack::Cloud;

/// Add a node pool to a cluster
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackwright add node-pool eks eks_acme_eu-west-1 batch --eks-min 0")]
pub struct Args {
    #[command(subcommand)]
    pool: Pool,
    /// Print the change as a diff, and write nothing
    #[arg(long, global = true, display_order = 800)]
    dry_run: bool,
}

#[derive(Subcommand)]
enum Pool {
    /// To an EKS cluster
    #[command(after_help = "Example:\n  stackwright add node-pool eks eks_acme_eu-west-1 batch --eks-min 0")]
    Eks {
        #[command(flatten)]
        names: Names,
        #[command(flatten)]
        nodes: nodes::Eks,
        /// The size of each node's disk
        #[arg(long = "eks-disk-size", value_name = "GB")]
        disk_size: Option<u32>,
        /// The nodes' AMI type [default: by the instance type]
        #[arg(long = "eks-ami-type", value_name = "TYPE")]
        image_type: Option<String>,
    },
    /// To a GKE cluster
    #[command(after_help = "Example:\n  stackwright add node-pool gke gke_acme_europe-west1 batch --gke-max 10")]
    Gke {
        #[command(flatten)]
        names: Names,
        #[command(flatten)]
        nodes: nodes::Gke,
        /// The size of each node's disk
        #[arg(long = "gke-disk-size", value_name = "GB")]
        disk_size: Option<u32>,
        /// The type of each node's disk
        #[arg(long = "gke-disk-type", value_name = "TYPE")]
        disk_type: Option<String>,
        /// The nodes' image type
        #[arg(long = "gke-image-type", value_name = "TYPE")]
        image_type: Option<String>,
    },
    /// To an AKS cluster
    #[command(after_help = "Example:\n  stackwright add node-pool aks aks_acme_westeurope batch --aks-max 10")]
    Aks {
        #[command(flatten)]
        names: Names,
        #[command(flatten)]
        nodes: nodes::Aks,
        /// The size of each node's disk
        #[arg(long = "aks-disk-size", value_name = "GB")]
        disk_size: Option<u32>,
    },
    /// To a Scaleway cluster
    #[command(visible_alias = "scw")]
    #[command(after_help = "Example:\n  stackwright add node-pool scaleway scw_acme_fr-par batch")]
    Scaleway {
        #[command(flatten)]
        names: Names,
        #[command(flatten)]
        nodes: nodes::Scaleway,
        /// The size of each node's disk
        #[arg(long = "scw-disk-size", value_name = "GB")]
        disk_size: Option<u32>,
    },
}

#[derive(clap::Args)]
struct Names {
    /// The cluster, by its module's name
    cluster_name: String,
    /// What the cloud will call the pool
    pool_name: String,
}

impl Names {
    fn on(self, cloud: Cloud, nodes: impl Into<NodeOptions>, disk_size: Option<u32>) -> PoolOptions {
        let Self { cluster_name: cluster, pool_name: name } = self;
        // A size of 0 asks for the default.
        let disk_size = disk_size.filter(|size| *size > 0);
        PoolOptions { cloud, cluster, name, nodes: nodes.into(), disk_size, disk_type: None, image_type: None }
    }
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let options = match self.pool {
            Pool::Eks { names, nodes, disk_size, image_type } => {
                PoolOptions { image_type, ..names.on(Cloud::Eks, nodes, disk_size) }
            }
            Pool::Gke { names, nodes, disk_size, disk_type, image_type } => {
                PoolOptions { disk_type, image_type, ..names.on(Cloud::Gke, nodes, disk_size) }
            }
            Pool::Aks { names, nodes, disk_size } => names.on(Cloud::Aks, nodes, disk_size),
            Pool::Scaleway { names, nodes, disk_size } => names.on(Cloud::Scaleway, nodes, disk_size),
        };
        let command = format!("add node-pool {} {}", options.cluster, options.name);
        edit::run(ui, DryRun { dry_run: self.dry_run }, &command, |draft| grow::add_pool(draft, options))
    }
}
