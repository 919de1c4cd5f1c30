//! The versions of providers, Terraform and services that an upgrade writes.

use super::data::{accept_all, tag};
use super::repository::{Repository, aks, eks, gke, using, words};

fn upgraded(repository: &Repository, from: &str, to: &str) -> String {
    let project = repository.at(&tag(from));
    project.run(&format!("upgrade --to {}{}", tag(to), accept_all())).ok();
    words(&project)
}

#[test]
fn each_provider_is_held_to_what_the_release_can_use() {
    let pool = || using("aws/cluster/node-pool");
    for (repository, from, to, provider, version) in [
        (gke(), "0.10.0", "0.11.0", "kbst/kustomization", ">= 0.2.0, < 0.7.0"),
        (gke(), "0.12.2", "0.14.1", "kbst/kustomization", ">= 0.2.0, < 0.7.0"),
        (gke().locked("0.4.3"), "0.14.0-beta.1", "0.14.1", "kbst/kustomization", ">= 0.2.0, < 0.7.0"),
        (gke().locked("0.4.3"), "0.12.2", "0.15.0", "kbst/kustomization", ">= 0.8.0, < 0.9.0"),
        (gke().locked("0.9.6"), "0.14.1", "0.15.0", "kbst/kustomization", ">= 0.8.0"),
        (gke().locked("0.5.0"), "0.15.0", "0.17.1", "kbst/kustomization", ">= 0.2.0, < 0.7.0"),
        (gke().locked("0.7.2"), "0.16.0", "0.17.1", "kbst/kustomization", ">= 0.2.0, < 0.8.0"),
        (gke().locked("0.5.0"), "0.15.0", "0.18.0", "kbst/kustomization", ">= 0.9.0"),
        (gke(), "0.12.2", "0.14.1", "hashicorp/google", ">= 3.55, < 4.0"),
        (gke(), "0.15.0", "0.16.0", "hashicorp/google", ">= 4.0, < 5.0"),
        (aks(), "0.12.2", "0.15.0", "hashicorp/azuread", ">= 1.3, < 2.0"),
        (aks(), "0.15.0", "0.17.1", "hashicorp/azurerm", ">= 2.45.1, < 3.0"),
        (aks(), "0.15.0", "0.18.0", "hashicorp/azurerm", ">= 3.4, < 4.0"),
        (eks(), "0.16.0", "0.16.3", "hashicorp/aws", ">= 3.26, < 6.0"),
        (pool(), "0.16.0", "0.16.3", "hashicorp/aws", ">= 3.26, < 5.0"),
        (pool(), "0.16.0", "0.17.0", "hashicorp/aws", ">= 3.55, < 6.0"),
    ] {
        let files = upgraded(&repository, from, to);
        let wanted = format!("source = \"{provider}\" version = \"{version}\"");
        assert!(files.contains(&wanted), "{from} to {to} should write {wanted}: {files}");
    }
}

#[test]
fn terraform_0_12_is_given_no_required_providers() {
    assert!(!upgraded(&gke(), "0.7.0", "0.10.0").contains("required_providers"));
}

#[test]
fn a_state_that_may_hold_new_ids_is_not_sent_back_to_an_old_provider() {
    for repository in [gke(), gke().locked("0.9.6")] {
        assert!(!upgraded(&repository, "0.14.0-beta.1", "0.14.1").contains("< 0.7.0"));
        assert!(!upgraded(&repository, "0.15.0", "0.17.1").contains("< 0."));
    }
}

#[test]
fn ids_move_once_even_if_the_lock_file_was_not_committed_again() {
    let project = gke().locked("0.4.3").at("v0.14.1-beta.0");
    project.run("upgrade --accept manifests-move --accept ingress-load-balancer").exits(3);
    project.run("upgrade --to v0.17.1 --accept applied-v0.15.0").ok().never_says("terraform state mv");
    assert!(words(&project).contains("\">= 0.8.0, < 0.9.0\""));
    project.run("upgrade --to v0.18.0").ok().never_says("kustomization-ids");
}

#[test]
fn required_version_admits_the_terraform_in_the_image() {
    let repository = gke().file("versions.tf", "terraform {\n  required_version = \"~> 0.11.0\"\n}");
    for (from, to, version) in [
        ("0.3.0", "0.4.0", "0.12"),
        ("0.10.0", "0.11.0", "0.13"),
        ("0.14.1", "0.15.0", "0.15"),
        ("0.17.1", "0.18.0", "1.3"),
    ] {
        assert!(upgraded(&repository, from, to).contains(&format!("required_version = \">= {version}\"")), "{to}");
    }
}

#[test]
fn v0_18_moves_a_service_to_its_first_version_that_loads_and_asks_only_if_the_workload_changes() {
    for (name, old, new, asks) in [
        ("custom-manifests", "0.1.0", "0.4.0", false),
        ("nginx", "1.3.1-kbst.0", "1.3.1-kbst.1", false),
        ("nginx", "0.46.0-kbst.1", "1.3.1-kbst.1", true),
        ("nginx", "1.5.1-kbst.0", "1.5.1-kbst.0", false),
    ] {
        let project = gke().locked("0.9.0").service(name, old).at("v0.17.1-beta.0");
        let gates = project.run("upgrade --json --to v0.18.0").ids("gates");
        assert_eq!(!gates.is_empty(), asks, "{name} {old}");
        for gate in gates {
            project.run(&format!("upgrade --to v0.18.0 --accept {gate}")).ok();
        }
        assert!(project.read("service.tf").contains(&format!("\"{new}\"")), "{name} {old}");
    }
}
