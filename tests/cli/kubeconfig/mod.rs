//! `kubeconfig`, with scripts in place of the clouds' tools.

mod fetch;
mod from;
mod store;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::clouds::{TOKEN, fleet, kubeconfig};
use crate::support::{Project, Run, tree};

fn eks() -> Project {
    fleet(&["eks"], &["shop"])
}

/// Runs `command`, which must keep the credential to itself.
#[track_caller]
fn run(command: &mut Command) -> Run {
    Run::of(command).never_says(TOKEN)
}

/// The first item of `kubeconfigs` after a run that succeeds.
#[track_caller]
fn stored(command: &mut Command) -> Value {
    run(command.arg("--json")).ok().json()["kubeconfigs"][0].take()
}

/// Runs a command that must fail, say `message`, and change neither home nor the repository.
#[track_caller]
fn refuses(project: &Project, command: &mut Command, message: &str) -> Run {
    let trees = || [tree(&project.outside("home")), project.tree()];
    let before = trees();
    let run = run(command).exits(2).says(message);
    assert_eq!(trees(), before);
    run
}

fn read(path: impl AsRef<Path>) -> Value {
    serde_saphyr::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

fn path(stored: &Value) -> &str {
    stored["path"].as_str().unwrap()
}
