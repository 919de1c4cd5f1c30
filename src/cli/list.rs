//! `list`.

use super::output::Ui;
use super::table::table;
use super::{Exit, edit};
use crate::error::Result;
use crate::ops;

/// Show the clusters, node pools and services, with their versions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackwright list --all")]
pub struct Args {
    /// Also show modules that are not Kubestack's
    #[arg(short, long)]
    all: bool,
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let listing = ops::list::run(edit::read(ui)?, self.all)?;
        ui.print_json(&listing);

        let mut rows = vec![["TYPE", "NAME", "VERSION", "NEWEST"].map(String::from).to_vec()];
        for group in listing.modules.chunk_by(|a, b| a.cluster == b.cluster) {
            rows.extend(group.iter().map(|row| {
                let [version, newest] = [&row.version, &row.newest].map(|it| it.as_deref().unwrap_or("-").to_owned());
                vec![row.kind.name().to_owned(), row.name.clone(), version, newest]
            }));
            rows.push(Vec::new());
        }
        ui.print(format_args!("{}Environments: {}", table(&rows), listing.environments.join(", ")));
        Ok(Exit::Done)
    }
}
