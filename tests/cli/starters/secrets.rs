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
