//! The scheduled upgrade of `docs/install.md`, against a local remote and a stand-in for `gh`.

use std::fs;

use serde_json::Value;

use crate::support::samples::{NEW, OLD};
use crate::support::{Project, Run, grown, manual};

const BRANCH: &str = "stackwright/upgrade-1-1";

/// Keeps the branch, the title and the text of a pull request as files in the home directory.
const GH: &str = r#"#!/bin/sh
case "$1 $2" in
  "auth setup-git") ;;
  "pr list") [ ! -f ~/--head ] || cat ~/--head ;;
  "pr create") shift 2; while [ $# -gt 0 ]; do echo "$2" >~/"$1"; shift 2; done; cp "$(cat ~/--body-file)" ~/body ;;
  *) exit 1 ;;
esac
"#;

fn workflow() -> String {
    let page = manual::read("docs/install.md");
    manual::blocks(&page).find(|(_, text)| text.starts_with("# .github/workflows/upgrade.yml")).unwrap().1.to_owned()
}

fn pushed(project: Project) -> Project {
    fs::create_dir(project.outside("bin")).unwrap();
    fs::write(project.outside("bin/gh"), GH).unwrap();
    project.commit().tool("chmod +x ../bin/gh");
    project.tool("git clone --quiet --bare . ../remote");
    project
}

fn gke(release: &str) -> Project {
    let project = Project::new();
    let answers = "--base-domain example.com --name-prefix acme --region europe-west1 --project-id acme-infra";
    project.run(&format!("new gke . {answers} --release {release}")).ok();
    project
}

/// Runs the shell steps in a fresh clone, as far as the first that fails.
fn scheduled(project: &Project, id: &str) -> Run {
    let checkout = project.outside(&format!("checkout-{id}"));
    project.tool(&format!("git clone --quiet ../remote ../checkout-{id}"));
    let workflow: Value = serde_saphyr::from_str(&workflow()).unwrap();
    let steps = workflow["jobs"]["upgrade"]["steps"].as_array().unwrap();
    let mut last = None;
    for script in steps.iter().filter_map(|step| step["run"].as_str()) {
        // The runner's part: what a step adds to that file is on the PATH of the next.
        let mut shell = project.shell(&format!("[ ! -f ~/path ] || PATH=$(head -1 ~/path):$PATH\n{script}"));
        shell.env("GITHUB_PATH", project.outside("home/path"));
        shell.env("STACKWRIGHT_URL", url::Url::from_file_path(env!("CARGO_BIN_EXE_stackwright")).unwrap().as_str());
        shell.envs([("GITHUB_RUN_ID", id), ("GITHUB_RUN_ATTEMPT", "1"), ("GITHUB_REF_NAME", "main")]);
        shell.env("RUNNER_TEMP", project.outside("")).env("GITHUB_STEP_SUMMARY", project.outside("home/summary"));
        if last.insert(Run::of(shell.current_dir(&checkout))).code != Some(0) {
            break;
        }
    }
    last.unwrap()
}

fn recorded(project: &Project, name: &str) -> String {
    project.read(&format!("../home/{name}"))
}

fn branches(project: &Project) -> String {
    project.tool("git -C ../remote branch --format=%(refname:short)").stdout
}

#[test]
fn the_workflow_passes_actionlint() {
    Project::with([(".github/workflows/upgrade.yml", workflow())]).commit().tool("actionlint");
}

#[test]
fn an_upgrade_becomes_one_pull_request() {
    let project = pushed(grown::eks(OLD));
    scheduled(&project, "1").ok();
    project.tool(&format!("git -C ../remote show {BRANCH}:Dockerfile")).says(NEW);
    project.tool(&format!("git -C ../remote diff --name-only --diff-filter=A main {BRANCH}")).never_says("report");
    assert_eq!(recorded(&project, "--title"), "Upgrade the platform\n");
    assert!(recorded(&project, "body").contains(NEW));

    scheduled(&project, "2").ok().says("has an open pull request");
    assert_eq!(branches(&project), format!("main\n{BRANCH}\n"));
}

#[test]
fn the_releases_before_a_gate_become_a_pull_request_and_then_the_gate_fails_the_run() {
    let project = pushed(gke(OLD));
    scheduled(&project, "1").ok();
    assert_eq!(recorded(&project, "--title"), "Upgrade the platform as far as a gate\n");
    assert!(recorded(&project, "body").contains("--accept gke-release-channel"));

    project.tool(&format!("git -C ../remote branch --move --force {BRANCH} main"));
    fs::remove_file(project.outside("home/summary")).unwrap();
    scheduled(&project, "2").exits(3).says("A gate needs a decision");
    assert!(recorded(&project, "summary").contains("--accept gke-release-channel"));
    assert_eq!(branches(&project), "main\n");
}

#[test]
fn nothing_is_pushed_without_an_upgrade_or_after_an_error() {
    let broken = gke(OLD);
    broken.write("broken.tf", "module {");
    for (project, code) in [(pushed(gke(NEW)), 0), (pushed(broken), 2)] {
        scheduled(&project, "1").exits(code);
        assert_eq!(branches(&project), "main\n");
    }
}
