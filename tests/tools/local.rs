//! `local` and `diff --kubeconfig` against a real `kube-apiserver`.
//!
//! A server takes seconds to start, so each test runs several scenarios on one.

mod apply;
mod diff;

use std::fs;

use serde_json::Value;

use crate::support::local::{KUBECONFIG, Sandbox, eventually};
use crate::support::{Project, Run};

const APPLY: &str = "local apply --engine apiserver --env ops";
const DIFF: &str = "diff --env ops --kubeconfig .stackwright/local/kubeconfig";
const SERVERS: [&str; 2] = ["etcd", "kube-apiserver"];

/// The servers are the real ones, behind a script that notes their process ids.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::default();
    for server in SERVERS {
        sandbox.stand_in(server, &format!("PATH=${{PATH#*:}} exec {server} \"$@\""));
    }
    sandbox
}

fn destroy(sandbox: &Sandbox) {
    assert_eq!(SERVERS.map(|server| sandbox.running(server)), [1, 1]);
    sandbox.run("local destroy").ok();
    eventually(|| SERVERS.map(|server| sandbox.running(server)) == [0, 0]);
    assert!(!sandbox.path(".stackwright/local").exists());
}

/// Gives the cluster a service of these objects, or gives it new ones.
fn service(project: &Project, name: &str, objects: &[&str]) {
    let call = format!(
        "module \"main_{name}\" {{\n  providers = {{ kustomization = kustomization.main }}\n  source = \"./modules/{name}\"\n}}\n"
    );
    let module = r#"module "manifests" {
  source  = "kbst.xyz/catalog/custom-manifests/kustomization"
  version = "0.4.0"

  configuration = {
    apps = { resources = ["${path.module}/objects.yaml"] }
    ops  = {}
  }
}
"#;
    project.write(&format!("{name}.tf"), call).write(&format!("modules/{name}/main.tf"), module);
    project.write(&format!("modules/{name}/objects.yaml"), objects.join("\n---\n"));
}

fn remove_service(project: &Project, name: &str) {
    fs::remove_file(project.path(&format!("{name}.tf"))).unwrap();
    fs::remove_dir_all(project.path(&format!("modules/{name}"))).unwrap();
}

/// An object in YAML. `kind` is like `v1 ConfigMap`, and `name` like `shop/settings`.
fn object(kind: &str, name: &str, rest: &str) -> String {
    let (api_version, kind) = kind.split_once(' ').unwrap();
    let metadata = name.split_once('/').map_or(name.to_owned(), |(space, name)| format!("{name}, namespace: {space}"));
    format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: {metadata}}}\n{rest}\n")
}

fn namespace(name: &str) -> String {
    object("v1 Namespace", name, "")
}

fn config_map(name: &str, data: &str) -> String {
    object("v1 ConfigMap", name, &format!("data: {{{data}}}"))
}

fn deployment(name: &str, app: &str) -> String {
    let pod = format!("{{metadata: {{labels: {{app: {app}}}}}, spec: {{containers: [{{name: app, image: app}}]}}}}");
    object("apps/v1 Deployment", name, &format!("spec: {{selector: {{matchLabels: {{app: {app}}}}}, template: {pod}}}"))
}

/// The CRD of the kind `Widget` in `group`.
fn crd(group: &str, description: &str) -> String {
    let schema = format!("{{type: object, x-kubernetes-preserve-unknown-fields: true, description: '{description}'}}");
    let version = format!("{{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {schema}}}}}");
    let spec = format!(
        "spec: {{group: {group}, scope: Namespaced, names: {{kind: Widget, plural: widgets}}, versions: [{version}]}}"
    );
    object("apiextensions.k8s.io/v1 CustomResourceDefinition", &format!("widgets.{group}"), &spec)
}

#[track_caller]
fn kubectl(project: &Project, line: &str) -> String {
    project.tool(&format!("kubectl --kubeconfig {KUBECONFIG} {line}")).stdout
}

#[track_caller]
fn exists(project: &Project, what: &str) -> bool {
    !kubectl(project, &format!("get --ignore-not-found -o name {what}")).is_empty()
}

/// The services in one list of a report.
fn names(run: &Run, list: &str) -> Vec<Value> {
    run.json()[list].as_array().unwrap().iter().map(|service| service["name"].clone()).collect()
}
