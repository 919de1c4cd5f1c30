//! Secret answers.

use super::*;

const SECRET: &str = "hunter2";
const TOKEN: &str = "[[question]]\nname = 'token'\nsecret = true\npattern = '[a-z0-9]+'\n";
const CONFIG: &str = "one\ntwo\ntoken {{ token }}\nloud {{ token | upper }}\n";

fn with_token(files: &[(&str, &str)], keys: &str) -> (Project, String) {
    let starter = starter(files);
    starter.write("starter.toml", format!("{TOKEN}{keys}"));
    let line = format!("new {} . --set token={SECRET}", path(&starter));
    (starter, line)
}

#[test]
fn a_secret_is_written_and_neither_shown_recorded_nor_committed() {
    let files = [("config.tera", CONFIG), (".env.tera", "{{ token }}"), (".gitignore", ".env\n*.log\n"), ("a.log", "")];
    let (_starter, line) = with_token(&files, "");
    let project = Project::new();

    project.refuses(&format!("{line}!"), "(secret) is not a valid answer").never_says(SECRET);
    project.run(&format!("{line} --dry-run")).ok().never_says(SECRET).never_says("HUNTER2");
    project.run(&line).ok().never_says(SECRET).says("not committed");

    assert_eq!(project.read("config"), "one\ntwo\ntoken hunter2\nloud HUNTER2\n");
    assert_eq!(project.tool("git ls-files").stdout, ".gitignore\nstackwright.lock\nstackwright.toml\n");
    assert!(!project.tool("git log -p").stdout.to_lowercase().contains(SECRET));
}

#[test]
fn a_starter_can_mean_a_secret_to_be_committed() {
    let (_starter, line) = with_token(&[("config.tera", CONFIG)], "commit = true\n");
    let project = Project::new();
    project.run(&line).ok();
    project.tool("git ls-files").says("config");
}

#[test]
fn no_error_name_or_default_gives_a_secret_away() {
    for (files, keys, message) in [
        (("a.tf.tera", "a = = {{ token | hcl }}"), "", "syntax error"),
        (("a.tera", "{% if token == 'hunter2' %}{{ throw(message=token) }}{% endif %}"), "", "cause is not shown"),
        (("{{ token }}", ""), "", "depends on a secret"),
        (("a", ""), "[[question]]\nname = 'url'\ndefault = '{{ token }}'\n", "the default of url"),
    ] {
        let (_starter, line) = with_token(&[files], keys);
        Project::new().refuses(&line, message).never_says(SECRET);
    }
}

#[test]
fn a_secret_is_needed_again_only_where_its_line_changes() {
    let (starter, line) = with_token(&[("config.tera", CONFIG)], "");
    let project = Project::new();
    project.run(&line).ok();

    replace(&starter, "files/config.tera", "two", "2");
    project.run("upgrade --dry-run").ok().never_says(SECRET);
    project.run("upgrade").ok();
    assert_eq!(project.read("config"), "one\n2\ntoken hunter2\nloud HUNTER2\n");

    replace(&starter, "files/config.tera", "token {{", "key {{");
    starter.write("files/more.tera", "{{ token }}\n");
    project.refuses("upgrade", "--set token=VALUE is required");
    project.run(&format!("upgrade --set token={SECRET} --dry-run")).ok().never_says(SECRET);
    project.run(&format!("upgrade --set token={SECRET}")).ok();

    assert_eq!([project.read("config"), project.read("more")], ["one\n2\nkey hunter2\nloud HUNTER2\n", "hunter2\n"]);
    assert!(!(project.read("stackwright.lock") + &project.read("stackwright.toml")).contains(SECRET));
    assert_settled(&project);
}

#[test]
fn a_renamed_secret_file_stays_private_and_out_of_the_diff_of_an_undo() {
    let (starter, line) = with_token(&[("config.tera", CONFIG)], "");
    let project = Project::new();
    project.run(&line).ok();
    let mode = |path| std::os::unix::fs::MetadataExt::mode(&project.path(path).metadata().unwrap()) & 0o777;
    assert_eq!(mode("config"), 0o600);

    fs::rename(starter.path("files/config.tera"), starter.path("files/settings.tera")).unwrap();
    project.run("upgrade").ok();

    assert_eq!(mode("settings"), 0o600);
    project.run("undo --dry-run").ok().says("config").says("settings").never_says(SECRET);
}

#[test]
fn a_syntax_error_in_a_secret_file_quotes_nothing() {
    let (_starter, line) = with_token(&[("main.tf.tera", "locals {\n  key = {{ token | hcl }}\n}\n")], "");
    let project = Project::new();
    project.run(&line).ok();
    replace(&project, "main.tf", "key =", "key = =");

    project.refuses("upgrade", "main.tf").never_says(SECRET);
}

#[test]
fn a_change_to_a_secret_file_waits_for_a_checkout_that_has_it() {
    let (starter, line) = with_token(&[("config.tera", CONFIG), ("notes", NOTES)], "");
    let project = Project::new();
    project.run(&line).ok();
    let config = project.read("config");
    remove(&project, "config");
    replace(&starter, "files/config.tera", "two", "2");
    replace(&starter, "files/notes", "two", "2");

    project.run("upgrade").ok().says("which is not here");
    assert_settled(&project);
    project.write("config", &config);
    project.run("upgrade").ok();

    assert_eq!([project.read("config"), project.read("notes")], [&*config, NOTES].map(|it| it.replace("two", "2")));
    assert_settled(&project);
}

#[test]
fn an_upgrade_says_that_it_replaces_no_secret() {
    let (_starter, line) = with_token(&[("config.tera", CONFIG)], "");
    let project = Project::new();
    project.run(&line).ok();
    let before = project.tree();

    project.run("upgrade --set token=other").ok().says("replaces no secret");

    project.assert_tree(&before);
}

#[test]
fn the_diff_of_a_new_repository_masks_what_a_secret_is_made_from() {
    let main = format!("locals {{\n  word = \"{SECRET}\"\n  key  = sensitive(local.word)\n}}\n");
    let starter = starter(&[("main.tf", &main)]);

    let run = Project::new().run(&format!("new {} . --set team=shop --dry-run", path(&starter))).ok();

    run.says("word = (secret)");
}
