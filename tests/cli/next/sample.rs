//! The smallest clusters and pools that the last tagged release accepts, to which a test adds keys.

use crate::support::samples::{NEW, configuration, module};
use crate::support::{Project, Run};

pub const NEXT: &str = "e70912c9678842452798826a9ae7d97bc7bb1f30";

/// Accepts every gate that can be accepted.
pub const UPGRADE: &str = "upgrade --to next --accept configuration-merge,eks-clean-plan,eks-launch-template,\
                           eks-windows-disk,gke-pool-disk-type,gke-cluster-zones";

/// The file that holds the module under test. A pool's cluster is in another.
pub const FILE: &str = "main.tf";

#[derive(Clone, Copy)]
pub struct Sample {
    pub name: &'static str,
    pub path: &'static str,
    pub arguments: &'static str,
    pub keys: &'static [&'static str],
    pub cluster: Option<&'static Sample>,
}

pub const EKS: Sample = Sample {
    name: "eks",
    path: "aws/cluster",
    arguments: "",
    keys: &[
        r#"name_prefix = "a""#,
        r#"base_domain = "example.com""#,
        r#"cluster_availability_zones = "b,a""#,
        r#"cluster_instance_type = "t3.small""#,
        "cluster_desired_capacity = 1",
        "cluster_min_size = 1",
        "cluster_max_size = 3",
    ],
    cluster: None,
};

pub const EKS_POOL: Sample = Sample {
    name: "pool",
    path: "aws/cluster/node-pool",
    arguments: "cluster_name = module.eks.current_metadata[\"name\"]\n\n",
    keys: &[
        r#"name = "extra""#,
        r#"instance_types = "t3.small""#,
        "desired_capacity = 1",
        "min_size = 1",
        "max_size = 3",
    ],
    cluster: Some(&EKS),
};

pub const GKE: Sample = Sample {
    name: "gke",
    path: "google/cluster",
    arguments: "",
    keys: &[
        r#"name_prefix = "a""#,
        r#"base_domain = "example.com""#,
        r#"project_id = "p""#,
        r#"region = "r""#,
        r#"cluster_min_master_version = "1.30""#,
        r#"cluster_node_locations = "r-a""#,
    ],
    cluster: None,
};

pub const GKE_POOL: Sample = Sample {
    name: "pool",
    path: "google/cluster/node-pool",
    arguments: "cluster_metadata = module.gke.current_metadata\n\n",
    keys: &[r#"name = "extra""#, "min_node_count = 1", "max_node_count = 3"],
    cluster: Some(&GKE),
};

pub const AKS: Sample = Sample {
    name: "aks",
    path: "azurerm/cluster",
    arguments: "",
    keys: &[r#"name_prefix = "a""#, r#"base_domain = "example.com""#, r#"resource_group = "g""#],
    cluster: None,
};

pub const AKS_POOL: Sample = Sample {
    name: "pool",
    path: "azurerm/cluster/node-pool",
    arguments: "cluster_name   = module.aks.current_metadata[\"name\"]\n\
                resource_group = module.aks.current_config[\"resource_group\"]\n\n",
    keys: &[r#"node_pool_name = "extra""#],
    cluster: Some(&AKS),
};

fn key(line: &str) -> &str {
    line.split(' ').next().unwrap()
}

/// As `tofu fmt` writes them.
fn aligned(lines: &[&str]) -> Vec<String> {
    let width = lines.iter().map(|line| key(line).len()).max().unwrap_or(0);
    lines.iter().map(|line| format!("{:width$}{}", key(line), &line[key(line).len()..])).collect()
}

impl Sample {
    /// The block with these lines added. One in `apps` replaces the sample's own; a bare key removes it.
    pub fn text(&self, apps: &[&str], ops: &[&str]) -> String {
        let own = self.keys.iter().filter(|own| apps.iter().all(|line| key(line) != key(own)));
        let apps: Vec<&str> = own.chain(apps.iter().filter(|line| line.contains(' '))).copied().collect();
        let [apps, ops] = [&apps[..], ops].map(aligned);
        let [apps, ops] = [&apps, &ops].map(|lines| lines.iter().map(String::as_str).collect::<Vec<_>>());
        module(self.name, self.path, NEW, &format!("{}{}", self.arguments, configuration(&apps, &ops)))
    }

    pub fn project(&self, apps: &[&str], ops: &[&str]) -> Project {
        self.beside(self.text(apps, ops))
    }

    /// A project with `text` in place of the block.
    pub fn beside(&self, text: String) -> Project {
        let cluster = self.cluster.map(|cluster| ("cluster.tf", cluster.text(&[], &[])));
        Project::with(cluster.into_iter().chain([(FILE, text)]))
    }
}

/// Upgrades to `next`, and asserts that a second run changes nothing.
#[track_caller]
pub fn upgrade(project: &Project) -> Run {
    let run = project.run(UPGRADE).ok();
    let upgraded = project.tree();
    project.run("upgrade --to next").ok();
    project.assert_tree(&upgraded);
    run
}
