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
        let undo = Writer::prepare_undo(&root)?;
        if let Some((writer, undo)) = writer.as_mut().zip(undo.as_ref()) {
            writer.undo(undo)?;
            ui.print(format_args!("Took back `{}`.", undo.command));
        }

        // Only a diff needs the repository, to know its secrets; an undo works on files that do not parse.
        let repo = if self.flags.dry_run { Repo::open(&root)? } else { Repo::empty(&root) };
        let session = Session::new(ui, Draft::new(repo), writer, notes);
        match undo {
            Some(undo) => {
                session.summarize(&undo.plan);
                session.report(&undo.plan, &[], json!({ "command": undo.command }));
            }
            None => session.report(
                &Plan::default(),
                &[Note::new("nothing-to-undo", "There is no change to take back.")],
                json!({}),
            ),
        }
        Ok(Exit::Done)
    }
}
