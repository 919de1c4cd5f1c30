//! `add cluster`, `add node-pool` and `remove`.

mod cluster;
mod pool;
mod remove;
mod twin;

use crate::support::Project;
use crate::support::grown::{self, EKS};
use crate::support::samples::{NEW, source};

/// A repository as people wrote it before kbst, in `directory`.
pub fn clusters_tf(directory: &str) -> Project {
    let source = source("aws/cluster", NEW).replace("github.com", "git::https://github.com") + "&depth=1";
    let clusters = format!(
        r#"module "eks_zero" {{
  source = "{source}"

  configuration_base_key = "prod"
  configuration          = var.clusters["eks_zero"]
}}

provider "aws" {{
  region = "eu-west-1"
}}

provider "kustomization" {{
  kubeconfig_raw = module.eks_zero.kubeconfig
}}

variable "clusters" {{}}
"#
    );
    let values = r#"clusters = {
  eks_zero = {
    stage = {}
    prod  = { name_prefix = "old", base_domain = "old.example.com", cluster_instance_type = "m5.large" }
  }
}
"#;
    Project::with([
        (format!("{directory}clusters.tf"), clusters),
        (format!("{directory}terraform.tfvars"), values.to_owned()),
        ("Dockerfile".to_owned(), format!("FROM kubestack/framework:{NEW}-eks\n")),
    ])
}

#[track_caller]
pub fn assert_holds(project: &Project, path: &str, parts: &[&str]) {
    let text = project.read(path);
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in parts {
        assert!(words.contains(part), "no {part} in:\n{text}");
    }
}

#[test]
fn removing_all_that_was_added_gives_back_the_bytes_that_new_wrote() {
    for release in [NEW, "next"] {
        let project = grown::eks(release);
        let fresh = project.tree();

        let added = grown::grow(&project);
        project.run("check").ok();
        for cluster in added {
            project.run(&format!("remove {cluster} --yes")).ok();
        }
        project.run(&format!("remove {EKS}_node_pool_extra")).ok();
        project.run(&format!("remove {EKS}_service_nginx")).ok();
        project.run("remove share").ok();
        project.run("remove stage --env --yes").ok();

        project.assert_tree(&fresh);
    }
}
