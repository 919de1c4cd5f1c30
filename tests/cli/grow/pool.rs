//! `add node-pool`.

use super::assert_holds;
use crate::support::grown::{EKS, eks, grow};
use crate::support::samples::NEW;

#[test]
fn an_eks_pool_has_the_layout_and_defaults_of_kbst() {
    let project = eks(NEW);

    project.run(&format!("add node-pool eks {EKS} extra")).ok();

    assert_eq!(
        project.read("eks_acme_eu-west-1_node_pool_extra.tf"),
        r#"module "eks_acme_eu-west-1_node_pool_extra" {
  providers = {
    aws = aws.eks_acme_eu-west-1
  }

  source = "github.com/kbst/terraform-kubestack//aws/cluster/node-pool?ref=v0.19.2-beta.0"

  cluster_name = module.eks_acme_eu-west-1.current_metadata["name"]

  configuration = {
    apps = {
      desired_capacity = 3
      instance_types   = "t3a.xlarge"
      max_size         = 9
      min_size         = 3
      name             = "extra"
    }
    ops = {}
  }
}
"#
    );
}

#[test]
fn at_next_pools_take_the_cluster_and_have_every_required_key() {
    let project = eks("next");

    grow(&project);

    assert_holds(
        &project,
        "eks_acme_eu-west-1_node_pool_extra.tf",
        &[
            &format!("cluster = module.{EKS}.cluster cluster_metadata = module.{EKS}.current_metadata configuration"),
            &format!(r#"availability_zones = module.{EKS}.current_config["cluster_availability_zones"]"#),
            r#"instance_types = ["t3a.xlarge"]"#,
        ],
    );
    assert_holds(
        &project,
        "gke_acme_europe-west1_node_pool_extra.tf",
        &[
            "cluster = module.gke_acme_europe-west1.cluster cluster_metadata",
            r#"current_config["cluster_node_locations"]"#,
        ],
    );
    assert_holds(
        &project,
        "aks_acme_westeurope_node_pool_extra.tf",
        &["module.aks_acme_westeurope.cluster configuration"],
    );
}

#[test]
fn a_pool_gets_the_provider_that_its_cluster_is_given() {
    let project = eks(NEW);
    project.run("add cluster gke acme europe-west1 acme-infra").ok();
    let path = "gke_acme_europe-west1_cluster.tf";
    project.write(path, project.read(path).replace("providers = {", "providers = {\n    google = google.own"));

    project.run("add node-pool gke gke_acme_europe-west1 extra").ok();

    let pool = project.read("gke_acme_europe-west1_node_pool_extra.tf");
    assert!(pool.contains("  providers = {\n    aws = google.own\n  }\n\n  source"), "{pool}");
}

#[test]
fn refuses_a_name_that_the_cloud_would() {
    let project = eks(NEW);
    project.run("add cluster aks acme westeurope rg").ok();
    project.run(&format!("add node-pool eks {EKS} extra")).ok();
    let path = format!("{EKS}_node_pool_extra.tf");
    project.write(&path, project.read(&path).replace("\"extra\"", "\"batch\""));

    project.refuses(&format!("add node-pool eks {EKS} extra"), "a module is already called");
    project.refuses(&format!("add node-pool eks {EKS} batch"), "already has a pool called batch");
    project.refuses(&format!("add node-pool eks {EKS} default"), "already has a pool called default");
    project.refuses("add node-pool aks aks_acme_westeurope a-b", "AKS allows no dashes");
    project.refuses("add node-pool aks aks_acme_westeurope thirteenchars", "at most 12 characters");
}
