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

        let is_spread = listing.modules.windows(2).any(|pair| pair[0].directory != pair[1].directory);
        let line = |cells: [&str; 5]| cells[..4 + usize::from(is_spread)].iter().map(|it| (*it).to_owned()).collect();
        let mut rows = vec![line(["TYPE", "NAME", "VERSION", "NEWEST", "DIRECTORY"])];
        for group in listing.modules.chunk_by(|a, b| (&a.directory, &a.cluster) == (&b.directory, &b.cluster)) {
            rows.extend(group.iter().map(|row| {
                let [version, newest] = [&row.version, &row.newest].map(|it| it.as_deref().unwrap_or("-"));
                line([row.kind.name(), &row.name, version, newest, &row.directory])
            }));
            rows.push(Vec::new());
        }
        let environments = match &listing.environments[..] {
            [] => "not known from the files".to_owned(),
            names => names.join(", "),
        };
        ui.print(format_args!("{}Environments: {environments}", table(&rows)));
        Ok(Exit::Done)
    }
}
