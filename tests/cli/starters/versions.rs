//! Starters in git, and the records of earlier releases.

use super::*;

/// A starter with two tags, and a repository from the first.
fn one_behind() -> (Project, Project) {
    let starter = starter(&[("notes", NOTES)]);
    release(&starter, "v1.9.0");
    replace(&starter, "files/notes", "five", "5");
    release(&starter, "v1.10.0");
    let project = scaffolded(&format!("{} --ref v1.9.0", url(&starter)));
    assert_eq!(project.read("notes"), NOTES);
    (starter, project)
}

#[test]
fn the_newest_version_tag_is_followed_and_its_commit_locked() {
    let (starter, project) = one_behind();
    let commit = starter.tool("git rev-parse HEAD").stdout;
    starter.write("files/notes", "untagged\n").commit();

    project.run("upgrade").ok().says("Upgraded starter from v1.9.0 to v1.10.0");

    assert_eq!(project.read("notes"), NOTES.replace("five", "5"));
    assert!(project.read("stackwright.lock").contains(&format!("commit = \"{}\"", commit.trim())));
    starter.tool("git tag -d v1.10.0");
    project.run("upgrade --check").ok().says("no tag as new as v1.10.0");
}

#[test]
fn without_tags_the_default_branch_is_followed_and_a_named_branch_always() {
    let starter = Project::with([("inside/starter.toml", TEAM), ("inside/files/a", "1\n")]);
    starter.commit();
    let project = scaffolded(&format!("{}//inside", url(&starter)));
    let on_branch = scaffolded(&format!("{}//inside --ref main", url(&starter)));

    starter.write("inside/files/a", "2\n").commit();
    project.run("upgrade").ok();
    starter.tool("git tag v1.0.0 HEAD~");
    on_branch.run("upgrade").ok();

    assert_eq!([project.read("a"), on_branch.read("a")], ["2\n", "2\n"]);
}

#[test]
fn a_shallow_clone_merges_though_the_old_starter_is_gone() {
    let (starter, project) = one_behind();
    replace(&project, "notes", "one", "mine");
    project.commit();
    fs::remove_dir_all(starter.path(".git")).unwrap();
    release(&starter, "v2.0.0");
    let clone = Project::new();
    clone.tool(&format!("git clone --quiet --depth 1 {} .", url(&project)));

    clone.run("upgrade").ok();

    assert_eq!(clone.read("notes"), "mine\ntwo\nthree\nfour\n5\n");
}

#[test]
fn a_starter_that_cannot_be_reached_is_an_error_that_loses_nothing() {
    let (starter, project) = one_behind();
    Project::new().refuses(&format!("new {} . --ref v3.0.0", url(&starter)), "cannot fetch");
    fs::remove_dir_all(starter.root()).unwrap();

    project.refuses("upgrade", &format!("cannot fetch {}", url(&starter))).says("without the starter");
}

#[test]
fn stored_files_of_format_1_open() {
    let project = Project::with([
        ("stackwright.toml", include_str!("stored/stackwright.toml")),
        ("stackwright.lock", include_str!("stored/stackwright.lock")),
        ("notes", "mine\ntwo\nshop\n"),
        ("logo", "\0"),
        (".starter/starter.toml", TEAM),
        (".starter/files/notes.tera", "one\ntwo\n{{ team }}\nfour\n"),
        (".starter/files/logo", "\0new"),
    ]);

    project.run("upgrade").ok();

    assert_eq!([project.read("notes"), project.read("logo")], ["mine\ntwo\nshop\nfour\n", "\0new"]);
    assert_eq!(project.read("stackwright.toml"), include_str!("stored/stackwright.toml"));
}

#[test]
fn without_the_lock_nothing_is_merged() {
    let (_starter, project) = one_behind();
    remove(&project, "stackwright.lock");

    assert_eq!(project.run("upgrade --json").ok().ids("notes"), ["starter-not-locked"]);

    assert_eq!(project.read("notes"), NOTES);
}
