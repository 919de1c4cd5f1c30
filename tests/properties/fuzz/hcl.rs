//! The layout scanner, the splicer and the edit primitives, on files that no formatter has seen.

use proptest::prelude::*;
use proptest::sample::Index;
use stackwright::syntax::{Dialect, Document, Splice, layout, splice};

use super::mutated;
use crate::generate::operation::{bodies, entry_at, operation};
use crate::generate::seeded;

const FILES: &[&str] = &[
    "module \"a\" {\n  source = \"x\" # why\n  long_name = { b = 1, c = [2] }\n\n  d = {\n    e = 1, // f\n  }\n}\nz = 1\n",
    "a = <<-EOT\n  b = ${c}\n  }\n  EOT\nb { c = 1 }\n/* d = {\n*/\ne {\n}\n",
    "a = \"${f(\"}\", { b = 1 })} $${ \\\" %{if c}d%{endif}\"\r\nb {\r\n\tc = x == 1 ? {} : { \"k\" : 2 }\r\n}",
    "\u{feff}a = [for k, v in b : { (k) = v }]\nb \"é\" /* c */ {\n  d = (\n    1\n  )\n}\n",
];
const JSON: &[&str] =
    &[r#"{"module": {"a": [{"source": "x\u00e9", "b": "${c[0]} d"}]}, "//": null}"#, "{\n\"a\": [1e3, true, {}]}"];

fn parsed(dialect: Dialect, text: &str) -> Option<Document> {
    Document::parse(dialect, text.to_owned()).ok()
}

/// The keys and kinds of blocks at the top of `text`.
fn top_level(text: &str) -> Option<Vec<String>> {
    let body = parsed(Dialect::Hcl, text)?.body;
    let keys = body.entries.iter().map(|entry| entry.name().unwrap().to_owned());
    let mut names: Vec<String> = keys.chain(body.blocks.iter().map(|block| block.kind.clone())).collect();
    names.sort();
    Some(names)
}

/// The text of every string in `text`.
fn strings(text: &str) -> Option<Vec<String>> {
    let mut strings = Vec::new();
    parsed(Dialect::Hcl, text)?.body.walk(&mut |expr| strings.extend(expr.as_str().map(str::to_owned)));
    Some(strings)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn aligning_moves_only_blanks_and_none_in_a_string(text in mutated(FILES)) {
        let aligned = layout::align(&text);
        prop_assert_eq!(aligned.replace([' ', '\t'], ""), text.replace([' ', '\t'], ""));
        if let Some(before) = strings(&text) {
            prop_assert_eq!(strings(&aligned), Some(before));
            prop_assert_eq!(layout::align(&aligned), aligned);
        }
    }

    #[test]
    fn pieces_that_parse_say_what_the_whole_says(text in mutated(FILES)) {
        let pieces = layout::pieces(&text, 1);
        prop_assert_eq!(&pieces.concat(), &text);
        if let Some((whole, parts)) = top_level(&text).zip(pieces.into_iter().map(top_level).collect::<Option<Vec<_>>>()) {
            let mut joined = parts.concat();
            joined.sort();
            prop_assert_eq!(joined, whole);
        }
    }

    #[test]
    fn an_edit_leaves_a_file_that_parses(text in mutated(FILES), operation in operation(), place: Index) {
        let has_entries = |file: &Document| bodies(&file.body).iter().any(|body| !body.entries.is_empty());
        if let Some(file) = parsed(Dialect::Hcl, &text).filter(has_entries) {
            let (body, entry) = entry_at(&file, place);
            prop_assert!(text[file.with_comments(body, entry)].contains(text[entry.span()].trim_end()));
            let edited = layout::realign(&text, splice::apply(&text, &operation.splices(&file, place)).unwrap());
            prop_assert!(parsed(Dialect::Hcl, &edited).is_some(), "{:?}", edited);
        }
    }

    #[test]
    fn splices_apply_in_any_order_unless_they_overlap(text in mutated(FILES), ends: [Index; 4]) {
        let [a, b, c, d] = ends.map(|end| text.floor_char_boundary(end.index(text.len() + 1)));
        let (x, y) = (a.min(b)..a.max(b), c.min(d)..c.max(d));
        let [first, second] = [&x, &y].map(|span| Splice::replace(span.clone(), format!("{span:?}")));
        let result = splice::apply(&text, &[first.clone(), second.clone()]).ok();
        prop_assert_eq!(result.is_none(), x != y && x.start < y.end && y.start < x.end);
        prop_assert_eq!(result, splice::apply(&text, &[second, first]).ok());
    }

    #[test]
    fn every_span_in_json_is_a_json_value(text in mutated(JSON)) {
        if let Some(file) = parsed(Dialect::JsonConfiguration, &text) {
            file.body.walk(&mut |expr| {
                serde_json::from_str::<serde::de::IgnoredAny>(&text[expr.span.clone()]).unwrap();
            });
        }
    }
}
