//! `config`.

use indexmap::{IndexMap, IndexSet};
use serde_json::json;

use super::output::{DIM, Ui};
use super::table::table;
use super::{Exit, edit};
use crate::error::Result;
use crate::ops::config::{self, EVERY_KEY, Effective, Setting};

/// The most characters of a value that are shown beside other environments.
const CELL_WIDTH: usize = 28;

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
        ui.print(format_args!(
            "{} ({}:{})\n\n{}",
            self.module,
            effective.file,
            effective.line,
            side_by_side(&effective)
        ));
        Ok(Exit::Done)
    }
}

fn side_by_side(effective: &Effective) -> String {
    let environments = &effective.environments;
    let header = ["KEY"].into_iter().chain(environments.keys().map(String::as_str)).chain(["LINE"]);
    let keys: IndexSet<&String> = environments.values().flat_map(IndexMap::keys).collect();
    let rows = keys.into_iter().map(|key| {
        let place = |it: &Setting| {
            if it.file == effective.file { it.line.to_string() } else { format!("{}:{}", it.file, it.line) }
        };
        let places: IndexSet<String> = environments.values().filter_map(|it| it.get(key)).map(place).collect();
        let cells = environments.values().map(|settings| cell(effective, settings, key));
        [key.clone()].into_iter().chain(cells).chain([Vec::from_iter(places).join(", ")]).collect()
    });
    let rows: Vec<Vec<String>> = [header.map(String::from).collect()].into_iter().chain(rows).collect();

    let settings = || environments.values().flat_map(IndexMap::values);
    let legend = [
        settings().any(|it| it.inherited).then(|| format!("^ inherited from {}", effective.base)),
        settings().any(|it| !it.known).then(|| "? known only to Terraform".to_owned()),
        rows.iter().flatten().any(|cell| cell.ends_with('…')).then(|| "… whole with --env or --json".to_owned()),
    ];
    match legend.into_iter().flatten().collect::<Vec<_>>().join("   ") {
        legend if legend.is_empty() => table(&rows),
        legend => format!("{}\n{DIM}{legend}{DIM:#}", table(&rows)),
    }
}

fn cell(Effective { base, environments, .. }: &Effective, settings: &IndexMap<String, Setting>, key: &str) -> String {
    let Some(Setting { text, inherited, known, .. }) = settings.get(key) else {
        return if settings.contains_key(EVERY_KEY) { "?" } else { "-" }.to_owned();
    };
    // An inherited value still differs from the base's if it is made from the workspace.
    if *inherited && environments.get(base).and_then(|base| base.get(key)).is_some_and(|it| it.text == *text) {
        return "^".to_owned();
    }
    let cell = format!("{}{}{text}", if *inherited { "^ " } else { "" }, if *known { "" } else { "? " });
    if environments.len() == 1 || cell.chars().count() <= CELL_WIDTH {
        return cell;
    }
    cell.chars().take(CELL_WIDTH - 1).chain(['…']).collect()
}
