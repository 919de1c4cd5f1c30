//! Reads TOML into a type, with file, line and a suggestion for every mistake.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned, Deserializer, MapAccess, Visitor};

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

/// Reads a table as `W` and converts it. With serde's `try_from`, a mistake in one table of a list
/// would be reported at the first.
pub fn checked_table<'de, W: DeserializeOwned, T: TryFrom<W, Error = String>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    struct Table<W, T>(PhantomData<(W, T)>);

    impl<'de, W: DeserializeOwned, T: TryFrom<W, Error = String>> Visitor<'de> for Table<W, T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a table")
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
            T::try_from(W::deserialize(MapAccessDeserializer::new(map))?).map_err(de::Error::custom)
        }
    }

    deserializer.deserialize_map(Table::<W, T>(PhantomData))
}
