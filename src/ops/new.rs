//! `new`: renders a starter into an empty draft.

use indexmap::IndexMap;

use super::catalog::{self, AddOptions};
use crate::catalog::Catalog;
use crate::change::Draft;
use crate::error::Result;
use crate::note::Note;
use crate::scaffold::kubestack::{Defaults, NewStack};
use crate::scaffold::question::{self, Respondent, Scope};
use crate::scaffold::starter::Starter;
use crate::scaffold::{lock, settings};
use crate::stack::facts;
use crate::syntax::template::Templates;

pub struct Options {
    pub starter: String,
    /// Answers as they were typed, by the name of their question.
    pub answers: IndexMap<String, String>,
    /// Services for every cluster.
    pub services: Vec<AddOptions>,
}

pub fn new(draft: &mut Draft, options: &Options, respondent: &mut dyn Respondent) -> Result<Vec<Note>> {
    let starter = Starter::embedded(&options.starter)?;
    let templates = Templates::embedded()?;
    let clouds = facts::load()?;
    let mut answers =
        question::answer_all(&starter.questions, &options.answers, respondent, &templates, &Defaults::of(&clouds))?;
    let stack = NewStack::settle(&mut answers, &clouds)?;
    let files = starter.render(&templates, &Scope { answers: &answers, extra: &stack })?;

    draft.create(settings::PATH, settings::render(&options.starter, &answers))?;
    draft.create(lock::PATH, lock::render(&files))?;
    for (path, text) in files {
        if text.starts_with("#!") {
            draft.write_verbatim(&path, Some(text.into_bytes()), true)?;
        } else {
            draft.create(&path, text)?;
        }
    }

    let mut notes = stack.warnings;
    if !options.services.is_empty() {
        let catalog = Catalog::load()?;
        for service in &options.services {
            notes.extend(catalog::add(draft, &catalog, service)?);
        }
    }
    Ok(notes)
}
