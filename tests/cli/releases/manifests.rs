//! The modules that v0.15.0 writes in place of what the cluster module did.

use super::data::accept_all;
use super::repository::{Repository, eks, gke};
use crate::support::Project;

fn upgraded(repository: &Repository) -> Project {
    let project = repository.at("v0.14.1-beta.0");
    project.run(&format!("upgrade --to v0.15.0{}", accept_all())).ok();
    project
}

#[test]
fn custom_manifests_builds_the_old_overlay_in_every_environment() {
    let repository =
        gke().argument("configuration_base_key = \"ops\"").argument("manifest_path = \"k8s/${terraform.workspace}\"");
    assert_eq!(
        upgraded(&repository).read("zero_custom_manifests.tf"),
        r#"module "zero_custom_manifests" {
  providers = {
    kustomization = kustomization.zero
  }

  source  = "kbst.xyz/catalog/custom-manifests/kustomization"
  version = "0.3.0"

  configuration_base_key = "ops"

  configuration = {
    ops = {
      resources = ["k8s/${terraform.workspace}"]
    }

    apps = {}
  }
}
"#
    );
}

#[test]
fn a_manifest_path_that_may_be_null_keeps_its_default() {
    let default = "\"manifests/overlays/${terraform.workspace}\"";
    let variable = "variable \"overlay\" {\n  default = null\n}";
    for (written, wanted) in
        [("null", default.to_owned()), ("var.overlay", format!("coalesce(var.overlay, {default})"))]
    {
        let project = upgraded(&gke().argument(&format!("manifest_path = {written}")).file("variables.tf", variable));
        assert!(project.read("zero_custom_manifests.tf").contains(&format!("resources = [{wanted}]")), "{written}");
    }
}

#[test]
fn the_dns_module_keeps_the_records_on_the_old_load_balancer() {
    assert_eq!(
        upgraded(&eks().argument("providers = {\n  aws = \"aws.eu\"\n}")).read("zero_ingress.tf"),
        r#"module "zero_dns_zone" {
  providers = {
    aws        = aws.eu
    kubernetes = kubernetes.zero
  }

  source = "github.com/kbst/terraform-kubestack//aws/cluster/elb-dns?ref=v0.15.0-beta.0"

  ingress_service_name      = "ingress-kbst-default"
  ingress_service_namespace = "ingress-kbst-default"

  metadata_fqdn = module.zero.current_metadata["fqdn"]
}
"#
    );
}

#[test]
fn an_environment_without_ingress_gets_no_dns_module() {
    let count = r#"count = tobool(lookup(module.zero.current_config, "disable_default_ingress", false)) ? 0 : 1"#;
    assert!(upgraded(&eks().ops("disable_default_ingress = true")).read("zero_ingress.tf").contains(count));
    assert!(!upgraded(&eks().ops("disable_default_ingress = \"false\"")).read("zero_ingress.tf").contains("count"));
}

#[test]
fn a_local_module_that_gains_the_provider_declares_its_source() {
    let project = Project::with([
        ("main.tf", "module \"platform\" {\n  source = \"./platform\"\n}\n".to_owned()),
        ("platform/main.tf", gke().at("v0.14.1-beta.0").read("main.tf")),
    ]);
    project.run(&format!("upgrade --to v0.15.0{}", accept_all())).ok();
    assert!(project.read("platform/zero_providers.tf").contains("provider \"kustomization\""));
    assert!(project.read("platform/versions.tf").contains("\"kbst/kustomization\""));
}
