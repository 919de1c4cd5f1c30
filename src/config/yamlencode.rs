//! Terraform's `yamlencode`, to the byte: in a ConfigMap, its text decides the hash in the name.

use serde_json::Value as Json;

/// Past this column, a quoted string continues on the next line at its next space.
const WIDTH: usize = 80;

pub fn yamlencode(value: &Json) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    let mut text = String::new();
    node(&mut text, &sorted, if value.is_string() { 2 } else { 0 });
    new_line(&mut text, 0);
    if matches!(value, Json::Null | Json::Bool(_) | Json::Number(_)) { text + "...\n" } else { text }
}

/// Continues the last line of `text` with `value`, whose further lines are indented by `indent`.
fn node(text: &mut String, value: &Json, indent: usize) {
    match value {
        Json::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                if index > 0 {
                    new_line(text, indent);
                }
                text.push_str("- ");
                node(text, item, indent + 2);
            }
        }
        Json::Object(members) if !members.is_empty() => {
            for (index, (key, value)) in members.iter().enumerate() {
                if index > 0 {
                    new_line(text, indent);
                }
                text.push_str(&format!("{}:", Json::from(key.as_str())));
                let inner = if value.is_array() { indent } else { indent + 2 };
                match value {
                    Json::Array(items) if !items.is_empty() => new_line(text, inner),
                    Json::Object(members) if !members.is_empty() => new_line(text, inner),
                    _ => text.push(' '),
                }
                node(text, value, inner);
            }
        }
        Json::String(string) if fits_a_block(string) => block(text, string, indent),
        Json::String(_) => folded(text, &value.to_string(), indent),
        _ => text.push_str(&value.to_string()),
    }
}

fn new_line(text: &mut String, indent: usize) {
    if !text.ends_with('\n') {
        text.push('\n');
    }
    text.push_str(&" ".repeat(indent));
}

fn fits_a_block(string: &str) -> bool {
    let has_trailing_space = string.contains(" \n") || string.ends_with(' ');
    string.contains('\n') && !has_trailing_space && !string.contains(|c: char| c.is_control() && c != '\n')
}

fn block(text: &mut String, string: &str, indent: usize) {
    let width = if string.starts_with([' ', '\n']) { "2" } else { "" };
    let chomping = match string.strip_suffix('\n') {
        None => "-",
        Some(rest) if rest.is_empty() || rest.ends_with('\n') => "+",
        Some(_) => "",
    };
    text.push_str(&format!("|{width}{chomping}\n"));
    for line in string.split_inclusive('\n') {
        if line != "\n" {
            new_line(text, indent);
        }
        text.push_str(line);
    }
}

fn folded(text: &mut String, quoted: &str, indent: usize) {
    let mut column = text.chars().rev().take_while(|character| *character != '\n').count();
    for (at, character) in quoted.char_indices() {
        let is_gap = character == ' ' && at > 1 && at < quoted.len() - 2 && !quoted[..at].ends_with(' ');
        if is_gap && column > WIDTH {
            let escape = if quoted[at + 1..].starts_with(' ') { "\\" } else { "" };
            new_line(text, indent);
            text.push_str(escape);
            column = indent + escape.len();
        } else {
            text.push(character);
            column += 1;
        }
    }
}
