//! `stackwright.lock`: what the starter last rendered.
//!
//! It holds whole texts, since a three-way merge needs its base after the old starter is gone.

use serde::Deserialize;
use toml_edit::{DocumentMut, Item, Table, value};

use super::settings::{FORMAT, check_format};
use super::starter::Files;
use super::tables;
use crate::change::Draft;
use crate::error::Result;
use crate::syntax::{layout, toml};

pub const PATH: &str = "stackwright.lock";
const HEADER: &str = "# What the starter rendered. stackwright writes this file: commit it, and do not edit it.\n";

/// The text of the file for a starter that rendered `files`.
pub fn render(files: &Files) -> String {
    let mut starter = Table::from_iter([("files", Item::Table(files.iter().collect()))]);
    starter.set_implicit(true);
    let mut document = DocumentMut::new();
    document["format"] = value(FORMAT);
    document["starter"] = Item::Table(starter);
    format!("{HEADER}{document}")
}

/// What the starter last rendered, with LF whatever git made of the lock. Without a lock, nothing.
pub fn read(draft: &mut Draft) -> Result<Files> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Lock {
        starter: Rendered,
    }

    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Rendered {
        files: Files,
    }

    let Some(file) = draft.load(PATH)? else { return Ok(Files::new()) };
    let text = layout::with_newline(&file.text, "\n");
    check_format(PATH, &text, FORMAT)?;
    Ok(toml::parse::<Lock>(PATH, &text)?.starter.files)
}

/// Gives `files`, which [`read`] has found, their new texts. The rest of the lock stays.
pub fn record(draft: &mut Draft, files: &Files) -> Result<()> {
    tables::edit(draft, PATH, |document| {
        for (path, text) in files {
            document["starter"]["files"][path] = value(text);
        }
    })
}
