//! Converts one value to its key's new type.

use serde_json::Value as Json;

use super::table::{Key, KeyType};
use crate::config::{Data, Value};
use crate::syntax::{Dialect, Document, literal, splice};

/// What a value becomes.
pub enum Conversion {
    /// It stays as it is written.
    Verbatim,
    Literal(Json),
    /// Its expression goes between these two.
    Wrapped(&'static str, &'static str),
}

/// The error says what is wrong with `value`, without showing it.
pub fn convert(key: &Key, value: &Value) -> Result<Conversion, &'static str> {
    if !value.is_known() {
        return match key.kind {
            KeyType::String | KeyType::Number | KeyType::Bool | KeyType::Any | KeyType::Object => {
                Ok(Conversion::Verbatim)
            }
            KeyType::List => Ok(Conversion::Wrapped("split(\",\", ", ")")),
            KeyType::CompactList | KeyType::OptionalList => Ok(Conversion::Wrapped("compact(split(\",\", ", "))")),
            KeyType::Map => Err("is not a literal, so it cannot be turned into a map"),
        };
    }
    let text = match (key.kind, &value.data) {
        (KeyType::Any | KeyType::Object, _) | (KeyType::Number, Data::Number(_)) | (KeyType::Bool, Data::Bool(_)) => {
            return Ok(Conversion::Verbatim);
        }
        _ => value.as_text().ok_or("is not a string, a number or a bool")?,
    };
    key.convert_text(text)
        .map(|converted| if converted.is_string() { Conversion::Verbatim } else { Conversion::Literal(converted) })
}

/// The expression `object` with `members` set in it and its comments kept, if it is a literal object.
pub fn with_members(object: &str, members: &serde_json::Map<String, Json>) -> Option<String> {
    const ASSIGNMENT: &str = "x = ";
    let document = Document::parse(Dialect::Hcl, format!("{ASSIGNMENT}{object}")).ok()?;
    let body = document.body.entries.first()?.value.as_object()?;
    let (mut splices, mut added) = (Vec::new(), Vec::new());
    for (name, value) in members {
        match body.get(name) {
            Some(old) => splices.push(document.replace(old, &literal::value(value))),
            None => added.push(literal::entry(name, &literal::value(value))),
        }
    }
    if !added.is_empty() {
        splices.extend(document.append(body, &added));
    }
    Some(splice::apply(&document.text, &splices).ok()?.split_off(ASSIGNMENT.len()))
}

impl Key {
    /// The string `text` in this key's new type. The error says what is wrong with it.
    pub fn convert_text(&self, text: &str) -> Result<Json, &'static str> {
        let list = |mut items: Vec<&str>| {
            if self.sort {
                items.sort_unstable();
            }
            Json::from(items)
        };
        Ok(match self.kind {
            KeyType::String | KeyType::Any | KeyType::Object => text.into(),
            KeyType::Number => text.parse::<serde_json::Number>().map_err(|_| "is not a number")?.into(),
            KeyType::Bool => match text {
                "true" | "1" => true.into(),
                "false" | "0" => false.into(),
                _ => return Err("is neither true nor false"),
            },
            KeyType::CompactList => list(text.split(',').filter(|item| !item.is_empty()).collect()),
            KeyType::OptionalList if text.is_empty() => list(Vec::new()),
            KeyType::List | KeyType::OptionalList if text.split(',').any(str::is_empty) => {
                return Err("has an empty item");
            }
            KeyType::List | KeyType::OptionalList => list(text.split(',').collect()),
            KeyType::Map => {
                let pairs =
                    text.split(',').filter_map(|item| item.split_once('=')).filter(|(_, value)| !value.contains('='));
                pairs.collect()
            }
        })
    }
}
