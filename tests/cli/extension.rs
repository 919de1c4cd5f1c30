//! `add extension`, and what other commands make of an extension.

use crate::support::Project;

const EKS: &str = "eks_acme_eu-west-1";
const SHARE: &str = r#"locals {
  # The values of the extension share. An environment inherits each key that it does not set.
  share_environments = {
    apps = {}
    ops  = {}
  }
}

locals {
  # Those of the current workspace. One without an entry, such as default, gets the base's.
  share = merge(
    local.share_environments["apps"],
    lookup(local.share_environments, terraform.workspace, {}),
  )
}

locals {
  share_eks_acme_eu-west-1 = {
    current_config   = module.eks_acme_eu-west-1.current_config
    current_metadata = module.eks_acme_eu-west-1.current_metadata
  }
}
"#;

fn scaffolded(flags: &str) -> Project {
    let project = Project::new();
    let names = "--base-domain example.com --name-prefix acme --project-id acme-infra --resource-group rg";
    project.run(&format!("new multi-cloud . {names} --no-git {flags}")).ok();
    project
}

fn with_share(flags: &str) -> Project {
    let project = scaffolded(flags);
    project.run(&format!("add extension share -c {EKS}")).ok();
    project
}

#[test]
fn writes_the_environments_the_current_values_and_the_clusters_outputs() {
    assert_eq!(with_share("").read("extensions.tf"), SHARE);
}

#[test]
fn offers_each_clusters_outputs_at_its_release_but_never_the_kubeconfig() {
    for (release, clusters) in [("latest", 0), ("next", 3)] {
        let project = scaffolded(&format!("--release {release}"));

        project.run("add extension share").ok();

        let text = project.read("extensions.tf");
        let counts = [".current_metadata", ".default_ingress_ip", ".aks_vnet", ".cluster\n", "kubeconfig"];
        assert_eq!(counts.map(|output| text.matches(output).count()), [3, 2, 1, clusters, 0]);
    }
}

#[test]
fn a_second_run_adds_only_the_clusters_that_are_missing() {
    let project = with_share("");

    project.run(&format!("add extension share -c {EKS}")).ok().says("Nothing to change");
    project.run("add extension share").ok();

    let text = project.read("extensions.tf");
    assert!(text.starts_with(SHARE));
    assert_eq!(text.matches("locals {").count(), 5);
}

#[test]
fn removing_one_leaves_the_others_and_the_last_takes_the_file() {
    let project = scaffolded("");
    let before = project.tree();
    project.run("add extension first").ok();
    project.run(&format!("add extension share -c {EKS}")).ok();

    project.run("remove first").ok();
    assert_eq!(project.read("extensions.tf"), SHARE);
    project.run("remove share").ok();
    project.assert_tree(&before);
}

#[test]
fn what_a_resource_reads_is_not_removed() {
    let project = with_share("");
    project.write("own.tf", format!("output \"a\" {{\n  value = local.share_{EKS}.current_metadata.name\n}}\n"));

    project.refuses("remove share", "still referred to").says("own.tf:2");
    project.refuses(&format!("remove {EKS} --yes"), "still referred to");
}

#[test]
fn follows_the_stacks_environments_and_clusters() {
    let project = with_share("");

    project.run("add env dev").ok();
    project.run("remove ops --env --yes").ok();
    project.run(&format!("remove {EKS} --yes")).ok();

    let (values, _) = SHARE.rsplit_once("\nlocals").unwrap();
    assert_eq!(project.read("extensions.tf"), values.replace("ops ", "dev "));
}

#[test]
fn refuses_names_that_are_taken_or_no_identifier() {
    let project = scaffolded("");
    project.write("own.tf", "locals {\n  share = 1\n}\n");

    project.refuses("add extension share", "a local is already called share").says("own.tf:2");
    project.refuses(&format!("add extension {EKS}"), "a module is already called");
    project.refuses("add extension other -c eks", "no cluster is called");
    for name in ["'a b'", "1st", "'${x}'", "''"] {
        project.refuses(&format!("add extension {name}"), "is not a valid extension name");
    }
}

/// The gates that `upgrade --to next` has, where a resource reads `reader` from the extension.
fn gates(project: &Project, reader: &str) -> Vec<String> {
    project.write("own.tf", format!("output \"a\" {{\n  value = local.share_{EKS}{reader}\n}}\n"));
    project.run("upgrade --to next --dry-run --json").ids("gates")
}

#[test]
fn the_conversion_to_next_follows_a_clusters_configuration_through_the_extension() {
    let project = with_share("");
    let usual = scaffolded("").run("upgrade --to next --dry-run --json").ids("gates");

    assert_ne!(gates(&project, ".current_config"), usual);
    assert_ne!(gates(&project, ""), usual);
    assert_eq!(gates(&project, ".current_config.name_prefix"), usual);
    assert_eq!(gates(&project, ".current_metadata.name"), usual);
}
