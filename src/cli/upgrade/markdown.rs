//! An upgrade as Markdown, for a pull request.

use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};
use crate::note::counted;
use crate::upgrade::{Gate, GateKind, Report};

/// How many files or modules are named in one list. A pull request's text has a limit.
const SHOWN: usize = 20;

/// A report that is written, and not yet in its place.
pub struct Document {
    file: NamedTempFile,
    path: PathBuf,
}

impl Document {
    pub fn prepare(path: &Path, reports: &[Report], continuation: Option<&str>) -> Result<Self> {
        let mut text = reports.iter().map(report).collect::<Vec<_>>().join("\n");
        if let Some(command) = continuation {
            let _ = write!(text, "\nTo go on:\n\n{}", fenced(command, ""));
        }
        let write = || {
            if path.is_dir() {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            let mut file = NamedTempFile::new_in(std::path::absolute(path)?.parent().unwrap_or(path))?;
            file.write_all(text.as_bytes())?;
            Ok(file)
        };
        Ok(Self { file: write().map_err(|error| Error::io("write", path, error))?, path: path.to_owned() })
    }

    /// Copies it over, which unlike a rename also works for a link, a pipe or `/dev/stdout`.
    pub fn keep(self) -> Result<()> {
        std::fs::read(self.file.path())
            .and_then(|text| std::fs::write(&self.path, text))
            .map_err(|error| Error::io("write", &self.path, error))
    }
}

fn report(report: &Report) -> String {
    let from = escaped(&report.from.join(", "));
    let name = escaped(&report.framework);
    let mut text = match &report.to {
        Some(to) => {
            format!("# Upgrade {name} from {from} to {}\n\nMoved {}.", escaped(to), counted(report.pins_moved, "pin"))
        }
        None => format!("# {name} stays at {from}\n\nNothing was changed."),
    };
    if !report.releases.is_empty() {
        let _ = write!(text, " Releases crossed: {}.", escaped(&report.releases.join(", ")));
    }
    text.push('\n');

    let edits = report
        .patches
        .iter()
        .map(|patch| format!("- {} ({})\n{}", escaped(&patch.why), escaped(&patch.release), listed(&patch.files)));
    section(&mut text, "Edits", edits);
    let plan = "- [ ] Run `terraform init -upgrade`, and review the plan of every environment.\n".to_owned();
    let notes = report.notes.iter().map(|note| step(&note.id, "", &note.text));
    section(
        &mut text,
        "Before merging",
        report.open_steps().map(gate).chain(notes).chain(report.to.is_some().then_some(plan)),
    );
    section(&mut text, &format!("Gates on the way to {}", escaped(&report.target)), report.gates.iter().map(gate));
    text
}

fn section(text: &mut String, title: &str, items: impl Iterator<Item = String>) {
    let items: String = items.collect();
    if !items.is_empty() {
        let _ = write!(text, "\n## {title}\n\n{items}");
    }
}

fn gate(gate: &Gate) -> String {
    let refused = if gate.kind == GateKind::Refusal { ", cannot be accepted" } else { "" };
    let script = gate.script.as_deref().map(|script| format!("\n{}", fenced(script, "  "))).unwrap_or_default();
    step(&gate.id, &format!(" ({}{refused})", escaped(&gate.release)), &gate.text) + &listed(&gate.concerns) + &script
}

/// An item of the checklist. Indented lines of `text` are commands.
fn step(id: &str, detail: &str, text: &str) -> String {
    let mut item = format!("- [ ] **{}**{detail}:\n", escaped(id));
    for lines in text.lines().collect::<Vec<_>>().chunk_by(|a, b| a.starts_with(' ') == b.starts_with(' ')) {
        if lines[0].starts_with(' ') {
            item += &fenced(&textwrap::dedent(&lines.join("\n")), "  ");
        } else {
            let _ = writeln!(item, "  {}", escaped(&lines.join(" ")));
        }
    }
    item
}

fn listed(items: &[String]) -> String {
    let more = (items.len() > SHOWN).then(|| format!("and {} more", items.len() - SHOWN));
    items.iter().take(SHOWN).chain(&more).map(|item| format!("  - {}\n", escaped(item))).collect()
}

fn fenced(code: &str, indent: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    textwrap::indent(&format!("{fence}sh\n{}\n{fence}\n", code.trim_end()), indent)
}

/// `text` as plain text on one line: nothing in it is markup, a link or a mention.
fn escaped(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut previous = ' ';
    for c in text.chars() {
        match c {
            '\n' | '\r' => plain.push(' '),
            // Inside a word, an underscore is never emphasis.
            '_' if previous.is_alphanumeric() => plain.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '#' | '$' => plain.extend(['\\', c]),
            '@' => plain.push_str("@<!-- -->"),
            _ => plain.push(c),
        }
        previous = c;
    }
    plain
}
