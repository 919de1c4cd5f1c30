//! `stackwright.lock`: what the starter last rendered.
//!
//! It holds whole texts, since a three-way merge needs its base after the old starter is gone.

use toml_edit::{DocumentMut, Item, Table, value};

use super::starter::Files;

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
