//! One file of a repository, and the place of a node in it.

use std::io::Read;
use std::ops::Deref;
use std::path::Path;
use std::sync::OnceLock;

use crate::error::{Error, Place, Result};
use crate::limits;
use crate::syntax::{Dialect, Document, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// `.tf`, `.tofu` and their JSON forms.
    Configuration(Dialect),
    /// `.tfvars` and its JSON form.
    Variables(Dialect),
    Other,
}

impl FileKind {
    /// By Terraform's rules, in which letter case counts and hidden configuration is not loaded.
    pub fn of(name: &str) -> Self {
        let (stem, is_json) = name.strip_suffix(".json").map_or((name, false), |stem| (stem, true));
        match stem.rsplit_once('.').map(|(_, extension)| extension) {
            Some("tf" | "tofu") if !name.starts_with('.') => {
                Self::Configuration(if is_json { Dialect::JsonConfiguration } else { Dialect::Hcl })
            }
            Some("tfvars") => Self::Variables(if is_json { Dialect::JsonValues } else { Dialect::Hcl }),
            _ => Self::Other,
        }
    }
}

/// Whether a symbolic link leads to a file, and where the file lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Link {
    #[default]
    None,
    Inside,
    Outside,
}

#[derive(Debug)]
pub struct File {
    pub id: FileId,
    /// With links resolved, unless they leave the root.
    pub path: String,
    pub kind: FileKind,
    pub document: Document,
    pub(super) link: Link,
    pub(super) ignored: OnceLock<bool>,
    /// The offset of each line end, so that numbering every block of a large file stays linear.
    pub(super) line_ends: OnceLock<Vec<usize>>,
}

impl File {
    pub(super) fn parse(id: FileId, path: String, kind: FileKind, text: String) -> Result<Self> {
        let dialect = match kind {
            FileKind::Configuration(dialect) | FileKind::Variables(dialect) => dialect,
            FileKind::Other => Dialect::Text,
        };
        match Document::parse(dialect, text).and_then(Document::with_valid_names) {
            Ok(document) => Ok(Self {
                id,
                path,
                kind,
                document,
                link: Link::None,
                ignored: OnceLock::new(),
                line_ends: OnceLock::new(),
            }),
            Err((error, text)) => Err(Error::new(format!("syntax error: {}", error.message))
                .at(Place::new(&path, &text, error.offset..error.offset + 1))
                .help("correct the file, then run the command again")),
        }
    }

    /// The same file with another text.
    pub fn with_text(&self, text: String) -> Result<Self> {
        let file = Self::parse(self.id, self.path.clone(), self.kind, text)?;
        Ok(Self { link: self.link, ignored: self.ignored.clone(), ..file })
    }

    /// Whether this is a link to a file outside the root, which is read but never written.
    pub fn is_outside(&self) -> bool {
        self.link == Link::Outside
    }

    /// Whether a link leads here, which deleting the file would break.
    pub fn is_linked(&self) -> bool {
        self.link != Link::None
    }

    pub fn line(&self, span: &Span) -> usize {
        let ends = self.line_ends.get_or_init(|| memchr::memchr_iter(b'\n', self.text.as_bytes()).collect());
        ends.partition_point(|end| *end < span.start) + 1
    }

    /// `path:line`.
    pub fn position(&self, span: &Span) -> String {
        format!("{}:{}", self.path, self.line(span))
    }
}

impl Deref for File {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.document
    }
}

/// A node together with the file that it stands in.
#[derive(Debug)]
pub struct Located<'r, T> {
    pub file: &'r File,
    pub node: &'r T,
}

impl<T> Clone for Located<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Located<'_, T> {}

impl<'r, T> Located<'r, T> {
    /// Another node of the same file.
    pub fn with<U>(&self, node: &'r U) -> Located<'r, U> {
        Located { file: self.file, node }
    }
}

/// Reads the file at `path` from `root`, within the size limit.
pub fn read_bytes(root: &Path, path: &str) -> Result<Vec<u8>> {
    require_file(root, path)?;
    read_limited(root, path)
}

/// Opening a pipe would wait for a writer.
fn require_file(root: &Path, path: &str) -> Result<()> {
    if root.join(path).metadata().is_ok_and(|found| !found.is_file()) {
        return Err(Error::new(format!("cannot read {path}: it is not a regular file")).help("move it away"));
    }
    Ok(())
}

fn read_limited(root: &Path, path: &str) -> Result<Vec<u8>> {
    // Room for a usual file and the read that finds its end, which saves asking for its size.
    let mut bytes = Vec::with_capacity(4096);
    std::fs::File::open(root.join(path))
        .and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::io("read", path, error))?;
    if bytes.len() as u64 > limits::FILE_BYTES {
        let message = format!("{path} is larger than the limit of {} MiB", limits::FILE_BYTES >> 20);
        return Err(Error::new(message).help("split the file, or move it out of the directory"));
    }
    Ok(bytes.as_slice().to_vec())
}

/// Like [`read_bytes`], for UTF-8 text.
pub fn read_text(root: &Path, path: &str) -> Result<String> {
    require_file(root, path)?;
    read_stream(root, path)
}

/// Like [`read_text`], for a path that is known to be a file, or that the person may have made a pipe.
pub fn read_stream(root: &Path, path: &str) -> Result<String> {
    String::from_utf8(read_limited(root, path)?)
        .map_err(|error| Error::new(format!("{path} is not UTF-8 text: {error}")).help("save the file as UTF-8"))
}
