//! Each gate and note appears where it applies, and nowhere else.

use super::sample::*;
use crate::support::Project;
use crate::support::samples::{NEW, module};

/// Whether `id` is among the `gates` or `notes` of the upgrade, and concerns `module`.
fn shows(project: &Project, list: &str, id: &str, module: &str) -> bool {
    let command = if list == "gates" { "upgrade --to next" } else { UPGRADE };
    let report = project.run(&format!("{command} --dry-run --json")).json();
    let entries = report[list].as_array().unwrap_or_else(|| panic!("{report}"));
    let names = |text: String| text.split(|it: char| !it.is_alphanumeric()).any(|word| word == module);
    let place = |entry: &serde_json::Value| match list {
        "gates" => entry["concerns"].to_string(),
        _ => entry["text"].as_str().unwrap().rsplit("At next, for").next().unwrap().to_owned(),
    };
    entries.iter().any(|entry| entry["id"] == id && names(place(entry)))
}

/// Asserts that the entry is shown for the keys `with`, and not for the keys `without`.
#[track_caller]
fn depends_on_keys(list: &str, id: &str, sample: Sample, with: &[&str], without: &[&str]) {
    assert!(shows(&sample.project(with, &[]), list, id, sample.name), "no {id} for {with:?}");
    assert!(!shows(&sample.project(without, &[]), list, id, sample.name), "{id} for {without:?}");
}

#[track_caller]
fn depends_on_module(list: &str, id: &str, with: Sample, without: Sample) {
    assert!(shows(&with.project(&[], &[]), list, id, with.name), "no {id}");
    assert!(!shows(&without.project(&[], &[]), list, id, without.name), "{id} for {}", without.path);
}

const TOKENS: &str = r#"metadata_options_http_tokens = "required""#;
const OPTIONS: &str = r#"metadata_options = { http_tokens = "required" }"#;
const VOLUME: &str = "worker_root_device_volume_size = 30";

#[test]
fn a_gate_writes_nothing_until_it_is_accepted() {
    let project = EKS.project(&[], &[]);
    let before = project.tree();
    project.run("upgrade --to next").exits(3).says("stackwright upgrade --to next --accept eks-clean-plan");
    project.assert_tree(&before);
}

#[test]
fn next_is_never_the_default_target() {
    let project = AKS.project(&[], &[]);
    project.run("upgrade").ok();
    assert_eq!(project.read(FILE), AKS.text(&[], &[]));
}

#[test]
fn eks_asks_for_a_clean_plan() {
    depends_on_module("gates", "eks-clean-plan", EKS, GKE);
}

#[test]
fn a_launch_template_without_a_disk_size_is_a_gate() {
    depends_on_keys("gates", "eks-launch-template", EKS, &[TOKENS], &[TOKENS, VOLUME]);
    depends_on_keys("gates", "eks-launch-template", EKS, &["metadata_options_http_put_response_hop_limit = 2"], &[]);
    depends_on_keys("gates", "eks-launch-template", EKS_POOL, &[OPTIONS], &[OPTIONS, "disk_size = 30"]);
}

#[test]
fn a_gate_looks_at_each_environment_by_itself() {
    assert!(shows(&EKS.project(&[], &[TOKENS]), "gates", "eks-launch-template", "eks"));
    assert!(!shows(&EKS.project(&[], &[TOKENS, VOLUME]), "gates", "eks-launch-template", "eks"));
}

#[test]
fn a_windows_pool_without_a_disk_size_is_a_gate() {
    let windows = r#"ami_type = "WINDOWS_CORE_2022_x86_64""#;
    depends_on_keys("gates", "eks-windows-disk", EKS_POOL, &[windows], &[windows, "disk_size = 50"]);
    depends_on_keys("gates", "eks-windows-disk", EKS_POOL, &[windows], &[]);
}

#[test]
fn a_gke_pool_without_a_disk_type_is_a_gate() {
    depends_on_keys("gates", "gke-pool-disk-type", GKE_POOL, &[], &[r#"disk_type = "pd-standard""#]);
}

#[test]
fn a_gke_cluster_without_zones_is_a_gate() {
    depends_on_keys("gates", "gke-cluster-zones", GKE, &["cluster_node_locations"], &[]);
}

#[test]
fn a_direct_user_of_the_merge_is_a_gate_and_keeps_its_values() {
    let block = |path, release| module("own", path, release, "configuration = { apps = { a = \"1,2\" }, ops = {} }");
    assert!(!shows(&AKS.beside(block("common/metadata", NEW)), "gates", "configuration-merge", "own"));

    let project = AKS.beside(block("common/configuration", NEW));
    assert!(shows(&project, "gates", "configuration-merge", "own"));
    upgrade(&project);
    assert_eq!(project.read(FILE), block("common/configuration", NEXT));
}

#[test]
fn a_module_that_is_gone_cannot_be_accepted() {
    let gone = ["kind/cluster", "aws/cluster-local", "aws/cluster-local/elb-dns", "google/_modules/gke/node_pool"];
    for path in gone {
        let project = AKS.beside(module("old", path, NEW, "configuration = {}"));
        let before = project.tree();
        let run = project.run("upgrade --to next --accept module-gone").says("no longer exists").says("main.tf");
        assert_ne!(run.code, Some(0), "{path}");
        project.assert_tree(&before);
    }
    assert!(!shows(&AKS.project(&[], &[]), "gates", "module-gone", "aks"));
}

#[test]
fn every_upgrade_says_that_the_release_is_untagged() {
    upgrade(&AKS.project(&[], &[])).says("has not released this commit").says("tofu init -upgrade");
}

#[test]
fn a_pipeline_that_calls_terraform_is_named_and_left_alone() {
    let path = ".github/workflows/main.yml";
    let cases = [
        ("terraform init", true),
        ("docker run kbst terraform -chdir=infra plan", true),
        ("tofu init", false),
        ("rm -r .terraform state", false),
    ];
    for (command, named) in cases {
        let pipeline = format!("jobs:\n  deploy:\n    steps:\n      - run: {command}\n");
        let project = AKS.project(&[], &[]);
        project.write(path, &pipeline);
        let run = upgrade(&project);
        if named {
            run.says("Call tofu").says("main.yml:4")
        } else {
            run.never_says("Call tofu")
        };
        assert_eq!(project.read(path), pipeline);
    }
}

#[test]
fn eks_notes_follow_the_keys() {
    let note = |id, sample, with, without| depends_on_keys("notes", id, sample, with, without);
    depends_on_module("notes", "eks-amazon-linux-2", EKS, AKS);
    note("eks-amazon-linux-2", EKS_POOL, &[], &[r#"ami_type = "BOTTLEROCKET_x86_64""#]);
    note("eks-disk-size", EKS, &[], &[VOLUME]);
    note("eks-disk-size", EKS_POOL, &[], &["disk_size = 30"]);
    note("eks-launch-template-tags", EKS, &[TOKENS], &[]);
    note("eks-launch-template-tags", EKS_POOL, &[OPTIONS], &[]);
    note(
        "eks-subnet-tags",
        EKS_POOL,
        &[r#"availability_zones = "a""#, "vpc_subnet_newbits = 4", r#"tags = { a = "1" }"#],
        &[r#"tags = { a = "1" }"#],
    );
    note(
        "eks-tag-precedence",
        EKS,
        &[r#"cluster_additional_node_tags = "a=1,kubestack.com/cluster_name=b""#],
        &[r#"cluster_additional_node_tags = "a=1""#],
    );
    note(
        "eks-tag-precedence",
        EKS_POOL,
        &[r#"labels = { "kubestack.com/cluster_name" = "b" }"#],
        &[r#"labels = { a = "1" }"#],
    );
}

#[test]
fn a_pool_modelled_on_another_pool_is_told_what_it_loses() {
    for (name, shown) in [("other", true), ("default", false)] {
        let argument = format!("cluster_default_node_pool_name = \"{name}\"\n\n  configuration =");
        let project = EKS_POOL.beside(EKS_POOL.text(&[], &[]).replace("configuration =", &argument));
        assert_eq!(shows(&project, "notes", "eks-template-pool", "pool"), shown);
    }
}

#[test]
fn gke_notes_follow_the_keys() {
    let note = |id, sample, with, without| depends_on_keys("notes", id, sample, with, without);
    depends_on_module("notes", "gke-kubeconfig", GKE, EKS);
    note("gke-default-pool-zones", GKE, &[], &["cluster_node_locations"]);
    note("gke-pool-location", GKE_POOL, &[], &[r#"location = "r""#]);
    note("gke-pool-zones", GKE_POOL, &[], &[r#"node_locations = ["r-a"]"#]);
    note("gke-location-policy", GKE, &[], &[r#"cluster_node_location_policy = "ANY""#]);
    note("gke-image-type", GKE, &[], &[r#"cluster_image_type = "UBUNTU_CONTAINERD""#]);
    note("gke-image-type", GKE_POOL, &[], &[r#"image_type = "UBUNTU_CONTAINERD""#]);
    note("gke-pool-disk-size", GKE_POOL, &[], &["disk_size_gb = 50"]);
}

#[test]
fn aks_notes_follow_the_modules() {
    depends_on_module("notes", "aks-root-provider", AKS, GKE);
    depends_on_module("notes", "aks-pool-upgrade-settings", AKS_POOL, AKS);
}
