//! The engine that has kind run a whole cluster in containers.

use std::fs;

use super::process::{self, Process};
use super::record::{Engine, Record};
use super::{KUBECONFIG, Local};
use crate::download::{Invocation, Program, stall_limit};
use crate::error::{Error, Result};
use crate::kube::cluster::{Progress, poll};

const KIND: Program = Program {
    name: "kind",
    install: "https://kind.sigs.k8s.io/docs/user/quick-start/ (or use --engine apiserver, which needs no Docker)",
};

/// The file that kind writes. Our own kubeconfig is a copy, made once the cluster is whole.
const KINDS_KUBECONFIG: &str = "kind.kubeconfig";

/// kind is silent while it pulls an image of a gigabyte, so it gets this many times the usual limit.
const PATIENCE: u32 = 15;

pub fn start(local: &mut Local, progress: Progress) -> Result<()> {
    let clusters = KIND.args(["get", "clusters"]).stdout()?;
    if let Some(Record { name, .. }) = &local.record {
        if local.kubeconfig().exists() && String::from_utf8_lossy(&clusters).lines().any(|line| line == name) {
            return Ok(());
        }
        // It was deleted behind our back, or its creation was cut short.
        delete(local, name)?;
    }
    process::remove(&local.kubeconfig()).map_err(|error| Error::io("delete", local.kubeconfig(), error))?;
    let record = Record::new(Engine::Kind)?;
    let name = record.name.clone();
    local.save(record)?;

    progress(&format!("Creating the kind cluster {name}"));
    let kind = Process::of(KIND, &local.directory);
    let mut child = kind.start(on_cluster(local, "create", &name))?;
    let limit = stall_limit()? * PATIENCE;
    let status = poll(limit, || child.try_wait().map_err(|error| Error::io("wait for", KIND.name, error)))?;
    if !status.is_some_and(|status| status.success()) {
        kind.stop()?;
        let what = if status.is_some() { "failed".to_owned() } else { format!("took over {} s", limit.as_secs()) };
        return Err(Error::new(format!("kind {what}: {}", kind.last_words()))
            .help("check Docker and run the command again, or clear up with `stackwright local destroy`"));
    }
    let written = local.directory.join(KINDS_KUBECONFIG);
    local.write(KUBECONFIG, &fs::read_to_string(&written).map_err(|error| Error::io("read", &written, error))?)
}

pub fn delete(local: &Local, name: &str) -> Result<()> {
    Process::of(KIND, &local.directory).stop()?;
    on_cluster(local, "delete", name).stdout().map(drop)
}

/// Without `--kubeconfig`, kind would edit the user's own and switch its current context.
fn on_cluster(local: &Local, verb: &str, name: &str) -> Invocation {
    KIND.args([verb, "cluster", "--name", name, "--kubeconfig"]).args([local.directory.join(KINDS_KUBECONFIG)])
}
