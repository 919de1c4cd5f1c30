//! The path that every command takes to a repository: recover, read, and for edits, show or write.

use std::path::Path;

use serde_json::{Value, json};

use super::Exit;
use super::output::Ui;
use crate::change::{Action, Draft, FirstCommit, GitState, Plan, Writer};
use crate::error::Result;
use crate::note::{Note, abridged};
use crate::repo::{self, Repo};

#[derive(clap::Args, Clone, Copy)]
pub struct DryRun {
    /// Print the change as a diff, and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

/// Notes what a diff must mask, before an edit removes the use that makes a value secret.
pub fn learn_secrets(draft: &mut Draft) {
    draft.repo().secret_names();
    let lock = repo::read_text(draft.repo().root(), repo::LOCK).unwrap_or_default();
    draft.conceal(repo::secret_files(&lock));
}

/// Reads the repository for a command that does not edit it.
pub fn read(ui: &Ui) -> Result<&'static Repo> {
    let root = repo::resolve_root(&ui.path)?;
    if Writer::has_unfinished(&root) {
        lock(ui, &root, false)?;
    }
    // The process ends with the command, which is quicker than freeing every tree.
    Ok(Box::leak(Box::new(Repo::open(&root)?)))
}

/// Runs `operation`, and writes or shows its edits under the name `command`.
pub fn run(
    ui: &Ui,
    flags: DryRun,
    command: &str,
    operation: impl FnOnce(&mut Draft) -> Result<Vec<Note>>,
) -> Result<Exit> {
    let mut session = Session::open(ui, flags.dry_run)?;
    let notes = operation(session.draft)?;
    let plan = session.write(command)?;
    session.summarize(&plan);
    session.report(&plan, &notes, json!({}));
    Ok(Exit::Done)
}

/// Takes the lock and finishes what a crash left. A dry run only tells of that, and gets no writer.
pub fn lock(ui: &Ui, root: &Path, dry_run: bool) -> Result<(Option<Writer>, Vec<Note>)> {
    if dry_run {
        let text = "An earlier change was interrupted, so the files may be half old and half new. \
                    The next command without --dry-run or --check mends that.";
        return Ok((None, Vec::from_iter(Writer::has_unfinished(root).then(|| Note::new("unfinished-change", text)))));
    }
    let mut writer = Writer::open(root)?;
    if let Some(recovery) = writer.recover()? {
        let outcome = if recovery.completed {
            "it is now complete, so it stands"
        } else {
            "its files are as they were before it"
        };
        ui.say(format_args!("Recovered from an interrupted `{}`: {outcome}.", recovery.command));
    }
    Ok((Some(writer), Vec::new()))
}

/// One editing command's hold on a repository, for those that need more than [`run`].
pub struct Session<'a> {
    ui: &'a Ui,
    pub draft: &'static mut Draft,
    /// None in a dry run.
    writer: Option<Writer>,
    shows_diff: bool,
    notes: Vec<Note>,
}

impl<'a> Session<'a> {
    pub fn open(ui: &'a Ui, dry_run: bool) -> Result<Self> {
        let root = repo::resolve_root(&ui.path)?;
        let (writer, notes) = lock(ui, &root, dry_run)?;
        let mut draft = Draft::open(&root).inspect_err(|_| ui.notes(&notes))?;
        if dry_run {
            learn_secrets(&mut draft);
        }
        Ok(Self::new(ui, draft, writer, notes))
    }

    pub fn new(ui: &'a Ui, draft: Draft, writer: Option<Writer>, notes: Vec<Note>) -> Self {
        Self { ui, draft: Box::leak(Box::new(draft)), shows_diff: writer.is_none(), writer, notes }
    }

    /// For `--check`, which writes nothing and answers in words.
    pub fn hide_diff(&mut self) {
        self.shows_diff = false;
    }

    /// Writes the draft, unless this is a dry run.
    pub fn write(&mut self, command: &str) -> Result<Plan> {
        let plan = self.draft.plan();
        self.writer.as_mut().map_or(Ok(()), |writer| writer.commit(command, &plan))?;
        Ok(plan)
    }

    /// Writes the draft as a new repository, unless this is a dry run.
    pub fn create(&mut self, commit: Option<&FirstCommit>) -> Result<(Plan, GitState)> {
        let plan = self.draft.plan();
        let git = self.writer.as_mut().map_or(Ok(GitState::None), |writer| writer.create(&plan, commit))?;
        Ok((plan, git))
    }

    /// A result in words. In a dry run it gives way to the diff, and goes to stderr.
    pub fn tell(&self, text: &str) {
        if self.shows_diff && !self.ui.json { self.ui.say(text) } else { self.ui.print(text) }
    }

    /// Lists the files that were written.
    pub fn summarize(&self, plan: &Plan) {
        let lines = plan.changes.iter().map(|change| match change.action() {
            Action::Create => format!("created  {}\n", change.path),
            Action::Modify => format!("modified {}\n", change.path),
            Action::Delete => format!("deleted  {}\n", change.path),
        });
        if plan.is_empty() {
            self.tell("Nothing to change.");
        } else if self.writer.is_some() {
            self.tell(&lines.collect::<String>());
        }
    }

    /// Prints a dry run's diff, the notes, and under `--json` the result, with the keys of `more`.
    pub fn report(&self, plan: &Plan, notes: &[Note], more: Value) {
        let (diff, hidden) = self.shows_diff.then(|| plan.diff(self.draft.repo())).unzip();
        self.ui.print_raw(diff.as_deref().unwrap_or_default().as_bytes());
        let mut notes = [&self.notes, notes].concat();
        notes.extend(hidden.filter(|paths| !paths.is_empty()).map(|paths| {
            Note::new(
                "hidden-change",
                format!("The diff leaves out {}: what changes there may be secret.", abridged(&paths)),
            )
        }));
        self.ui.notes(&notes);
        if self.ui.json {
            let changes = plan.changes.iter().map(|change| json!({ "path": change.path, "action": change.action() }));
            let mut result = json!({ "changes": changes.collect::<Vec<_>>(), "notes": notes });
            for (key, value) in more.as_object().into_iter().flatten() {
                result[key] = value.clone();
            }
            if let Some(diff) = diff {
                result["diff"] = diff.into();
            }
            self.ui.print_json(&result);
        }
    }
}
