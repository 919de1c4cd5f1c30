//! Finds the images that a CI or Compose file selects, by their keys and without reading it whole.

use std::collections::HashMap;

use super::image::Traced;
use super::{layout, span_of, without_bom};

/// The value of every key that names an image, outside comments and block scalars.
pub fn images(text: &str) -> Vec<Traced> {
    let mut images = Vec::new();
    // The keys that enclose the current line, with their columns.
    let mut parents: Vec<(usize, &str)> = Vec::new();
    let mut scalar_column = None;
    for line in without_bom(text).split(['\r', '\n']).filter(|line| !line.trim().is_empty()) {
        if scalar_column.is_some_and(|column| layout::indentation(line).len() > column) {
            continue;
        }
        scalar_column = None;
        let code = without_comment(line);
        let item = code.trim_start_matches([' ', '\t', '-']);
        let column = span_of(line, item).start;
        if opens_scalar(item) {
            scalar_column = Some(layout::indentation(line).len());
        }
        if item.is_empty() {
            continue;
        }
        parents.retain(|(parent, _)| *parent < column);
        let mut found = Vec::new();
        let parent = parents.last().map_or("", |(_, key)| key);
        match key_and_value(item) {
            Some((key, value)) if opens_scalar(value) && key != "image" => scalar_column = Some(column),
            Some((key, value)) if !item.starts_with('{') => {
                collect(parent, key, value, &mut found);
                parents.push((column, key));
            }
            _ => collect("", parent, item, &mut found),
        }
        images.extend(found.into_iter().map(|image| Traced::new(text, span_of(text, image)).expand(&HashMap::new())));
    }
    images
}

/// Whether `value` is the `|` or `>` of a block scalar, after any anchor or tag.
fn opens_scalar(value: &str) -> bool {
    value.split_whitespace().find(|word| !word.starts_with(['&', '!'])).is_some_and(|word| word.starts_with(['|', '>']))
}

fn collect<'a>(parent: &str, key: &str, value: &'a str, found: &mut Vec<&'a str>) {
    if value.starts_with(['{', '[']) {
        let mut enclosing = key;
        for item in value.split([',', '[']).flat_map(|part| part.split(" {")) {
            if let Some((inner, value)) = key_and_value(item.trim_start_matches([' ', '{'])) {
                found.extend(image_in(enclosing, inner, value.trim_end_matches([' ', '}', ']'])));
                enclosing = if value.is_empty() { inner } else { enclosing };
            }
        }
    } else {
        found.extend(image_in(parent, key, value));
    }
}

fn image_in<'a>(parent: &str, key: &str, value: &'a str) -> Option<&'a str> {
    let value = match value.strip_prefix('&') {
        Some(anchored) => anchored.split_once(' ')?.1.trim_start(),
        None => value,
    };
    let value = value.trim_matches(['"', '\'']);
    match (parent, key) {
        (_, "image" | "container") | ("image" | "services" | "steps", "name") => {
            Some(value.strip_prefix("docker://").unwrap_or(value))
        }
        (_, "uses") => value.strip_prefix("docker://"),
        _ => None,
    }
}

fn key_and_value(item: &str) -> Option<(&str, &str)> {
    let ends_key = |(at, _): &(usize, &str)| item[at + 1..].chars().next().is_none_or(char::is_whitespace);
    let (colon, _) = item.match_indices(':').find(ends_key)?;
    Some((item[..colon].trim().trim_matches(['"', '\'']), item[colon + 1..].trim()))
}

fn without_comment(line: &str) -> &str {
    let opens_comment = |(at, _): &(usize, &str)| line[..*at].chars().next_back().is_none_or(char::is_whitespace);
    line.match_indices('#').find(opens_comment).map_or(line, |(at, _)| &line[..at]).trim_end()
}
