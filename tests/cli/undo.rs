//! `undo`: back one change at a time, and never over a person's edit.

use std::fs;

use serde_json::json;

use crate::support::Project;
use crate::writer::fault::{self, Paused};
use crate::writer::{cluster, mode, outdated, set_mode, stored, upgraded};

/// Two changes deep: the stored one, then an upgrade.
fn changed_twice() -> Project {
    let project = stored::written("done");
    project.run("upgrade").ok();
    project
}

#[test]
fn gives_back_every_byte_in_a_git_repository() {
    let project = outdated();
    project.write("windows.tf", format!("\u{feff}{}", cluster("windows").trim_end().replace('\n', "\r\n")));
    let old = project.commit().tree();
    project.run("upgrade").ok();

    project.run("undo").ok().says("Took back `upgrade`").says("modified windows.tf");
    project.assert_tree(&old);
    assert_eq!(project.tool("git status --porcelain").stdout, "");
}

#[test]
fn takes_back_the_last_twenty_changes_one_at_a_time_without_git() {
    let project = Project::new();
    let changes = (0..22).map(|index| {
        let name = format!("c{index}");
        let before = project.write(&format!("{name}.tf"), cluster(&name)).tree();
        project.run("upgrade --pins-only").ok();
        (format!("{name}.tf"), before)
    });
    let changes: Vec<_> = changes.collect();

    for (added, before) in changes.iter().rev().take(20) {
        project.run("undo").ok();
        project.assert_tree(before);
        fs::remove_file(project.path(added)).unwrap();
    }
    let oldest = project.tree();
    assert_eq!(project.run("undo --json").ok().ids("notes"), ["nothing-to-undo"]);
    project.assert_tree(&oldest);
}

#[test]
fn reads_an_entry_of_format_1_and_restores_files_modes_and_directories() {
    let project = stored::written("done");

    assert_eq!(
        project.run("undo --json").ok().json(),
        json!({
            "changes": [
                { "path": "grows.txt", "action": "modify" },
                { "path": "new/made.txt", "action": "delete" },
                { "path": "old/gone.sh", "action": "create" },
                { "path": "shrinks.txt", "action": "modify" },
            ],
            "notes": [],
            "command": "stored",
        })
    );
    project.assert_tree(&stored::before());
    assert_eq!(mode(&project, "old/gone.sh"), 0o750);
    assert!(!project.path("new").exists());
}

#[test]
fn keeps_what_a_person_has_put_beside_the_change() {
    let project = stored::written("done");
    project.write("new/mine.tf", "this does not parse {");

    project.run("undo").ok();
    project.assert_tree(&crate::writer::with_file(stored::before(), "new/mine.tf", "this does not parse {"));
}

#[test]
fn refuses_to_overwrite_an_edit_whatever_the_change_did_to_that_file() {
    for path in ["grows.txt", "new/made.txt", "old/gone.sh"] {
        for edit in ["mine\n", ""] {
            stored::written("done").write(path, edit).refuses("undo", &format!("edited since: {path}"));
        }
    }
}

#[test]
fn goes_ahead_once_the_edit_is_taken_back() {
    let project = upgraded();
    project.write("a.tf", "# Mine.\n").refuses("undo", "edited since: a.tf");

    project.write("a.tf", cluster("a")).run("undo").ok().never_says("a.tf");
    project.assert_tree(&outdated().tree());
}

#[test]
fn keeps_and_names_a_file_that_is_edited_while_it_runs() {
    let project = upgraded();
    let run = Paused::at(&project, "undo", 1).unwrap();
    project.write("a.tf", "# Mine.\n");

    run.resume().exits(2).says("edited since: a.tf");
    assert_eq!(project.read("a.tf"), "# Mine.\n");
}

#[test]
fn a_read_only_file_stops_it_before_the_first_write() {
    let project = upgraded();
    set_mode(&project, "b.tf", 0o444);

    project.refuses("undo", "b.tf is read-only");
}

#[test]
fn a_file_torn_by_a_full_disk_is_mended_by_the_next_command() {
    let project = upgraded();

    fault::run_with_little_space(&project, "undo").exits(2).says("b.tf");
    assert!(![outdated(), upgraded()].iter().any(|whole| whole.read("b.tf") == project.read("b.tf")));

    project.run("list").ok().says("Recovered from an interrupted `undo`");
    project.assert_tree(&outdated().tree());
}

#[test]
fn repeating_an_undo_that_failed_takes_back_only_that_change() {
    let project = changed_twice();
    fault::run(&project, "undo", "3:full").exits(2);

    project.run("undo").ok().says("Recovered");
    project.assert_tree(&stored::written("done").tree());

    project.run("undo").ok();
    project.assert_tree(&stored::before());
}

#[test]
fn after_a_crash_takes_back_only_the_interrupted_change() {
    let project = stored::written("done");
    let before_the_crash = project.tree();
    Paused::at(&project, "upgrade", 5).unwrap().kill();

    assert_eq!(project.run("undo --dry-run --json").ok().json()["changes"], json!([]));
    project.run("undo").ok().says("Recovered");
    project.assert_tree(&before_the_crash);
}

#[test]
fn a_dry_run_prints_a_diff_that_git_applies_and_writes_nothing() {
    let project = upgraded();
    let new = project.commit().tree();

    let diff = project.run("undo --dry-run").ok().stdout;
    project.assert_tree(&new);

    project.write("../undo.diff", diff).tool("git apply ../undo.diff");
    project.assert_tree(&outdated().tree());
}
