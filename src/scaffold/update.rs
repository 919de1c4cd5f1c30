//! Carries a changed answer into the files that a starter scaffolded.

use similar::TextDiff;

use super::answer::{Answer, Answers};
use super::kubestack::NewStack;
use super::lock;
use super::merge::merge;
use super::question::Scope;
use super::settings::{self, Settings};
use super::starter::{Files, Starter};
use crate::change::Draft;
use crate::error::Result;
use crate::note::Note;
use crate::repo::{FileKind, paths};
use crate::stack::facts;
use crate::syntax::template::Templates;

/// Changes the recorded list `name`, and merges what the starter makes of that into its files.
///
/// Terraform files are the caller's to edit, by their syntax; only their record in the lock moves.
/// A repository that records no such answer stays as it is.
pub fn change_list(draft: &mut Draft, name: &str, change: impl FnOnce(&mut Vec<String>)) -> Result<Vec<Note>> {
    let Some(starter) = Settings::read(draft.repo().root())?.starter else { return Ok(Vec::new()) };
    let Some(Answer::List(recorded)) = starter.answers.get(name) else { return Ok(Vec::new()) };
    let mut items = recorded.clone();
    change(&mut items);
    if items == *recorded {
        return Ok(Vec::new());
    }
    settings::set_list(draft, name, &items)?;

    let mut answers = starter.answers.clone();
    answers.insert(name.to_owned(), Answer::List(items));
    match render(&starter.source, [starter.answers, answers]) {
        Ok([before, after]) => carry(draft, &before, &after),
        // The answers describe the first day. That they no longer render must not hold up the stack.
        Err(error) => Ok(vec![Note::new(
            "starter-not-rendered",
            format!(
                "The files of the starter are not updated, as it does not render with the answers in {}: {error}.",
                settings::PATH
            ),
        )]),
    }
}

fn render(source: &str, answers: [Answers; 2]) -> Result<[Files; 2]> {
    let (starter, templates, clouds) = (Starter::embedded(source)?, Templates::embedded()?, facts::load()?);
    let [before, after] = answers.map(|mut answers| {
        let stack = NewStack::settle(&mut answers, &clouds)?;
        starter.render(&templates, &Scope { answers: &answers, extra: &stack })
    });
    Ok([before?, after?])
}

/// Takes the difference between two renderings into the lock, and from there into the files.
fn carry(draft: &mut Draft, before: &Files, after: &Files) -> Result<Vec<Note>> {
    let (mut moved, mut notes) = (Files::new(), Vec::new());
    for (path, base) in lock::read(draft)? {
        let Some((before, after)) = before.get(&path).zip(after.get(&path)).filter(|(a, b)| a != b) else { continue };
        // The lock may be from an older starter, whose other changes do not belong in this edit.
        let rendered = merge(before, &base, after).unwrap_or_else(|_| after.clone());
        if FileKind::of(paths::file_name(&path)) == FileKind::Other {
            notes.extend(merge_into(draft, &path, &base, &rendered)?);
        }
        moved.insert(path, rendered);
    }
    lock::record(draft, &moved)?;
    Ok(notes)
}

/// Merges the change from `base` to `rendered` into the file at `path`, unless that was deleted.
/// A conflict leaves the file alone, and gives the note that spells out the edit.
fn merge_into(draft: &mut Draft, path: &str, base: &str, rendered: &str) -> Result<Option<Note>> {
    let Some(file) = draft.load(path)? else { return Ok(None) };
    match merge(base, &file.text, rendered) {
        Ok(merged) => draft.write(path, merged).map(|()| None),
        Err(line) => {
            let diff = TextDiff::from_lines(base, rendered).unified_diff().context_radius(1).to_string();
            let text = format!(
                "{path} is left as it is, because you changed it at line {line}, where the starter changes too. \
                 Make this edit by hand:\n{}",
                textwrap::indent(diff.trim_end(), "  ")
            );
            Ok(Some(Note::new("starter-conflict", text)))
        }
    }
}
