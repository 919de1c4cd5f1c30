//! The format of a journal entry: one line of JSON, then the old and new bytes of each file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::change::{Change, Plan};

const FORMAT: u32 = 1;

/// All that it takes to finish a change or take it back.
pub struct Record {
    pub command: String,
    pub changes: Vec<Change>,
    /// The modes of the files that are deleted.
    pub modes: BTreeMap<String, u32>,
    /// The directories that the change creates, parents first.
    pub directories: Vec<String>,
}

#[derive(Deserialize, Serialize)]
struct Header {
    format: u32,
    command: String,
    files: Vec<FileHeader>,
    modes: BTreeMap<String, u32>,
    directories: Vec<String>,
}

/// The lengths of a file's two texts. `None` where it does not exist.
#[derive(Deserialize, Serialize)]
struct FileHeader {
    path: String,
    before: Option<usize>,
    after: Option<usize>,
    executable: bool,
}

impl Record {
    pub fn new(command: &str, plan: &Plan) -> Self {
        Self {
            command: command.to_owned(),
            changes: plan.changes.clone(),
            modes: BTreeMap::new(),
            directories: plan.directories.clone(),
        }
    }

    pub fn encode(&self) -> serde_json::Result<Vec<u8>> {
        let files = self.changes.iter().map(|change| FileHeader {
            path: change.path.clone(),
            before: change.before.as_ref().map(Vec::len),
            after: change.after.as_ref().map(Vec::len),
            executable: change.executable,
        });
        let mut bytes = serde_json::to_vec(&Header {
            format: FORMAT,
            command: self.command.clone(),
            files: files.collect(),
            modes: self.modes.clone(),
            directories: self.directories.clone(),
        })?;
        bytes.push(b'\n');
        for content in self.changes.iter().flat_map(|change| [&change.before, &change.after]).flatten() {
            bytes.extend(content);
        }
        Ok(bytes)
    }

    /// The error says what is wrong with `bytes`.
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }

        let (line, mut rest) = bytes.split_at(memchr::memchr(b'\n', bytes).map_or(0, |newline| newline + 1));
        let damaged = |_| "it is damaged".to_owned();
        let Versioned { format } = serde_json::from_slice(line).map_err(damaged)?;
        if format != FORMAT {
            return Err(format!("it has format {format}, which a newer stackwright wrote"));
        }
        let header: Header = serde_json::from_slice(line).map_err(damaged)?;
        let mut take = |length: Option<usize>| {
            length.map(|length| rest.split_off(..length).map(<[u8]>::to_vec).ok_or("it is cut short")).transpose()
        };
        let mut changes = Vec::new();
        for FileHeader { path, before, after, executable } in header.files {
            changes.push(Change { path, before: take(before)?, after: take(after)?, executable, private: false });
        }
        Ok(Self { command: header.command, changes, modes: header.modes, directories: header.directories })
    }
}
