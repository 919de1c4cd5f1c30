//! The scripts of v0.15.0 and v0.18.0, run against OpenTofu's own `state` commands.

use std::os::unix::fs::PermissionsExt;

use indexmap::IndexMap;
use regex_lite::Regex;
use serde_json::{Value, json};

use crate::support::state_moves::{INSTALLED_MODULES, addresses, clusters, script};
use crate::support::{Project, Run};

/// A directory whose state has an empty object at each of `addresses`.
fn workspace(addresses: &[String]) -> Project {
    let parts = Regex::new(r#"^(?:(module\..*?)\.)?([a-z0-9]+_[a-z0-9_]+)\.(\w+)(?:\[(.*)\])?$"#).unwrap();
    let mut resources: IndexMap<_, Vec<Value>> = IndexMap::new();
    for address in addresses {
        let found = parts.captures(address).unwrap();
        let [module, kind, name, key] = [1, 2, 3, 4].map(|index| found.get(index).map_or("", |it| it.as_str()));
        let key: Value = serde_json::from_str(key).unwrap();
        resources.entry((module, kind, name)).or_default().push(json!({ "index_key": key, "attributes": {} }));
    }
    let resources = resources.into_iter().map(|((module, kind, name), instances)| {
        // The built-in provider needs no download, and `state` commands do not ask it about types.
        let provider = "provider[\"terraform.io/builtin/terraform\"]";
        json!({ "module": module, "mode": "managed", "type": kind, "name": name, "provider": provider, "instances": instances })
    });
    let state = json!({ "version": 4, "serial": 1, "lineage": "test", "resources": resources.collect::<Vec<_>>() });
    let project = Project::with([("terraform.tfstate", state.to_string())]);
    project.write(INSTALLED_MODULES.0, INSTALLED_MODULES.1);
    project.write("bin/terraform", "#!/bin/sh\nexec tofu \"$@\"\n");
    std::fs::set_permissions(project.path("bin/terraform"), PermissionsExt::from_mode(0o755)).unwrap();
    project
}

/// Runs `script` twice, and returns the sorted addresses that are then in the state.
fn state_after(workspace: &Project, script: &str) -> Vec<String> {
    let path = format!("{}:{}", workspace.path("bin").display(), std::env::var("PATH").unwrap());
    for _ in 0..2 {
        Run::of(workspace.write("script", script).program("bash").arg("script").env("PATH", &path)).ok();
    }
    let mut addresses: Vec<String> = workspace.tool("tofu state list").stdout.lines().map(str::to_owned).collect();
    addresses.sort();
    addresses
}

#[test]
fn opentofu_makes_every_move_of_v0_15() {
    let (before, after) = addresses();
    assert_eq!(state_after(&workspace(&before), &script(&clusters("v0.14.1-beta.0"), "manifests-move")), after);
}

#[test]
fn opentofu_gives_objects_their_new_ids_at_v0_18() {
    let object = |id| format!("module.nginx.kustomization_resource.p1[\"{id}\"]");
    let workspace = workspace(&["~G_v1_Service|web|app", "apps_v1_Deployment|web|app"].map(object));
    let script = script(&clusters("v0.17.1-beta.0"), "kustomization-ids");
    assert_eq!(state_after(&workspace, &script), ["_/Service/web/app", "apps/Deployment/web/app"].map(object));
}
