//! Carries a changed answer into the files that a starter scaffolded.

use similar::TextDiff;

use super::answer::{Answer, Answers};
use super::lock::{self, Lock};
use super::merge::merge;
use super::question::Question;
use super::render::Renderer;
use super::settings::{self, Settings};
use super::source::Source;
use super::update::not_rendered;
use crate::change::Draft;
use crate::error::Result;
use crate::note::Note;
use crate::repo::{FileKind, paths};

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
    match render(&Source::recorded(&starter.source, draft.repo().root()), [starter.answers, answers]) {
        Ok([before, after]) => carry(draft, &before, after),
        // The answers describe the first day. That they no longer render must not hold up the stack.
        Err(error) => Ok(vec![not_rendered(&error)]),
    }
}

fn render(source: &Source, answers: [Answers; 2]) -> Result<[Lock; 2]> {
    let renderer = Renderer::new(source.load()?)?;
    let secrets: Vec<&Question> = renderer.manifest.questions.iter().filter(|question| question.secret).collect();
    let [before, after] = answers.map(|answers| {
        let rendering = renderer.render(&mut answers.clone(), &secrets);
        rendering.map(|rendering| Lock::new(&renderer.starter, &answers, &rendering, Vec::new()))
    });
    Ok([before?, after?])
}

/// Takes the difference between two renderings into the lock, and from there into the files.
fn carry(draft: &mut Draft, before: &Lock, after: Lock) -> Result<Vec<Note>> {
    let (mut lock, mut notes) = (lock::read(draft)?, Vec::new());
    if lock.files.is_empty() {
        return Ok(notes);
    }
    for (path, base) in &mut lock.files {
        let texts = before.files.get(path).zip(after.files.get(path));
        let Some((before, after)) = texts.filter(|(a, b)| a != b) else { continue };
        // The lock may be from an older starter, whose other changes do not belong in this edit.
        let rendered = merge(before, base, after).unwrap_or_else(|_| after.clone());
        if FileKind::of(paths::file_name(path)) == FileKind::Other {
            notes.extend(merge_into(draft, path, base, &rendered)?);
        }
        *base = rendered;
    }
    if lock.digest == before.digest && before.files.keys().eq(after.files.keys()) {
        lock.digest = after.digest;
    }
    lock::write(draft, &lock)?;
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
