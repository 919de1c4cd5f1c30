//! Own starters, and merging what a starter changes.

mod gates;
mod manual;
mod merges;
mod own;
mod pins;
mod secrets;
mod versions;

use std::fs;

use crate::support::Project;

const TEAM: &str = "[[question]]\nname = \"team\"\nprompt = \"Team name\"\n";
const NOTES: &str = "one\ntwo\nthree\nfour\nfive\n";

/// A starter that asks for `team`, with `files` below `files/`.
fn starter(files: &[(&str, &str)]) -> Project {
    let starter = Project::with(files.iter().map(|(path, text)| (format!("files/{path}"), text)));
    starter.write("starter.toml", TEAM);
    starter
}

fn path(starter: &Project) -> String {
    starter.root().display().to_string()
}

fn url(starter: &Project) -> String {
    format!("file://{}", path(starter))
}

#[track_caller]
fn scaffolded(source: &str) -> Project {
    let project = Project::new();
    project.run(&format!("new {source} . --set team=shop")).ok();
    project
}

fn release(starter: &Project, tag: &str) {
    starter.commit().tool(&format!("git tag {tag}"));
}

#[track_caller]
fn replace(project: &Project, path: &str, old: &str, new: &str) {
    let text = project.read(path);
    assert!(text.contains(old), "no {old:?} in:\n{text}");
    project.write(path, text.replace(old, new));
}

fn remove(project: &Project, path: &str) {
    fs::remove_file(project.path(path)).unwrap();
}

/// Asserts that `upgrade` has nothing left to do.
#[track_caller]
fn assert_settled(project: &Project) {
    let before = project.tree();
    project.run("upgrade --check").ok();
    project.run("upgrade").ok();
    project.assert_tree(&before);
}
