//! `remove`.

use serde_json::json;

use super::Exit;
use super::edit::{DryRun, Session};
use super::output::{Ui, paragraph};
use crate::error::{Error, Result};
use crate::note::Note;
use crate::ops::environment;
use crate::ops::remove::{self, Removed};

/// Remove a module, an extension or an environment; a cluster takes its node pools, services and providers along
///
/// Terraform needs those to destroy a cluster or an environment, so destroy it first. Without --yes, this prints the
/// commands for that.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  stackwright remove eks_gc0_eu-west-1_node_pool_extra\n  \
                        stackwright remove eks_gc0_eu-west-1 --yes\n  \
                        stackwright remove staging --env --yes")]
pub struct Args {
    /// The module's name, as `list --all` shows it, or the extension's
    name: String,
    /// Remove the environment of this name from every module, every extension and the pipeline
    #[arg(long)]
    env: bool,
    /// With --env, leave out a module whose environments you edit by hand; may be repeated
    #[arg(long, value_name = "MODULE", requires = "env")]
    except: Vec<String>,
    /// Confirm that it is destroyed in every workspace, or was never applied
    #[arg(short, long)]
    yes: bool,
    #[command(flatten)]
    flags: DryRun,
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let mut session = Session::open(ui, self.flags.dry_run)?;
        let Removed { mut notes, destroy } = if self.env {
            let options = environment::Options { name: self.name.clone(), except: self.except.clone() };
            environment::remove(session.draft, &options)?
        } else {
            remove::named(session.draft, &self.name)?
        };
        if !destroy.is_empty() {
            notes.insert(0, self.confirm(ui, &destroy)?);
        }
        let plan = session.write(&format!("remove {}{}", self.name, if self.env { " --env" } else { "" }))?;
        session.summarize(&plan);
        session.report(&plan, &notes, json!({ "destroy": destroy }));
        Ok(Exit::Done)
    }

    /// Fails unless the person says that the `destroy` commands have run. The note repeats them.
    fn confirm(&self, ui: &Ui, destroy: &[String]) -> Result<Note> {
        let commands: String = destroy.iter().map(|command| format!("\n  {command}")).collect();
        let text =
            format!("Terraform can destroy {} only while the files describe it. Run first:{commands}", self.name);
        if self.flags.dry_run {
            return Ok(Note::new("destroy-first", text));
        }
        if !self.yes && ui.is_interactive() {
            ui.say(paragraph(&text));
        }
        if !self.yes && !ui.confirm(&format!("Is {} destroyed?", self.name))? {
            return Err(Error::new(format!("removing {} needs --yes", self.name))
                .help(format!("{text}\nThen repeat this command with --yes.")));
        }
        let text = format!("If {} still exists, run `stackwright undo` and then:{commands}", self.name);
        Ok(Note::new("destroy-first", text))
    }
}
