//! `stackwright.lock`: what the starter last rendered.
//!
//! It holds whole texts, since a three-way merge needs its base after the old starter is gone.

use serde::Deserialize;
use toml_edit::{DocumentMut, Item, Table, value};

use super::settings::check_format;
use super::starter::Files;
use crate::change::Draft;
use crate::error::{Error, Result};
use crate::syntax::{layout, toml, without_bom};

pub const PATH: &str = "stackwright.lock";
const FORMAT: i64 = 1;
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
    let Some(file) = draft.load(PATH)?.filter(|_| !files.is_empty()) else { return Ok(()) };
    let content = without_bom(&file.text);
    let mut document: DocumentMut = content.parse().map_err(|error| Error::bug(format!("{PATH}: {error}")))?;
    for (path, text) in files {
        document["starter"]["files"][path] = value(text);
    }
    let mark = &file.text[..file.text.len() - content.len()];
    draft.write(PATH, layout::with_newline(&format!("{mark}{document}"), file.newline()))
}
