//! The one door for output: results go to stdout, and everything else to stderr.

use std::fmt::Display;
use std::io::{self, IsTerminal as _, Write as _};
use std::path::PathBuf;
use std::sync::LazyLock;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use serde::Serialize;
use serde_json::json;

use super::Exit;
use crate::error::{Error, Place, Result};
use crate::note::Note;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const NOTE: Style = AnsiColor::Cyan.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();

/// The global flags, and the ways to speak to the person.
pub struct Ui {
    pub path: PathBuf,
    pub json: bool,
}

// A write fails when the reader has gone, as with `| head`. That is no reason to stop half-way.
impl Ui {
    /// A result for people, with colour where it is wanted. `--json` drops it.
    pub fn print(&self, text: impl Display) {
        if !self.json {
            let _ = anstream::stdout().write_all(lines(text).as_bytes());
        }
    }

    /// A result for programs, byte for byte. `--json` drops it.
    pub fn print_raw(&self, bytes: &[u8]) {
        if !self.json {
            let _ = io::stdout().write_all(bytes);
        }
    }

    /// The result under `--json`, and otherwise nothing.
    pub fn print_json(&self, result: &impl Serialize) {
        if let Some(Ok(text)) = self.json.then(|| serde_json::to_string_pretty(result)) {
            let _ = io::stdout().write_all(lines(text).as_bytes());
        }
    }

    /// Progress and commentary.
    pub fn say(&self, text: impl Display) {
        let _ = anstream::stderr().write_all(lines(text).as_bytes());
    }

    /// Under `--json`, notes are part of the result instead.
    pub fn notes(&self, notes: &[Note]) {
        for note in notes.iter().filter(|_| !self.json) {
            self.say(format_args!("{NOTE}note[{}]{NOTE:#}\n{}", note.id, paragraph(&note.text)));
        }
    }

    pub fn error(&self, error: &Error) {
        self.print_json(&json!({ "error": error.to_string(), "help": error.help }));
        self.say_error(error);
    }

    /// For an error that is part of a larger result under `--json`.
    pub fn say_error(&self, error: &Error) {
        self.say(diagnostic(Level::ERROR, None, &error.message, error.place.as_deref(), error.help.as_deref()));
    }

    /// Whether there is a person to ask.
    pub fn is_interactive(&self) -> bool {
        !self.json && io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// Asks a question whose default is no. Without a terminal, that is the answer.
    pub fn confirm(&self, question: &str) -> Result<bool> {
        if !self.is_interactive() {
            return Ok(false);
        }
        // It waits for Enter, so that no stray key consents.
        let prompt = dialoguer::Confirm::new().with_prompt(question).default(false).wait_for_newline(true);
        super::cursor::restoring(|| prompt.interact()).map_err(unanswered)
    }
}

/// Why a prompt asks again.
pub fn retry(error: Error) -> String {
    let help: String = error.help.iter().map(|help| format!("\n{help}")).collect();
    fit(&format!("{error}{help}"), "error: ".len())
}

/// The width of the terminal, if all output goes to one.
pub static COLUMNS: LazyLock<Option<usize>> = LazyLock::new(|| {
    let (_, columns) = dialoguer::console::Term::stdout().size_checked().filter(|_| io::stderr().is_terminal())?;
    Some(columns.into())
});

/// Text is not wrapped to fewer columns than this.
pub const NARROWEST: usize = 20;

/// `text` wrapped for the terminal, where it starts `margin` columns in. A pipe gets it as it is.
pub fn fit(text: &str, margin: usize) -> String {
    COLUMNS.map_or_else(|| text.to_owned(), |columns| wrap(text, columns.saturating_sub(margin).max(NARROWEST), ""))
}

/// The error for a prompt that was broken off.
pub fn unanswered(error: dialoguer::Error) -> Error {
    Error::new(format!("no answer: {error}")).help("give the answer as a flag; --help lists them")
}

/// A message in the manner of a compiler, with its excerpt and the next step.
pub fn diagnostic(level: Level, id: Option<&str>, message: &str, place: Option<&Place>, help: Option<&str>) -> String {
    let title = level.primary_title(fit(message, "warning[]: ".len() + id.map_or(0, str::len)));
    let mut group = Group::with_title(match id {
        Some(id) => title.id(id),
        None => title,
    });
    if let Some(Place { file, line, excerpt }) = place {
        group = match excerpt {
            Some(excerpt) => {
                let snippet = Snippet::source(&excerpt.text).path(file).line_start(*line);
                group.element(snippet.annotation(AnnotationKind::Primary.span(excerpt.mark.clone())))
            }
            None => group.element(Origin::path(file).line(*line)),
        };
    }
    let help = help.map(|help| Level::HELP.message(fit(help, "1000 = help: ".len())));
    Renderer::styled().render(&[group.elements(help)])
}

/// `text` indented and wrapped for 80 columns.
pub fn paragraph(text: &str) -> String {
    wrap(text, 80, "  ")
}

/// Lines that are indented already are commands, and stay whole.
fn wrap(text: &str, width: usize, indent: &str) -> String {
    let options = textwrap::Options::new(width).initial_indent(indent).subsequent_indent(indent).break_words(false);
    let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
    let lines = text
        .lines()
        .map(|line| if line.starts_with(' ') { format!("{indent}{line}") } else { textwrap::fill(line, &options) });
    lines.collect::<Vec<_>>().join("\n")
}

/// Shows help, the version, or a mistake in the arguments.
pub fn usage(usage: &clap::Error) -> Exit {
    let _ = usage.print();
    if !usage.use_stderr() {
        return Exit::Done;
    }
    let ui = Ui { path: PathBuf::new(), json: std::env::args_os().any(|argument| argument == "--json") };
    ui.print_json(&json!({ "error": usage.to_string().trim_start_matches("error: ").trim_end() }));
    Exit::Error
}

fn lines(text: impl Display) -> String {
    let text = text.to_string();
    if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" }
}
