//! Errors that say what is wrong, where, and what to do next.

use std::ops::Range;
use std::path::Path;
use std::{fmt, io};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, worded for the person who ran the command.
#[derive(Clone, Debug)]
pub struct Error {
    pub message: String,
    pub place: Option<Box<Place>>,
    pub help: Option<String>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: None, help: None }
    }

    /// `cannot read a.tf: Permission denied`.
    pub fn io(verb: &str, path: impl AsRef<Path>, cause: io::Error) -> Self {
        let error = Self::new(format!("cannot {verb} {}: {cause}", path.as_ref().display()));
        match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
                error.help("free some space, then run the command again")
            }
            io::ErrorKind::NotFound => error.help("check the path"),
            _ => error.help("check the path and its permissions, then run the command again"),
        }
    }

    /// A broken invariant: our mistake, not the user's.
    pub fn bug(message: impl Into<String>) -> Self {
        Self::new(message).help("nothing was written; this is a bug in stackwright, please report it")
    }

    /// `no cluster is called "x"`, with the closest of `known` as the next step.
    pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let error = Self::new(format!("no {what} is called {name:?}"));
        match suggest(name, known.iter().copied()) {
            Some(closest) => error.help(format!("did you mean {closest}?")),
            None if known.is_empty() => error.help("there is none here; check --path"),
            None => error.help(format!("choose from {}", crate::note::abridged(&known))),
        }
    }

    pub fn at(mut self, place: Place) -> Self {
        self.place = Some(Box::new(place));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// A line in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: String,
    pub line: usize,
    /// Absent where the line may hold a secret.
    pub excerpt: Option<Excerpt>,
}

/// The text of a line, and the part of it that is meant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub text: String,
    pub mark: Range<usize>,
}

impl Place {
    /// The line of `text` on which `span` starts.
    pub fn new(file: &str, text: &str, span: Range<usize>) -> Self {
        let offset = text.floor_char_boundary(span.start);
        let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
        let line = text[start..].lines().next().unwrap_or_default();
        let within = |offset: usize| line.floor_char_boundary(offset.saturating_sub(start));
        Self {
            file: file.to_owned(),
            line: line_number(text, offset),
            excerpt: Some(Excerpt { text: line.to_owned(), mark: within(offset)..within(span.end.max(offset)) }),
        }
    }

    pub fn without_excerpt(self) -> Self {
        Self { excerpt: None, ..self }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_number(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count() + 1
}

/// The candidate that `typed` is most likely a misspelling of.
pub fn suggest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const ALIKE: f64 = 0.6;
    let typed = typed.to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let spelling = strsim::normalized_damerau_levenshtein(&typed, &candidate);
        let part = typed.len() >= 3 && candidate.contains(&typed);
        if part { spelling.max(ALIKE) } else { spelling }
    };
    candidates
        .into_iter()
        .map(|candidate| (likeness(candidate), candidate))
        .filter(|(likeness, _)| *likeness >= ALIKE)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}
