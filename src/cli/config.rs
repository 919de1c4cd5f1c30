//! `config`.

use indexmap::{IndexMap, IndexSet};
use serde_json::json;

use super::output::{DIM, Ui};
use super::table::table;
use super::{Exit, edit};
use crate::error::Result;
use crate::ops::config::{self, Effective, Setting};

/// Show a module's effective configuration, and where each value comes from
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackwright config eks_shop_eu-west-1 --env ops")]
pub struct Args {
    /// The module's name, as `list` shows it
    module: String,
    /// Show only this environment
    #[arg(long)]
    env: Option<String>,
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let effective = config::run(edit::read(ui)?, &self.module, self.env.as_deref())?;
        let values = effective.environments.iter().map(|(name, settings)| {
            (name, settings.iter().map(|(key, setting)| (key, &setting.json)).collect::<IndexMap<_, _>>())
        });
        let values: IndexMap<_, _> = values.collect();
        ui.print_json(&json!({ "base": effective.base, "environments": values, "sources": effective.environments }));
        ui.print(side_by_side(&effective));
        ui.print(format_args!("\n{DIM}^ inherited from {}   ? known only to Terraform{DIM:#}", effective.base));
        Ok(Exit::Done)
    }
}

fn side_by_side(Effective { environments, .. }: &Effective) -> String {
    let header = ["KEY"].into_iter().chain(environments.keys().map(String::as_str)).chain(["WRITTEN AT"]);
    let keys: IndexSet<&String> = environments.values().flat_map(IndexMap::keys).collect();
    let rows = keys.into_iter().map(|key| {
        let settings = || environments.values().map(|settings| settings.get(key));
        let places: IndexSet<String> = settings().flatten().map(|it| format!("{}:{}", it.file, it.line)).collect();
        let cells = settings().map(|setting| setting.map_or("-".to_owned(), cell));
        [key.clone()].into_iter().chain(cells).chain([Vec::from_iter(places).join(", ")]).collect()
    });
    table(&[header.map(String::from).collect()].into_iter().chain(rows).collect::<Vec<_>>())
}

fn cell(setting: &Setting) -> String {
    format!("{}{}{}", if setting.inherited { "^ " } else { "" }, if setting.known { "" } else { "? " }, setting.text)
}
