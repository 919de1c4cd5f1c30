//! A finished change: the old and new bytes of each file.

use std::collections::BTreeMap;

use serde::Serialize;

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// By path.
    pub changes: Vec<Change>,
    /// Directories to create although no file lies in them.
    pub directories: Vec<String>,
    /// The target of each symbolic link in a new repository.
    pub links: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Change {
    pub path: String,
    /// `None` where the file does not exist.
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
    /// For a new file. One that exists keeps its mode.
    pub executable: bool,
    /// Whether only its owner may read a new file.
    pub private: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Modify,
    Delete,
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.directories.is_empty()
    }
}

impl Change {
    /// The mode of the file if it is created, before the umask.
    pub fn new_mode(&self) -> u32 {
        let mode = if self.executable { 0o777 } else { 0o666 };
        if self.private { mode & 0o700 } else { mode }
    }

    pub fn action(&self) -> Action {
        match (&self.before, &self.after) {
            (None, _) => Action::Create,
            (_, None) => Action::Delete,
            _ => Action::Modify,
        }
    }

    /// The change that takes this one back.
    pub fn reversed(self) -> Self {
        Self { before: self.after, after: self.before, ..self }
    }
}
