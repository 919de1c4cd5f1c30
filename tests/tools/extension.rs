//! An extension, evaluated by OpenTofu.

use std::fs;

use serde_json::json;

use crate::support::Project;

#[test]
fn an_extension_keeps_the_types_of_its_values_in_each_workspace() {
    let project = Project::new();
    project.run("new kind . --no-git").ok();
    project.run("add extension share").ok();
    let written = project.read("extensions.tf");
    let written = written.replace("apps = {}", r#"apps = { size = 100, backup = true, zones = ["a", "b"] }"#);
    project.write("extensions.tf", written.replace("ops  = {}", "ops  = { size = 5, backup = false }"));
    project.run("add env dev").ok();
    project.tool("tofu fmt -check -diff");

    // Without the cluster, OpenTofu needs no network.
    let extension = project.read("extensions.tf");
    for path in project.tree().into_keys().filter(|path| path.contains(".tf")) {
        fs::remove_file(project.path(&path)).unwrap();
    }
    let (values, _cluster) = extension.rsplit_once("locals {").unwrap();
    project.write("main.tf", format!("{values}output \"share\" {{\n  value = local.share\n}}\n"));
    project.tool("tofu validate");

    let base = json!({ "size": 100, "backup": true, "zones": ["a", "b"] });
    let ops = json!({ "size": 5, "backup": false, "zones": ["a", "b"] });
    for (workspace, expected) in [("apps", &base), ("ops", &ops), ("dev", &base)] {
        project.tool(&format!("tofu workspace new {workspace}"));
        project.tool("tofu apply -auto-approve");
        assert_eq!(project.tool("tofu output -json share").json(), *expected, "{workspace}");
    }
}
