//! Properties of long upgrades, on repositories drawn from a fixed seed.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::Value;

use super::data::{RELEASES, accept_all, position};
use super::repository::{aks, eks, words};
use crate::support::Project;
use crate::support::samples::{configuration, module};

/// Keys that a release renames, maps, removes, keeps or asks about. No two have one name.
const KEYS: [&str; 12] = [
    "cluster_additional_zones = \"a,b\"",
    "agent_pool_profile_count = 3",
    "agent_pool_profile_os_type = \"Linux\"",
    "default_node_pool_vm_size = \"big\"",
    "default_node_pool_type = \"VirtualMachineScaleSets\"",
    "service_principal_end_date_relative = \"1h\"",
    "disable_default_ingress = true",
    "enable_private_nodes = true",
    "network_plugin = \"azure\"",
    "node_workload_metadata_config = \"EXPOSE\"",
    "cluster_preemptible = true",
    "cluster_vpc_legacy_node_subnets = false",
];

#[derive(Clone, Debug)]
struct Cluster {
    path: &'static str,
    apps: Vec<&'static str>,
    ops: Vec<&'static str>,
    in_tfvars: bool,
}

fn cluster() -> impl Strategy<Value = Cluster> {
    let keys = || subsequence(&KEYS[..], 0..5);
    let path = select(&["aws/cluster", "google/cluster", "azurerm/cluster", "kind/cluster"][..]);
    (path, keys(), keys(), any::<bool>()).prop_map(|(path, apps, ops, in_tfvars)| Cluster {
        path,
        apps,
        ops,
        in_tfvars,
    })
}

fn project(clusters: &[Cluster], tag: &str) -> Project {
    let project = Project::with([("Dockerfile", format!("FROM kubestack/framework:{tag}\n"))]);
    project.write("manifests/overlays/gke/apps/kustomization.yaml", "");
    let mut values = String::new();
    for (index, cluster) in clusters.iter().enumerate() {
        let name = format!("cluster_{index}");
        let mut arguments = configuration(&cluster.apps, &cluster.ops);
        if cluster.in_tfvars {
            values += &(arguments.replacen("configuration", &name, 1) + "\n");
            arguments = format!("configuration = var.clusters[\"{name}\"]");
        }
        project.write(&format!("{name}.tf"), module(&name, cluster.path, tag, &arguments));
    }
    project.write("variables.tf", "variable \"clusters\" {\n  type = map(map(map(string)))\n}\n");
    project.write("config.auto.tfvars", format!("clusters = {{\n{values}}}\n"));
    project
}

/// Runs the upgrade again at each stop. Returns whether it arrived, rather than being refused.
fn upgrade(project: &Project, target: &str) -> bool {
    loop {
        let before = project.tree();
        let run = project.run(&format!("upgrade --json --to {target}{}", accept_all()));
        if run.code == Some(0) {
            return true;
        }
        let run = run.exits(3);
        if project.tree() == before {
            assert_eq!(run.ids("gates").last().unwrap(), "aks-availability-set", "{}", run.stdout);
            return false;
        }
    }
}

/// Each file's text. Constraints are listed in the order in which they came to be needed, so
/// `versions.tf` is its content instead.
fn outcome(project: &Project) -> BTreeMap<String, Value> {
    let read = |path: &str| match path {
        "versions.tf" => hcl::from_str(&project.read(path)).unwrap(),
        _ => project.read(path).into(),
    };
    project.tree().into_keys().map(|path| (path.clone(), read(&path))).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(49),
        failure_persistence: None,
        max_shrink_iters: 4,
        ..ProptestConfig::default()
    })]

    #[test]
    fn one_jump_equals_release_by_release_and_a_second_run_changes_nothing(
        clusters in prop::collection::vec(cluster(), 1..4),
        from in 0..40_usize,
        length in 8..60_usize,
    ) {
        let way: Vec<&str> =
            RELEASES[from + 1..].iter().take(length).filter(|it| it.is_good()).map(|it| &*it.tag).collect();
        let target = way.last().unwrap();
        let [jumped, stepped] = [(); 2].map(|()| project(&clusters, &RELEASES[from].tag));

        let arrived = upgrade(&jumped, target);
        assert_eq!(way.iter().all(|release| upgrade(&stepped, release)), arrived);
        assert_eq!(outcome(&jumped), outcome(&stepped));

        let before = jumped.tree();
        jumped.run(&format!("upgrade --to {target}")).exits(if arrived { 0 } else { 3 });
        jumped.assert_tree(&before);
    }
}

#[test]
fn eks_reaches_the_newest_release_from_each_of_the_others() {
    let newest = &RELEASES.last().unwrap().tag;
    for release in RELEASES.iter() {
        let project = eks().at(&release.tag);
        assert!(upgrade(&project, newest), "from {}", release.tag);
        let has_manifests = words(&project).contains("custom-manifests/kustomization\" version = \"0.4.0\"");
        assert_eq!(has_manifests, position(&release.tag) < position("v0.15.0-beta.0"), "from {}", release.tag);
    }
}

#[test]
fn aks_from_before_scale_sets_ends_at_v0_19_1_and_is_told_why() {
    let project = aks().at("v0.4.0-beta.0");
    assert!(!upgrade(&project, "v0.19.2-beta.0"));
    assert!(project.read("main.tf").contains("?ref=v0.19.1-beta.0"));
    project.run("upgrade").exits(3).says("azurerm 4, which rejects");
}
