//! Finds what a starter now renders differently, and records it once it is merged.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::answer::{Answer, Answers};
use super::changes::{self, Base, FileChange, Outcome};
use super::lock::{self, Lock};
use super::merge::merge;
use super::question::{Given, Question, Respondent};
use super::render::{Holder, Renderer, Rendering, placeholder};
use super::settings::{self, StarterSettings};
use super::source::Source;
use super::starter::Starter;
use super::tree::Entry;
use crate::change::Draft;
use crate::error::{Error, Result};
use crate::note::{Note, abridged};
use crate::syntax::version::Version;

/// A piece of a placeholder that is this long stands nowhere else in a file.
const DISTINCT_BYTES: usize = 16;

/// What a starter has for a repository.
pub enum Standing {
    /// Nothing: the repository stays at this version of it.
    Stays(String, Vec<Note>),
    Changed(Box<Update>),
}

pub struct Update {
    /// The starter's versions, for people.
    pub from: String,
    pub to: String,
    pub changes: Vec<FileChange>,
    /// The answers that are new or changed, without the secret ones.
    pub answers: Answers,
    /// The frameworks that the starter did not name before.
    pub frameworks: Vec<String>,
    pub notes: Vec<Note>,
    lock: Lock,
}

/// Renders the starter again, with `set` over the recorded answers, unless its digest says that nothing changed.
pub fn find(
    draft: &mut Draft,
    settings: &StarterSettings,
    set: &IndexMap<String, String>,
    respondent: &mut dyn Respondent,
) -> Result<Standing> {
    let old = lock::read(draft)?;
    draft.conceal(old.secret_files.iter().cloned());
    let stays = |id: &str, text: String| Ok(Standing::Stays(old.version(), vec![Note::new(id, text)]));
    if old.files.is_empty() && old.others.is_empty() && old.digest.is_none() {
        let text =
            "has no record of what the starter rendered, so its changes cannot be merged. Restore that file from git.";
        return stays("starter-not-locked", format!("{} {text}", lock::PATH));
    }
    let source = Source::recorded(&settings.source, draft.repo().root());
    let starter = source.load().map_err(unreachable)?;
    if set.is_empty() && old.digest == Some(starter.digest(&settings.answers)) {
        return Ok(Standing::Stays(old.version(), Vec::new()));
    }
    if is_older(&starter, &old) && !source.text.contains("?ref=") {
        return stays("starter-is-older", format!("The starter has no tag as new as {}.", old.version()));
    }

    let renderer = Renderer::new(starter)?;
    let (mut answers, secrets) = renderer.answer(Given { typed: set, recorded: &settings.answers }, respondent)?;
    let rendering = match renderer.render(&mut answers, &secrets) {
        // The answers describe the first day. That the stack has outgrown them must not hold up its upgrade.
        Err(error) if source.is_embedded() && set.is_empty() => {
            return Ok(Standing::Stays(old.version(), vec![not_rendered(&error)]));
        }
        rendering => rendering?,
    };
    answers.retain(|name, answer| settings.answers.get(name) != Some(answer));
    let mut recorded = settings.answers.clone();
    recorded.extend(answers.clone());
    let mut lock = Lock::new(&renderer.starter, &recorded, &rendering, source.locate(&renderer.manifest.frameworks));
    let frameworks: Vec<String> = lock.frameworks.iter().filter(|it| !old.frameworks.contains(it)).cloned().collect();
    let mut changes = changes::between(&old, &rendering.tree, draft);
    let mut notes = Vec::from_iter(postpone_absent_secrets(draft, &mut changes, &old, &mut lock));
    if let Some(question) = secrets.iter().find(|question| set.contains_key(&question.name)) {
        let text = format!(
            "An upgrade replaces no secret: {} goes only where the starter newly needs it. To change it, edit the \
             files that hold it.",
            question.name
        );
        notes.push(Note::new("secret-not-replaced", text));
    }
    if changes.is_empty() && answers.is_empty() && frameworks.is_empty() && lock.commit == old.commit {
        return Ok(Standing::Stays(old.version(), notes));
    }

    let renamed = changes.iter().filter(|change| old.secret_files.contains(&change.from)).map(|it| it.path.clone());
    draft.conceal(lock.secret_files.iter().cloned().chain(renamed));
    let secret = |question: &Question| question.answer_secret(set, respondent);
    reveal(draft, &mut changes, &renderer, &rendering, &secrets, secret)?;

    let defaults = answers.iter().filter(|(name, _)| !set.contains_key(*name));
    notes.extend(defaults.map(|(name, it)| {
        Note::new(
            "starter-answer",
            format!("The starter has a new question. Its answer is {name} = {it}; --set changes it."),
        )
    }));
    let update = Update { from: old.version(), to: lock.version(), changes, answers, frameworks, notes, lock };
    Ok(Standing::Changed(Box::new(update)))
}

/// A clone lacks the secret files that git ignores. Their changes wait for a checkout that has them.
fn postpone_absent_secrets(draft: &Draft, changes: &mut Vec<FileChange>, old: &Lock, lock: &mut Lock) -> Option<Note> {
    let is_absent = |change: &mut FileChange| old.secret_files.contains(&change.from) && !draft.exists(&change.from);
    let mut absent = Vec::new();
    for FileChange { from, path, .. } in changes.extract_if(.., is_absent) {
        lock.forget(&path);
        lock.keep(old, &from);
        absent.push(from);
    }
    (!absent.is_empty()).then(|| {
        // No starter has this digest, so the next upgrade renders again.
        lock.digest.iter_mut().for_each(|digest| digest.push_str("-partly"));
        let text = format!("The starter changes {}, which is not here. Run upgrade where it is.", abridged(&absent));
        Note::new("secret-file-absent", text)
    })
}

fn unreachable(error: Error) -> Error {
    match error.place {
        Some(_) => error,
        None => error.help(format!(
            "check `source` in {}; `upgrade --framework NAME` goes on without the starter",
            settings::PATH
        )),
    }
}

pub(super) fn not_rendered(error: &Error) -> Note {
    let text = format!(
        "The files of the starter are not updated, as it does not render with the answers in {}: {error}.",
        settings::PATH
    );
    Note::new("starter-not-rendered", text)
}

fn is_older(starter: &Starter, lock: &Lock) -> bool {
    let [offered, locked] = [&starter.reference, &lock.reference].map(|it| it.as_deref().and_then(Version::parse));
    offered.zip(locked).is_some_and(|(offered, locked)| offered < locked)
}

/// Puts the secrets into those of `changes` that cannot be made without, and asks for no others.
fn reveal(
    draft: &mut Draft,
    changes: &mut [FileChange],
    renderer: &Renderer,
    rendering: &Rendering,
    questions: &[&Question],
    mut answer: impl FnMut(&Question) -> Result<Answer>,
) -> Result<()> {
    let (mut waiting, mut names) = (Vec::new(), BTreeSet::new());
    for change in changes {
        if let Some(holder) = rendering.holders.get(&change.path)
            && needs_secrets(draft, change, holder)?
        {
            names.extend(&holder.names);
            waiting.push(change);
        }
    }
    if waiting.is_empty() {
        return Ok(());
    }
    let needed = questions.iter().filter(|question| names.contains(&question.name));
    let secrets: Answers = needed.map(|it| Ok((it.name.clone(), answer(it)?))).collect::<Result<_>>()?;
    let mut tree = renderer.reveal(rendering, &secrets)?;
    for change in waiting {
        change.theirs = tree.remove(&change.path);
        let texts = [rendering.tree.get(&change.path), change.theirs.as_ref()].map(|entry| entry.and_then(Entry::text));
        if let (Some(Base::Text(base)), [Some(masked), Some(real)]) = (&mut change.base, texts) {
            // The old starter is gone, so the new one shows what its filters make of each secret.
            let filtered = masked.lines().zip(real.lines()).map(|(masked, real)| differing_parts(masked, real));
            for (masked, real) in filtered.filter(|(masked, _)| masked.len() >= DISTINCT_BYTES) {
                *base = base.replace(masked, real);
            }
            for (name, secret) in &secrets {
                *base = base.replace(&placeholder(name), &secret.to_string());
            }
        }
    }
    Ok(())
}

/// Two lines without the start and the end that they share.
fn differing_parts<'a>(a: &'a str, b: &'a str) -> (&'a str, &'a str) {
    let shared = |(a, b): (char, char)| (a == b).then(|| a.len_utf8());
    let start: usize = a.chars().zip(b.chars()).map_while(shared).sum();
    let (a, b) = (&a[start..], &b[start..]);
    let end: usize = a.chars().rev().zip(b.chars().rev()).map_while(shared).sum();
    (&a[..a.len() - end], &b[..b.len() - end])
}

/// To a merge, a secret looks like the person's own edit. That does, unless the starter touches its line.
fn needs_secrets(draft: &mut Draft, change: &FileChange, holder: &Holder) -> Result<bool> {
    let Some((base, theirs)) = change.texts() else { return Ok(change.base.is_some() == draft.exists(&change.from)) };
    let Some(ours) = draft.load(&change.from)? else { return Ok(false) };
    Ok(!merge(base, &ours.text, theirs).is_ok_and(|merged| merged.lines().all(|line| !holder.lines.contains(line))))
}

impl Update {
    /// Merges into `draft` all that does not conflict. The outcomes are in the order of the changes.
    pub fn apply(&self, draft: &mut Draft) -> Result<Vec<Outcome>> {
        let outcomes = self.changes.iter().map(|change| change.apply(draft)).collect();
        draft.relist();
        outcomes
    }

    /// Writes the conflict markers and the records, after every other edit.
    pub fn finish(mut self, draft: &mut Draft, outcomes: &[Outcome]) -> Result<Vec<Note>> {
        let mut exposed = Vec::new();
        for (change, outcome) in self.changes.iter().zip(outcomes) {
            change.mark(draft, *outcome)?;
            let path = &change.path;
            match outcome {
                // It stays the person's own, so that no later change is merged into it.
                Outcome::Taken => self.lock.forget(path),
                Outcome::Untouched => {}
                _ if self.lock.secret_files.contains(path) => exposed.push(path),
                _ => {}
            }
        }
        if !exposed.is_empty() {
            let text = format!("A secret answer is in {}. Check that git ignores it.", abridged(&exposed));
            self.notes.push(Note::new("secret-file", text));
        }
        settings::record(draft, &self.answers, &self.frameworks)?;
        lock::write(draft, &self.lock)?;
        Ok(self.notes)
    }
}
