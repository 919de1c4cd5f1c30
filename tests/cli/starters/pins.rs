//! Merges beside a framework's patches.

use super::*;

const MAIN: &str = "module \"a\" {\n  source = \"github.com/acme/platform//cluster?ref=v1.0.0\"\n\n  old = 1\n}\n";
const FRAMEWORK: &str =
    "name = 'acme'\n[[pin]]\nmodule = 'github.com/acme/platform'\n[[pin]]\nimage = 'acme/toolbox'\n";
const RENAME: &str = "[[patch]]\nid = 'rename'\nwhy = 'Renamed.'\nop = 'rename'\nat = 'old'\nto = 'new'\n";

/// A starter with a framework, a repository at its first release, and a second release with `entries`.
fn behind(entries: &str) -> (Project, Project) {
    let starter = starter(&[("main.tf", MAIN), ("old/Dockerfile", "FROM scratch\n")]);
    starter.write("starter.toml", format!("frameworks = ['acme']\n{TEAM}"));
    starter.write("acme/framework.toml", FRAMEWORK).write("acme/releases/v1.0.0.toml", "");
    let project = scaffolded(&path(&starter));
    starter.write("acme/releases/v2.0.0.toml", entries);
    (starter, project)
}

fn patched(text: &str) -> String {
    text.replace("v1.0.0", "v2.0.0").replace("old =", "new =")
}

#[test]
fn a_merge_and_patches_to_one_file_are_one_change_that_reaches_new_files() {
    let (starter, project) = behind(RENAME);
    replace(&starter, "files/main.tf", "  old", "  # Why.\n  old");
    remove(&starter, "files/old/Dockerfile");
    starter.write("files/Dockerfile", "FROM acme/toolbox:v1.0.0\n");
    let before = project.tree();

    project.run("upgrade").ok();

    assert_eq!(project.read("main.tf"), patched(&starter.read("files/main.tf")));
    assert_eq!(project.read("Dockerfile"), "FROM acme/toolbox:v2.0.0\n");
    assert_settled(&project);
    project.run("undo").ok();
    project.assert_tree(&before);
}

#[test]
fn a_later_change_beside_a_moved_pin_merges() {
    let (starter, project) = behind(RENAME);
    project.run("upgrade").ok();
    replace(&starter, "files/main.tf", "\"a\" {", "\"a\" { # First.");

    project.run("upgrade").ok();

    assert_eq!(project.read("main.tf"), patched(&starter.read("files/main.tf")));
}

#[test]
fn patches_reach_a_file_that_gets_markers() {
    let (starter, project) = behind(RENAME);
    project.write("main.tf", format!("# Mine.\n{MAIN}"));
    starter.write("files/main.tf", format!("# Theirs.\n{MAIN}"));

    project.run("upgrade --accept starter-conflict").ok();

    let marked = "<<<<<<< yours\n# Mine.\n=======\n# Theirs.\n>>>>>>> starter\n";
    assert_eq!(project.read("main.tf"), format!("{marked}{}", patched(MAIN)));
}

#[test]
fn a_starter_that_writes_out_a_newer_release_cannot_pass_its_gate() {
    let (starter, project) = behind(&format!("{RENAME}[[gate]]\nid = 'network'\ntext = 'Subnets go.'\n"));
    starter.write("files/main.tf", format!("# Two.\n{}", patched(MAIN)));

    let run = project.run("upgrade --json --accept starter-pins,starter-configuration").exits(3);
    assert_eq!(run.json()["continue"], "stackwright upgrade --accept network --accept starter-configuration");
    assert_eq!(project.read("main.tf"), MAIN);

    project.run("upgrade --accept network").ok();
    assert_eq!(project.read("main.tf"), starter.read("files/main.tf"));
}

#[test]
fn flags_take_the_starter_or_the_framework_alone() {
    for (flags, main, is_merged) in [
        ("--framework starter", MAIN.to_owned(), true),
        ("--framework acme", patched(MAIN), false),
        ("--pins-only", MAIN.replace("v1", "v2"), false),
    ] {
        let (starter, project) = behind(RENAME);
        starter.write("files/notes", NOTES);

        project.run(&format!("upgrade {flags}")).ok();

        assert_eq!((project.read("main.tf"), project.path("notes").exists()), (main, is_merged), "{flags}");
    }
}

#[test]
fn a_framework_that_the_starter_gains_is_recorded_and_used() {
    let starter = starter(&[("main.tf", MAIN)]);
    let project = scaffolded(&path(&starter));
    starter.write("starter.toml", format!("frameworks = ['acme']\n{TEAM}"));
    starter.write("acme/framework.toml", FRAMEWORK).write("acme/releases/v2.0.0.toml", RENAME);

    project.run("upgrade").ok();

    assert_eq!(project.read("main.tf"), patched(MAIN));
    assert!(project.read("stackwright.toml").contains(&format!("frameworks = [\"{}/acme\"]", path(&starter))));
}

#[test]
fn an_embedded_starter_is_merged_at_the_recorded_release() {
    let project = Project::new();
    project.run("new eks . --base-domain example.com --name-prefix acme --region eu-west-1 --release 0.19.0").ok();
    let fresh = project.read("Dockerfile");
    // As an earlier stackwright would have rendered it.
    ["Dockerfile", "stackwright.lock"].into_iter().for_each(|path| replace(&project, path, "FROM ", "# Old.\nFROM "));
    project.run("upgrade --framework starter --check").ok();
    replace(&project, "stackwright.lock", "digest = \"", "digest = \"0");

    project.run("upgrade --framework starter").ok();

    assert_eq!(project.read("Dockerfile"), fresh);
    project.run("add env qa").ok();
    project.run("upgrade --framework starter --check").ok();
}
