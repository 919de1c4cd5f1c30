//! An edit is a range and a text. Every other byte stays as it was.

use super::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Splice {
    pub span: Span,
    pub text: String,
}

impl Splice {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::replace(at..at, text)
    }

    pub fn delete(span: Span) -> Self {
        Self::replace(span, "")
    }
}

/// Two different splices claim the byte at this offset.
#[derive(Debug, PartialEq, Eq)]
pub struct Overlap(pub usize);

/// Applies `splices` in one pass. Equal ones count once, deletions may overlap each other, and
/// insertions at one point keep their order.
pub fn apply(text: &str, splices: &[Splice]) -> Result<String, Overlap> {
    let mut sorted: Vec<&Splice> = splices.iter().collect::<indexmap::IndexSet<_>>().into_iter().collect();
    sorted.sort_by_key(|splice| (splice.span.start, splice.span.end));

    let mut result = String::with_capacity(text.len() + 64);
    let (mut copied, mut deleting) = (0, false);
    for Splice { span, text: new } in sorted {
        match text.get(copied..span.start) {
            Some(kept) => result.push_str(kept),
            None if deleting && new.is_empty() => {}
            None => return Err(Overlap(span.start)),
        }
        result.push_str(new);
        (copied, deleting) = (copied.max(span.end), new.is_empty());
    }
    Ok(result + &text[copied..])
}
