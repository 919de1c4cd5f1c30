//! Writes a plan all or nothing, as SQLite's rollback journal does.
//!
//! The old and new bytes are synced to the journal, the files are written in place and synced,
//! and the entry is marked done. Writing in place keeps modes, owners and links; the journal
//! mends a file that a crash has torn.

mod create;
mod disk;
mod fault;
mod journal;
mod record;
mod torn;

use std::path::{Path, PathBuf};

pub use self::create::{FirstCommit, GitState, require_vacant};
use self::disk::Disk;
pub use self::journal::state_directory;
use self::journal::{Entry, Journal, State};
use self::record::Record;
use super::{Change, Plan};
use crate::error::{Error, Result};
use crate::note::abridged;
use crate::parallel;

/// The right to change one repository, for as long as this value lives.
pub struct Writer {
    root: PathBuf,
    /// Opened with the first write if it does not exist, so that doing nothing leaves no trace.
    journal: Option<Journal>,
    has_rolled_back: bool,
}

/// What became of a change that an earlier run left unfinished.
pub struct Recovery {
    pub command: String,
    pub completed: bool,
}

/// The way back from the newest change.
pub struct Undo {
    pub command: String,
    pub plan: Plan,
    entry: Entry,
    record: Record,
}

impl Writer {
    /// Takes the lock, if the repository has been written to before.
    pub fn open(root: &Path) -> Result<Self> {
        Ok(Self { root: root.to_owned(), journal: Journal::open_existing(root)?, has_rolled_back: false })
    }

    /// Whether a change was begun and not finished. Takes no lock and writes nothing.
    pub fn has_unfinished(root: &Path) -> bool {
        journal::entries(root).is_ok_and(|entries| entries.iter().any(|entry| entry.state != State::Done))
    }

    /// Whether [`Self::recover`] has taken a change back.
    pub fn has_rolled_back(&self) -> bool {
        self.has_rolled_back
    }

    /// Makes the tree wholly old or wholly new after a crash.
    pub fn recover(&mut self) -> Result<Option<Recovery>> {
        let Some(journal) = &self.journal else { return Ok(None) };
        let Some(entry) = journal::entries(&self.root)?.into_iter().rfind(|entry| entry.state != State::Done) else {
            return Ok(None);
        };
        let record = entry.read()?;
        let disk = Disk::new(&self.root, &record)?;
        let found = parallel::try_map(&record.changes, |change| disk.read(&change.path))?;
        let pairs = || record.changes.iter().zip(&found);

        let is_complete = entry.state == State::Pending && pairs().all(|(change, found)| *found == change.after);
        if is_complete {
            disk.sync(&record)?;
            journal.mark(&entry, State::Done)?;
        } else {
            let edited: Vec<&Change> =
                pairs().filter(|(change, found)| !torn::is_ours(change, found)).map(|it| it.0).collect();
            refuse_edited_in(&entry, &record, &edited)?;
            take_back(journal, &disk, &entry, &record)?;
            self.has_rolled_back = true;
        }
        let command = interrupted_command(&entry, &record).to_owned();
        Ok(Some(Recovery { command, completed: is_complete || entry.state == State::Undoing }))
    }

    /// Writes `plan`, and records it under the name `command` for `undo`.
    pub fn commit(&mut self, command: &str, plan: &Plan) -> Result<()> {
        if plan.is_empty() {
            return Ok(());
        }
        let mut record = Record::new(command, plan);
        let root = self.root.clone();
        let disk = Disk::new(&root, &record)?;
        disk.prepare(&mut record)?;
        if self.journal.is_none() {
            self.journal = Some(Journal::create(&self.root)?);
            self.recover()?;
        }
        let journal = self.journal()?;

        // Under the lock, or a rollback could take another run's work for ours.
        parallel::try_map(&record.changes, |change| disk.expect_old_bytes(change))?;
        let entry = journal.begin(&record)?;
        let written = disk.apply(&record).and_then(|()| journal.mark(&entry, State::Done));
        if let Err(error) = written {
            return match disk.roll_back(&record).and_then(|_| journal.discard(&entry)) {
                Ok(()) => Err(error),
                Err(second) => Err(error.help(format!(
                    "restoring the files failed too ({second}); the next command makes them all old or all new"
                ))),
            };
        }
        journal.forget_old();
        Ok(())
    }

    fn journal(&self) -> Result<&Journal> {
        self.journal.as_ref().ok_or_else(|| {
            Error::new("another stackwright run has changed the repository meanwhile").help("run the command again")
        })
    }

    /// Finds the newest change, and checks that nothing has been edited since.
    pub fn prepare_undo(root: &Path) -> Result<Option<Undo>> {
        let Some(entry) = journal::entries(root)?.into_iter().rfind(|entry| entry.state == State::Done) else {
            return Ok(None);
        };
        let record = entry.read()?;
        let disk = Disk::new(root, &record)?;
        let found = parallel::try_map(&record.changes, |change| disk.read(&change.path))?;
        // A file that is already back as it was needs nothing.
        let pending = record.changes.iter().zip(&found).filter(|(change, found)| **found != change.before);
        let edited: Vec<&Change> =
            pending.clone().filter(|(change, found)| **found != change.after).map(|it| it.0).collect();
        refuse_edited(&edited, &format!("cannot undo `{}`", record.command))
            .map_err(|error| error.help("take those edits back first, or revert the change with git"))?;
        let plan = Plan { changes: pending.map(|(change, _)| change.clone().reversed()).collect(), ..Plan::default() };
        Ok(Some(Undo { command: record.command.clone(), plan, entry, record }))
    }

    pub fn undo(&mut self, undo: &Undo) -> Result<()> {
        let journal = self.journal()?;
        let disk = Disk::new(&self.root, &undo.record)?;
        parallel::try_map(&undo.plan.changes, |change| disk.check(change))?;
        let entry = journal.mark(&undo.entry, State::Undoing)?;
        take_back(journal, &disk, &entry, &undo.record)
    }
}

/// Restores the old bytes and drops the entry. After an error it stays, for the next command.
fn take_back(journal: &Journal, disk: &Disk, entry: &Entry, record: &Record) -> Result<()> {
    let resumable = |error: Error| error.help("once that is mended, the next command restores the remaining files");
    refuse_edited_in(entry, record, &disk.roll_back(record).map_err(resumable)?)?;
    journal.discard(entry).map_err(resumable)
}

fn interrupted_command<'r>(entry: &Entry, record: &'r Record) -> &'r str {
    if entry.state == State::Undoing { "undo" } else { &record.command }
}

/// Stops at files of the unfinished `entry` that a person has edited.
fn refuse_edited_in(entry: &Entry, record: &Record, edited: &[&Change]) -> Result<()> {
    refuse_edited(edited, &format!("`{}` was interrupted", interrupted_command(entry, record))).map_err(|error| {
        error.help(format!(
            "copy your edits aside and restore those files, then run the command again; \
             or delete {} to keep every file as it is now",
            entry.path.display()
        ))
    })
}

fn refuse_edited(edited: &[&Change], what: &str) -> Result<()> {
    if edited.is_empty() {
        return Ok(());
    }
    let paths: Vec<&str> = edited.iter().map(|change| change.path.as_str()).collect();
    Err(Error::new(format!("{what}: edited since: {}", abridged(&paths))))
}
