//! `new`: what it writes, and what it leaves in git.

mod files;
mod next;
mod pipelines;
mod refusals;

use std::fs;

use crate::support::{Project, Run};

const NAMES: &str = "--base-domain example.com --name-prefix acme";
const EKS: &str = "new eks . --base-domain example.com --name-prefix acme --region eu-west-1";
const MULTI_CLOUD: &str =
    "new multi-cloud . --base-domain example.com --name-prefix acme --project-id acme-infra --resource-group acme-rg";

#[track_caller]
fn scaffolded(line: &str) -> Project {
    let project = Project::new();
    project.run(line).ok();
    project
}

fn is_empty(project: &Project) -> bool {
    fs::read_dir(project.root()).unwrap().next().is_none()
}

#[test]
fn commits_everything_on_main() {
    let project = scaffolded(&format!("{EKS} --service nginx"));

    assert_eq!(project.tool("git log --format=%D:%an:%s").stdout, "HEAD -> main:Test:Start from the eks starter\n");
    assert_eq!(project.tool("git status --porcelain --ignored").stdout, "");
    assert_eq!(project.tool("git ls-files").stdout.lines().count(), project.tree().len());
    project.tool("git ls-files --stage scripts/deploy.sh").says("100755");
}

#[test]
fn commits_files_that_a_global_ignore_file_names() {
    let project = Project::new();
    fs::create_dir_all(project.outside("home/.config/git")).unwrap();
    fs::write(project.outside("home/.config/git/ignore"), "*.tfvars\n*.lock\n").unwrap();

    project.run(EKS).ok();

    project.tool("git ls-tree --name-only HEAD").says("config.auto.tfvars").says("stackwright.lock");
}

#[test]
fn leaves_the_files_staged_without_a_git_identity() {
    let project = Project::new();
    fs::remove_file(project.outside("home/.gitconfig")).unwrap();

    project.run(EKS).ok().says("the files are staged and not committed");

    let status = project.tool("git status --porcelain").stdout;
    assert_eq!(status, project.tree().keys().map(|path| format!("A  {path}\n")).collect::<String>());
}

#[test]
fn takes_the_git_identity_from_the_environment() {
    let project = Project::new();
    fs::remove_file(project.outside("home/.gitconfig")).unwrap();
    let identity =
        ["AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"].map(|it| (format!("GIT_{it}"), "ci"));

    Run::of(project.command(EKS).envs(identity)).ok();

    assert_eq!(project.tool("git log --format=%an").stdout, "ci\n");
}

#[test]
fn no_git_writes_only_the_files() {
    let project = scaffolded(&format!("{EKS} --no-git"));

    project.assert_tree(&scaffolded(EKS).tree());
    assert!(!project.path(".git").exists() && !project.path(".stackwright").exists());
}

#[test]
fn leaves_nothing_to_undo_or_upgrade() {
    let project = scaffolded(MULTI_CLOUD);
    let before = project.tree();

    assert_eq!(project.run("undo --json").ok().ids("notes"), ["nothing-to-undo"]);
    project.run("upgrade --check").ok();
    project.assert_tree(&before);
}

#[test]
fn a_dry_run_prints_a_diff_that_gives_the_same_files() {
    let project = Project::new();
    let diff = project.run(&format!("{EKS} --dry-run")).ok().stdout;
    assert!(is_empty(&project));

    fs::write(project.outside("new.diff"), diff).unwrap();
    project.tool("git apply ../new.diff");
    project.assert_tree(&scaffolded(EKS).tree());
}

#[test]
fn json_lists_each_file_and_the_state_of_git() {
    let project = Project::new();
    let result = project.run(&format!("{EKS} --json")).ok().json();

    let changes = project.tree().into_keys().map(|path| serde_json::json!({ "path": path, "action": "create" }));
    assert_eq!(result, serde_json::json!({ "changes": changes.collect::<Vec<_>>(), "notes": [], "git": "committed" }));
}

#[test]
fn creates_the_directory_below_the_path_whatever_its_name() {
    let project = Project::new();

    project.run("new kind -p a --dry-run -- '-b c'").ok();
    assert!(is_empty(&project));
    project.run("new kind -p a -- '-b c'").ok().says("a/-b c/README.md");

    assert_eq!(crate::support::tree(&project.path("a/-b c")), scaffolded("new kind .").tree());
}

#[test]
fn a_full_disk_at_any_step_leaves_nothing_behind() {
    let project = Project::new();
    for step in 1.. {
        let run = Run::of(project.command("new kind a/b").env("STACKWRIGHT_FAULT", format!("{step}:full")));
        if run.code == Some(0) {
            assert!(step > 10);
            break;
        }
        run.exits(2).says("error");
        assert!(is_empty(&project), "step {step}");
    }
}

#[test]
fn a_git_failure_leaves_nothing_behind() {
    let project = Project::new();
    fs::write(project.outside("home/.gitconfig"), "[unclosed").unwrap();

    project.run("new kind a").exits(2).says("cannot make the first commit");

    assert!(is_empty(&project));
}

#[test]
fn a_second_run_is_refused_and_a_killed_one_does_not_block_a_retry() {
    let project = Project::new();
    let marker = project.outside("paused");
    let mut command = project.command(EKS);
    let mut first = command.env("STACKWRIGHT_FAULT", "12:pause").env("STACKWRIGHT_PAUSED", &marker).spawn().unwrap();
    while !marker.exists() {
        assert_eq!(first.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(2));
    }

    let second = project.run(EKS);
    first.kill().unwrap();
    first.wait().unwrap();

    second.exits(2).says("another stackwright run");
    project.run(EKS).ok().says("Recovered");
    project.assert_tree(&scaffolded(EKS).tree());
}
