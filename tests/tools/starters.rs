//! The starters, judged by OpenTofu and actionlint.

use std::fs;
use std::os::unix::fs::PermissionsExt as _;

use crate::support::{Project, Run, grown};

const NAMES: &str = "--base-domain example.com --name-prefix acme";

fn each_starter(flags: &str, check: impl Fn(&Project)) {
    for starter in [
        "eks . --region eu-west-1",
        "gke . --region europe-west1 --project-id acme-infra",
        "aks . --region westus --resource-group rg",
        "multi-cloud . --project-id acme-infra --resource-group rg",
        "multi-cloud . --project-id acme-infra --resource-group rg --set clouds=eks,gke,aks,scw --release next",
        "scaleway . --region fr-par",
        "kind .",
    ] {
        for environments in ["apps", "apps,ops", "prod,staging,null"] {
            let project = Project::new();
            project.run(&format!("new {starter} {NAMES} --environment-names {environments} {flags}")).ok();
            check(&project);
        }
    }
}

#[test]
fn starters_are_formatted() {
    each_starter("--service nginx", |project| drop(project.tool("tofu fmt -check -diff")));
}

#[test]
fn a_grown_repository_is_formatted() {
    for release in ["latest", "next"] {
        let project = grown::eks(release);
        grown::grow(&project);
        project.tool("tofu fmt -check -diff");
    }
}

#[test]
fn the_backends_are_formatted_once_uncommented() {
    each_starter("", |project| {
        let state = project.read("state.tf");
        let blocks = state[state.find("# terraform {").unwrap()..].lines();
        project.write(
            "state.tf",
            blocks.map(|line| format!("{}\n", line.get(2..).unwrap_or_default())).collect::<String>(),
        );
        project.tool("tofu fmt -check -diff state.tf");
    });
}

#[test]
fn github_pipelines_pass_actionlint() {
    each_starter("--ci github", |project| drop(project.tool("actionlint")));
}

/// The deploy script in a stack without modules, so that OpenTofu needs no network.
fn deploy(state: &str, terraform: &str) -> (Project, Run) {
    let project = Project::new();
    project.run("new kind .").ok();
    for path in project.tree().into_keys().filter(|path| path.contains(".tf") && path != "state.tf") {
        fs::remove_file(project.path(&path)).unwrap();
    }
    project.write("main.tf", format!("{state}\noutput \"workspace\" {{\n  value = terraform.workspace\n}}\n"));
    project.write("bin/terraform", format!("#!/bin/sh\n{terraform}\n"));
    fs::set_permissions(project.path("bin/terraform"), fs::Permissions::from_mode(0o755)).unwrap();
    let run = Run::of(project.program("sh").args(["-c", r#"PATH="$PWD/bin:$PATH" scripts/deploy.sh apply ops"#]));
    (project, run)
}

#[test]
fn deploying_fails_while_no_remote_state_is_set() {
    for state in ["", "terraform {\n  backend \"local\" {}\n}"] {
        let (project, run) = deploy(state, r#"exec tofu "$@""#);

        run.exits(1).says("no remote state is set");
        assert!(!project.path("terraform.tfstate.d").exists());
    }
}

#[test]
fn deploying_applies_the_workspace_once_a_backend_is_set() {
    // The in-memory backend forgets its workspaces between runs, so only `init` is real here.
    let terraform = r#"if [ "$1" = init ]; then exec tofu init; fi; echo "ran $*"; [ "$2" != select ]"#;

    let (_project, run) = deploy("terraform {\n  backend \"inmem\" {}\n}", terraform);

    run.ok().says("ran workspace select ops ran workspace new ops ran apply -lock-timeout=10m -auto-approve");
}

#[test]
fn deploying_uses_opentofu_where_there_is_no_terraform() {
    let project = Project::new();
    project.run("new kind .").ok();
    project.write("bin/tofu", "#!/bin/sh\necho \"tofu $*\"\nexit 7\n");
    project.write("bin/dirname", "#!/bin/sh\necho scripts\n");
    project.tool("chmod +x bin/tofu bin/dirname");

    let run = Run::of(project.program("sh").args(["-c", r#"PATH="$PWD/bin" scripts/deploy.sh plan ops"#]));

    run.exits(7).says("tofu init");
}
