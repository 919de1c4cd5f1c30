//! Container image references, with variables filled in and each byte traced to the file.

use std::collections::HashMap;

use super::Span;

/// Text put together from several places in a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Traced {
    pub text: String,
    /// For each byte of `text`, its offset in the file.
    offsets: Vec<usize>,
}

/// No image reference is this long, and variables that double each other must not grow on.
const LONGEST: usize = 4096;

impl Traced {
    pub fn new(file: &str, span: Span) -> Self {
        Self { text: file[span.clone()].to_owned(), offsets: span.collect() }
    }

    pub fn push(&mut self, other: &Self) {
        self.text.push_str(&other.text);
        self.offsets.extend(&other.offsets);
    }

    /// The piece that `part`, a slice of this text, covers.
    pub fn slice(&self, part: &str) -> Self {
        Self { text: part.to_owned(), offsets: self.offsets[super::span_of(&self.text, part)].to_vec() }
    }

    /// Where `part`, a slice of this text, stands in the file, if it stands there in one piece.
    pub fn span(&self, part: &str) -> Option<Span> {
        let offsets = &self.offsets[super::span_of(&self.text, part)];
        let start = *offsets.first()?;
        offsets.iter().copied().eq(start..start + part.len()).then(|| start..start + part.len())
    }

    /// The offset of the first byte.
    pub fn start(&self) -> usize {
        self.offsets.first().copied().unwrap_or_default()
    }

    pub fn draws_on(&self, span: &Span) -> bool {
        self.offsets.iter().any(|offset| span.contains(offset))
    }

    /// Drops quotes, and fills in `$NAME`, `${NAME}` and `${NAME:-default}`. A variable without a
    /// value stays as it is written.
    pub fn expand(&self, variables: &HashMap<String, Traced>) -> Self {
        let mut result = Self::default();
        let mut rest = self.text.as_str();
        while let Some(at) = rest.find(['$', '"', '\'']).filter(|_| result.text.len() < LONGEST) {
            result.push(&self.slice(&rest[..at]));
            rest = &rest[at..];
            let Some(after) = rest.strip_prefix('$') else {
                rest = &rest[1..];
                continue;
            };
            let (inner, length) = match after.strip_prefix('{').and_then(|braced| braced.split_once('}')) {
                Some((inner, _)) => (inner, inner.len() + 3),
                None => {
                    let name = after.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or(after);
                    (name, name.len() + 1)
                }
            };
            let (name, default) = inner.split_once('-').map_or((inner, None), |(name, default)| (name, Some(default)));
            match variables.get(name.trim_end_matches(':')).filter(|value| !value.text.is_empty()) {
                Some(value) => result.push(value),
                None => result.push(&self.slice(default.unwrap_or(&rest[..length]))),
            }
            rest = &rest[length..];
        }
        result.push(&self.slice(rest));
        result
    }
}

/// `name:tag@digest`, as slices of one text.
pub struct Image<'a> {
    pub name: &'a str,
    pub tag: Option<&'a str>,
    /// With its `@`.
    pub digest: Option<&'a str>,
}

impl<'a> Image<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (tagged, digest) = text.split_at(text.find('@').unwrap_or(text.len()));
        // A colon before the last slash belongs to a registry's port.
        let last_part = tagged.rfind('/').unwrap_or(0);
        let (name, tag) = match tagged[last_part..].find(':') {
            Some(colon) => (&tagged[..last_part + colon], Some(&tagged[last_part + colon + 1..])),
            None => (tagged, None),
        };
        Self { name, tag, digest: Some(digest).filter(|digest| !digest.is_empty()) }
    }

    /// Whether this is the image `name`, directly or through a registry or mirror.
    pub fn is(&self, name: &str) -> bool {
        let Some(prefix) = self.name.strip_suffix(name) else { return false };
        let host = prefix.split('/').next().unwrap_or_default();
        prefix.is_empty() || prefix.ends_with(['/', '}']) && (host == "localhost" || host.contains(['.', ':', '$']))
    }
}
