//! Each entry of Kubestack's releases from v0.18.1 on, where it applies and where it must not.

use super::{configured, stack};
use crate::support::example::{Example, project};

const GKE: &str = "google/cluster";
const GKE_POOL: &str = "google/cluster/node-pool";
const AKS: &str = "azurerm/cluster";
const EKS: &str = "aws/cluster";

/// The notes and gates that an upgrade from `from` to the newest release raises for one module.
fn raised(path: &str, from: &str, apps: &[&str], ops: &[&str]) -> Vec<String> {
    let project = project(&[("main.tf", &configured(path, from, apps, ops))]);
    let run = project.run("upgrade --dry-run --json --accept gke-release-channel");
    [run.ids("notes"), run.ids("gates")].concat()
}

#[test]
fn an_entry_concerns_only_its_module_before_its_release_while_its_keys_are_unset() {
    let logging = ["logging_config_enable_components = \"A\"", "monitoring_config_enable_components = \"A\""];
    for (id, path, [before, release], settings) in [
        ("gke-logging-components", GKE, ["v0.18.0-beta.0", "OLD"], &logging[..]),
        ("gke-pool-location-policy", GKE_POOL, ["v0.18.2-beta.0", "v0.19.0-beta.0"], &["location_policy = \"ANY\""]),
        ("gke-release-channel", GKE, ["MID", "NEW"], &["cluster_release_channel = \"REGULAR\""]),
        ("gke-deletion-protection", GKE, ["MID", "NEW"], &["deletion_protection = false"]),
        ("aks-upgrade-settings", AKS, ["MID", "NEW"], &["upgade_settings_max_surge = \"33%\""]),
    ] {
        let is_raised = |path, from, apps, ops| raised(path, from, apps, ops).iter().any(|it| it == id);
        assert!(is_raised(path, before, &[], &[]), "{id}");
        assert!(is_raised(path, before, &settings[1..], &[]), "{id}: one key is missing");
        assert!(is_raised(path, before, &[], settings), "{id}: the base does not inherit");
        assert!(!is_raised(path, before, settings, &[]), "{id}: set in the base");
        assert!(!is_raised(path, release, &[], &[]), "{id}: past the release");
        assert!(!is_raised(EKS, before, &[], &[]), "{id}: another module");
    }
}

#[test]
fn only_an_aks_cluster_is_told_of_the_subscription() {
    for (path, from, is_told) in [(AKS, "MID", true), (AKS, "NEW", false), (EKS, "MID", false)] {
        assert_eq!(raised(path, from, &[], &[]).contains(&"azurerm-subscription".to_owned()), is_told);
    }
}

#[test]
fn an_availability_set_goes_no_further_than_v0_19_1() {
    let set = "default_node_pool_type = \"AvailabilitySet\"";
    for (apps, ops) in [(&[set][..], &[][..]), (&[], &[set])] {
        let example = stack(&[("main.tf", &configured(AKS, "MID", apps, ops))]);
        example.gives("upgrade --accept aks-availability-set", 3).says("nothing to accept");
    }
    let scale_set = "default_node_pool_type = \"VirtualMachineScaleSets\"";
    stack(&[("main.tf", &configured(AKS, "PIN", &[scale_set], &[]))]).upgrades();
}

#[test]
fn a_pool_type_that_cannot_be_known_is_left_to_the_person() {
    let cluster = |pin| stack(&[("main.tf", &configured(AKS, pin, &["default_node_pool_type = data.a.b.c"], &[]))]);
    cluster("MID").gives("upgrade", 3).says("gate[aks-availability-set]");
    cluster("«MID→NEW»").gives("upgrade --accept aks-availability-set", 0);
}

#[test]
fn taint_is_renamed_only_in_gke_pools_that_cross_v0_19_2() {
    for (path, pin, line) in [
        (GKE_POOL, "PIN", "«taint→taints» = []"),
        (GKE_POOL, "PIN", "taints = []"),
        (GKE_POOL, "NEW", "taint = []"),
        ("aws/cluster/node-pool", "PIN", "taint = []"),
    ] {
        stack(&[("main.tf", &configured(path, pin, &[line], &[line])), ("Dockerfile", "FROM IMG:PIN\n")]).upgrades();
    }
}

#[test]
fn each_release_bounds_the_providers_of_its_modules() {
    let principal = &["disable_managed_identities = true"][..];
    for (path, apps, to, bounds) in [
        (EKS, &[][..], "v0.19.1-beta.0", &[("aws", ">= 4.0, < 6.0")][..]),
        (EKS, &[], "v0.19.2-beta.0", &[("aws", ">= 5.0, < 7.0")]),
        ("aws/cluster/elb-dns", &[], "v0.19.2-beta.0", &[("aws", ">= 5.0, < 7.0")]),
        (GKE, &[], "v0.19.0-beta.0", &[("google", ">= 4.0, < 5.0")]),
        (GKE, &[], "v0.19.1-beta.0", &[("google", ">= 4.76, < 5.0")]),
        (GKE_POOL, &[], "v0.19.2-beta.0", &[("google", ">= 5.0, < 8.0")]),
        (AKS, &[], "v0.19.1-beta.0", &[("azurerm", ">= 3.4, < 4.0"), ("azuread", ">= 2.0, < 3.0")]),
        (AKS, &[], "v0.19.2-beta.0", &[("azurerm", ">= 4.0, < 5.0"), ("azuread", ">= 2.44, < 4.0")]),
        (AKS, principal, "v0.19.2-beta.0", &[("azurerm", ">= 4.0, < 5.0"), ("azuread", ">= 2.44, < 3.0")]),
        ("azurerm/cluster/node-pool", &[], "v0.19.2-beta.0", &[("azurerm", ">= 4.0, < 5.0")]),
        ("kind/cluster", &[], "v0.19.2-beta.0", &[]),
    ] {
        let providers = ["aws", "azuread", "azurerm", "google"].map(|name| {
            let bound = bounds.iter().find(|(bounded, _)| *bounded == name).map_or(">= 1.0", |(_, bound)| bound);
            format!("provider \"{name}\" {{\n  version = \"«>= 1.0→{bound}»\"\n}}\n")
        });
        let main = configured(path, &format!("«OLD→{to}»"), apps, &[]);
        Example::of(&[("main.tf", &main), ("providers.tf", &providers.concat())])
            .gives(&format!("upgrade --to {to}"), 0);
    }
}
