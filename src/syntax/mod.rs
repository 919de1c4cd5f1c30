//! The languages that stackwright reads and edits. Nothing here touches a file.

pub mod ast;
pub mod constraint;
pub mod dockerfile;
mod document;
mod edit;
mod hcl;
pub mod image;
mod json;
pub mod layout;
pub mod literal;
pub mod pipeline;
pub mod secret_reference;
pub mod source;
pub mod splice;
pub mod template;
pub mod toml;
pub mod version;
pub mod yaml;

pub use document::{Dialect, Document, SyntaxError};
pub use splice::Splice;

/// A range of bytes in a file's text, counting a byte order mark.
pub type Span = std::ops::Range<usize>;

/// `text` without a leading byte order mark.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Where `part`, a slice of `whole`, lies in it.
pub fn span_of(whole: &str, part: &str) -> Span {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}
