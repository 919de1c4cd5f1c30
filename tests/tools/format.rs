//! Our layout and literals against the real `tofu`, on generated files.

#[path = "../properties/generate/mod.rs"]
mod generate;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree as _;
use proptest::test_runner::TestRunner;
use regex_lite::Regex;
use stackwright::syntax::{layout, literal};

use self::generate::document::{awkward_text, document};
use self::generate::operation::operation;
use crate::support::Project;

fn samples<T>(strategy: impl Strategy<Value = T>) -> Vec<T> {
    let mut runner = TestRunner::new(generate::seeded());
    (0..runner.config().cases * 2).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

/// Each text as `tofu fmt` writes it.
fn formatted(texts: &[String]) -> Vec<String> {
    let name = |index: usize| format!("{index}.tf");
    let project = Project::with(texts.iter().enumerate().map(|(index, text)| (name(index), text)));
    project.tool("tofu fmt -no-color");
    (0..texts.len()).map(|index| project.read(&name(index))).collect()
}

fn accepted_files() -> Vec<String> {
    let files = (document(), prop_oneof![3 => Just("\n"), 1 => Just("\r\n")]);
    formatted(&samples(files.prop_map(|(text, newline)| layout::with_newline(&text, newline))))
}

/// Asserts that in each triple of input, ours and theirs the last two are equal, and shows the shortest that fails.
#[track_caller]
fn assert_agree(inputs: &[String], ours: &[String], theirs: &[String]) {
    let differing = (0..inputs.len()).filter(|index| ours[*index] != theirs[*index]);
    if let Some(index) = differing.min_by_key(|index| inputs[*index].len()) {
        panic!("from:\n{}\nwe write:\n{}\ntofu writes:\n{}", inputs[index], ours[index], theirs[index]);
    }
}

#[test]
fn align_puts_equals_signs_and_comments_where_tofu_fmt_does() {
    let padding = Regex::new(r"(\S) +([=#/])").unwrap();
    let accepted = accepted_files();
    let crooked: Vec<String> = accepted.iter().map(|text| padding.replace_all(text, "$1 $2").into_owned()).collect();
    assert_ne!(crooked, accepted);

    assert_agree(&crooked, &Vec::from_iter(crooked.iter().map(|text| layout::align(text))), &accepted);
}

#[test]
fn a_file_that_tofu_fmt_accepted_is_accepted_after_an_edit() {
    let accepted = accepted_files();
    let edits = accepted.iter().zip(samples((operation(), any::<Index>())));
    let edited: Vec<String> = edits.map(|(text, (operation, place))| operation.apply(text, place)).collect();

    assert_agree(&accepted, &edited, &formatted(&edited));
}

#[test]
fn tofu_reads_a_string_literal_as_the_text_it_was_made_from() {
    // Terraform normalises Unicode, which is not a matter of quoting.
    let texts = samples(awkward_text().prop_map(|text| text.replace(|c: char| !c.is_ascii(), "é")));
    let list = literal::list(texts.iter().map(|text| literal::string(text)));
    let project = Project::with([("main.tf", format!("output \"texts\" {{\n  value = {list}\n}}\n"))]);

    project.tool("tofu apply -auto-approve -no-color");
    let read: Vec<String> = serde_json::from_value(project.tool("tofu output -json texts").json()).unwrap();
    assert_agree(&texts, &texts, &read);
}
