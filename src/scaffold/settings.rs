//! `stackwright.toml`: the starter and its answers. People edit this file.

use toml_edit::{DocumentMut, Item, Table, Value, value};

use super::answer::{Answer, Answers};

pub const PATH: &str = "stackwright.toml";
const FORMAT: i64 = 1;
const HEADER: &str = "# The starter that this repository came from, and the answers it was given.\n";

/// The text of the file for a repository fresh from `starter`.
pub fn render(starter: &str, answers: &Answers) -> String {
    let answers: Table = answers.iter().map(|(name, answer)| (name, toml_value(answer))).collect();
    let mut document = DocumentMut::new();
    document["format"] = value(FORMAT);
    document["starter"] =
        Item::Table(Table::from_iter([("source", value(starter)), ("answers", Item::Table(answers))]));
    format!("{HEADER}{document}")
}

fn toml_value(answer: &Answer) -> Value {
    match answer {
        Answer::Boolean(value) => (*value).into(),
        Answer::Integer(value) => (*value).into(),
        Answer::Text(text) => text.into(),
        Answer::List(items) => items.iter().collect(),
    }
}
