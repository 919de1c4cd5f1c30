//! A mistake in the data gets its file, its line and what to do, even where the entry would not apply.

use super::{STAYS, acme, cluster, patch};

#[track_caller]
fn assert_refused(path: &str, text: &str, place: &str, words: &[&str]) {
    let project = acme("").and("main.tf", &cluster(STAYS, "")).project;
    let run = project.write(&format!("acme/{path}"), text).refuses("upgrade", place).says("help:");
    words.iter().fold(run, |run, word| run.says(word));
}

#[track_caller]
fn assert_refused_at(line: usize, release: &str, words: &[&str]) {
    assert_refused("releases/v1.0.0.toml", release, &format!("acme/releases/v1.0.0.toml:{line}"), words);
}

fn gate(keys: &str) -> String {
    format!("[[gate]]\nid = 'a'\ntext = 'b'\n{keys}\n")
}

#[test]
fn a_misspelt_word_gets_the_right_one() {
    assert_refused_at(2, "\n[[gaet]]\n", &["did you mean gate?"]);
    assert_refused_at(4, &gate("modul = 'a'"), &["did you mean module?"]);
    assert_refused_at(4, &gate("when = { at = 'a', equal = 1 }"), &["did you mean equals?"]);
    assert_refused_at(4, &patch("op = 'renam'"), &["did you mean rename?"]);
    assert_refused(
        "framework.toml",
        "name = 'a'\n[[pin]]\nimag = 'a'\n",
        "acme/framework.toml:3",
        &["did you mean image?"],
    );
    assert_refused(
        "keys/a.toml",
        "module = 'a'\n[keys]\na = { typ = 'list' }\n",
        "acme/keys/a.toml:3",
        &["did you mean type?"],
    );
}

#[test]
fn broken_toml_a_missing_key_and_a_wrong_type_get_their_line() {
    assert_refused_at(4, &gate("module = 'a"), &[]);
    assert_refused_at(2, "\n[[note]]\nid = 'a'\n", &["missing field `text`"]);
    assert_refused_at(4, &gate("refuse = 'yes'"), &["expected a boolean"]);
}

#[test]
fn an_operation_or_condition_with_the_wrong_keys_says_which_it_takes() {
    assert_refused_at(1, &patch("op = 'rename'\nat = 'a'"), &["takes `at` and `to`"]);
    assert_refused_at(1, &patch("op = 'delete'\nfile = 'a'\nvalue = 1"), &["takes `file`"]);
    let second = patch("op = 'remove'\nat = 'a'") + &patch("op = 'key'\nat = 'a'");
    assert_refused_at(6, &second, &["takes `at` and `by`"]);
    assert_refused_at(6, &gate("when = { any = [\n{ path_exists = 'a' },\n{ at = 'a' },\n] }"), &["a condition is"]);
    assert_refused_at(4, &gate("when = { at = 'a' }"), &["a condition is `at` with one of"]);
}

#[test]
fn a_bad_path_pattern_version_or_expression_is_named() {
    assert_refused_at(5, &patch("op = 'remove'\nat = ['a', 'b..c']"), &["\"b..c\" is not a path such as"]);
    assert_refused_at(4, &gate("when = { at = 'a', matches = '(' }"), &["\"(\" is not a regular expression"]);
    assert_refused_at(4, &gate("pipelines = '[a'"), &["is not a regular expression"]);
    assert_refused_at(3, "[[provider]]\nname = 'aws'\nversion = 'five'\n", &["is not a version constraint such as"]);
    assert_refused_at(1, &patch("op = 'set'\nat = 'a'\nexpression = '[1'"), &["is not HCL"]);
}

#[test]
fn a_bad_template_gets_its_line() {
    assert_refused_at(4, &gate("script = '{% for %}'"), &["correct the template"]);
    assert_refused_at(4, &gate("script = '{{ modules | hlc }}'"), &["hlc"]);
    assert_refused_at(4, &gate("script = '{% include \"gone.tera\" %}'"), &["gone.tera"]);
    assert_refused_at(4, &gate("script = '{{ module }}'"), &["did you mean modules?"]);
    assert_refused_at(6, &patch("op = 'set'\nat = 'a'\nexpression = '{{ argument.a }}'"), &["did you mean arguments?"]);
    assert_refused("templates/a.tera", "fine\n{{ a b }}\n", "a.tera:2", &["acme/templates"]);
}

#[test]
fn a_file_that_is_missing_or_misnamed_is_named() {
    assert_refused("releases/two.toml", "", "acme/releases/two.toml", &["name it like v1.2.3.toml"]);
    let project = acme("").and("stackwright.toml", "frameworks = [\"acm\"]\n").project;
    project.refuses("upgrade", "acm has no framework.toml");
    project.write("acm/framework.toml", super::FRAMEWORK).refuses("upgrade", "add releases/v1.0.0.toml");
}
