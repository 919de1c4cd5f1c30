//! `stackwright.toml`: the starter and its answers. People edit this file.

use std::path::Path;

use serde::Deserialize;
use toml_edit::{DocumentMut, Item, Table, Value, value};

use super::answer::{Answer, Answers};
use crate::error::{Error, Result};
use crate::repo;
use crate::syntax::toml;

pub const PATH: &str = "stackwright.toml";
const FORMAT: i64 = 1;
const HEADER: &str = "# The starter that this repository came from, and the answers it was given.\n";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub format: i64,
    pub starter: Option<StarterSettings>,
    pub check: CheckSettings,
    pub services: super::services::Services,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StarterSettings {
    pub source: String,
    #[serde(default)]
    pub answers: Answers,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CheckSettings {
    /// The ids of the findings that are switched off.
    pub ignore: Vec<String>,
}

impl Settings {
    /// The settings of the repository at `root`. It need not have any.
    pub fn read(root: &Path) -> Result<Self> {
        if !root.join(PATH).exists() {
            return Ok(Self::default());
        }
        let text = repo::read_text(root, PATH)?;
        check_format(PATH, &text, FORMAT)?;
        toml::parse(PATH, &text)
    }
}

/// Refuses a file from a later release before its unknown keys could be taken for mistakes.
pub(super) fn check_format(path: &str, text: &str, known: i64) -> Result<()> {
    #[derive(Deserialize)]
    struct Versioned {
        format: Option<i64>,
    }

    match toml::parse::<Versioned>(path, text)?.format {
        Some(format) if format != known => {
            Err(Error::new(format!("{path} has format {format}, and this stackwright reads format {known}"))
                .help("install a newer stackwright"))
        }
        _ => Ok(()),
    }
}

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
