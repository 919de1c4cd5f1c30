//! Reads TOML into a type, with file, line and a suggestion for every mistake.

use serde::de::DeserializeOwned;

use crate::embedded;
use crate::error::{Error, Place, Result, suggest};

pub fn parse<T: DeserializeOwned>(path: &str, text: &str) -> Result<T> {
    // Only the TOML reader can place a mistake, so one in the JSON leads there too.
    if let Some(Ok(value)) = embedded::json(path, text).map(serde_json::from_str) {
        return Ok(value);
    }
    toml_edit::de::from_str(text).map_err(|error| {
        let message = error.message();
        // serde words it "unknown field `x`, expected one of `a`, `b`".
        let mut names = message.split('`').skip(1).step_by(2);
        let closest = names.next().filter(|_| message.starts_with("unknown")).and_then(|typed| suggest(typed, names));
        let help = closest.map_or("correct this line".to_owned(), |name| format!("did you mean {name}?"));
        Error::new(message).at(Place::new(path, text, error.span().unwrap_or_default())).help(help)
    })
}
