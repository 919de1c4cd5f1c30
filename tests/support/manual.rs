//! The pages of the manual, and the command lines in them.

use std::fs;
use std::path::{Path, PathBuf};

pub fn path(page: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(page)
}

pub fn read(page: &str) -> String {
    fs::read_to_string(path(page)).unwrap()
}

/// The language and the text of each fenced block.
pub fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// The lines of a script, with each continued line made one.
pub fn lines(script: &str) -> Vec<String> {
    let joined = script.replace("\\\n", " ");
    joined.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

/// The words of each `stackwright` command in a line of shell.
pub fn invocations(line: &str) -> Vec<Vec<String>> {
    let line = line.strip_prefix("source <(").map_or(line, |rest| rest.trim_end_matches(')'));
    let words = shell_words::split(line).unwrap_or_else(|error| panic!("{line}: {error}"));
    let commands = words.split(|word| ["&&", "||", "|", ">", ">>"].contains(&word.as_str()));
    let commands = commands.map(|words| words.iter().skip_while(|word| word.contains('=')).cloned().collect());
    commands.filter(|words: &Vec<String>| words.first().is_some_and(|it| it == "stackwright")).collect()
}

/// What is wrong with a command's arguments.
pub fn mistake(words: &[String]) -> Option<clap::Error> {
    stackwright::cli::command().try_get_matches_from(words).err().filter(clap::Error::use_stderr)
}
