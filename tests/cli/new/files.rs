//! The bytes that the starters render.

use super::{EKS, MULTI_CLOUD, NAMES, scaffolded};
use crate::support::Project;

#[test]
fn eks_has_the_layout_and_defaults_of_kbst() {
    let project = scaffolded(&format!("{EKS} --release v0.19.2-beta.0"));

    assert_eq!(
        project.tree().into_keys().collect::<Vec<_>>().join(" "),
        ".github/workflows/deploy.yml .gitignore Dockerfile README.md config.auto.tfvars \
         eks_acme_eu-west-1_cluster.tf eks_acme_eu-west-1_providers.tf scripts/container.sh scripts/deploy.sh \
         stackwright.lock stackwright.toml state.tf variables.tf versions.tf"
    );
    assert_eq!(project.read("Dockerfile"), "FROM kubestack/framework:v0.19.2-beta.0-eks\n");
    assert_eq!(project.read("config.auto.tfvars"), "base_domain = \"example.com\"\n");
    assert_eq!(
        project.read("eks_acme_eu-west-1_cluster.tf"),
        r#"module "eks_acme_eu-west-1" {
  providers = {
    aws        = aws.eks_acme_eu-west-1
    kubernetes = kubernetes.eks_acme_eu-west-1
  }

  source = "github.com/kbst/terraform-kubestack//aws/cluster?ref=v0.19.2-beta.0"

  configuration = {
    apps = {
      base_domain                = var.base_domain
      cluster_availability_zones = "eu-west-1a,eu-west-1b,eu-west-1c"
      cluster_desired_capacity   = 3
      cluster_instance_type      = "t3a.xlarge"
      cluster_max_size           = 9
      cluster_min_size           = 3
      name_prefix                = "acme"
    }
    ops = {}
  }
}
"#
    );
    assert_eq!(
        project.read("eks_acme_eu-west-1_providers.tf"),
        r#"provider "aws" {
  alias = "eks_acme_eu-west-1"

  region = "eu-west-1"
}

provider "kustomization" {
  alias = "eks_acme_eu-west-1"

  kubeconfig_raw = module.eks_acme_eu-west-1.kubeconfig
}

locals {
  eks_acme_eu-west-1_kubeconfig = yamldecode(module.eks_acme_eu-west-1.kubeconfig)
}

provider "kubernetes" {
  alias = "eks_acme_eu-west-1"

  host                   = local.eks_acme_eu-west-1_kubeconfig["clusters"][0]["cluster"]["server"]
  cluster_ca_certificate = base64decode(local.eks_acme_eu-west-1_kubeconfig["clusters"][0]["cluster"]["certificate-authority-data"])
  token                  = local.eks_acme_eu-west-1_kubeconfig["users"][0]["user"]["token"]
}
"#
    );
}

#[test]
fn gke_keeps_environments_in_order_with_the_first_as_base() {
    let project = scaffolded(&format!(
        "new gke . {NAMES} --region europe-west1 --project-id acme-infra --release 0.19.2-beta.0 \
         --environment-names prod,staging,for"
    ));

    assert_eq!(
        project.read("gke_acme_europe-west1_cluster.tf"),
        r#"module "gke_acme_europe-west1" {
  providers = {
    kubernetes = kubernetes.gke_acme_europe-west1
  }

  source = "github.com/kbst/terraform-kubestack//google/cluster?ref=v0.19.2-beta.0"

  configuration_base_key = "prod"
  configuration = {
    # Node counts are per zone. With a null master version, GKE picks its current default.
    prod = {
      base_domain                = var.base_domain
      cluster_initial_node_count = 1
      cluster_machine_type       = "e2-standard-8"
      cluster_max_node_count     = 3
      cluster_min_master_version = null
      cluster_min_node_count     = 1
      cluster_node_locations     = "europe-west1-b,europe-west1-c,europe-west1-d"
      name_prefix                = "acme"
      project_id                 = "acme-infra"
      region                     = "europe-west1"
    }
    staging = {}
    "for"   = {}
  }
}
"#
    );
}

#[test]
fn an_older_release_pins_modules_image_and_providers_alike() {
    let project = scaffolded(&format!(
        "new aks . {NAMES} --region westeurope --resource-group 'acme_(rg)' --release v0.18.1-beta.0 --environment-names apps"
    ));

    assert_eq!(project.read("Dockerfile"), "FROM kubestack/framework:v0.18.1-beta.0-aks\n");
    assert_eq!(
        project.read("aks_acme_westeurope_cluster.tf"),
        r#"module "aks_acme_westeurope" {
  source = "github.com/kbst/terraform-kubestack//azurerm/cluster?ref=v0.18.1-beta.0"

  configuration = {
    # The cluster is created in the location of its resource group.
    apps = {
      base_domain                  = var.base_domain
      availability_zones           = "1,2,3"
      default_node_pool_max_count  = 9
      default_node_pool_min_count  = 3
      default_node_pool_node_count = 3
      default_node_pool_vm_size    = "Standard_D2_v4"
      name_prefix                  = "acme"
      resource_group               = "acme_(rg)"
    }
  }
}
"#
    );
    assert!(
        project.read("aks_acme_westeurope_providers.tf").starts_with("provider \"azurerm\" {\n  features {}\n}\n\n")
    );
    let versions = project.read("versions.tf");
    assert!(versions.contains("source  = \"hashicorp/azurerm\"\n      version = \">= 3.4, < 4.0\"\n"), "{versions}");
    assert!(versions.contains("source  = \"kbst/kustomization\"\n") && !versions.contains("aws"), "{versions}");
    assert!(project.read("README.md").contains("--name 'acme_(rg)' "));
}

#[test]
fn kind_needs_no_answer_and_gives_each_environment_its_own_ports() {
    let project = scaffolded("new kind . --environment-names a,b,c --release 0.19.2");

    assert_eq!(project.read("Dockerfile"), "FROM kubestack/framework:v0.19.2-beta.0-kind\n");
    let cluster = project.read("kind_dev_localhost_cluster.tf");
    let ports = cluster.lines().filter(|line| line.contains("_port")).filter_map(|line| line.split(' ').next_back());
    assert_eq!(ports.collect::<Vec<_>>(), ["80", "443", "8080", "8443", "8081", "8444"]);
    assert!(!project.path(".github").exists());
}

#[test]
fn multi_cloud_writes_the_same_clusters_as_the_single_starters() {
    let multi = scaffolded(&format!("{MULTI_CLOUD} --release v0.19.2-beta.0"));
    assert_eq!(multi.read("Dockerfile"), "FROM kubestack/framework:v0.19.2-beta.0\n");

    for (cloud, region, more) in [
        ("eks", "eu-west-1", ""),
        ("gke", "europe-west1", "--project-id acme-infra"),
        ("aks", "westeurope", "--resource-group acme-rg"),
    ] {
        let single = scaffolded(&format!("new {cloud} . {NAMES} --region {region} {more} --release v0.19.2-beta.0"));
        for part in ["cluster", "providers"] {
            let path = format!("{cloud}_acme_{region}_{part}.tf");
            assert_eq!(multi.read(&path), single.read(&path));
        }
    }
}

#[test]
fn multi_cloud_leaves_out_a_cloud_with_its_questions_and_files() {
    let project = scaffolded(&format!("new multi-cloud . {NAMES} --set clouds=eks,gke --project-id acme-infra"));

    for (path, bytes) in project.tree() {
        let text = path.clone() + &String::from_utf8(bytes).unwrap();
        assert!(!text.contains("aks") && !text.contains("azure"), "{path}");
    }
}

#[test]
fn set_answers_any_question() {
    let project = scaffolded(&format!(
        "{EKS} --set eks_machine_type=m7g.large --set eks_min=0 --set eks_max=2 --set eks_zones=eu-west-1b,eu-west-1c"
    ));

    assert!(project.read("eks_acme_eu-west-1_cluster.tf").contains(
        r#"
      cluster_availability_zones = "eu-west-1b,eu-west-1c"
      cluster_desired_capacity   = 0
      cluster_instance_type      = "m7g.large"
      cluster_max_size           = 2
      cluster_min_size           = 0
"#
    ));
}

#[test]
fn zones_follow_the_region() {
    let eks = scaffolded(&format!("new eks . {NAMES} --region ap-northeast-1"));
    let aks = scaffolded(&format!("new aks . {NAMES} --region westus --resource-group rg"));

    assert!(eks.read("eks_acme_ap-northeast-1_cluster.tf").contains("ap-northeast-1a,ap-northeast-1c,ap-northeast-1d"));
    assert!(!aks.read("aks_acme_westus_cluster.tf").contains("zones"));
}

#[test]
fn an_unknown_region_is_a_warning() {
    let project = Project::new();

    project
        .run(&format!("new eks . {NAMES} --region eu-wets-1"))
        .ok()
        .says("not a known EKS region. Did you mean eu-west-1?");

    assert!(project.read("eks_acme_eu-wets-1_cluster.tf").contains("eu-wets-1a,eu-wets-1b,eu-wets-1c"));
}

#[test]
fn services_are_those_that_catalog_add_writes() {
    let later = scaffolded(MULTI_CLOUD);
    later.run("catalog add nginx").ok();
    later.run("catalog add cert-manager").ok();

    let at_once = scaffolded(&format!("{MULTI_CLOUD} --service nginx --service cert-manager"));

    at_once.assert_tree(&later.tree());
    assert_eq!(at_once.tree().keys().filter(|path| path.contains("_service_")).count(), 6);
}

#[test]
fn records_the_answers_with_release_and_zones_settled() {
    let project = scaffolded(&format!("{EKS} --release 0.19.1"));

    assert_eq!(
        project.read("stackwright.toml"),
        r#"# The starter that this repository came from, and the answers it was given.
format = 1

[starter]
source = "eks"

[starter.answers]
clouds = ["eks"]
region = "eu-west-1"
base_domain = "example.com"
name_prefix = "acme"
environment_names = ["apps", "ops"]
ci = "github"
release = "v0.19.1-beta.0"
eks_machine_type = "t3a.xlarge"
eks_min = 3
eks_max = 9
eks_zones = ["eu-west-1a", "eu-west-1b", "eu-west-1c"]
"#
    );
}

#[test]
fn the_lock_holds_every_rendered_text() {
    let project = scaffolded(MULTI_CLOUD);
    let lock: toml_edit::DocumentMut = project.read("stackwright.lock").parse().unwrap();

    let files = lock["starter"]["files"].as_table().unwrap().iter();
    let locked: crate::support::Tree =
        files.map(|(path, text)| (path.to_owned(), text.as_str().unwrap().into())).collect();
    let mut rendered = project.tree();
    rendered.retain(|path, _| !path.starts_with("stackwright."));
    assert_eq!(locked, rendered);
    assert_eq!(lock["format"].as_integer(), Some(1));
}
