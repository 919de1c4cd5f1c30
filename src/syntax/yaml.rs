//! YAML documents as JSON values, read and written the way Kubernetes does.
//!
//! That is YAML 1.1: a bare `yes` is a boolean, `0644` is octal, and of a repeated key the last
//! one counts. Comments and layout are not kept.

use serde_json::Value;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy};

use super::without_bom;
use crate::error::{Error, Place, Result};
use crate::limits;

/// Aliases can multiply a text, so its size alone is no bound.
const EXPANDED_BYTES: usize = 256 << 20;

/// The values that aliases may repeat beyond one for each byte, so that a short text is read or refused at once.
const REPEATED_VALUES: usize = 50_000;

/// The documents of `text` that are not empty. An error names `file` and the line, and quotes
/// nothing, since any line may hold a secret.
pub fn parse(file: &str, text: &str) -> Result<Vec<Value>> {
    // Whoever read the text has bounded its size, and with it these counts.
    let budget = serde_saphyr::budget! {
        max_documents: usize::MAX,
        max_events: usize::MAX,
        max_nodes: usize::MAX,
        max_aliases: usize::MAX,
        max_anchors: usize::MAX,
        max_merge_keys: usize::MAX,
        enforce_alias_anchor_ratio: false,
        max_total_scalar_bytes: EXPANDED_BYTES,
        max_depth: limits::NESTING,
    };
    let options = serde_saphyr::options! {
        budget: budget,
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: REPEATED_VALUES + text.len() },
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        legacy_octal_numbers: true,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        emit_comments: false,
        with_snippet: false,
    };
    serde_saphyr::from_str_multiple_with_options(without_bom(text), options).map_err(|error| unreadable(file, &error))
}

/// `documents` with `---` between them. A string that would read as anything else is quoted.
pub fn write(documents: &[Value]) -> Result<String> {
    let options = serde_saphyr::ser_options! { compact_list_indent: true, folded_wrap_chars: EXPANDED_BYTES };
    serde_saphyr::to_string_multiple_with_options(documents, options)
        .map_err(|_| Error::bug("a value cannot be written as YAML"))
}

/// `text` without a byte order mark, and with LF for each line break, which a lone CR is too.
pub fn with_lf(text: &str) -> String {
    without_bom(text).replace("\r\n", "\n").replace('\r', "\n")
}

/// `text` in pieces that each hold one document, from its `---` line on.
pub fn documents(text: &str) -> impl Iterator<Item = &str> {
    let is_marker = |at: &usize| text[at + "---".len()..].chars().next().is_none_or(char::is_whitespace);
    let ends = text.match_indices("\n---").map(|(at, _)| at + 1).filter(is_marker).chain([text.len()]);
    ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end)..end]))
}

/// Whether `document` is of the kind Secret and has a value in it, rather than leaving that to a controller.
pub fn is_secret_with_data(document: &Value) -> bool {
    let mut values = ["data", "stringData"].into_iter().filter_map(|field| document[field].as_object()).flatten();
    document["kind"] == "Secret" && values.any(|(_, value)| !value.is_null() && value != "")
}

// The library's own messages quote keys and values.
fn unreadable(file: &str, error: &serde_saphyr::Error) -> Error {
    use serde_saphyr::Error::{AliasReplayLimitExceeded, Budget, UnknownAnchor};
    let (problem, help) = match error.original_error() {
        Budget { breach: BudgetBreach::Depth { .. }, .. } => {
            (format!("nests deeper than the limit of {} levels", limits::NESTING), "flatten it")
        }
        Budget { .. } | AliasReplayLimitExceeded { .. } => {
            ("is too large once its aliases are expanded".to_owned(), "use fewer aliases, or split the file")
        }
        UnknownAnchor { .. } => ("has an alias without an anchor".to_owned(), "quote a value that starts with *"),
        _ => ("is not valid YAML".to_owned(), "check quotes, brackets and indentation, which takes spaces, not tabs"),
    };
    let failure = Error::new(format!("{file} {problem}")).help(help);
    match error.location() {
        Some(location) => failure.at(Place { file: file.to_owned(), line: location.line() as usize, excerpt: None }),
        None => failure,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn scalars_read_as_in_kubernetes() {
        let text = "\u{feff}a: [yes, Off, 'yes', 0644, 0x1f, 1_000, 1e3, ~, 2024-01-02, 1:30, 1.2.3]\r\n80: x\r\n80: z";
        let list = json!([true, false, "yes", 420, 31, 1000, 1000.0, null, "2024-01-02", "1:30", "1.2.3"]);
        assert_eq!(parse("f", text).unwrap(), [json!({ "a": list, "80": "z" })]);
    }

    #[test]
    fn strings_stay_strings_as_values_and_as_keys() {
        for text in ["yes", "on", "y", "N", "0644", "1e3", "1_000", "null", "", "2024-01-02", "<<"] {
            let written = write(&[json!({ text: text })]).unwrap();
            assert_eq!(written.replace('\'', "\""), format!("\"{text}\": \"{text}\"\n"));
        }
        for text in ["a\nb", " a\n\n", "a\r\nb\r\n", "\n", "a: b #c", "---\n", "\ta\n", &"word ".repeat(50)] {
            let documents = [json!({ "a": [text], "b": {}, "c": [] }), json!({ "a": text })];
            assert_eq!(parse("f", &write(&documents).unwrap()).unwrap(), documents);
        }
    }

    #[test]
    fn many_documents_are_read_and_empty_ones_dropped() {
        let text = format!("{}---\n{}", "# note\n".repeat(2000), "a: 1\n---\n---\n".repeat(2000));
        assert_eq!(parse("f", &text).unwrap().len(), 2000);
    }

    #[test]
    fn an_error_has_the_line_and_none_of_the_text() {
        let error = parse("f", "a: 1\nb: *hunter2\n").unwrap_err();
        assert_eq!(error.to_string(), "f:2: f has an alias without an anchor");
        assert!(!format!("{error:?}").contains("hunter2"));
    }

    #[test]
    fn aliases_may_repeat_more_in_a_longer_text() {
        let repeated = |times: usize| format!("a: &a [{}]\nb: [{}]\n", "x,".repeat(500), "*a,".repeat(times));
        assert!(parse("f", &repeated(90)).is_ok());
        assert!(parse("f", &repeated(120)).is_err());
        assert!(parse("f", &format!("{}c: {}", repeated(120), "y".repeat(20_000))).is_ok());
    }

    #[test]
    fn deep_nesting_and_alias_bombs_are_refused() {
        let deep = format!("{}{}", "[".repeat(100), "]".repeat(100));
        assert!(parse("f", &deep).unwrap_err().message.contains("64 levels"));
        let levels = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)));
        let bomb = format!("a0: &a0 x\n{}", levels.collect::<String>());
        assert!(parse("f", &bomb).unwrap_err().message.contains("aliases are expanded"));
    }
}
