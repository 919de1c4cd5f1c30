//! Applies one patch to the modules that it concerns. What it cannot edit, it reports, for a gate.

mod add;
mod blocks;
mod keys;
mod propose;
mod reshape;

use std::collections::HashSet;
use std::fmt;

use super::entry::{Action, NewValue, Patch};
use super::selector::Selector;
use super::{Framework, ModulePin, Release, convert, texts};
use crate::change::Draft;
use crate::error::Result;
use crate::note::Note;
use crate::repo::{CallId, File, ModuleCall, Repo};
use crate::syntax::{Dialect, literal};

/// Why an edit cannot be made, as the end of a sentence about the module.
pub type Unreachable = String;

/// One patch, and the modules that are to get it.
pub struct Job<'a> {
    pub framework: &'a Framework,
    pub release: &'a Release,
    pub patch: &'a Patch,
    pub modules: &'a [&'a ModulePin],
}

#[derive(Default)]
pub struct Outcome {
    pub files: Vec<String>,
    /// The modules whose effective configuration may have changed, and at which paths.
    pub patched: HashSet<CallId>,
    pub declared: Vec<Selector>,
    /// Each module that could not be patched, with the reason.
    pub unreached: Vec<String>,
    /// The edit in words, for a person to make there. Without one, there is no way on.
    pub instruction: Option<String>,
    pub notes: Vec<Note>,
}

impl Outcome {
    fn instructing(instruction: String) -> Self {
        Self { instruction: Some(instruction), ..Self::default() }
    }

    pub fn fail(&mut self, repo: &Repo, module: &ModulePin, reason: &str) {
        let failure = format!("{}: {reason}", repo.call(&module.id).map(|call| call.describe()).unwrap_or_default());
        if self.unreached.last() != Some(&failure) {
            self.unreached.push(failure);
        }
    }
}

impl Job<'_> {
    pub fn apply(&self, draft: &mut Draft) -> Result<Vec<Outcome>> {
        if self.modules.is_empty() {
            return Ok(Vec::new());
        }
        Ok(match &self.patch.action {
            Action::Keys(steps) => steps.iter().map(|(at, op)| keys::apply(draft, self, at, op)).collect(),
            Action::Blocks { address, at, op } => vec![blocks::apply(draft, self, address, at, op)?],
            Action::Add { file, template, complete } => vec![add::blocks(draft, self, file, template, *complete)?],
            Action::Delete { file } => vec![add::delete(draft, self, file)?],
            Action::Convert => vec![convert::apply(draft, self)?],
        })
    }

    /// Renders a template of the patch for `call`.
    fn render(&self, text: &str, call: &ModuleCall) -> Result<String, Unreachable> {
        let rendered = self.framework.texts.render(text, || texts::describe(call, self.framework, self.release));
        rendered.map_err(|error| {
            let cause = error.message.lines().next().unwrap_or_default();
            format!("the edit needs a value that cannot be known from the files ({cause})")
        })
    }

    fn expression(&self, new: &NewValue, call: &ModuleCall) -> Result<String, Unreachable> {
        match new {
            NewValue::Literal(value) => Ok(literal::value(value)),
            NewValue::Expression(template) => self.render(template, call),
        }
    }
}

impl fmt::Display for NewValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(value) => f.write_str(&literal::value(value)),
            Self::Expression(template) => f.write_str(&in_words(template)),
        }
    }
}

/// A template as an instruction shows it.
fn in_words(template: &str) -> String {
    template.trim().replace("{{ module }}", "<module>")
}

/// Refuses a file in which an edit would be lost, or could not be made.
pub fn check_editable(repo: &Repo, file: &File) -> Result<(), Unreachable> {
    let obstacle = match file.dialect {
        _ if file.is_outside() => "a link that leads out of the repository",
        _ if repo.is_ignored(file) => "ignored by git, so a pipeline would never see the edit",
        Dialect::Hcl => return Ok(()),
        _ => "JSON, in which only pins are edited",
    };
    Err(format!("the value is in {}, which is {obstacle}", file.path))
}
