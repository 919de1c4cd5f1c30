//! `--to`, `--check`, `--pins-only`, `--path`, `--dry-run` and `--json`.

use serde_json::json;

use super::{PLAIN, configured, pool, stack};
use crate::support::example::{Example, project, sides};

#[test]
fn to_ends_on_that_release_with_only_its_patches() {
    for to in ["v0.19.1-beta.0", "0.19.1-beta.0"] {
        Example::of(&[("Dockerfile", "FROM IMG:«OLD→MID»\n")]).gives(&format!("upgrade --to {to}"), 0);
    }
    let main = pool("«OLD→MID»", "{ apps = { taint = [] } }");
    let provider = "provider \"google\" {\n  version = \"~> 4.80\"\n}\n";
    Example::of(&[("main.tf", &main), ("provider.tf", provider)]).gives("upgrade --to v0.19.1-beta.0", 0);
}

#[test]
fn a_wrong_argument_is_refused() {
    let project = project(&[("main.tf", &PLAIN.replace("PIN", "MID"))]);
    for (line, message) in [
        ("upgrade --to v0.18.1-beta.0", "never goes back"),
        ("upgrade --to v0.18.1-beta.0 --pins-only", "never goes back"),
        ("upgrade --to v0.19.2-beta.1", "v0.19.2-beta.0"),
        ("upgrade --to master", "master"),
        ("upgrade --to ''", "release"),
        ("upgrade --accept gke-release-chanel", "gke-release-channel"),
        ("upgrade --accept gke-release-channel --pins-only", "cannot be used with"),
        ("upgrade --framework kubestak", "kubestack"),
        ("upgrade plain", "unexpected argument"),
    ] {
        project.refuses(line, message);
    }
}

#[test]
fn check_tells_by_its_exit_code() {
    for (main, line, code) in [
        (PLAIN.replace("PIN", "OLD"), "upgrade --check", 1),
        (PLAIN.replace("PIN", "NEW"), "upgrade --check", 0),
        (PLAIN.replace("PIN", "MID"), "upgrade --check --to v0.19.1-beta.0", 0),
        (configured("google/cluster", "MID", &[], &[]), "upgrade --check", 1),
    ] {
        let project = project(&[("main.tf", &main)]);
        let before = project.tree();
        project.run(line).exits(code).never_says("diff --git");
        project.assert_tree(&before);
    }
}

#[test]
fn a_current_repository_has_nothing_to_do() {
    Example::of(&[("main.tf", &configured("google/cluster", "NEW", &[], &[]))]).upgrades().says("Nothing to upgrade");
}

#[test]
fn pins_only_passes_gates_patches_and_bounds() {
    Example::of(&[
        ("cluster.tf", &configured("google/cluster", "PIN", &[], &[])),
        ("pool.tf", &pool("PIN", "{ apps = { taint = [] } }")),
        ("Dockerfile", "FROM IMG:PIN-gke\n"),
    ])
    .gives("upgrade --pins-only", 0);
}

#[test]
fn path_gives_the_same_result_from_anywhere() {
    let main = pool("PIN", "var.pool") + "variable \"pool\" {}\n";
    let values = "pool = { apps = { «taint→taints» = [] } }\n";
    let files =
        [("stack/main.tf", &*main), ("stack/terraform.tfvars", values), ("stack/versions.tf", super::PROVIDERS)];
    for line in ["upgrade -p stack", "--path ./stack/ upgrade", "upgrade -p other/../stack", "upgrade -p link"] {
        let project = Example::of(&files).and("other/main.tf", PLAIN).and("link", "-> stack").in_git().project;
        let mut after = project.tree();
        after.extend(files.map(|(path, text)| (path.to_owned(), sides(text)[1].clone().into_bytes())));
        project.run(line).ok();
        project.assert_tree(&after);
    }
}

#[test]
fn a_dry_run_prints_only_the_diff_to_stdout() {
    let run = project(&[("Dockerfile", "FROM IMG:OLD")]).run("upgrade --dry-run").ok().says("Would upgrade");
    let diff = "diff --git a/Dockerfile b/Dockerfile\n--- a/Dockerfile\n+++ b/Dockerfile\n@@ -1 +1 @@\n\
                -FROM IMG:OLD\n\\ No newline at end of file\n+FROM IMG:NEW\n\\ No newline at end of file\n";
    assert_eq!(run.stdout, sides(diff)[0]);
}

#[test]
fn the_summary_says_what_changed_and_why() {
    let run = stack(&[("pool.tf", &pool("«MID→NEW»", "{ apps = { «taint→taints» = [] } }"))]).upgrades();
    run.says("Upgraded kubestack from v0.19.1-beta.0 to v0.19.2-beta.0").says("is now called taints").says("pool.tf");
}

#[test]
fn json_is_one_object_with_changes_notes_and_gates() {
    let main = configured("google/cluster", "OLD", &[], &[]);
    let project = project(&[("main.tf", &main), ("README.md", "IMG:OLD\n")]);
    let dry = project.run("upgrade --json --dry-run").exits(3);
    let run = project.run("upgrade --json").exits(3);

    let changes = json!([{ "path": "main.tf", "action": "modify" }, { "path": "versions.tf", "action": "create" }]);
    assert_eq!([&dry.json()["changes"], &run.json()["changes"]], [&changes; 2]);
    assert!(dry.json()["diff"].as_str().unwrap().starts_with("diff --git a/main.tf"));
    assert_eq!(run.ids("notes"), ["image-mention"]);
    assert_eq!(run.ids("gates"), ["gke-release-channel"]);
    assert_eq!(run.json()["gates"][0]["release"], "v0.19.2-beta.0");
    assert_eq!(run.stderr, "");
}

#[test]
fn json_holds_an_error_too() {
    let project = project(&[("main.tf", "module {{\n")]);
    for line in ["upgrade --json", "upgrade --json --nope", "list --json", "config a --json"] {
        assert!(project.run(line).exits(2).json()["error"].is_string(), "{line}");
    }
}
