//! `new` from a starter of one's own.

use std::fs;
use std::os::unix::fs::{PermissionsExt as _, symlink};

use super::*;
use crate::support::Run;

#[test]
fn only_tera_files_and_names_are_rendered_and_the_usual_flags_answer() {
    let starter = starter(&[
        ("{{ team }}.txt", "{{ team }}"),
        ("a.tf.tera", "a = {{ region | hcl }}\nbcd = 1\n"),
        ("{% if team == 'other' %}skipped{% endif %}/file", ""),
        ("b.tera", "{% include 'greeting' %}"),
    ]);
    starter.write("starter.toml", format!("{TEAM}[[question]]\nname = 'region'\n"));
    starter.write("templates/greeting", "Hello {{ team }}");
    let project = Project::new();

    project.refuses(&format!("new {} . --set team=shop", path(&starter)), "--region is required");
    project.run(&format!("new {} . --set team=shop --region '${{x}}'", path(&starter))).ok();

    assert_eq!(
        Vec::from_iter(project.tree().into_keys()),
        ["a.tf", "b", "shop.txt", "stackwright.lock", "stackwright.toml"]
    );
    assert_eq!(project.read("shop.txt"), "{{ team }}");
    assert_eq!(project.read("a.tf"), "a   = \"$${x}\"\nbcd = 1\n");
    assert_eq!(project.read("b"), "Hello shop");
}

#[test]
fn modes_bytes_empty_directories_and_links_come_through() {
    let starter = starter(&[("run.tera", "echo {{ team }}\n"), ("plain.sh", "#!/bin/sh\n"), ("docs/a.md", "a\r\n")]);
    starter.write("files/logo.png", [0x89, 0, 0xff]);
    fs::set_permissions(starter.path("files/run.tera"), fs::Permissions::from_mode(0o755)).unwrap();
    fs::create_dir_all(starter.path("files/empty/inside")).unwrap();
    fs::create_dir(starter.path("files/links")).unwrap();
    symlink("../docs", starter.path("files/links/docs")).unwrap();
    Project::new().run(&format!("new {} . --set team=shop --dry-run", path(&starter))).ok().says("mode 120000");

    let project = scaffolded(&path(&starter));

    let is_executable = |path| project.path(path).metadata().unwrap().permissions().mode() & 0o100 != 0;
    assert!(is_executable("run") && !is_executable("plain.sh"));
    assert_eq!(project.tree()["logo.png"], [0x89, 0, 0xff]);
    assert_eq!(project.tree()["links/docs"], b"-> ../docs");
    assert_eq!(project.read("links/docs/a.md"), "a\r\n");
    assert!(project.path("empty/inside").is_dir());
    assert_eq!(project.tool("git status --porcelain").stdout, "");
    assert_settled(&project);
}

#[test]
fn a_link_that_leaves_the_repository_is_refused() {
    for target in ["../beside", "/absolute", "here/..", ".git/config"] {
        let starter = starter(&[("a", "")]);
        symlink(".", starter.path("files/here")).unwrap();
        symlink(target, starter.path("files/link")).unwrap();
        Project::new().refuses(&format!("new {} . --set team=shop", path(&starter)), "outside the new repository");
    }
}

#[test]
fn an_answer_cannot_move_a_file_or_replace_another() {
    let starter = starter(&[("{{ team }}/file", ""), ("taken/file", ""), ("plain", "")]);
    let line = |answer| format!("new {} . --set 'team={answer}'", path(&starter));
    for answer in ["..", "../x", "/x", "a\\b", "a\nb", ".git"] {
        Project::new().refuses(&line(answer), "cannot be the name of a file");
    }
    Project::new().refuses(&line("taken"), "two files");
    Project::new().refuses(&line("plain"), "is not a directory");
}

#[test]
fn a_template_reads_neither_files_nor_the_environment() {
    for text in ["{{ get_env(name='HOME') }}", "{% include '../starter.toml' %}", "{{ typo }}"] {
        let line = |starter| format!("new {} . --set team=shop", path(starter));
        Project::new().refuses(&line(&starter(&[("a.tera", text)])), "files/a.tera does not render");
    }
}

#[test]
fn a_runaway_template_is_stopped() {
    let looping = |body: &str| {
        let text = format!(
            "{{% for a in range(end=99999) %}}{{% for b in range(end=99999) %}}{body}{{% endfor %}}{{% endfor %}}"
        );
        starter(&[("a.tera", &text)])
    };
    let project = Project::new();
    let (loud, silent) = (looping(&"x".repeat(9999)), looping(""));

    project.refuses(&format!("new {} . --set team=shop", path(&loud)), "limit of 16 MiB");
    let mut command = project.command(&format!("new {} . --set team=shop", path(&silent)));
    Run::of(command.env("STACKWRIGHT_TIMEOUT", "0.2")).exits(2).says("limit of 0.2 s");
}

#[test]
fn a_mistake_in_a_starter_is_named() {
    let starter = starter(&[("a", "")]);
    for (manifest, message) in [
        ("[[question]]\nname = 'a'\npromt = 'A'\n", "did you mean prompt?"),
        ("[[question]]\nname = 'a-b'\n", "letters, digits and underscores"),
        ("[[question]]\nname = 'a'\n[[question]]\nname = 'a'\n", "declared twice"),
        ("frameworks = ['nowhere']\n", "nowhere/framework.toml"),
    ] {
        starter.write("starter.toml", manifest);
        Project::new().refuses(&format!("new {} .", path(&starter)), message);
    }
    remove(&starter, "starter.toml");
    Project::new().refuses(&format!("new {} .", path(&starter)), "has no starter.toml");
    Project::new().refuses("new kind . --ref v1.0.0", "only to a starter in git");
}

#[test]
fn a_relative_path_is_recorded_from_the_repository() {
    let project = Project::with([("mine/starter.toml", ""), ("mine/files/a", "1\n")]);
    project.run("new mine teams/shop").ok();
    assert!(project.read("teams/shop/stackwright.toml").contains(r#"source = "../../mine""#));

    project.write("mine/files/a", "2\n").run("upgrade --path teams/shop").ok();

    assert_eq!(project.read("teams/shop/a"), "2\n");
}
