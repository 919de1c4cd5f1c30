//! Environments in a repository that `new` wrote: its pipeline, README, answers and lock.

use std::fs;

use crate::support::Project;

const EKS: &str = "eks . --region eu-west-1";
const WORKFLOW: &str = ".github/workflows/deploy.yml";

fn scaffolded(starter: &str, environments: &str) -> Project {
    let project = Project::new();
    let names = "--base-domain example.com --name-prefix acme --no-git";
    project.run(&format!("new {starter} {names} --environment-names {environments}")).ok();
    project
}

fn rewrite(project: &Project, change: impl Fn(&str, String) -> String) {
    for path in project.tree().keys() {
        project.write(path, change(path, project.read(path)));
    }
}

#[test]
fn adding_gives_what_new_writes_and_removing_gives_every_byte_back() {
    for starter in [
        "multi-cloud . --project-id acme-infra --resource-group rg --service nginx",
        "eks . --region eu-west-1 --ci gitlab --release next",
        "kind . --ci none",
    ] {
        for environments in ["prod", "apps,ops"] {
            let project = scaffolded(starter, environments);
            let before = project.tree();

            let added = project.run("add env staging --json").ok();
            assert_eq!(added.ids("notes"), ["environment-added"]);
            project.assert_tree(&scaffolded(starter, &format!("{environments},staging")).tree());

            project.run("remove staging --env --yes").ok();
            project.assert_tree(&before);
        }
    }
}

#[test]
fn line_ends_marks_and_a_persons_own_lines_stay() {
    let as_on_windows = |path: &str, text: String| {
        let text = if path == WORKFLOW { text.replace("name: Deploy", "name: Ours") } else { text };
        format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))
    };
    let (project, expected) = (scaffolded(EKS, "apps,ops"), scaffolded(EKS, "apps,ops,dev"));
    rewrite(&project, as_on_windows);
    rewrite(&expected, as_on_windows);

    project.run("add env dev").ok();

    for path in expected.tree().keys() {
        // The lock is ours, and gets its last newline back.
        let read = |it: &Project| if path.ends_with(".lock") { it.read(path).trim_end().into() } else { it.read(path) };
        assert_eq!(read(&project), read(&expected), "{path}");
    }
}

#[test]
fn a_deleted_file_stays_deleted() {
    let project = scaffolded(EKS, "apps,ops");
    fs::remove_file(project.path(WORKFLOW)).unwrap();

    project.run("add env dev").ok();

    assert!(!project.path(WORKFLOW).exists());
}

#[test]
fn a_conflict_leaves_the_file_and_spells_out_the_edit() {
    let project = scaffolded(EKS, "apps,ops");
    let ours = project.read(WORKFLOW).replace("needs: plan", "needs: [plan, lint]");
    project.write(WORKFLOW, &ours);

    project
        .run("add env dev")
        .ok()
        .says("note[starter-conflict]")
        .says("deploy.yml is left as it is")
        .says("apply-dev:");

    assert_eq!(project.read(WORKFLOW), ours);
    assert!(project.read("README.md").contains("`dev`"));
}

#[test]
fn other_changes_of_the_starter_stay_out() {
    let project = scaffolded(EKS, "apps,ops");
    rewrite(&project, |_, text| text.replace("name: Deploy", "name: Older"));

    project.run("add env dev").ok();

    for path in [WORKFLOW, "stackwright.lock"] {
        assert!(project.read(path).contains("name: Older") && project.read(path).contains("apply-dev"), "{path}");
    }
}

#[test]
fn comments_among_the_recorded_answers_stay() {
    let project = scaffolded(EKS, "apps,ops,qa");
    let list = "[\n  'apps', # live\n  'ops',\n  'qa', # tests\n] # in order";
    project.write("stackwright.toml", project.read("stackwright.toml").replace(r#"["apps", "ops", "qa"]"#, list));

    project.run("remove ops --env --yes").ok();

    assert!(project.read("stackwright.toml").contains(&list.replace("  'ops',\n", "")));
}

#[test]
fn answers_that_no_longer_render_do_not_hold_up_the_stack() {
    let project = scaffolded(EKS, "apps,ops");
    project.write("stackwright.toml", project.read("stackwright.toml").replace("\"acme\"", "\"A!\""));

    let run = project.run("add env dev --json").ok();

    assert_eq!(run.ids("notes"), ["environment-added", "starter-not-rendered", "pipeline-environments"]);
}

#[test]
fn refuses_a_name_that_makes_a_derived_name_too_long() {
    let long = "a".repeat(40);
    scaffolded(EKS, "apps").refuses(&format!("add env {long}"), "the DNS name").says("_cluster.tf:1");
    scaffolded("aks . --region westeurope --resource-group a-rather-long-group-name", "apps")
        .refuses(&format!("add env {long}"), "the node resource group");
    scaffolded("gke . --region europe-west1 --project-id acme-infra", "apps")
        .refuses("add env seventeen-letters", "would end with a dash");
}
