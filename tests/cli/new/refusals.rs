//! Bad input: each refusal names its cause, and leaves nothing behind.

use super::{EKS, MULTI_CLOUD, NAMES, is_empty, scaffolded};
use crate::support::Project;

#[track_caller]
fn refused(line: &str, message: &str) {
    let project = Project::new();
    project.run(&line.replacen(" . ", " a/b ", 1)).exits(2).says(message);
    assert!(is_empty(&project), "{line}");
}

#[test]
fn hostile_text_is_refused_in_every_answer() {
    let answers = [
        ("base_domain", "example.com"),
        ("name_prefix", "acme"),
        ("project_id", "acme-infra"),
        ("resource_group", "rg"),
        ("environment_names", "apps"),
        ("ci", "none"),
        ("release", "latest"),
        ("clouds", "eks,gke,aks"),
        ("eks_region", "eu-west-1"),
        ("eks_machine_type", "m5.large"),
        ("eks_min", "1"),
        ("aks_zones", "1"),
    ];
    let line = |bad_name: &str, bad: &str| {
        let pairs = answers.map(|(name, good)| format!("{name}={}", if name == bad_name { bad } else { good }));
        let flags = pairs.iter().map(|pair| format!(" --set {}", shell_words::quote(pair)));
        format!("new multi-cloud .{}", flags.collect::<String>())
    };
    scaffolded(&line("", ""));

    for (name, _) in answers {
        for hostile in ["a\"b.c", "a'b", "${a}.b", "%{a}", "{{a}}", "$(a)", "a\nb.c", "a b", "../a", "-a.b", "-1"] {
            refused(&line(name, hostile), &format!("{hostile:?}"));
        }
    }
}

#[test]
fn names_must_suit_dns() {
    for prefix in ["", "Acme", "1a", "a-", "a_b", "a.b", "é"] {
        refused(&format!("new kind . --name-prefix '{prefix}'"), "is not a valid name prefix");
    }
    for domain in ["", "com", "a..b", "example.com.", "https://example.com", &format!("{}.com", "a".repeat(64))] {
        refused(&format!("new kind . --base-domain '{domain}'"), "is not a valid base domain");
    }
}

#[test]
fn environments_must_be_distinct_and_not_empty() {
    refused(&format!("{EKS} --environment-names apps,ops,apps"), "the environment apps is named twice");
    refused(&format!("{EKS} --environment-names apps,,ops"), "\"\" is not a valid environment name");
    refused(&format!("{EKS} --environment-names ''"), "at least one environment");
}

#[test]
fn node_counts_must_be_a_range() {
    refused(&format!("{EKS} --set eks_min=10"), "from 10 to 9 nodes");
    refused(&format!("{EKS} --set eks_min=0 --set eks_max=0"), "from 0 to 0 nodes");
    refused(&format!("{MULTI_CLOUD} --set aks_min=0"), "a minimum of at least 1");
}

#[test]
fn zones_must_be_enough_and_in_the_region() {
    refused(&format!("{EKS} --set eks_zones=eu-west-1a"), "needs at least 2 zones");
    refused(&format!("{EKS} --set eks_zones=eu-west-1a,eu-west-1a"), "named twice");
    refused(&format!("{EKS} --set eks_zones=eu-west-1a,us-east-1b"), "zone us-east-1b is not in region eu-west-1");
    refused(&format!("new eks . {NAMES} --region us-west-1"), "--set eks_zones=");
}

#[test]
fn derived_names_must_fit_in_every_environment() {
    let eks = |length: usize| format!("{EKS} --environment-names apps,{}", "e".repeat(length));
    scaffolded(&eks(32));
    refused(&eks(33), "would have 64 characters; 63 are allowed, because it is the value of a node label");

    let gke = "new gke . --base-domain a.io --region europe-west1 --project-id acme-infra --name-prefix";
    refused(&format!("{gke} {}", "p".repeat(23)), "would have 41 characters; 40 are allowed");
    refused(&format!("{gke} {}", "p".repeat(17)), "would end with a dash");
    refused(
        "new gke . --base-domain a.io --region us-east1 --project-id acme-infra --name-prefix platform-engineering \
         --environment-names apps-prod1,apps-prod2",
        "two environments would share the service account platform-engineering-apps-prod",
    );

    refused(
        &format!("new aks . {NAMES} --region westeurope --resource-group {}", "g".repeat(46)),
        "node resource group",
    );
}

#[test]
fn a_missing_answer_names_its_flag() {
    refused(&format!("new eks . {NAMES}"), "--region is required");
    refused("new eks . --region eu-west-1", "--base-domain is required");
    refused(&format!("new gke . {NAMES} --region europe-west1"), "--project-id is required");
    refused(&format!("new aks . {NAMES} --region westeurope"), "--resource-group is required");
}

#[test]
fn no_argument_is_ignored() {
    refused(&format!("{EKS} --project-id acme-infra"), "--project-id applies only when 'gke' in clouds");
    refused(&format!("{MULTI_CLOUD} --region eu-west-1"), "--set eks_region=VALUE");
    refused(&format!("{EKS} --set eks_maxx=3"), "did you mean eks_max?");
    refused(&format!("{EKS} --set region=us-east-1"), "region is answered twice");
    refused(&format!("{EKS} --set eks_max"), "KEY=VALUE");
    refused(&format!("{EKS} --ci jenkins"), "choose from github, gitlab, none");
}

#[test]
fn an_unknown_starter_release_or_service_is_refused() {
    refused("new multicloud . ", "did you mean multi-cloud?");
    refused(&format!("{EKS} --release v0.18.0-beta.0"), "use v0.18.1-beta.0 or later");
    refused(&format!("{EKS} --release v0.12.0-beta.0"), "use v0.18.1-beta.0 or later");
    refused(&format!("{EKS} --release v9.9.9"), "no release of kubestack");
    refused(&format!("{EKS} --service ngnix"), "did you mean nginx?");
}

#[test]
fn an_occupied_directory_is_left_as_it_is() {
    let project = Project::with([("infra/.keep", "mine"), ("file", "mine")]);

    project.refuses("new kind infra", "infra is not empty: it holds .keep");
    project.refuses("new kind infra --dry-run", "infra is not empty");
    project.refuses("new kind file", "choose a new or empty directory");
    assert!(!project.path("infra/.stackwright").exists());
}
