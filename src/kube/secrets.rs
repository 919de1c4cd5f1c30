//! Keeps secret values out of what is shown.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::Value;

use crate::repo::MASK;
use crate::vendor::object::Object;

/// A shorter value counts only as a whole word, or `1` would mask half of every manifest.
const DISTINCTIVE: usize = 8;

/// The annotations in which a client repeats the whole object, with its data.
pub const LAST_APPLIED: [&str; 2] =
    ["kubectl.kubernetes.io/last-applied-configuration", "kustomization.kubestack.com/last-applied-config-gzip"];

/// Values that must not be shown. It has no `Debug`, which would show them.
#[derive(Clone, Default)]
pub struct Secrets {
    /// Masked wherever they turn up.
    anywhere: BTreeSet<String>,
    /// Masked in messages. In objects, their place in a Secret tells them apart.
    in_messages: BTreeSet<String>,
}

impl Secrets {
    /// Adds a value that may turn up in any object.
    pub fn hide(&mut self, value: &str) {
        self.anywhere.extend(spellings(value));
        // Indenting it changes the whole, but not its lines.
        self.anywhere.extend(value.lines().map(str::trim).filter(|line| line.len() >= DISTINCTIVE).map(str::to_owned));
    }

    /// Adds a value that only a message can give away.
    pub fn withhold(&mut self, value: &str) {
        self.in_messages.extend(spellings(value));
        self.in_messages.extend(value.lines().flat_map(spellings));
    }

    /// Withholds the data of `object`, if it is a Secret.
    pub fn withhold_data(&mut self, object: &Object) {
        for (field, value) in data_of(object) {
            self.withhold(value);
            if let Some(decoded) = decode(value).filter(|_| field == "data") {
                self.withhold(&decoded);
            }
        }
    }

    pub fn extend(&mut self, other: Self) {
        self.anywhere.extend(other.anywhere);
        self.in_messages.extend(other.in_messages);
    }

    /// A message without any secret value.
    pub fn scrub(&self, text: &str) -> String {
        without(text, self.anywhere.iter().chain(&self.in_messages)).unwrap_or_else(|| text.to_owned())
    }

    /// `object` without Secret data and hidden values.
    pub fn mask(&self, object: &Object) -> Object {
        let mut masked = object.0.clone();
        if !self.anywhere.is_empty() {
            each_scalar(&mut masked, &mut |scalar| {
                if let Some(text) = text_of(scalar).and_then(|text| without(&text, &self.anywhere)) {
                    *scalar = text.into();
                }
            });
        }
        if object.is_secret() {
            let copies = LAST_APPLIED.map(|key| format!("/metadata/annotations/{}", key.replace('/', "~1")));
            for pointer in ["/data", "/stringData"].into_iter().chain(copies.iter().map(String::as_str)) {
                masked.pointer_mut(pointer).into_iter().for_each(|it| each_scalar(it, &mut |it| *it = MASK.into()));
            }
        }
        Object(masked)
    }
}

/// Calls `visit` on each string, number and bool inside `value`.
pub fn each_scalar(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_scalar(item, visit)),
        Value::Object(members) => members.values_mut().for_each(|member| each_scalar(member, visit)),
        Value::Null => {}
        _ => visit(value),
    }
}

/// A string or a number as text.
pub fn text_of(scalar: &Value) -> Option<String> {
    scalar.as_str().map(str::to_owned).or_else(|| scalar.as_number().map(ToString::to_string))
}

/// The text that a value of a Secret's `data` stands for. Kustomize breaks long ones into lines.
pub fn decode(encoded: &str) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(encoded.replace(['\n', '\r'], "")).ok()?).ok()
}

fn data_of(object: &Object) -> impl Iterator<Item = (&'static str, &str)> {
    let fields = ["data", "stringData"].into_iter().filter(|_| object.is_secret());
    let maps = fields.filter_map(|field| Some((field, object.0[field].as_object()?)));
    maps.flat_map(|(field, map)| map.values().filter_map(move |value| Some((field, value.as_str()?))))
}

/// `value` as it is, in base64, and escaped as between quotes.
fn spellings(value: &str) -> impl Iterator<Item = String> + use<> {
    let quoted = Value::from(value.trim()).to_string();
    let all = [value.trim().to_owned(), BASE64_STANDARD.encode(value), quoted[1..quoted.len() - 1].to_owned()];
    (!value.trim().is_empty()).then_some(all).into_iter().flatten()
}

/// `text` with a mask for each run of `values`, which may overlap, or nothing if it holds none.
fn without<'a>(text: &str, values: impl IntoIterator<Item = &'a String>) -> Option<String> {
    let mut spans = Vec::new();
    for value in values {
        let stands_alone = |start: usize| {
            !text[..start].ends_with(char::is_alphanumeric)
                && !text[start + value.len()..].starts_with(char::is_alphanumeric)
        };
        let found = text.match_indices(value.as_str()).map(|(start, _)| start);
        let found = found.filter(|start| value.len() >= DISTINCTIVE || stands_alone(*start));
        spans.extend(found.map(|start| (start, start + value.len())));
    }
    spans.sort_unstable();
    let (mut masked, mut done) = (String::new(), 0);
    for (start, end) in spans {
        if start >= done {
            masked.extend([&text[done..start], MASK]);
        }
        done = done.max(end);
    }
    (done > 0).then(|| masked + &text[done..])
}
