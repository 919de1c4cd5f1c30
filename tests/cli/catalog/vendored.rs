//! Services from other origins: what holds for all of them, tried on plain manifests.

mod channel;
mod helm;
mod secrets;
mod template;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::json;

use super::{cluster, two_clusters};
use crate::support::samples::NEW;
use crate::support::server::{Reply, Server};
use crate::support::{Project, Run};

const ANSWERS: &str = "--base-domain example.com --name-prefix acme --region europe-west1 --project-id acme-infra";
const UPSTREAM: &str = "modules/my_web/manifests/upstream.yaml";

/// A ConfigMap that needs no change.
fn manifest(value: &str) -> String {
    format!(
        "# Ours.\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: web, namespace: shop}}\ndata:\n  a: '{value}'  # kept\n"
    )
}

/// Two clusters with `my-web`, from `web.yaml`.
fn with_web() -> Project {
    let project = two_clusters();
    project.write("web.yaml", manifest("1")).run("catalog add my-web --manifest web.yaml").ok();
    project
}

/// The binary with `line`, and a shell `script` as the only `program` on its `PATH`.
fn with_stand_in(project: &Project, program: &str, script: &str, line: &str) -> Command {
    let path = project.outside("bin").join(program);
    fs::create_dir_all(project.outside("bin")).unwrap();
    fs::write(&path, format!("#!/bin/sh\nPATH=/usr/bin:/bin\necho \"$@\" >>\"$HOME/calls\"\n{script}\n")).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = project.command(line);
    command.env("PATH", project.outside("bin"));
    command
}

/// The arguments of each call of a stand-in.
fn calls(project: &Project) -> String {
    fs::read_to_string(project.outside("home/calls")).unwrap()
}

#[test]
fn a_manifest_becomes_a_module_that_each_cluster_calls() {
    let project = with_web();

    assert_eq!(project.read(UPSTREAM), manifest("1"));
    assert_eq!(
        project.read("b_feature_my_web.tf"),
        r#"module "b_feature_my_web" {
  providers = {
    kustomization = kustomization.b
  }

  source = "./modules/my_web"

  configuration = {
    apps = {}
    ops  = {}
  }
}
"#
    );
    let carrier = "source  = \"kbst.xyz/catalog/custom-manifests/kustomization\"\n  version = \"0.4.0\"\n";
    assert!(project.read("modules/my_web/main.tf").contains(carrier));
    assert_eq!(project.read("stackwright.toml"), "format = 1\n\n[services.my-web]\nmanifest = \"./web.yaml\"\n");
    let checksum = hex::encode(<sha2::Sha256 as sha2::Digest>::digest(manifest("1")));
    assert!(project.read("stackwright.lock").contains(&format!("sha256 = \"{checksum}\"")));
}

#[test]
fn at_next_the_module_calls_the_frameworks_overlay() {
    let project = Project::new();
    fs::write(project.outside("web.yaml"), manifest("1")).unwrap();

    let services = "--service nginx --service 'my-web --manifest ../web.yaml --after nginx'";
    project.run(&format!("new gke . {ANSWERS} --release next {services}")).ok();

    assert!(project.read("modules/my_web/main.tf").contains("terraform-kubestack//kustomization/overlay?ref=e70912c"));
    assert!(project.read("stackwright.toml").ends_with("manifest = \"../web.yaml\"\nafter = [\"nginx\"]\n"));
    project.run("check").ok();
    project.run("catalog update --check").ok();
}

#[test]
fn it_is_listed_like_any_service() {
    let project = with_web();

    let run = project.run("catalog list").ok().says("my-web shop - yes manifest ./web.yaml");
    run.says("custom-manifests - 0.4.0 - catalog");
    let shown = project.run("catalog show my-web --json").ok().json();
    assert_eq!([&shown["origin"], &shown["namespace"], &shown["installed"][1]["cluster"]], ["manifest", "shop", "b"]);
    let listed = project.run("list --json").ok().json();
    let rows = listed["modules"].as_array().unwrap().iter().map(|it| json!([it["name"], it["kind"]]));
    assert_eq!(
        json!(rows.collect::<Vec<_>>()),
        json!([["a", "cluster"], ["a_feature_my_web", "service"], ["b", "cluster"], ["b_feature_my_web", "service"]])
    );
}

#[test]
fn update_fetches_it_again_and_a_second_run_changes_nothing() {
    let project = with_web();
    project.run("catalog update --check").ok();
    project.write("web.yaml", manifest("2"));

    project.run("catalog update --check").exits(1);
    project.refuses("catalog update my-web -c a", "one module for all of its clusters");
    project.run("catalog update").ok().says("2 modules");

    assert_eq!(project.read(UPSTREAM), manifest("2"));
    project.run("catalog update").ok().says("Nothing to change.");
    project.write("other.yaml", manifest("3")).run("catalog update my-web --manifest other.yaml").ok();
    assert!(project.read("stackwright.toml").contains("./other.yaml"));
    assert_eq!(project.read(UPSTREAM), manifest("3"));
}

#[test]
fn the_module_goes_with_its_last_caller_and_leaves_nothing_behind() {
    let project = two_clusters();
    project.write("web.yaml", manifest("1")).write("stackwright.toml", "\u{feff}# Mine.\r\nformat = 1 # too\r\n");
    let before = project.tree();
    project.run("catalog add my-web --manifest web.yaml -c a").ok();
    project.run("catalog add my-web").ok();

    project.run("catalog remove my-web -c a").ok();
    assert_eq!(project.read(UPSTREAM), manifest("1"));
    project.run("remove b_feature_my_web").ok();

    project.assert_tree(&before);
}

#[test]
fn a_file_edited_by_hand_is_neither_overwritten_nor_deleted_unasked() {
    let project = with_web();
    project.write(UPSTREAM, manifest("mine")).write("modules/my_web/notes.txt", "mine");

    project.run("catalog update").ok().says("Nothing to change.");
    project.write("web.yaml", manifest("2"));
    project.refuses("catalog update", "upstream.yaml was edited by hand");
    project.refuses("catalog remove my-web", "would delete edits made by hand");

    project.run("catalog update --force").ok();
    assert_eq!(project.read(UPSTREAM), manifest("2"));
    fs::remove_file(project.path("stackwright.lock")).unwrap();
    project.refuses("catalog remove my-web", "would delete edits made by hand");
    project.run("catalog remove my-web --force").ok();
    assert!(!project.path(UPSTREAM).exists());
}

#[test]
fn a_checkout_with_crlf_is_no_edit() {
    let project = with_web();
    for (path, bytes) in project.tree() {
        project.write(&path, String::from_utf8(bytes).unwrap().replace('\n', "\r\n"));
    }

    project.run("catalog update --check").ok();
    project.write("web.yaml", manifest("2")).run("catalog update").ok();

    assert_eq!(project.read(UPSTREAM), manifest("2").replace('\n', "\r\n"));
    project.run("catalog remove my-web").ok();
}

#[test]
fn the_origins_line_ends_and_byte_order_mark_make_no_difference() {
    let project = with_web();
    for newline in ["\r\n", "\r"] {
        project.write("web.yaml", format!("\u{feff}{}", manifest("1").replace('\n', newline)));
        project.run("catalog update --check").ok();
    }
}

#[test]
fn only_the_namespace_line_changes_where_the_provider_needs_that() {
    let object = |api: &str, kind: &str, more: &str| {
        format!("---\napiVersion: {api}\nkind: {kind}\nmetadata:\n{more}    name: x # why\n")
    };
    let definition = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "")
        + "spec: {group: a.io, scope: Cluster, names: {kind: Own}}\n";
    let objects = |inside: &str, outside: &str| {
        let namespaced = [object("v1", "Service", inside), object("b.io/v1", "Foreign", inside)];
        let global = [("rbac.authorization.k8s.io/v1", "ClusterRole"), ("a.io/v1", "Own"), ("b.io/v1", "Named")];
        definition.clone() + &namespaced.concat() + &global.map(|(api, kind)| object(api, kind, outside)).concat()
    };
    let project = two_clusters();
    project.write("web.yaml", objects("", "    namespace: stray\n"));

    project
        .run("catalog add my-web --manifest web.yaml -n shop --cluster-scoped Named")
        .ok()
        .says("Foreign as namespaced");

    let namespace = "# Added by stackwright.\napiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n";
    assert_eq!(project.read(UPSTREAM), namespace.to_owned() + &objects("    namespace: shop\n", ""));
}

#[test]
fn a_directory_gives_its_yaml_and_json_in_order() {
    let list = r#"{"kind": "List", "items": [{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "s"}}]}"#;
    let project = two_clusters();
    project.write("web/a.YML", manifest("1").trim_end()).write("web/b/c.json", list).write("web/README.md", "no");

    project.run("catalog add my-web --manifest web").ok();

    let service = "apiVersion: v1\nkind: Service\nmetadata:\n  name: s\n  namespace: default\n";
    assert_eq!(
        project.read(UPSTREAM),
        format!("---\n# Source: a.YML\n{}---\n# Source: b/c.json\n{service}", manifest("1"))
    );
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let project = with_web();
    project.write("empty.yaml", "# Nothing.\n").write("twice.yaml", [manifest("1"), manifest("2")].join("---\n"));
    project.write("broken.yaml", "a: 1\nb: [").write("k/kustomization.yaml", "").write("modules/taken/a.txt", "");
    project.run("catalog add nginx").ok();

    for (line, message) in [
        ("x --manifest missing.yaml", "cannot read missing.yaml"),
        ("x --manifest empty.yaml", "holds no Kubernetes object"),
        ("x --manifest twice.yaml", "holds _/ConfigMap/shop/web twice"),
        ("x --manifest broken.yaml", "broken.yaml is not valid YAML"),
        ("x --manifest k", "is a kustomization"),
        ("x --manifest web.yaml -r 1.0.0", "has no versions"),
        ("x --manifest web.yaml --set a=b", "--set is for a --template"),
        ("x --manifest web.yaml -n A_b", "not a valid namespace"),
        ("x -n shop", "has no origin"),
        ("../x --manifest web.yaml", "not a valid name"),
        ("taken --manifest web.yaml", "modules/taken already exists"),
        ("nginx --manifest web.yaml", "installed from the catalog"),
        ("my-web --manifest twice.yaml", "already vendored"),
    ] {
        project.refuses(&format!("catalog add {line}"), message);
    }
    project.refuses("catalog update nginx --manifest web.yaml", "for one vendored service");
    project.write("sub/c.tf", cluster("c", NEW)).refuses("catalog add my-web", "another directory");
}

#[test]
fn a_failed_download_changes_nothing() {
    let project = with_web();
    let before = project.tree();
    for (reply, message) in [
        (Reply::Hang, "no progress for 0.5 s"),
        (Reply::Stall, "no progress for 0.5 s"),
        (Reply::Truncated(manifest("2")), "cannot download"),
        (Reply::Oversized, "over the limit of 256 MiB"),
        (Reply::Status(404), "404"),
    ] {
        let url = Server::start(reply).url("web.yaml");
        for line in [format!("catalog add x --channel {url}"), format!("catalog update my-web --manifest {url}")] {
            let mut command = project.command(&line);
            command.envs(message.starts_with("no progress").then_some(("STACKWRIGHT_TIMEOUT", "0.5")));
            Run::of(&mut command).exits(2).says(message);
            project.assert_tree(&before);
        }
    }
}

#[test]
fn it_follows_a_new_environment_a_twin_and_an_upgrade() {
    let project = Project::new();
    fs::write(project.outside("web.yaml"), manifest("1")).unwrap();
    let services = "--service 'my-web --manifest ../web.yaml' --service 'each --manifest ../web.yaml --template'";
    project.run(&format!("new gke . {ANSWERS} {services}")).ok();
    let module = project.read("modules/my_web/main.tf");

    project.run("add env qa").ok();
    project.run("add cluster gke acme europe-west4 acme-infra --like gke_acme_europe-west1").ok();
    project.run("upgrade --to next --pins-only").ok();

    assert!(project.read("gke_acme_europe-west4_feature_my_web.tf").contains("qa   = {}"));
    assert!(project.read("gke_acme_europe-west4_feature_each.tf").contains("cluster = \"gke_acme_europe-west4\""));
    assert_eq!(project.read("modules/each/manifests/gke_acme_europe-west4/qa.yaml"), manifest("1"));
    assert_eq!(project.read("modules/my_web/main.tf"), module);
    project.run("catalog update --check").ok();
}
