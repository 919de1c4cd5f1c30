//! Terraform files in the shapes that people write.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use stackwright::syntax::layout;

/// Values that fit on a line, most of them with something that looks like syntax.
pub const SHORT_VALUES: &[&str] = &[
    "1",
    "null",
    "var.x",
    r#""a = b # c // d""#,
    r#""größe } {""#,
    r##""${join("}", ["#", "\""])}-$${x""##,
    "[1, 2]",
    "a == b ? c : d",
    "{ for k, v in var.m : k => v }",
];

pub const LONG_VALUES: &[&str] =
    &["[\n  1,\n  2,\n]", "merge(var.m, {\n  x = 1\n})", "<<EOT\nx = {\n\n# text\n\"\nEOT", "<<-EOT\n}\nEOT"];

#[derive(Clone, Debug)]
struct Item {
    /// Lines in front of it.
    above: &'static str,
    stem: &'static str,
    content: Content,
    comment: &'static str,
}

#[derive(Clone, Debug)]
enum Content {
    Value(&'static str),
    Block(Vec<Item>),
    OneLineBlock(Option<&'static str>),
    Object { items: Vec<Item>, comma: &'static str },
    OneLineObject { values: Vec<&'static str>, end: &'static str },
}

/// A file with LF and two spaces to a level, aligned. Every key and comment in it is unique.
pub fn document() -> impl Strategy<Value = String> {
    let one_line_object = (vec(select(SHORT_VALUES), 0..4), select(&["", ",", " /* c@ */"]))
        .prop_map(|(values, end)| Content::OneLineObject { values, end });
    let leaf = prop_oneof![
        3 => select(SHORT_VALUES).prop_map(Content::Value),
        1 => select(LONG_VALUES).prop_map(Content::Value),
        1 => one_line_object,
    ];
    let value = leaf.prop_recursive(2, 12, 3, |inner| {
        (items(inner), select(&["", ","])).prop_map(|(items, comma)| Content::Object { items, comma })
    });
    let one_line_block = proptest::option::of(select(SHORT_VALUES)).prop_map(Content::OneLineBlock);
    let member = prop_oneof![5 => value, 1 => one_line_block];
    let content = member.prop_recursive(2, 12, 3, |inner| items(inner).prop_map(Content::Block));
    items(content).prop_map(|items| {
        // The first block shows how the file is indented.
        let text = format!("first {{\n  # The first.\n  x = 1\n}}\n{}", lines(&items, "", ""));
        let numbered: String = text.split('@').enumerate().map(|(n, part)| format!("{n}_{part}")).collect();
        layout::align(&numbered["0_".len()..])
    })
}

fn items(content: impl Strategy<Value = Content>) -> impl Strategy<Value = Vec<Item>> {
    let above = select(&["", "", "", "\n", "# c@ = {\n", "\n// c@\n", "/* c@\n} = \" */\n"]);
    let comment = select(&["", "", "", " # c@", " // c@ }", " /* c@ */"]);
    let item = (above, select(&["a@", "long_name@", "größe@"]), content, comment);
    vec(item.prop_map(|(above, stem, content, comment)| Item { above, stem, content, comment }), 0..5)
}

fn lines(items: &[Item], indent: &str, comma: &str) -> String {
    let inner = format!("{indent}  ");
    let indented = |text: &str| layout::reindent(text, ("", "  "), (indent, "  "));
    let line = |Item { above, stem, content, comment }: &Item| {
        let rest = match content {
            Content::Value(value) if value.starts_with("<<") => format!("= {value}"),
            Content::Value(value) => format!("= {}{comma}{comment}", indented(value)),
            Content::Block(items) => format!("{{{comment}\n{}{indent}}}", lines(items, &inner, "")),
            Content::OneLineBlock(None) => format!("{{}}{comment}"),
            Content::OneLineBlock(Some(value)) => format!("{{ a@ = {value} }}{comment}"),
            Content::Object { items, comma: inside } => {
                format!("= {{\n{}{indent}}}{comma}{comment}", lines(items, &inner, inside))
            }
            Content::OneLineObject { values, .. } if values.is_empty() => format!("= {{}}{comma}{comment}"),
            Content::OneLineObject { values, end } => {
                let entries: Vec<String> = values.iter().map(|value| format!("a@ = {value}")).collect();
                format!("= {{ {}{end} }}{comma}{comment}", entries.join(", "))
            }
        };
        indented(&format!("\n{above}"))[1..].to_owned() + &format!("{indent}{stem} {rest}\n")
    };
    items.iter().map(line).collect()
}

/// Text made of what HCL gives a meaning to, and of any other character.
pub fn awkward_text() -> impl Strategy<Value = String> {
    let marks = ["$", "%", "{", "}", "${", "%{", "~", "\"", "\\", "\n", "\r", "\t", "#", "=", " ", "a", "for", "null"];
    let piece =
        prop_oneof![8 => select(marks.to_vec()).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    vec(piece, 0..7).prop_map(|pieces| pieces.concat())
}
