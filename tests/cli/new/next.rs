//! The starters at the release with typed configuration.

use super::{EKS, MULTI_CLOUD, NAMES, scaffolded};
use crate::support::Project;

const COMMIT: &str = "e70912c9678842452798826a9ae7d97bc7bb1f30";

#[test]
fn eks_is_typed_and_pins_no_ami() {
    let project = scaffolded(&format!("{EKS} --release next"));

    assert_eq!(project.read("Dockerfile"), format!("FROM ghcr.io/kbst/terraform-kubestack/dev:{COMMIT}-eks\n"));
    assert_eq!(
        project.read("eks_acme_eu-west-1_cluster.tf").replace(COMMIT, "COMMIT"),
        r#"module "eks_acme_eu-west-1" {
  providers = {
    aws        = aws.eks_acme_eu-west-1
    kubernetes = kubernetes.eks_acme_eu-west-1
  }

  source = "github.com/kbst/terraform-kubestack//aws/cluster?ref=COMMIT"

  configuration = {
    apps = {
      base_domain                = var.base_domain
      cluster_availability_zones = ["eu-west-1a", "eu-west-1b", "eu-west-1c"]
      name_prefix                = "acme"

      default_node_pool = {
        desired_capacity = 3
        instance_types   = ["t3a.xlarge"]
        max_size         = 9
        min_size         = 3
      }
    }
    ops = {}
  }
}
"#
    );
    assert!(project.read("README.md").contains("tofu workspace new ops && tofu apply"));
}

#[test]
fn only_gke_gets_its_kubeconfig_repaired_and_a_newer_provider() {
    let project = scaffolded(&format!("{MULTI_CLOUD} --release next"));

    let repair =
        r#"replace(module.gke_acme_europe-west1.kubeconfig, "/\"server\": \"(https://)?/", "\"server\": \"https://")"#;
    assert_eq!(project.read("gke_acme_europe-west1_providers.tf").matches(repair).count(), 2);
    assert!(!project.read("eks_acme_eu-west-1_providers.tf").contains("replace"));
    assert!(project.read("versions.tf").contains(">= 6.13, < 8.0"));
    project.run("upgrade --check").ok();
}

#[test]
fn aks_without_zones_writes_the_empty_list_that_is_required() {
    let project = scaffolded(&format!("new aks . {NAMES} --region westus --resource-group rg --release next"));

    assert!(project.read("aks_acme_westus_cluster.tf").contains("availability_zones = []\n"));
}

#[test]
fn scaleway_starts_at_next_with_zones() {
    let id = "11111111-2222-3333-4444-555555555555";
    let project = scaffolded(&format!("new scaleway . {NAMES} --region nl-ams --project-id {id}"));

    assert!(project.read("Dockerfile").ends_with(&format!("{COMMIT}-scw\n")));
    assert!(project.read("scw_acme_nl-ams_cluster.tf").contains(r#"= ["nl-ams-1", "nl-ams-2", "nl-ams-3"]"#));
    assert!(project.read("scw_acme_nl-ams_providers.tf").starts_with(&format!(
        "provider \"scaleway\" {{\n  project_id = \"{id}\"\n  region     = \"nl-ams\"\n  zone       = \"nl-ams-1\"\n}}\n"
    )));
    assert!(project.read("versions.tf").contains("scaleway/scaleway"));
    assert!(project.read("scripts/container.sh").contains("KBST_AUTH_SCW"));
}

#[test]
fn a_cloud_needs_a_release_that_has_its_module() {
    let project = Project::new();

    project.refuses("new kind . --release next", "give --release v0.19.2-beta.0");
    project.refuses(&format!("new scaleway . {NAMES} --region fr-par --release latest"), "give --release next");
    project.refuses(&format!("new multi-cloud . {NAMES} --set clouds=eks,scw"), "has no module for scaleway");
    project.run(&format!("new multi-cloud . {NAMES} --set clouds=eks,scw --release next")).ok();
    assert!(project.path("scw_acme_fr-par_cluster.tf").exists());
}
