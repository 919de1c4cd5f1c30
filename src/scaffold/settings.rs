//! `stackwright.toml`: the starter and its answers. People edit this file.

use std::path::Path;

use serde::Deserialize;
use toml_edit::{Array, Document, DocumentMut, Item, Table, Value, value};

use super::answer::{Answer, Answers};
use crate::change::{Draft, Edit};
use crate::error::{Error, Result};
use crate::repo;
use crate::syntax::{Splice, layout, toml};

pub const PATH: &str = "stackwright.toml";
/// Of this file and of the lock.
pub(super) const FORMAT: i64 = 1;
const HEADER: &str = "# The starter that this repository came from, and the answers it was given.\n";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub format: i64,
    /// Paths or git URLs of directories with a `framework.toml`.
    pub frameworks: Vec<String>,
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
pub fn render(starter: &str, answers: &Answers, frameworks: &[String]) -> String {
    let answers: Table = answers.iter().map(|(name, answer)| (name, toml_value(answer))).collect();
    let mut document = DocumentMut::new();
    document["format"] = value(FORMAT);
    if !frameworks.is_empty() {
        document["frameworks"] = value(Array::from_iter(frameworks));
    }
    document["starter"] =
        Item::Table(Table::from_iter([("source", value(starter)), ("answers", Item::Table(answers))]));
    format!("{HEADER}{document}")
}

/// Adds `frameworks`, and adds or replaces `answers`. Every comment stays.
pub fn record(draft: &mut Draft, answers: &Answers, frameworks: &[String]) -> Result<()> {
    super::tables::edit(draft, PATH, |document| {
        for (name, answer) in answers {
            let (slot, mut new) = (&mut document["starter"]["answers"][name], toml_value(answer));
            if let Some(old) = slot.as_value() {
                *new.decor_mut() = old.decor().clone();
            }
            *slot = value(new);
        }
        for location in frameworks {
            let list = document["frameworks"].or_insert(value(Array::new())).as_array_mut();
            if let Some(list) = list.filter(|list| list.iter().all(|known| known.as_str() != Some(location))) {
                list.push(location);
            }
        }
    })
}

/// Makes the recorded list `name` hold `items`. Those that it has keep their place and spelling,
/// and every comment stays.
pub fn set_list(draft: &mut Draft, name: &str, items: &[String]) -> Result<()> {
    let missing = || Error::bug(format!("{PATH} has no list {name}"));
    let file = draft.load(PATH)?.ok_or_else(missing)?;
    let document = Document::parse(file.text.as_str()).map_err(|_| missing())?;
    let span = document.get("starter").and_then(|it| it.get("answers")?.get(name)?.span()).ok_or_else(missing)?;
    let Ok(Value::Array(mut list)) = file.source(&span).parse() else { return Err(missing()) };

    let is_wanted = |value: &Value| items.iter().any(|item| value.as_str() == Some(item));
    for index in (0..list.len()).rev() {
        if !list.get(index).is_some_and(is_wanted) {
            remove_keeping_comments(&mut list, index);
        }
    }
    for item in items {
        if list.iter().all(|value| value.as_str() != Some(item)) {
            list.push(item);
        }
    }
    let text = layout::with_newline(&list.to_string(), file.newline());
    draft.edit([Edit::new(&file, Splice::replace(span, text))])
}

/// A comment after one item is stored with the next, so those of a removed item move on.
fn remove_keeping_comments(list: &mut Array, index: usize) {
    let raw = |text: Option<&toml_edit::RawString>| text.and_then(|it| it.as_str()).unwrap_or_default().to_owned();
    let removed = list.remove(index);
    let around = raw(removed.decor().prefix()) + &raw(removed.decor().suffix());
    if !around.contains('#') {
        return;
    }
    let followed_by = |next: String| {
        let continues_line = !next.trim_start_matches([' ', '\t', '\r']).starts_with('\n');
        format!("{}{next}", if continues_line { &around } else { around.trim_end() })
    };
    match list.get_mut(index).map(Value::decor_mut) {
        Some(next) => next.set_prefix(followed_by(raw(next.prefix()))),
        None => list.set_trailing(followed_by(raw(Some(list.trailing())))),
    }
}

fn toml_value(answer: &Answer) -> Value {
    match answer {
        Answer::Boolean(value) => (*value).into(),
        Answer::Integer(value) => (*value).into(),
        Answer::Text(text) => text.into(),
        Answer::List(items) => items.iter().collect(),
    }
}
