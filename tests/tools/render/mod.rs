//! `render` and `diff` with the real kustomize.

mod attributes;
mod diff;
mod functions;
mod out;
mod secrets;
mod sources;

use serde_json::Value;

use crate::support::Project;

const CONFIG_MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: extra, namespace: web}\n";

/// Every object that `render` prints for the environment `ops`.
#[track_caller]
fn objects(project: &Project, flags: &str) -> Vec<Value> {
    let run = project.rendering(&format!("render --env ops {flags}")).ok();
    stackwright::syntax::yaml::parse("stdout", &run.stdout).unwrap()
}

/// What is at `pointer` in the first object of `kind`.
#[track_caller]
fn field(objects: &[Value], kind: &str, pointer: &str) -> Value {
    let object = objects.iter().find(|object| object["kind"] == kind).unwrap_or_else(|| panic!("no {kind}"));
    object.pointer(pointer).unwrap_or_else(|| panic!("no {pointer} in {object}")).clone()
}
