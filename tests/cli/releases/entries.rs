//! Runs each case through the binary, and holds the table to the data.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde_json::Value;

use super::cases::{Case, cases};
use super::data::{RELEASES, accept_all, position, tag};
use super::repository::{Repository, eks, kind, words};
use crate::support::Project;

/// Takes `repository` across the case's entry. Returns the files, and whether the entry was reported.
fn cross(case: &Case, repository: &Repository, start: Option<&str>) -> (Project, bool) {
    let at = position(&tag(case.release));
    let is_stop = RELEASES[at].ids("stop").any(|id| id == case.id);
    let from = if is_stop { at } else { at - 1 };
    let to = RELEASES[from + 1..].iter().find(|release| release.is_good()).map_or("next", |release| &release.tag);
    let project = repository.at(&start.map_or(RELEASES[from].tag.clone(), tag));
    let run = project.run(&format!("upgrade --json --to {to}{}", accept_all()));
    let is_reported = mentions(&run.json(), case.id);
    // These small repositories lack keys that next requires.
    run.exits(if to == "next" || case.refuses && is_reported { 3 } else { 0 });
    (project, is_reported)
}

fn mentions(report: &Value, id: &str) -> bool {
    match report {
        Value::Object(members) => {
            members.get("id").is_some_and(|it| it == id) || members.values().any(|it| mentions(it, id))
        }
        Value::Array(items) => items.iter().any(|it| mentions(it, id)),
        _ => false,
    }
}

#[test]
fn each_entry_applies_where_it_should() {
    cases().par_iter().for_each(|case| {
        let (project, is_reported) = cross(case, &case.applies, case.from);
        assert!(is_reported, "{} was not reported for {:?}", case.id, case.applies);
        let files = words(&project);
        assert!(case.writes.iter().all(|it| files.contains(it)), "{} should write {:?}: {files}", case.id, case.writes);
        assert!(!case.removes.iter().any(|it| files.contains(it)), "{} left {:?}: {files}", case.id, case.removes);
    });
}

#[test]
fn each_entry_spares_what_it_does_not_concern() {
    cases().par_iter().for_each(|case| {
        assert!(!cross(case, &case.spares, None).1, "{} was reported for {:?}", case.id, case.spares);
    });
}

#[test]
fn each_entry_in_the_data_has_a_case_and_each_patch_says_what_it_edits() {
    let cases = cases();
    let covered: BTreeSet<(String, &str)> = cases.iter().map(|case| (tag(case.release), case.id)).collect();
    let mut entries = BTreeSet::new();
    for release in RELEASES.iter() {
        let ids = ["patch", "gate", "stop", "note"].into_iter().flat_map(|kind| release.ids(kind));
        entries.extend(ids.map(|id| (release.tag.clone(), id)));
    }
    assert_eq!(entries.symmetric_difference(&covered).collect::<Vec<_>>(), [] as [&(String, &str); 0]);
    for case in cases {
        let is_patch = RELEASES[position(&tag(case.release))].ids("patch").any(|id| id == case.id);
        assert_eq!(is_patch, case.writes.len() + case.removes.len() > 0, "{}", case.id);
    }
}

#[test]
fn all_49_tags_are_known_and_those_with_an_image_name_their_terraform() {
    assert_eq!(RELEASES.len(), 49);
    let with_image = &RELEASES[position("v0.1.0-beta.2")..];
    assert!(with_image.iter().all(|release| release.document.contains_key("terraform")));
}

#[test]
fn a_bad_target_is_refused_with_the_tag_to_use() {
    let project = eks().at("v0.5.0-beta.0");
    for bad in ["0.6.0", "0.9.2", "0.9.3", "0.13.0", "0.14.0"] {
        project.refuses(&format!("upgrade --to v{bad}-beta.0"), &format!("use v{bad}-beta.1"));
    }
}

#[test]
fn a_kind_repository_does_not_come_to_rest_on_v0_7() {
    let project = kind().at("v0.6.0-beta.1");
    project.run("upgrade --accept applied-v0.6.0").exits(3).says("kind-recreate");
    assert!(project.read("main.tf").contains("v0.6.0-beta.1"));
    project.run("upgrade --accept applied-v0.6.0 --accept kind-recreate").exits(3);
    assert!(project.read("main.tf").contains("v0.9.4-beta.0"));
}
