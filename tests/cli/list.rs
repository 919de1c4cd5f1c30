//! `list`.

use serde_json::json;

use crate::support::Project;
use crate::support::example::project;
use crate::support::samples::{NEW, OLD, configuration, module};

/// One field of each listed module.
fn column(project: &Project, line: &str, field: &str) -> serde_json::Value {
    let listing = project.run(&format!("{line} --json")).ok().json();
    listing["modules"].as_array().unwrap().iter().map(|module| module[field].clone()).collect()
}

/// Two clusters, in files and under names that tell nothing.
fn two_clusters() -> Project {
    let text = r#"module "pool" {
  source           = "FW//google/cluster/node-pool?ref=OLD"
  cluster_metadata = module.zero.current_metadata
}
module "zero" {
  source        = "git::https://FW.git//google/cluster?ref=OLD"
  configuration = { apps = {}, ops = {} }
}
module "dns" {
  source   = "FW//aws/cluster/elb-dns?ref=v0.18.0-beta.0"
  metadata = module.one.current_metadata
}
module "one" {
  source        = "FW//aws/cluster?ref=NEW"
  configuration = merge(local.environments, { loc = {} })
}
locals {
  environments = { apps = {}, ops = {} }
}
provider "kustomization" {
  alias          = "a"
  kubeconfig_raw = module.zero.kubeconfig
}
module "web" {
  providers     = { kustomization = kustomization.a }
  configuration = { apps = { target = { version = "v1" } } }
  # version = "0.9.0-kbst.0"
  version = "1.7.0-kbst.0" # the only pin
  source  = "CAT/in-house/kustomization"
}
module "one_bucket" {
  source = "./bucket"
}
module "vpc" {
  source  = "terraform-aws-modules/vpc/aws"
  version = "~> 5.0"
}
# module "gone" { source = "FW//aws/cluster?ref=OLD" }
"#;
    project(&[("main.tf", text)])
}

#[test]
fn groups_modules_under_their_cluster() {
    let expected = "\
TYPE       NAME  VERSION         NEWEST
cluster    one   v0.19.2-beta.0  v0.19.2-beta.0
framework  dns   v0.18.0-beta.0  v0.19.2-beta.0

cluster    zero  v0.18.1-beta.0  v0.19.2-beta.0
node-pool  pool  v0.18.1-beta.0  v0.19.2-beta.0
service    web   1.7.0-kbst.0    -

Environments: apps, ops, loc
";
    assert_eq!(two_clusters().run("list").ok().stdout, expected);
}

#[test]
fn all_adds_other_modules_under_the_cluster_that_prefixes_their_name_or_last() {
    let project = two_clusters();
    assert_eq!(column(&project, "list -a", "name"), json!(["one", "dns", "one_bucket", "zero", "pool", "web", "vpc"]));
    assert_eq!(column(&project, "list --all", "cluster"), json!(["one", "one", "one", "zero", "zero", "zero", null]));
}

#[test]
fn json_has_the_place_of_each_module() {
    let listing = two_clusters().run("list --json").ok().json();
    assert_eq!(listing["environments"], json!(["apps", "ops", "loc"]));
    let pool = json!({
        "name": "pool", "kind": "node-pool", "cluster": "zero", "version": OLD, "newest": NEW,
        "directory": ".", "file": "main.tf", "line": 1,
    });
    assert_eq!(listing["modules"][3], pool);
}

#[test]
fn shows_a_pin_as_it_is_written() {
    for (arguments, version) in [
        ("source = \"FW//aws/cluster?ref=master\"", json!("master")),
        ("source = \"FW//aws/cluster\"", json!(null)),
        ("source = \"CAT/nginx/kustomization\"\nversion = \"0.4.0\"", json!("0.4.0")),
        ("source = \"CAT/nginx/kustomization\"\nversion = \"v1.15.0-beta.2-kbst.0\"", json!("v1.15.0-beta.2-kbst.0")),
        ("source = \"CAT/nginx/kustomization\"\nversion = \"~> 1.7\"", json!("~> 1.7")),
        ("source = \"CAT/nginx/kustomization\"", json!(null)),
    ] {
        let project = project(&[("main.tf", &format!("module \"a\" {{\n{arguments}\n}}\n"))]);
        assert_eq!(column(&project, "list", "version"), json!([version]), "{arguments}");
    }
}

#[test]
fn the_newest_version_of_a_service_is_never_an_older_one() {
    let newest = |version: &str| {
        let service =
            format!("module \"a\" {{\n  source  = \"CAT/nginx/kustomization\"\n  version = \"{version}\"\n}}\n");
        column(&project(&[("main.tf", &service)]), "list", "newest")[0].as_str().unwrap().to_owned()
    };
    let latest = newest("0.4.0");
    assert_ne!(latest, "0.4.0");
    // SemVer would rank this release candidate above its release.
    assert_eq!(newest(&latest.replace("-kbst", "-rc7-kbst")), latest);
    assert_eq!(newest("10.0.0-kbst.0"), "10.0.0-kbst.0");
}

#[test]
fn a_block_that_another_file_overrides_is_listed_once_with_the_pin_in_effect() {
    let [old, new] = [OLD, NEW].map(|release| module("eks", "aws/cluster", release, ""));
    for path in ["a_override.tf", "main.tofu"] {
        assert_eq!(column(&project(&[("main.tf", &old), (path, &new)]), "list", "version"), json!([NEW]));
    }
}

#[test]
fn reads_the_clusters_tf_layout() {
    let project = project(&[
        ("clusters.tf", &module("aks_zero", "azurerm/cluster", OLD, "configuration = var.clusters[\"aks_zero\"]")),
        ("clusters.tf.bak", &module("aks_zero", "azurerm/cluster", OLD, "")),
        ("variables.tf", "variable \"clusters\" {}\n"),
        ("config.auto.tfvars", "clusters = { aks_zero = { prod = {}, stage = {}, dev = {} } }\n"),
    ]);
    project.run("list").ok().says("cluster aks_zero v0.18.1-beta.0").says("Environments: prod, stage, dev");
}

#[test]
fn environments_that_cannot_be_known_are_called_so() {
    let project = project(&[("main.tf", &module("eks", "aws/cluster", OLD, "configuration = data.a.b.c"))]);
    project.run("list").ok().says("Environments: not known from the files");
}

#[test]
fn several_stacks_are_told_apart_by_directory() {
    let main = module("eks", "aws/cluster", OLD, &configuration(&[], &[]));
    let expected = "\
TYPE     NAME  VERSION         NEWEST          DIRECTORY
cluster  eks   v0.18.1-beta.0  v0.19.2-beta.0  .

cluster  eks   v0.18.1-beta.0  v0.19.2-beta.0  infra/b

Environments: apps, ops
";
    assert_eq!(project(&[("main.tf", &main), ("infra/b/main.tf", &main)]).run("list").ok().stdout, expected);
}

#[test]
fn a_directory_without_modules_is_refused() {
    Project::new().refuses("list", "holds no Kubestack module");
}
