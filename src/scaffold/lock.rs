//! `stackwright.lock`: what the starter last rendered.
//!
//! It holds whole texts, since a three-way merge needs its base after the old starter is gone.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::answer::Answers;
use super::render::Rendering;
use super::settings::{FORMAT, check_format};
use super::starter::Starter;
use super::tables;
use super::tree::Entry;
use crate::change::Draft;
use crate::error::{Error, Result};
use crate::limits;
use crate::syntax::version::Version;
use crate::syntax::{layout, toml};

pub const PATH: &str = crate::repo::LOCK;
const HEADER: &str = "# What the starter rendered. stackwright writes this file: commit it, and do not edit it.\n";

/// The `[starter]` table.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Lock {
    /// Of the starter and the answers.
    pub digest: Option<String>,
    pub commit: Option<String>,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub frameworks: Vec<String>,
    pub secret_files: BTreeSet<String>,
    /// Texts, with LF, by their paths.
    pub files: BTreeMap<String, String>,
    /// The fingerprints of what has no text.
    pub others: BTreeMap<String, String>,
}

impl Lock {
    pub fn new(starter: &Starter, answers: &Answers, rendering: &Rendering, frameworks: Vec<String>) -> Self {
        let mut lock = Self {
            digest: Some(starter.digest(answers)),
            commit: starter.commit.clone(),
            reference: starter.reference.clone(),
            frameworks,
            secret_files: rendering.holders.keys().cloned().collect(),
            ..Self::default()
        };
        for (path, entry) in &rendering.tree {
            match entry.text() {
                Some(text) => lock.files.insert(path.clone(), layout::with_newline(text, "\n")),
                None => lock.others.insert(path.clone(), entry.fingerprint()),
            };
        }
        lock
    }

    /// Whether the starter rendered `entry` at `path`.
    pub fn holds(&self, path: &str, entry: &Entry) -> bool {
        match entry.text() {
            Some(text) => self.files.get(path).is_some_and(|it| it == text || *it == layout::with_newline(text, "\n")),
            None => self.others.get(path) == Some(&entry.fingerprint()),
        }
    }

    pub fn forget(&mut self, path: &str) {
        self.files.remove(path);
        self.others.remove(path);
        self.secret_files.remove(path);
    }

    /// Takes over what `old` has of the secret file at `path`.
    pub fn keep(&mut self, old: &Self, path: &str) {
        self.files.extend(old.files.get(path).map(|text| (path.to_owned(), text.clone())));
        self.others.extend(old.others.get(path).map(|fingerprint| (path.to_owned(), fingerprint.clone())));
        self.secret_files.insert(path.to_owned());
    }

    /// The starter's version for people: its tag, or the start of its commit or digest.
    pub fn version(&self) -> String {
        let tag = self.reference.clone().filter(|it| Version::parse(it).is_some());
        let hash = self.commit.as_ref().or(self.digest.as_ref()).map(|hash| hash.chars().take(7).collect());
        tag.or(hash).unwrap_or_else(|| "its first version".to_owned())
    }

    fn table(&self) -> Result<Item> {
        // Half of the limit on a file leaves room for escapes, and for the lock's other tables.
        if self.files.values().map(String::len).sum::<usize>() as u64 > limits::FILE_BYTES / 2 {
            let message = format!("the starter's texts are over the limit of {} MiB", limits::FILE_BYTES >> 21);
            return Err(Error::new(message).help(format!("take some out: {PATH} keeps a copy of each")));
        }
        let scalars = [("digest", &self.digest), ("commit", &self.commit), ("ref", &self.reference)];
        let mut table: Table =
            scalars.into_iter().filter_map(|(key, text)| Some((key, value(text.as_ref()?)))).collect();
        let lists = [
            ("frameworks", Array::from_iter(&self.frameworks)),
            ("secret_files", Array::from_iter(&self.secret_files)),
        ];
        table.extend(lists.into_iter().filter(|(_, list)| !list.is_empty()).map(|(key, list)| (key, value(list))));
        for (key, texts) in [("files", &self.files), ("others", &self.others)].into_iter().filter(|it| !it.1.is_empty())
        {
            table[key] = Item::Table(texts.iter().collect());
        }
        Ok(Item::Table(table))
    }
}

/// The text of the file in a new repository.
pub fn render(lock: &Lock) -> Result<String> {
    let mut document = DocumentMut::new();
    document["format"] = value(FORMAT);
    document["starter"] = lock.table()?;
    Ok(format!("{HEADER}{document}"))
}

/// What the starter last rendered, with LF whatever git made of the lock. Without a lock, nothing.
pub fn read(draft: &mut Draft) -> Result<Lock> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct File {
        starter: Lock,
    }

    let Some(file) = draft.load(PATH)? else { return Ok(Lock::default()) };
    let text = layout::with_newline(&file.text, "\n");
    check_format(PATH, &text, FORMAT)?;
    Ok(toml::parse::<File>(PATH, &text)?.starter)
}

/// Replaces the starter's record. The rest of the lock stays.
pub fn write(draft: &mut Draft, lock: &Lock) -> Result<()> {
    let table = lock.table()?;
    tables::edit(draft, PATH, |document| document["starter"] = table)
}
