//! `new`: renders a starter into an empty draft.

use indexmap::IndexMap;

use super::catalog::{self, AddOptions};
use crate::catalog::Catalog;
use crate::change::Draft;
use crate::error::Result;
use crate::note::{Note, abridged};
use crate::scaffold::answer::Answers;
use crate::scaffold::lock::{self, Lock};
use crate::scaffold::question::{Given, Respondent};
use crate::scaffold::render::Renderer;
use crate::scaffold::settings;
use crate::scaffold::source::Source;

pub struct Options {
    pub starter: Source,
    /// Answers as they were typed, by the name of their question.
    pub answers: IndexMap<String, String>,
    /// Services for every cluster.
    pub services: Vec<AddOptions>,
}

pub struct Scaffolded {
    pub notes: Vec<Note>,
    /// The files that hold a secret which the starter does not mean to be committed.
    pub withheld: Vec<String>,
}

pub fn new(draft: &mut Draft, options: &Options, respondent: &mut dyn Respondent) -> Result<Scaffolded> {
    let renderer = Renderer::new(options.starter.load()?)?;
    let given = Given { typed: &options.answers, recorded: &Answers::new() };
    let (mut answers, questions) = renderer.answer(given, respondent)?;
    let secrets = questions.iter().map(|it| Ok((it.name.clone(), it.answer_secret(&options.answers, respondent)?)));
    let secrets: Answers = secrets.collect::<Result<_>>()?;
    let rendering = renderer.render(&mut answers, &questions)?;
    let revealed = (!secrets.is_empty()).then(|| renderer.reveal(&rendering, &secrets)).transpose()?;

    let record =
        Lock::new(&renderer.starter, &answers, &rendering, options.starter.locate(&renderer.manifest.frameworks));
    draft.create(settings::PATH, settings::render(&options.starter.text, &answers, &record.frameworks))?;
    draft.create(lock::PATH, lock::render(&record)?)?;
    let mut withheld = Vec::new();
    for (path, entry) in revealed.as_ref().unwrap_or(&rendering.tree) {
        if rendering.tree.get(path) != Some(entry) {
            draft.conceal([path.clone()]);
            let holder = rendering.holders.get(path);
            let mut held = questions.iter().filter(|it| holder.is_none_or(|holder| holder.names.contains(&it.name)));
            withheld.extend(held.any(|question| !question.commit).then(|| path.clone()));
        }
        entry.create(draft, path)?;
    }

    let mut notes = rendering.warnings;
    if !withheld.is_empty() {
        let text = format!(
            "A secret answer is in {}, which is not committed. Check that git ignores it.",
            abridged(&withheld)
        );
        notes.push(Note::new("secret-file", text));
    }
    if !options.services.is_empty() {
        let catalog = Catalog::load()?;
        for service in &options.services {
            notes.extend(catalog::add(draft, &catalog, service)?);
        }
    }
    Ok(Scaffolded { notes, withheld })
}
