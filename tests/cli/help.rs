//! What describes the commands: `--help`, the man pages and the commands page.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::{env, fs};

use clap::{Arg, Command};

use crate::support::{Project, Run, manual};

/// A visible command, the words that lead to it, and the arguments that it does not inherit.
struct Visible {
    path: Vec<String>,
    command: Command,
    own: Vec<Arg>,
}

fn visible() -> Vec<Visible> {
    fn walk(path: Vec<String>, command: &Command, inherited: &[&Arg], found: &mut Vec<Visible>) {
        let own = command.get_arguments().filter(|it| !it.is_hide_set() && it.get_id() != "help");
        let own = own.filter(|it| inherited.iter().all(|other| other.get_id() != it.get_id()));
        found.push(Visible { path: path.clone(), command: command.clone(), own: own.cloned().collect() });
        let globals: Vec<&Arg> = command.get_arguments().filter(|it| it.is_global_set()).collect();
        for child in command.get_subcommands().filter(|it| !it.is_hide_set()) {
            walk([&path[..], &[child.get_name().to_owned()]].concat(), child, &globals, found);
        }
    }
    let mut root = stackwright::cli::command().disable_help_subcommand(true);
    root.build();
    let mut found = Vec::new();
    walk(Vec::new(), &root, &[], &mut found);
    found
}

#[test]
fn every_help_fits_80_columns_and_has_examples_that_parse() {
    let project = Project::new();
    let mut faults = Vec::new();
    for Visible { path, .. } in visible() {
        for flag in ["-h", "--help"] {
            let line = format!("{} {flag}", path.join(" "));
            let help = Run::of(project.command(&line).env("COLUMNS", "80")).ok().stdout;
            let mut fault = |text: String| faults.push(format!("{line}: {text}"));
            help.lines().filter(|it| it.chars().count() > 80).for_each(|it| fault(format!("too wide: {it}")));

            let examples = help.split_once("\nExample").and_then(|(_, rest)| rest.split_once(":\n"));
            let examples = manual::lines(examples.map_or("", |(_, examples)| examples));
            if examples.is_empty() {
                fault("no example".to_owned());
            }
            for example in examples {
                match manual::invocations(&example).first().map(|words| manual::mistake(words)) {
                    None => fault(format!("not a command, or wrapped: {example}")),
                    Some(Some(mistake)) => fault(format!("{example}: {mistake}")),
                    Some(None) => {}
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_command_gets_a_man_page() {
    let project = Project::new();
    project.run("man share/man1").ok();

    let name = |it: Visible| format!("share/man1/{}.1", [&["stackwright".to_owned()], &it.path[..]].concat().join("-"));
    let mut expected: Vec<String> = visible().into_iter().map(name).collect();
    expected.sort();
    assert_eq!(project.tree().into_keys().collect::<Vec<_>>(), expected);
    assert!(project.read("share/man1/stackwright-upgrade.1").contains(r"\-\-accept"));
    project.refuses("man share/man1/stackwright.1", "cannot write to");
}

#[test]
fn the_commands_page_is_in_step_with_the_code() {
    const PAGE: &str = "docs/commands.md";
    let page = manual::read(PAGE);
    let (introduction, _) = page.split_once("-->\n").unwrap();
    let expected = format!("{introduction}-->\n{}", reference());
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(manual::path(PAGE), &expected).unwrap();
    }
    assert!(manual::read(PAGE) == expected, "run: UPDATE_DOCS=1 cargo test --test cli commands_page");
}

fn reference() -> String {
    let mut text = String::new();
    let mut first_with_flags: HashMap<String, String> = HashMap::new();
    for Visible { path, command, own } in visible() {
        let name = path.join(" ");
        let (arguments, flags): (Vec<&Arg>, Vec<&Arg>) = own.iter().partition(|it| it.is_positional());
        let usage: String = arguments.iter().map(|it| format!(" {}", spelling(it))).collect();
        let heading = if path.is_empty() { "Global flags".to_owned() } else { format!("`{name}{usage}`") };
        write!(text, "\n{} {heading}\n", if path.len() > 1 { "###" } else { "##" }).unwrap();

        let mut rows: String = arguments.into_iter().map(row).collect();
        if !path.is_empty() {
            write!(text, "\n{}.", command.get_about().unwrap()).unwrap();
            text.extend(command.get_visible_aliases().map(|alias| format!(" Also spelt `{alias}`.")));
        }
        let flag_rows: String = flags.iter().copied().map(row).collect();
        match first_with_flags.entry(flag_rows.clone()).or_insert(name.clone()) {
            first if *first != name && flags.len() > 2 => write!(text, " Takes the flags of `{first}`.").unwrap(),
            _ => rows.push_str(&flag_rows),
        }
        if !path.is_empty() {
            text.push('\n');
        }
        if !rows.is_empty() {
            write!(text, "\n| Argument | Meaning |\n| --- | --- |\n{rows}").unwrap();
        }
    }
    text
}

fn spelling(argument: &Arg) -> String {
    let short = argument.get_short().map(|short| format!("-{short}, ")).unwrap_or_default();
    format!("{short}{argument}").replace(['<', '>'], "")
}

fn row(argument: &Arg) -> String {
    let mut meaning = argument.get_help().unwrap_or_else(|| panic!("{argument} has no help")).to_string();
    if argument.get_action().takes_values() {
        let choices: Vec<String> = argument.get_possible_values().iter().map(|it| it.get_name().to_owned()).collect();
        meaning.extend((!choices.is_empty()).then(|| format!(" [one of: {}]", choices.join(", "))));
        meaning.extend(argument.get_default_values().iter().map(|it| format!(" [default: `{}`]", it.display())));
    }
    meaning.extend(argument.get_env().map(|name| format!(" [variable: `{}`]", name.display())));
    format!("| `{}` | {} |\n", spelling(argument).replace('|', r"\|"), meaning.replace('|', r"\|"))
}
