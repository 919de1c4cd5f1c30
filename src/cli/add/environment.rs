//! `add env`.

use crate::cli::Exit;
use crate::cli::edit::{self, DryRun};
use crate::cli::output::Ui;
use crate::error::Result;
use crate::ops::environment::{self, Options};

/// Add an environment to every module, every extension and the pipeline
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackwright add env staging")]
pub struct Args {
    /// Its name, which is that of its Terraform workspace
    name: String,
    /// Leave out a module whose environments you edit by hand; may be repeated
    #[arg(long, value_name = "MODULE")]
    except: Vec<String>,
    #[command(flatten)]
    flags: DryRun,
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let options = Options { name: self.name, except: self.except };
        edit::run(ui, self.flags, &format!("add env {}", options.name), |draft| environment::add(draft, &options))
    }
}
