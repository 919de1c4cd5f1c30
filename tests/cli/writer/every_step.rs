//! A full disk and `kill -9` at each step of a write, a rollback, an undo and a recovery.

use super::fault::{self, Paused};
use super::{cluster, journal, outdated, stored, upgraded};
use crate::support::{Project, Tree};

/// Breaks `line` in each way at each step from `first` on, after the faults `earlier`. Each time,
/// `check` gets the project as the next command has left it.
fn break_each_step(prepare: impl Fn() -> Project, line: &str, earlier: &str, first: usize, check: impl Fn(&Project)) {
    let mend_and_check = |project: Project| {
        project.run("list").ok();
        let entries = journal(&project);
        assert!(!entries.iter().any(|name| name.ends_with(".pending") || name.ends_with(".undoing")), "{entries:?}");
        check(&project);
    };
    for step in first.. {
        println!("step {step}");
        let project = prepare();
        let Some(run) = Paused::after(&project, line, earlier, step) else {
            return assert!(step > first + 3, "`{line}` ended before step {step}");
        };
        run.kill();
        mend_and_check(project);

        for failure in ["error", "full"] {
            let project = prepare();
            fault::run(&project, line, &format!("{earlier},{step}:{failure}")).exits(2).says("storage");
            mend_and_check(project);
        }
    }
}

/// Checks that a project is on one side of `line`, and can still be taken to the other.
fn either_side(prepare: impl Fn() -> Project, line: &str) -> impl Fn(&Project) {
    let model = prepare();
    let old = model.tree();
    model.run(line).ok();
    let new = model.tree();
    assert_ne!(old, new);
    move |project| {
        let (line, other) = if project.tree() == new { ("undo", &old) } else { (line, &new) };
        if line != "undo" {
            project.assert_tree(&old);
        }
        project.run(line).ok();
        project.assert_tree(other);
    }
}

/// Checks that an undo has happened wholly, or not at all and can still be made.
fn undone(new: Tree, old: Tree) -> impl Fn(&Project) {
    move |project| {
        if project.tree() == new {
            project.run("undo").ok();
        }
        project.assert_tree(&old);
        assert_eq!(journal(project), [""; 0]);
    }
}

#[test]
fn a_broken_write_ends_wholly_old_or_wholly_new() {
    break_each_step(outdated, "upgrade", "", 1, either_side(outdated, "upgrade"));
}

#[test]
fn a_broken_deletion_ends_wholly_old_or_wholly_new() {
    let service = |name: &str| {
        let origin = "source  = \"kbst.xyz/catalog/nginx/kustomization\"\n  version = \"1.7.0-kbst.0\"";
        (format!("{name}.tf"), format!("module \"{name}\" {{\n  {origin}\n}}\n"))
    };
    let prepare = || Project::with([("a.tf".to_owned(), cluster("a")), service("one"), service("two")]);
    let line = "catalog remove nginx";
    break_each_step(prepare, line, "", 1, either_side(prepare, line));
}

#[test]
fn a_write_that_fails_once_is_taken_back_before_the_command_ends() {
    let old = outdated().tree();
    for step in 1..=fault::count_steps(outdated, "upgrade") {
        let project = outdated();
        fault::run(&project, "upgrade", &format!("{step}:error")).exits(2);
        project.assert_tree(&old);
        assert_eq!(journal(&project), [""; 0], "step {step}");
    }
}

#[test]
fn a_broken_rollback_ends_wholly_old_or_wholly_new() {
    let last = fault::count_steps(outdated, "upgrade");
    break_each_step(outdated, "upgrade", &format!("{last}:error"), last + 1, either_side(outdated, "upgrade"));
}

#[test]
fn a_broken_undo_is_finished_or_was_never_begun() {
    break_each_step(upgraded, "undo", "", 1, undone(upgraded().tree(), outdated().tree()));
}

#[test]
fn a_broken_undo_of_created_and_deleted_files_is_finished_or_was_never_begun() {
    let prepare = || stored::written("done");
    let undone = undone(prepare().tree(), stored::before());
    break_each_step(prepare, "undo", "", 1, |project| {
        undone(project);
        assert_eq!(super::mode(project, "old/gone.sh"), 0o750);
        assert!(!project.path("new").exists());
    });
}

#[test]
fn a_broken_recovery_is_taken_up_again() {
    let half_written = || {
        let project = stored::written("pending");
        project.write("shrinks.txt", "six\n, five\r\n");
        project
    };
    let old = stored::before();
    break_each_step(half_written, "list", "", 1, |project| project.assert_tree(&old));
}
