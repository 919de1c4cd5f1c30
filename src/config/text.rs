//! The Terraform functions that make text, over plain values, so that templates can call them too.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::Value as Json;
use sha2::{Digest as _, Sha256};

use super::yamlencode::yamlencode;
use crate::limits;

/// The result, unless the function, or this use of it, is not one that is known here, or the
/// result is larger than a file may be.
pub fn call(name: &str, arguments: &[Json]) -> Option<String> {
    // What repeats a text is measured first: it can square the size in one step.
    let fits = |times: usize, length: usize| (times.saturating_mul(length) as u64 <= limits::FILE_BYTES).then_some(());
    let result = match (name, arguments) {
        ("tostring", [value]) => text(value)?.into_owned(),
        ("lower", [value]) => text(value)?.to_lowercase(),
        ("upper", [value]) => text(value)?.to_uppercase(),
        ("trimspace", [value]) => text(value)?.trim().to_owned(),
        ("chomp", [value]) => text(value)?.trim_end_matches(['\r', '\n']).to_owned(),
        ("trimprefix", [value, prefix]) => {
            let value = text(value)?;
            value.strip_prefix(&*text(prefix)?).unwrap_or(&value).to_owned()
        }
        ("trimsuffix", [value, suffix]) => {
            let value = text(value)?;
            value.strip_suffix(&*text(suffix)?).unwrap_or(&value).to_owned()
        }
        ("join", [separator, list]) => {
            let (separator, items) = (text(separator)?, list.as_array()?);
            fits(items.len(), separator.len())?;
            items.iter().map(text).collect::<Option<Vec<_>>>()?.join(&*separator)
        }
        ("replace", [value, from, to]) => {
            let is_pattern = |from: &str| from.len() > 1 && from.starts_with('/') && from.ends_with('/');
            let (value, from, to) = (text(value)?, text(from).filter(|from| !is_pattern(from))?, text(to)?);
            fits(value.matches(&*from).count(), to.len())?;
            value.replace(&*from, &to)
        }
        ("indent", [width, value]) => {
            let width: u8 = text(width)?.parse().ok()?;
            fits(text(value)?.lines().count(), width.into())?;
            text(value)?.replace('\n', &format!("\n{}", " ".repeat(width.into())))
        }
        ("format", [pattern, values @ ..]) => format(&text(pattern)?, values)?,
        ("jsonencode", [value]) => jsonencode(value),
        ("yamlencode", [value]) => yamlencode(value),
        ("base64encode", [value]) => BASE64_STANDARD.encode(&*text(value)?),
        ("base64decode", [value]) => String::from_utf8(BASE64_STANDARD.decode(&*text(value)?).ok()?).ok()?,
        ("sha256", [value]) => hex::encode(Sha256::digest(&*text(value)?)),
        _ => return None,
    };
    fits(1, result.len()).map(|()| result)
}

fn text(value: &Json) -> Option<Cow<'_, str>> {
    match value {
        Json::String(text) => Some(text.into()),
        Json::Number(_) | Json::Bool(_) => Some(value.to_string().into()),
        _ => None,
    }
}

/// Only the verbs without flags or width.
fn format(pattern: &str, values: &[Json]) -> Option<String> {
    let (mut written, mut values, mut characters) = (String::new(), values.iter(), pattern.chars());
    while let Some(character) = characters.next() {
        if character != '%' {
            written.push(character);
            continue;
        }
        match characters.next()? {
            '%' => written.push('%'),
            's' | 'v' => written += &text(values.next()?)?,
            'd' => written += &text(values.next()?)?.parse::<i64>().ok()?.to_string(),
            'q' => written += &jsonencode(&text(values.next()?)?.into()),
            _ => return None,
        }
    }
    values.next().is_none().then_some(written)
}

/// Like Go's encoder, this sorts keys and escapes what is special in HTML.
fn jsonencode(value: &Json) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    let escape = |json: String, special: char| json.replace(special, &format!("\\u{:04x}", u32::from(special)));
    ['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(sorted.to_string(), escape)
}
