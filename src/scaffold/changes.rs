//! What differs between two renderings of a starter, and what that does to each of the person's files.

use std::collections::{BTreeMap, HashSet};

use super::lock::Lock;
use super::merge::{self, OnConflict};
use super::tree::{Entry, Tree};
use crate::change::Draft;
use crate::error::Result;
use crate::repo::{self, File, paths};
use crate::syntax::layout;

/// Past this many pairs of a removed and an added file, only one with the same text counts as renamed.
const COMPARED_PAIRS: usize = 10_000;

/// One path that the starter adds, changes, renames or removes.
pub struct FileChange {
    /// Where the person has it. It differs from `path` after a rename.
    pub from: String,
    pub path: String,
    pub base: Option<Base>,
    pub theirs: Option<Entry>,
}

/// What the lock has of a path.
pub enum Base {
    Text(String),
    Fingerprint(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Untouched,
    Added,
    Merged,
    Renamed,
    Removed,
    /// The starter adds a path at which the person has something else.
    Taken,
    /// A link, which only `new` can write.
    Link,
    /// Both changed this line. The rest is merged.
    Conflict(usize),
    /// The lines merge, into something that Terraform cannot read.
    Unreadable,
    /// Both changed what has no lines to merge, or one changed what the other removed.
    Kept,
}

pub fn between(lock: &Lock, tree: &Tree, draft: &Draft) -> Vec<FileChange> {
    let base = |path: &str| {
        let text = lock.files.get(path).cloned().map(Base::Text);
        text.or_else(|| lock.others.get(path).cloned().map(Base::Fingerprint))
    };
    let mut gone: BTreeMap<&str, &str> = lock
        .files
        .iter()
        .filter(|(path, _)| !tree.contains_key(*path))
        .map(|(path, text)| (&**path, &**text))
        .collect();
    let is_new = |path: &str| !lock.files.contains_key(path) && !lock.others.contains_key(path);
    let is_few = gone.len() * tree.keys().filter(|path| is_new(path)).count() <= COMPARED_PAIRS;

    let mut changes = Vec::new();
    for (path, entry) in tree.iter().filter(|(path, entry)| !lock.holds(path, entry)) {
        let added = entry.text().filter(|_| is_new(path) && !draft.exists(path));
        let from = added.and_then(|text| closest(&gone, text, is_few)).unwrap_or(path);
        gone.remove(from);
        changes.push(FileChange {
            from: from.to_owned(),
            path: path.clone(),
            base: base(from),
            theirs: Some(entry.clone()),
        });
    }
    let others = lock.others.keys().filter(|path| !tree.contains_key(*path)).map(String::as_str);
    for path in gone.into_keys().chain(others) {
        changes.push(FileChange { from: path.to_owned(), path: path.to_owned(), base: base(path), theirs: None });
    }
    changes
}

/// The path among `gone` that `text` was renamed from: as in git, more than half of it is the same.
fn closest<'a>(gone: &BTreeMap<&'a str, &str>, text: &str, compares_lines: bool) -> Option<&'a str> {
    let same = gone.iter().find(|(_, old)| **old == text && !text.is_empty());
    if same.is_some() || !compares_lines {
        return same.map(|(path, _)| *path);
    }
    let lines: HashSet<&str> = text.lines().collect();
    let likeness = |old: &str| {
        let shared: usize = old.lines().filter(|line| lines.contains(line)).map(|line| line.len() + 1).sum();
        shared * 100 / old.len().max(text.len()).max(1)
    };
    gone.iter().map(|(path, old)| (likeness(old), *path)).max().filter(|(percent, _)| *percent > 50).map(|it| it.1)
}

impl FileChange {
    /// The old and the new text, if both sides have one.
    pub fn texts(&self) -> Option<(&str, &str)> {
        let Some(Base::Text(base)) = &self.base else { return None };
        Some((base, self.theirs.as_ref()?.text()?))
    }

    /// Makes the change in `draft`, as far as it does not conflict.
    pub fn apply(&self, draft: &mut Draft) -> Result<Outcome> {
        let on_disk = draft.repo().root().join(&self.from);
        match (&self.base, &self.theirs, draft.exists(&self.from)) {
            (Some(_), _, false) | (None, None, _) => Ok(Outcome::Untouched),
            (_, Some(Entry::Link(_)), _) => Ok(Outcome::Link),
            (None, Some(entry), false) => self.add(draft, entry).map(|()| Outcome::Added),
            (_, Some(Entry::Directory) | None, true) if on_disk.is_dir() => Ok(Outcome::Untouched),
            (_, Some(entry), true) if self.from == self.path && self.is_already(draft, entry) => Ok(Outcome::Untouched),
            (None, Some(_), true) => Ok(Outcome::Taken),
            (Some(_), _, true) if !on_disk.is_file() => Ok(Outcome::Kept),
            (Some(base), _, true) => match self.texts() {
                Some((base, theirs)) => self.merge(draft, base, theirs),
                None => self.replace(draft, base),
            },
        }
    }

    fn add(&self, draft: &mut Draft, entry: &Entry) -> Result<()> {
        let newline = draft.repo().newline_in(paths::parent(&self.path));
        match (entry, entry.text().filter(|text| newline != "\n" && !text.starts_with("#!"))) {
            (Entry::File { executable: false, .. }, Some(text)) => {
                draft.create(&self.path, layout::with_newline(text, newline))
            }
            _ => entry.create(draft, &self.path),
        }
    }

    fn is_already(&self, draft: &Draft, entry: &Entry) -> bool {
        let found = self.on_disk(draft);
        match found.as_ref().and_then(Entry::text).zip(entry.text()) {
            Some((ours, theirs)) => merge::is_same(ours, theirs),
            None => found.is_some_and(|found| found.fingerprint() == entry.fingerprint()),
        }
    }

    fn on_disk(&self, draft: &Draft) -> Option<Entry> {
        let root = draft.repo().root();
        let bytes = root.join(&self.from).is_file().then(|| repo::read_bytes(root, &self.from).ok())??;
        Some(Entry::File { bytes, executable: false })
    }

    fn merge(&self, draft: &mut Draft, base: &str, theirs: &str) -> Result<Outcome> {
        let Some(ours) = draft.load(&self.from)? else { return Ok(Outcome::Untouched) };
        let is_renamed = self.from != self.path;
        if is_renamed && self.is_linked(&ours) {
            return Ok(Outcome::Kept);
        }
        let (merged, conflict) = merge::merge_all(base, &ours.text, theirs, OnConflict::KeepOurs);
        let is_readable = ours.with_text(merged.clone()).is_ok();
        let text = if is_readable { merged } else { ours.text.clone() };
        let outcome = match conflict {
            Some(line) => Outcome::Conflict(line),
            None if !is_readable => Outcome::Unreadable,
            None if is_renamed => Outcome::Renamed,
            None if text == ours.text => Outcome::Untouched,
            None => Outcome::Merged,
        };
        if is_renamed {
            draft.delete([ours.id]);
            Entry::File { bytes: text.into_bytes(), executable: self.is_executable() }.create(draft, &self.path)?;
        } else {
            draft.write(&self.path, text)?;
        }
        Ok(outcome)
    }

    /// Replaces or removes a file whole, if the person has not changed it.
    fn replace(&self, draft: &mut Draft, base: &Base) -> Result<Outcome> {
        let parsed = draft.repo().file(&self.path).cloned();
        let found = match &parsed {
            Some(file) => Some(Entry::File { bytes: file.text.clone().into_bytes(), executable: false }),
            None => self.on_disk(draft),
        };
        let is_unchanged = found.is_some_and(|found| match base {
            Base::Text(base) => found.text().is_some_and(|ours| merge::is_same(ours, base)),
            Base::Fingerprint(base) => found.fingerprint() == *base,
        });
        let is_linked =
            draft.repo().root().join(&self.path).is_symlink() || parsed.as_ref().is_some_and(|it| it.is_linked());
        match (&self.theirs, parsed) {
            _ if !is_unchanged || is_linked => Ok(Outcome::Kept),
            (None, Some(file)) => {
                draft.delete([file.id]);
                Ok(Outcome::Removed)
            }
            (None, None) => draft.write_verbatim(&self.path, None, false).map(|()| Outcome::Removed),
            (Some(Entry::File { bytes, executable }), None) => {
                draft.write_verbatim(&self.path, Some(bytes.clone()), *executable).map(|()| Outcome::Merged)
            }
            (Some(_), _) => Ok(Outcome::Kept),
        }
    }

    /// Whether moving `file` would break a link, or move what the person's link leads to.
    fn is_linked(&self, file: &File) -> bool {
        file.is_linked() || file.path != self.from
    }

    fn is_executable(&self) -> bool {
        matches!(self.theirs, Some(Entry::File { executable: true, .. }))
    }

    /// Writes the markers for `outcome`. Terraform's parser fails on them, so no edit may follow.
    pub fn mark(&self, draft: &mut Draft, outcome: Outcome) -> Result<()> {
        let (base, theirs) = match (outcome, self.texts()) {
            (Outcome::Conflict(_), Some(texts)) => texts,
            // Without a base, all that differs is marked.
            (Outcome::Unreadable, Some((_, theirs))) => ("", theirs),
            _ => return Ok(()),
        };
        // A script that was renamed is not among the files that the draft can read back.
        let ours = draft.load(&self.path)?;
        let path = ours.as_ref().map_or(&self.path, |file| &file.path);
        let text = match &ours {
            Some(file) => file.text.clone(),
            None => repo::read_text(draft.repo().root(), &self.from)?,
        };
        let (marked, _) = merge::merge_all(base, &text, theirs, OnConflict::Mark);
        draft.write_verbatim(path, Some(marked.into_bytes()), self.is_executable())
    }
}
