//! Writes values as HCL, so that text stays text.

use hcl::edit::Ident;
use serde_json::Value;

use super::layout::{self, INDENT};

/// A quoted string, with `${` and `%{` escaped.
pub fn string(text: &str) -> String {
    // Not `hcl-edit`'s quoting: it misses a marker that closely follows a `$` or `%`, as in `${a} $ ${b}`.
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' | '\n' | '\r' | '\t' => c.escape_default().to_string(),
        _ if c.is_control() => format!("\\u{:04X}", u32::from(c)),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>().replace("${", "$${").replace("%{", "%%{"))
}

pub fn is_identifier(name: &str) -> bool {
    Ident::try_new(name).is_ok()
}

/// An object key: bare where HCL reads it as that name.
pub fn key(name: &str) -> String {
    let is_keyword = matches!(name, "for" | "null" | "true" | "false");
    if is_identifier(name) && !is_keyword { name.to_owned() } else { string(name) }
}

/// `name = expression`.
pub fn entry(name: &str, expression: &str) -> String {
    format!("{} = {expression}", key(name))
}

/// `{`, then `items` one to a line and indented, then `}`.
pub fn braces(items: impl IntoIterator<Item = String>) -> String {
    let lines: String = items.into_iter().map(|item| format!("\n{item}")).collect();
    if lines.is_empty() {
        return "{}".to_owned();
    }
    layout::reindent(&format!("{{{lines}"), ("", INDENT), (INDENT, INDENT)) + "\n}"
}

pub fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

pub fn value(value: &Value) -> String {
    match value {
        Value::String(text) => string(text),
        Value::Array(items) => list(items.iter().map(self::value)),
        Value::Object(members) => braces(members.iter().map(|(name, member)| entry(name, &self::value(member)))),
        Value::Null | Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}
