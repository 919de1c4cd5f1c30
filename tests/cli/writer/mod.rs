//! All or nothing: what a change leaves behind when something goes wrong.

mod every_step;
pub mod fault;
mod recovery;
pub mod stored;

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt as _, PermissionsExt as _, symlink};

use self::fault::Paused;
use crate::support::samples::{NEW, OLD, configuration, module};
use crate::support::{Project, Tree};

/// Three files that `upgrade` edits, the last of them longer than a few sectors.
pub fn outdated() -> Project {
    let padding = "# Nothing but length.\n".repeat(200);
    Project::with([
        ("Dockerfile", format!("FROM kubestack/framework:{OLD}\n")),
        ("a.tf", cluster("a")),
        ("b.tf", format!("{}{padding}{}", cluster("b"), cluster("c"))),
    ])
}

pub fn cluster(name: &str) -> String {
    module(name, "aws/cluster", OLD, &configuration(&["name_prefix = \"shop\""], &[]))
}

pub fn upgraded() -> Project {
    let project = outdated();
    project.run("upgrade").ok();
    project
}

/// The names of the journal's files.
pub fn journal(project: &Project) -> Vec<String> {
    let names = fs::read_dir(project.path(".stackwright")).unwrap().map(|file| file.unwrap().file_name());
    names.map(|name| name.into_string().unwrap()).filter(|name| name.starts_with("journal")).collect()
}

pub fn mode(project: &Project, path: &str) -> u32 {
    project.path(path).metadata().unwrap().mode() & 0o777
}

pub fn set_mode(project: &Project, path: &str, mode: u32) {
    fs::set_permissions(project.path(path), Permissions::from_mode(mode)).unwrap();
}

pub fn with_file(mut tree: Tree, path: &str, text: &str) -> Tree {
    tree.insert(path.to_owned(), text.into());
    tree
}

#[test]
fn a_syntax_error_in_one_file_leaves_every_file_alone() {
    let project = outdated();
    project.write("z.tf", "locals {\n  a = = 1\n}\n");

    project.refuses("upgrade", "z.tf:2");
    assert!(!project.path(".stackwright").exists());
}

#[test]
fn a_read_only_file_stops_the_change_before_the_first_write() {
    let project = outdated();
    set_mode(&project, "b.tf", 0o444);

    project.refuses("upgrade", "b.tf is read-only");
    assert_eq!(mode(&project, "b.tf"), 0o444);
    assert!(!project.path(".stackwright").exists());
}

#[test]
fn a_journal_that_does_not_fit_on_the_disk_stops_the_change() {
    let project = outdated();

    fault::run_with_little_space(&project, "upgrade").exits(2).says("cannot write").says("journal");
    project.assert_tree(&outdated().tree());
    assert_eq!(journal(&project), [""; 0]);

    project.run("upgrade").ok();
    project.assert_tree(&upgraded().tree());
}

#[test]
fn a_second_run_is_refused_at_every_step_of_the_first() {
    let new = upgraded().tree();
    for step in 1..=fault::count_steps(outdated, "upgrade") {
        let project = outdated();
        let first = Paused::at(&project, "upgrade", step).unwrap();

        project.refuses("upgrade", "another stackwright run");
        project.refuses("undo", "another stackwright run");

        first.resume().ok();
        project.assert_tree(&new);
    }
}

#[test]
fn a_reader_does_not_roll_back_a_run_that_is_still_writing() {
    let project = outdated();
    let writing = Paused::at(&project, "upgrade", recovery::AFTER_THE_FIRST_FILE).unwrap();

    project.refuses("list", "another stackwright run");

    writing.resume().ok();
    project.assert_tree(&upgraded().tree());
}

#[test]
fn runs_that_start_together_make_the_change_once() {
    let project = outdated();
    let runs = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| project.run("upgrade"))).map(|run| run.join().unwrap())
    });

    assert!(runs.iter().all(|run| matches!(run.code, Some(0 | 2))), "{runs:?}");
    project.assert_tree(&upgraded().tree());
    assert_eq!(journal(&project), ["journal-000001.done"]);
}

#[test]
fn a_file_edited_between_reading_and_writing_is_kept_and_the_rest_is_taken_back() {
    let edited = format!("{}# Mine.\n", cluster("a"));
    let expected = with_file(outdated().tree(), "a.tf", &edited);
    for step in 1..=recovery::AFTER_THE_FIRST_FILE {
        let project = outdated();
        let run = Paused::at(&project, "upgrade", step).unwrap();
        project.write("a.tf", &edited);

        run.resume().exits(2).says("a.tf changed while the command ran");
        project.assert_tree(&expected);
        assert_eq!(journal(&project), [""; 0]);
    }
}

#[test]
fn a_file_deleted_between_reading_and_writing_stays_deleted() {
    let project = outdated();
    let run = Paused::at(&project, "upgrade", 1).unwrap();
    fs::remove_file(project.path("b.tf")).unwrap();
    let expected = project.tree();

    run.resume().exits(2).says("b.tf");
    project.assert_tree(&expected);
}

#[test]
fn only_its_owner_can_read_the_journal_and_git_does_not_see_it() {
    let project = outdated();
    project.commit().run("upgrade").ok();

    assert_eq!(mode(&project, ".stackwright/journal-000001.done"), 0o600);
    project.tool("git status --porcelain --untracked-files=all").says("a.tf").never_says(".stackwright");
}

#[test]
fn a_dry_run_and_a_run_with_nothing_to_do_leave_no_state() {
    let project = outdated();
    project.run("upgrade --dry-run").ok().says(NEW);
    project.run(&format!("upgrade --to {OLD}")).ok();
    project.run("undo").ok();

    project.assert_tree(&outdated().tree());
    assert!(!project.path(".stackwright").exists());
}

#[test]
fn modes_and_links_survive_a_change_and_its_undo() {
    let project = outdated();
    project.write("shared/cluster.hcl", cluster("linked"));
    symlink("shared/cluster.hcl", project.path("linked.tf")).unwrap();
    fs::hard_link(project.path("a.tf"), project.outside("same-as-a")).unwrap();
    set_mode(&project, "a.tf", 0o600);
    set_mode(&project, "Dockerfile", 0o755);
    let old = project.tree();

    for (line, release) in [("upgrade", NEW), ("undo", OLD)] {
        project.run(line).ok();
        assert_eq!([mode(&project, "a.tf"), mode(&project, "Dockerfile")], [0o600, 0o755]);
        assert_eq!(project.tree()["linked.tf"], b"-> shared/cluster.hcl");
        assert!(project.read("shared/cluster.hcl").contains(release));
        assert_eq!(fs::read_to_string(project.outside("same-as-a")).unwrap(), project.read("a.tf"));
    }
    project.assert_tree(&old);
}

#[test]
fn a_link_that_leads_out_of_the_root_is_not_written_through() {
    let project = outdated();
    fs::write(project.outside("other.tf"), cluster("other")).unwrap();
    symlink("../other.tf", project.path("other.tf")).unwrap();

    project.run("upgrade").says("other.tf");
    assert_eq!(fs::read_to_string(project.outside("other.tf")).unwrap(), cluster("other"));
}

#[test]
fn a_state_directory_that_is_a_link_is_refused() {
    let project = outdated();
    fs::create_dir(project.outside("elsewhere")).unwrap();
    symlink("../elsewhere", project.path(".stackwright")).unwrap();

    project.refuses("upgrade", "symbolic link");
    assert_eq!(fs::read_dir(project.outside("elsewhere")).unwrap().count(), 0);
}

#[test]
fn a_failure_among_files_written_in_parallel_takes_all_of_them_back() {
    let project = Project::with((0..120).map(|index| (format!("c{index}.tf"), cluster(&format!("c{index}")))));
    let old = project.tree();

    fault::run(&project, "upgrade", "150:error").exits(2);
    project.assert_tree(&old);

    project.run("upgrade").ok();
    project.run("undo").ok();
    project.assert_tree(&old);
}
