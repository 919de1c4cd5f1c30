//! What changes around the converted blocks.

use super::sample::*;
use crate::support::Project;
use crate::support::samples::{NEW, module};

/// Asserts that the file `own.tf`, beside `sample`, goes from `before` to `after`.
#[track_caller]
fn rewrites(sample: Sample, before: &str, after: &str) {
    let project = sample.project(&[], &[]);
    upgrade(project.write("own.tf", before));
    assert_eq!(project.read("own.tf"), after);
}

fn versions(name: &str, constraint: &str) -> String {
    format!(
        "terraform {{\n  required_providers {{\n    {name} = {{\n      source  = \"hashicorp/{name}\"\n      \
         version = \"{constraint}\"\n    }}\n  }}\n}}\n"
    )
}

#[test]
fn a_gke_kubeconfig_gets_its_scheme_back() {
    let provider = |value: &str| format!("provider \"kustomization\" {{\n  kubeconfig_raw = {value}\n}}\n");
    let repaired = r#"replace(module.gke.kubeconfig, "/\"server\": \"(https://)?/", "\"server\": \"https://")"#;
    rewrites(GKE, &provider("module.gke.kubeconfig"), &provider(repaired));
    rewrites(EKS, &provider("module.eks.kubeconfig"), &provider("module.eks.kubeconfig"));
}

#[test]
fn an_output_that_exposes_a_kubeconfig_becomes_sensitive() {
    let text =
        |ending: &str| format!("locals {{\n  config = module.eks.kubeconfig\n}}\n\noutput \"a\" {{\n  {ending}\n}}\n");
    rewrites(EKS, &text("value = local.config"), &text("value     = local.config\n  sensitive = true"));
    rewrites(EKS, &text("value = module.eks.current_metadata"), &text("value = module.eks.current_metadata"));
}

#[test]
fn a_reference_follows_a_key_that_only_moves() {
    let local = |value: &str| format!("locals {{\n  a = module.aks.current_config{value}\n}}\n");
    rewrites(AKS, &local(r#"["default_node_pool_vm_size"]"#), &local(r#"["default_node_pool"]["vm_size"]"#));
    rewrites(AKS, &local(".resource_group"), &local(".resource_group"));
}

#[test]
fn a_catalog_module_is_left_alone() {
    let service = "module \"nginx\" {\n  source  = \"kbst.xyz/catalog/nginx/kustomization\"\n  version = \"1.3.1-kbst.1\"\n\n  \
                   configuration = {\n    apps = {}\n    ops  = {}\n    loc  = {}\n  }\n}\n";
    rewrites(GKE, service, service);
}

#[test]
fn aks_gets_a_provider_block_with_features() {
    let block = "provider \"azurerm\" {\n  features {}\n}\n";
    let project = AKS.project(&[], &[]);
    upgrade(&project);
    assert_eq!(project.read("aks_providers.tf"), block);

    let own = "provider \"azurerm\" {\n  subscription_id = \"a\"\n";
    rewrites(AKS, &format!("{own}}}\n"), &format!("{own}  features {{}}\n}}\n"));

    for project in [AKS.project(&[], &[]), GKE.project(&[], &[])] {
        upgrade(project.write("own.tf", block));
        assert_eq!(project.tree().keys().collect::<Vec<_>>(), [FILE, "own.tf", "versions.tf"]);
        assert_eq!(project.read("own.tf"), block);
    }
}

#[test]
fn the_image_moves_to_the_development_registry_and_the_local_one_goes() {
    let project = GKE.project(&[], &[]);
    project.write("Dockerfile", format!("FROM kubestack/framework:{NEW}-gke\n"));
    for path in ["Dockerfile.loc", "tools/Dockerfile.loc"] {
        project.write(
            path,
            if path.contains('/') {
                "FROM alpine\n".to_owned()
            } else {
                format!("FROM kubestack/framework:{NEW}-kind\n")
            },
        );
    }
    upgrade(&project);
    assert_eq!(project.read("Dockerfile"), format!("FROM ghcr.io/kbst/terraform-kubestack/dev:{NEXT}-gke\n"));
    assert!(!project.path("Dockerfile.loc").exists());
    assert_eq!(project.read("tools/Dockerfile.loc"), "FROM alpine\n");
}

#[test]
fn google_gets_the_floor_that_a_new_pool_needs() {
    rewrites(GKE, &versions("google", "~> 5.0"), &versions("google", ">= 6.13, < 8.0"));
    rewrites(GKE, &versions("google", "~> 6.20"), &versions("google", "~> 6.20"));
}

#[test]
fn azuread_stays_below_3_only_for_a_service_principal() {
    for (ops, bound) in
        [("disable_managed_identities = true", "< 3.0"), ("disable_managed_identities = false", "< 4.0")]
    {
        let project = AKS.project(&[], &[ops]);
        upgrade(&project);
        assert!(project.read("versions.tf").contains(&format!("version = \">= 2.44, {bound}\"")), "{ops}");
    }
}

const VALUES: &str = r#"{
  apps = {
    # Ours.
    name_prefix    = "a"
    base_domain    = "example.com"
    resource_group = "g"
  }

  ops = {
    max_pods = "50"
  }
}"#;

fn indented(text: &str, margin: &str) -> String {
    text.replace('\n', &format!("\n{margin}")).replace(&format!("{margin}\n"), "\n")
}

fn aks_with(configuration: &str) -> Project {
    AKS.beside(module("aks", AKS.path, NEW, &format!("configuration = {configuration}")))
}

fn upgraded_inline() -> Project {
    let inline = aks_with(VALUES);
    upgrade(&inline);
    inline
}

#[test]
fn values_move_inline_from_a_variable_which_then_goes() {
    let project = aks_with(r#"var.clusters["aks"]"#);
    project.write("variables.tf", "variable \"clusters\" {\n  type = map(map(map(string)))\n}\n");
    project.write("config.auto.tfvars", format!("clusters = {{\n  aks = {}\n}}\n", indented(VALUES, "  ")));
    upgrade(&project);
    project.assert_tree(&upgraded_inline().tree());
}

#[test]
fn values_move_inline_from_a_local_which_stays_while_it_is_used() {
    let locals =
        format!("locals {{\n  aks = {}\n}}\n\noutput \"a\" {{\n  value = local.aks\n}}\n", indented(VALUES, "  "));
    let project = aks_with("local.aks");
    upgrade(project.write("own.tf", &locals)).says("no longer read local.aks");
    assert_eq!(project.read(FILE), upgraded_inline().read(FILE));
    assert_eq!(project.read("own.tf"), locals);
}

#[test]
fn a_pool_that_was_left_behind_joins_its_converted_cluster() {
    let whole = EKS_POOL.project(&[], &[]);
    whole.write("cluster.tf", EKS.text(&[r#"cluster_additional_node_tags = "a=1""#], &[]));
    upgrade(&whole);

    let mixed = EKS_POOL.project(&[], &[]);
    upgrade(mixed.write("cluster.tf", whole.read("cluster.tf")));
    mixed.assert_tree(&whole.tree());
}
