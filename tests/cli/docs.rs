//! The `stackwright` commands in the README and in `docs/`, run in the order of each page.

use std::collections::BTreeSet;
use std::fs;

use clap::error::ErrorKind;

use crate::support::{Project, Run, manual};

/// Lines that are only parsed, by their page and a part of their text, and why.
const ONLY_PARSED: &[(&str, &str, &str)] = &[
    ("docs/kubeconfig.md", "kubeconfig", "needs a cloud"),
    ("docs/local.md", "local apply", "needs etcd and an API server"),
    ("docs/local.md", "--kubeconfig", "needs a cluster"),
    ("docs/render.md", "--env", "needs kustomize and the network"),
    ("docs/starters.md", "", "starters::manual runs the whole page"),
    ("docs/vendoring.md", "https://", "needs the network"),
    ("docs/vendoring.md", "s3://", "needs the network"),
];

/// Lines that show a refusal, by their start.
const REFUSED: &[&str] = &["stackwright remove staging --env  ", "stackwright remove gke_acme_europe-west1"];

const WEB: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\n  namespace: default\n";

fn pages() -> Vec<String> {
    let names = fs::read_dir(manual::path("docs")).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    names.filter(|it| it.ends_with(".md")).map(|it| format!("docs/{it}")).chain(["README.md".to_owned()]).collect()
}

/// The lines that a reader of `page` types.
fn typed(page: &str) -> Vec<String> {
    let text = manual::read(page);
    let lines = manual::blocks(&text).flat_map(|(language, block)| match language {
        "sh" | "bash" => manual::lines(block),
        _ => manual::lines(block).iter().filter_map(|line| Some(line.strip_prefix("$ ")?.to_owned())).collect(),
    });
    lines.collect()
}

/// The repository that `page` takes its reader to have.
fn repository(page: &str) -> Project {
    let project = Project::new();
    project.run("new eks . --base-domain example.com --name-prefix shop --region eu-west-1").ok();
    match page {
        "docs/extending.md" => drop(project.run("add cluster aks acme westeurope rg").ok()),
        "docs/frameworks.md" => {
            project.write("platform-v1/main.tf", "variable \"node_size\" {}\n");
            project.write("platform-v2/main.tf", "variable \"size\" {}\n").write("releases/v1.0.0.toml", "");
        }
        "docs/vendoring.md" => {
            project.write("k8s/web.yaml", WEB).write("k8s/gatekeeper.yaml", WEB.replace("web", "gatekeeper"));
            project.run("catalog add gatekeeper --manifest k8s/gatekeeper.yaml").ok();
        }
        _ => {}
    }
    project
}

#[test]
fn every_command_runs_or_is_listed_as_only_parsed() {
    let mut unused: BTreeSet<_> = ONLY_PARSED.iter().collect();
    let mut faults = Vec::new();
    for page in pages() {
        let lines = typed(&page);
        if !lines.iter().any(|line| line.contains("stackwright ")) {
            continue;
        }
        let project = repository(&page);
        let mut directory = project.root();
        for line in lines {
            let invocations = if line.contains("stackwright ") { manual::invocations(&line) } else { Vec::new() };
            faults.extend(invocations.iter().filter_map(|it| manual::mistake(it)).map(|it| format!("{page}: {it}")));
            if invocations.is_empty() && !["cd ", "mkdir "].iter().any(|start| line.starts_with(start)) {
                continue;
            }
            if let Some(excuse) = ONLY_PARSED.iter().find(|(at, part, _)| *at == page && line.contains(part)) {
                unused.remove(excuse);
                continue;
            }
            let script = format!("trap 'pwd >\"$HOME/directory\"' EXIT\n{line}");
            let run = Run::of(project.shell(&script).current_dir(&directory));
            directory = fs::read_to_string(project.outside("home/directory")).unwrap().trim_end().into();
            let is_expected = match run.code {
                code if REFUSED.iter().any(|start| line.starts_with(start)) => code == Some(2),
                Some(1) => line.contains("check"),
                code => matches!(code, Some(0 | 3)),
            };
            if !is_expected {
                faults.push(format!("{page}: {line}\nexits with {:?}: {}", run.code, run.stderr));
            }
        }
    }
    faults.extend(unused.iter().map(|excuse| format!("no line needs {excuse:?}")));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn commands_in_prose_name_real_subcommands_and_flags() {
    for page in pages() {
        let text = manual::read(&page);
        let spans = text.split("```").step_by(2).flat_map(|prose| prose.split('`').skip(1).step_by(2));
        for words in spans.filter(|span| span.starts_with("stackwright ")).flat_map(manual::invocations) {
            let is_wrong =
                |it: &clap::Error| matches!(it.kind(), ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand);
            assert!(manual::mistake(&words).filter(is_wrong).is_none(), "{page}: {words:?}");
        }
    }
}
