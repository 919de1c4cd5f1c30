//! Moves a service only where a release cannot work with it, and then as little as it can.

use std::collections::HashSet;

use super::{Framework, ModulePin, Release};
use crate::change::{Draft, Edit};
use crate::error::Result;
use crate::repo::Directory;
use crate::syntax::constraint::Constraint;
use crate::syntax::version::Version;
use crate::syntax::{Splice, literal};

/// The gate for a move that changes what runs in a cluster.
pub const GATE: &str = "service-versions";

#[derive(Default)]
pub struct Raised {
    pub files: Vec<String>,
    /// Each move that changes the workload.
    pub risky: Vec<String>,
}

/// Raises to the floors of `release` the services that are applied together with `modules`.
pub fn raise(draft: &mut Draft, framework: &Framework, release: &Release, modules: &[&ModulePin]) -> Result<Raised> {
    if release.services.is_empty() {
        return Ok(Raised::default());
    }
    let repo = draft.repo();
    let roots_of = |directory: &Directory| -> Vec<String> {
        repo.directory(&directory.path)
            .into_iter()
            .flat_map(|it| repo.roots_of(it))
            .map(|root| root.path.clone())
            .collect()
    };
    let moving: HashSet<&str> = modules.iter().map(|module| &*module.id.directory).collect();
    let roots: HashSet<String> =
        repo.directories().filter(|it| moving.contains(&*it.path)).flat_map(roots_of).collect();
    let directories =
        repo.directories().filter(|directory| roots_of(directory).iter().any(|root| roots.contains(root)));

    let (mut edits, mut risky) = (Vec::new(), Vec::new());
    for call in directories.flat_map(|directory| directory.calls(repo)) {
        let Some(source) = call.source() else { continue };
        let floor =
            framework.service(&source).and_then(|name| release.services.iter().find(|floor| floor.name == name));
        let Some((floor, pin)) = floor.zip(call.argument("version")) else { continue };
        let written = pin.node.value.as_str().unwrap_or_default();
        let Some(range) = Constraint::parse(written) else { continue };
        let Some(version) = range.lowest().filter(|lowest| *lowest < floor.version) else { continue };
        // A range that reaches the floor lets Terraform pick a version that works.
        if Version::parse(written).is_none() && range.admits(&floor.version) {
            continue;
        }
        if !floor.harmless && !version.packages_same_as(&floor.version) {
            risky.push(format!("{}: {written} to {}", call.describe(), floor.version));
        }
        let text = literal::string(&floor.version.spelt_like(written));
        edits.push(Edit::new(pin.file, Splice::replace(pin.node.value.span.clone(), text)));
    }
    let files = draft.paths_of(&edits);
    draft.edit(edits)?;
    Ok(Raised { files, risky })
}
