//! The embedded `templates/`, and the filters by which one template serves every release.

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::syntax::ast::Entry;
use crate::syntax::template::Templates;
use crate::syntax::{Dialect, Document, literal};
use crate::upgrade::Table;
use crate::{embedded, stack};

impl Templates {
    /// Every embedded template, by its path from `templates/`.
    pub fn embedded() -> Result<Self> {
        let templates = embedded::below("templates").map(|(name, file)| (name, file.text));
        Self::with([])?.filter("settings", settings).filter("output", output).and(templates)
    }
}

/// The arguments of both filters.
#[derive(Deserialize)]
struct Target {
    /// The path of the module inside the framework.
    module: String,
    is_typed: bool,
}

impl Target {
    /// The table to convert by, unless the module takes its keys as the templates write them.
    fn table(&self) -> Result<Option<&'static Table>> {
        if self.is_typed { stack::kubestack()?.table(&self.module) } else { Ok(None) }
    }
}

/// A reference to a module's output, repaired where the release needs that.
fn output(reference: &str, target: Target) -> Result<String> {
    let name = reference.rsplit('.').next().unwrap_or_default();
    Ok(target.table()?.map_or_else(|| reference.to_owned(), |table| table.read_output(name, reference)))
}

/// Where a setting belongs, and its expression.
type Setting = (Vec<String>, String);

/// The lines of an environment, written with the keys and strings of untyped configuration, in the
/// form that the release takes.
fn settings(lines: &str, target: Target) -> Result<String> {
    let Some(table) = target.table()? else { return Ok(lines.to_owned()) };
    let faulty = |message: String| Error::new(message).help("correct the template, or the answer that it writes there");
    let document = Document::parse(Dialect::Hcl, lines.to_owned()).map_err(|(error, _)| faulty(error.message))?;
    let converted = |entry: &Entry| -> Result<Setting> {
        let name = entry.name().unwrap_or_default();
        let (_, key) = table.key(name).ok_or_else(|| faulty(format!("{} has no key {name}", table.module)))?;
        let expression = match entry.value.as_str() {
            Some(text) => literal::value(&key.convert_text(text).map_err(|why| faulty(format!("{name} {why}")))?),
            None => document.source(&entry.value.span).to_owned(),
        };
        Ok((table.path(name), expression))
    };
    let entries = nested(document.body.entries.iter().map(converted).collect::<Result<_>>()?, 0);

    let margin = &lines[..lines.len() - lines.trim_start().len()];
    let entries = entries.iter().flat_map(|entry| entry.split('\n'));
    Ok(entries.map(|line| if line.is_empty() { "\n".to_owned() } else { format!("{margin}{line}") }).collect())
}

/// The entries at `depth`: plain ones first, then each object after a blank line.
fn nested(mut settings: Vec<Setting>, depth: usize) -> Vec<String> {
    settings.sort_by_key(|(path, _)| (path.len() > depth + 1, path.clone()));
    let entries = settings.chunk_by(|a, b| a.0[depth] == b.0[depth]).map(|group| match &group[0] {
        (path, expression) if path.len() == depth + 1 => literal::entry(&path[depth], expression),
        (path, _) => format!("\n{}", literal::entry(&path[depth], &literal::braces(nested(group.to_vec(), depth + 1)))),
    });
    entries.collect()
}
