//! `upgrade`: moves every framework that a repository pins.

use crate::change::Draft;
use crate::error::{Error, Result};
use crate::upgrade::{self, Framework, Gate, Pins, Report, Request};

#[derive(Default)]
pub struct Options {
    pub to: Option<String>,
    pub accept: Vec<String>,
    pub pins_only: bool,
    pub framework: Option<String>,
}

/// Upgrades `draft`, with a report for each framework that it pins. `ask` is given each gate that
/// `options` do not accept.
pub fn run(draft: &mut Draft, options: &Options, ask: &mut dyn FnMut(&Gate) -> Result<bool>) -> Result<Vec<Report>> {
    let frameworks = frameworks(options)?;
    let ids = || frameworks.iter().flat_map(Framework::acceptable_ids);
    if let Some(unknown) = options.accept.iter().find(|id| !ids().any(|known| known == *id)) {
        return Err(Error::unknown("gate", unknown, ids()));
    }

    let mut reports = Vec::new();
    for framework in &frameworks {
        let pins = Pins::find(draft, framework)?;
        if !pins.is_empty() {
            let accepts = &mut |gate: &Gate| if options.accept.contains(&gate.id) { Ok(true) } else { ask(gate) };
            let mut request = Request { to: options.to.as_deref(), pins_only: options.pins_only, accepts };
            reports.push(upgrade::upgrade(draft, framework, pins, &mut request)?);
        }
    }
    Ok(reports)
}

/// The error for a path without a single pin.
pub fn nothing_to_manage(draft: &Draft) -> Error {
    Error::new(format!("nothing in {} pins a known framework", draft.repo().root().display()))
        .help("check --path; services have their own versions, which stackwright catalog update moves")
}

fn frameworks(options: &Options) -> Result<Vec<Framework>> {
    match &options.framework {
        None => Framework::embedded_names().map(Framework::embedded).collect(),
        Some(name) if Framework::embedded_names().any(|known| known == name) => Ok(vec![Framework::embedded(name)?]),
        Some(name) => Err(Error::unknown("framework", name, Framework::embedded_names())),
    }
}
