//! The typed answers to a starter's questions.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// By the name of the question, in the order of asking.
pub type Answers = IndexMap<String, Answer>;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(untagged)]
pub enum Answer {
    Boolean(bool),
    Integer(i64),
    Text(String),
    List(Vec<String>),
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    String,
    Integer,
    Boolean,
    List,
}

impl Kind {
    /// Reads what a person typed. The error says what was expected.
    pub fn parse(self, text: &str) -> Result<Answer, &'static str> {
        match self {
            Self::String => Ok(Answer::Text(text.to_owned())),
            Self::Integer => text.parse().map(Answer::Integer).map_err(|_| "a whole number"),
            Self::Boolean => match text.to_lowercase().as_str() {
                "true" | "yes" => Ok(Answer::Boolean(true)),
                "false" | "no" => Ok(Answer::Boolean(false)),
                _ => Err("true or false"),
            },
            Self::List if text.is_empty() => Ok(Answer::List(Vec::new())),
            Self::List => Ok(Answer::List(text.split(',').map(|item| item.trim().to_owned()).collect())),
        }
    }
}

impl Answer {
    /// The items of a list, or any other answer as its only item.
    pub fn items(&self) -> Vec<String> {
        match self {
            Self::List(items) => items.clone(),
            other => vec![other.to_string()],
        }
    }
}

/// As a person would type it.
impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::List(items) => items.join(",").fmt(f),
        }
    }
}
