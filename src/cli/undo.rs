//! `undo`.

use serde_json::json;

use super::Exit;
use super::edit::{self, DryRun, Session};
use super::output::Ui;
use crate::change::{Draft, Plan, Writer};
use crate::error::Result;
use crate::note::Note;
use crate::repo::{self, Repo};

/// Take back the last change that stackwright made
///
/// Run it again to go further back, up to 20 changes. It needs no git, and it refuses to overwrite
/// a file that was edited since.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackwright undo --dry-run")]
pub struct Args {
    #[command(flatten)]
    flags: DryRun,
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let root = repo::resolve_root(&ui.path)?;
        let (mut writer, notes) = edit::lock(ui, &root, self.flags.dry_run)?;
        // Whoever runs `undo` after a crash means the change that crashed, and there is no redo.
        let is_recovery = writer.as_ref().map_or_else(|| Writer::has_unfinished(&root), Writer::has_rolled_back);
        let undo = if is_recovery { None } else { Writer::prepare_undo(&root)? };
        if let Some((writer, undo)) = writer.as_mut().zip(undo.as_ref()) {
            writer.undo(undo)?;
            ui.print(format_args!("Took back `{}`.", undo.command));
        }

        // Only a diff needs the repository, to know its secrets; an undo works on files that do not parse.
        let repo = if self.flags.dry_run { Repo::open(&root)? } else { Repo::empty(&root) };
        let mut draft = Draft::new(repo);
        if self.flags.dry_run {
            edit::learn_secrets(&mut draft);
            // The lock that comes back can name secret files that have been renamed or removed since.
            let changes = undo.iter().flat_map(|undo| &undo.plan.changes);
            let old_lock =
                changes.filter(|change| change.path == repo::LOCK).find_map(|change| change.after.as_deref());
            draft.conceal(repo::secret_files(&String::from_utf8_lossy(old_lock.unwrap_or_default())));
        }
        let session = Session::new(ui, draft, writer, notes);
        match undo {
            Some(undo) => {
                session.summarize(&undo.plan);
                session.report(&undo.plan, &[], json!({ "command": undo.command }));
            }
            None => {
                let note = if is_recovery {
                    Note::new(
                        "undo-recovered",
                        "This undo ends with the interrupted change. Run it again to go further back.",
                    )
                } else {
                    Note::new("nothing-to-undo", "There is no change to take back.")
                };
                session.report(&Plan::default(), &[note], json!({}));
            }
        }
        Ok(Exit::Done)
    }
}
