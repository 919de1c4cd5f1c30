//! An upgrade as Markdown, for a pull request.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::Write as _;
use std::path::Path;

use crate::error::{Error, Result};
use crate::note::counted;
use crate::repo::FileKind;
use crate::upgrade::{Gate, GateKind, Report};

/// How many files or modules are named in one list. A pull request's text has a limit.
const SHOWN: usize = 20;

/// Ends every report, so that a later one may take its place.
const MARK: &str = "\n<!-- stackwright report -->\n";

/// A report whose file is open, and not yet written.
pub struct Document<'a> {
    path: &'a Path,
    file: File,
    /// Whether the file is ours to remove if the upgrade fails.
    is_new: bool,
}

impl<'a> Document<'a> {
    /// Opens `path`, unless it holds anything but an earlier report, or Terraform would load it.
    pub fn open(path: &'a Path) -> Result<Self> {
        let is_taken =
            path.is_file() && fs::read(path).is_ok_and(|old| !old.is_empty() && !old.ends_with(MARK.as_bytes()));
        if is_taken || FileKind::of(&path.file_name().unwrap_or_default().to_string_lossy()) != FileKind::Other {
            let message = format!("{} is not a report, and is not overwritten with one", path.display());
            return Err(Error::new(message).help("give --report a new file, such as upgrade.md"));
        }
        let is_new = !path.exists();
        let file =
            File::options().append(true).create(true).open(path).map_err(|error| Error::io("write", path, error))?;
        Ok(Self { path, file, is_new })
    }

    pub fn write(mut self, reports: &[Report], continuation: Option<&str>) -> Result<()> {
        let mut text = reports.iter().map(report).collect::<Vec<_>>().join("\n");
        if let Some(command) = continuation {
            let _ = write!(text, "\nTo go on:\n\n{}", fenced(command, ""));
        }
        self.is_new = false;
        // A pipe has no length to set.
        let _ = self.file.set_len(0);
        self.file.write_all((text + MARK).as_bytes()).map_err(|error| Error::io("write", self.path, error))
    }
}

impl Drop for Document<'_> {
    fn drop(&mut self) {
        if self.is_new {
            let _ = fs::remove_file(self.path);
        }
    }
}

fn report(report: &Report) -> String {
    let from = escaped(&report.from.join(", "));
    let name = escaped(&report.framework);
    let mut text = match &report.to {
        Some(to) if report.pins_moved == 0 => format!("# Upgrade {name} from {from} to {}", escaped(to)),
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
    let program = report.program.as_deref().unwrap_or("terraform");
    let plan = format!("- [ ] Run `{program} init -upgrade`, and review the plan of every environment.\n");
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
