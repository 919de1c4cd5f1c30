//! What the next command does about a change that was interrupted.

use std::fs;
use std::os::unix::fs::symlink;

use super::fault::Paused;
use super::{cluster, journal, outdated, stored, upgraded};
use crate::support::Project;

/// The step of `upgrade` at which the journal and the Dockerfile are written, and no other file.
pub const AFTER_THE_FIRST_FILE: usize = 6;

const PENDING: &str = ".stackwright/journal-000001.pending";

fn crashed() -> Project {
    let project = outdated();
    Paused::at(&project, "upgrade", AFTER_THE_FIRST_FILE).unwrap().kill();
    assert_ne!(project.read("Dockerfile"), outdated().read("Dockerfile"));
    assert_eq!(project.read("a.tf"), cluster("a"));
    project
}

#[test]
fn a_command_that_only_reads_restores_the_files_and_says_so() {
    for line in ["list", "list --json", "config a"] {
        let project = crashed();
        let run = project.run(line).ok();

        assert!(run.stderr.contains("Recovered from an interrupted `upgrade`"), "{run:?}");
        assert_eq!(run.stdout, outdated().run(line).stdout);
        project.assert_tree(&outdated().tree());
        project.run(line).never_says("Recovered");
    }
}

#[test]
fn the_same_command_recovers_and_then_makes_the_whole_change() {
    let project = crashed();
    project.run("upgrade").ok().says("Recovered");
    project.assert_tree(&upgraded().tree());

    project.run("undo").ok();
    project.assert_tree(&outdated().tree());
}

#[test]
fn a_change_whose_files_were_all_written_stands_and_can_be_undone() {
    let project = stored::written("pending");
    let new = project.tree();

    project.run("list").ok().says("it stands");
    project.assert_tree(&new);

    project.run("undo").ok();
    project.assert_tree(&stored::before());
}

#[test]
fn a_dry_run_reports_the_unfinished_change_and_leaves_it() {
    let project = crashed();
    let (files, entry) = (project.tree(), project.read(PENDING));

    for line in ["upgrade --dry-run", "upgrade --check", "undo --dry-run"] {
        project.run(line).says("An earlier change was interrupted");
        assert!(project.run(&format!("{line} --json")).ids("notes").contains(&"unfinished-change".to_owned()));
        project.assert_tree(&files);
        assert_eq!(project.read(PENDING), entry);
    }
}

#[test]
fn a_file_edited_after_the_crash_is_named_and_nothing_is_touched() {
    for path in ["Dockerfile", "a.tf"] {
        let project = crashed();
        let found = project.read(path);
        // The last two leave the file with a length that a torn write could have left.
        for edited in [format!("{found}# Mine.\n"), String::new(), found.replace("kube", "cube"), found.to_uppercase()]
        {
            project.write(path, edited);
            for line in ["list", "upgrade", "undo"] {
                project.refuses(line, &format!("edited since: {path}")).says(PENDING);
            }
        }

        project.write(path, found).run("list").ok();
        project.assert_tree(&outdated().tree());
    }
}

#[test]
fn a_file_deleted_after_the_crash_is_not_brought_back() {
    let project = crashed();
    fs::remove_file(project.path("Dockerfile")).unwrap();

    project.refuses("list", "edited since: Dockerfile");
}

#[test]
fn a_file_edited_during_the_recovery_is_kept_and_named() {
    let project = stored::written("undoing");
    let run = Paused::at(&project, "list", 1).unwrap();
    project.write("shrinks.txt", "mine\n");

    run.resume().exits(2).says("edited since: shrinks.txt");
    assert_eq!(project.read("shrinks.txt"), "mine\n");
}

#[test]
fn deleting_the_entry_keeps_every_file_as_it_is() {
    let project = crashed();
    let files = project.tree();
    fs::remove_file(project.path(PENDING)).unwrap();

    project.run("list").ok();
    project.assert_tree(&files);
}

#[test]
fn a_torn_file_is_mended() {
    let (short, long) = ("short\n".repeat(200), "much longer\n".repeat(200));
    let torn = [
        (Some(&short), &long, format!("{}{}", &long[..512], &short[512..])),
        (Some(&short), &long, long[..1536].to_owned()),
        (Some(&short), &long, format!("{}{}", &long[..2048], "\0".repeat(352))),
        (Some(&long), &short, format!("{short}{}", &long[short.len()..])),
        (Some(&long), &short, format!("{}{}{}", &long[..512], &short[512..1024], &long[1024..])),
        (None, &long, String::new()),
        (None, &long, long[..1024].to_owned()),
    ];
    for (old, new, found) in torn {
        let project = outdated();
        project.write("torn.txt", found).write(PENDING, stored::entry("torn.txt", old.map(String::as_str), new));

        project.run("list").ok().says("Recovered");
        assert_eq!(fs::read_to_string(project.path("torn.txt")).ok().as_ref(), old);
        assert_eq!(journal(&project), [""; 0]);
    }
}

#[test]
fn recovery_and_undo_touch_only_paths_inside_the_root() {
    for (state, line) in [("undoing", "list"), ("pending", "list"), ("done", "undo")] {
        let project = outdated();
        let (outside, in_git) = (project.outside("beside.txt"), project.path(".git/description"));
        project.write("../beside.txt", "new\n").write(".git/description", "new\n");
        symlink("..", project.path("up")).unwrap();
        symlink("../beside.txt", project.path("link.txt")).unwrap();

        for path in ["../beside.txt", outside.to_str().unwrap(), "up/beside.txt", "link.txt", ".git/description"] {
            project.write(&format!(".stackwright/journal-000001.{state}"), stored::entry(path, Some("old\n"), "new\n"));
            project.refuses(line, "outside the repository");
            assert_eq!([&outside, &in_git].map(|file| fs::read(file).unwrap()), [b"new\n"; 2], "{path}");
        }
    }
}

#[test]
fn an_entry_that_cannot_be_read_is_named_and_nothing_is_touched() {
    let whole = stored::entry("a.tf", Some("old\n"), "new\n");
    let unreadable = [
        ("", "damaged"),
        (&whole[..20], "damaged"),
        (&whole[..whole.len() - 1], "cut short"),
        ("{\"format\":2}\n", "newer stackwright"),
    ];
    for (entry, reason) in unreadable {
        outdated().write(PENDING, entry).refuses("upgrade", reason).says(PENDING);
    }
}
