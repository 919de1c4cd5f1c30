//! Finds the images that a Dockerfile uses. Instructions that it does not know are passed over.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::image::Traced;
use super::{span_of, without_bom};

/// Every image in a `FROM`, a `--from=` or a `--mount=…,from=`, and the value of every `ARG`,
/// with arguments filled in.
pub fn images(text: &str) -> Vec<Traced> {
    let mut images = Vec::new();
    let mut arguments = HashMap::new();
    let mut in_stage = false;
    for instruction in instructions(text) {
        let mut words = instruction.text.split_whitespace();
        let keyword = words.next().unwrap_or_default().to_ascii_uppercase();
        match keyword.as_str() {
            "FROM" => {
                in_stage = true;
                let image = words.find(|word| !word.starts_with("--"));
                images.extend(image.map(|image| instruction.slice(image).expand(&arguments)));
            }
            "ARG" => {
                for (name, value) in words.filter_map(|word| word.split_once('=')) {
                    let value = instruction.slice(value).expand(&arguments);
                    // Only what is declared before the first stage reaches a FROM.
                    if !in_stage {
                        arguments.insert(name.to_owned(), value.clone());
                    }
                    if value.text.contains([':', '@']) {
                        images.push(value);
                    }
                }
            }
            "COPY" | "RUN" | "ONBUILD" => {
                let flags = words.skip(usize::from(keyword == "ONBUILD")).take_while(|word| word.starts_with("--"));
                let options =
                    flags.flat_map(|flag| flag.trim_start_matches("--mount=").trim_start_matches("--").split(','));
                let sources = options.filter_map(|option| option.strip_prefix("from="));
                images.extend(sources.map(|image| instruction.slice(image).expand(&arguments)));
            }
            _ => {}
        }
    }
    images
}

/// The instructions, with continued lines joined and without comments or heredoc bodies.
fn instructions(text: &str) -> Vec<Traced> {
    let escape = escape_character(text);
    let mut instructions = Vec::new();
    let mut current = Traced::default();
    let mut lines = without_bom(text).lines();
    // Where each line last stands, so that a `<<` that nothing closes costs no search.
    let last_at: LazyCell<HashMap<&str, usize>, _> =
        LazyCell::new(|| text.lines().map(|line| (line.trim_start_matches('\t'), span_of(text, line).start)).collect());
    while let Some(line) = lines.next() {
        if line.trim().is_empty() || line.trim_start().starts_with('#') {
            continue;
        }
        let continued = line.trim_end().strip_suffix(escape);
        current.push(&Traced::new(text, span_of(text, continued.unwrap_or(line))));
        if continued.is_none() {
            for delimiter in heredoc_delimiters(&current.text) {
                let next = lines.clone().next().map_or(text.len(), |line| span_of(text, line).start);
                if (*last_at).get(delimiter).is_some_and(|at| *at >= next) {
                    lines.find(|line| line.trim_start_matches('\t') == delimiter);
                }
            }
            instructions.push(std::mem::take(&mut current));
        }
    }
    instructions.push(current);
    instructions
}

/// The character that continues a line: `\`, unless a directive at the top says otherwise.
fn escape_character(text: &str) -> char {
    let mut directives = without_bom(text).lines().map_while(|line| line.trim().strip_prefix('#')?.split_once('='));
    let escape = directives.find(|(name, _)| name.trim().eq_ignore_ascii_case("escape"));
    if escape.is_some_and(|(_, value)| value.trim() == "`") { '`' } else { '\\' }
}

fn heredoc_delimiters(instruction: &str) -> impl Iterator<Item = &str> {
    instruction.split_whitespace().filter_map(|word| {
        let name = word.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix("<<")?;
        Some(name.trim_start_matches('-').trim_matches(['"', '\'']))
            .filter(|name| !name.is_empty() && !name.contains('<'))
    })
}
