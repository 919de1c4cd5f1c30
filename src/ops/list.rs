//! `list`: the modules of a stack, by cluster.

use indexmap::IndexMap;
use serde::Serialize;

use crate::catalog::Catalog;
use crate::error::Result;
use crate::repo::{Repo, paths};
use crate::stack::{Kind, Module, Stack};

#[derive(Serialize)]
pub struct Listing {
    pub environments: Vec<String>,
    pub modules: Vec<Row>,
}

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub kind: Kind,
    pub cluster: Option<String>,
    pub version: Option<String>,
    /// The newest stable version that is known, or its own if that is newer.
    pub newest: Option<String>,
    /// The Terraform directory, within which its name is unique.
    pub directory: String,
    pub file: String,
    pub line: usize,
}

/// Lists Kubestack's modules, and with `all`, the others too.
pub fn run(repo: &Repo, all: bool) -> Result<Listing> {
    let stack = Stack::read(repo)?;
    // Of the blocks that override each other, the last one has the source in effect.
    let by_name: IndexMap<_, _> = stack.modules.iter().map(|it| ((&it.call.directory.path, it.name()), it)).collect();
    let mut modules: Vec<&Module> = by_name
        .into_values()
        .filter(|module| all || module.kind != Kind::Custom && !module.is_inside_vendored)
        .collect();
    if modules.is_empty() {
        return Err(stack.empty());
    }
    modules.sort_by_key(|module| {
        let cluster = stack.cluster_of(module).map(Module::name);
        (&module.call.directory.path, cluster.is_none(), cluster, module.kind, module.name())
    });

    let newest_release = &stack.framework.newest()?.version;
    let catalog = Catalog::load()?;
    let rows = modules.into_iter().map(|module| {
        let of_service = || Some(&catalog.get(module.catalog_name()?)?.latest()?.version);
        let newest = module.is_framework().then_some(newest_release).or_else(of_service);
        Row {
            name: module.name().to_owned(),
            kind: module.kind,
            cluster: stack.cluster_of(module).map(|cluster| cluster.name().to_owned()),
            version: module.version.as_ref().map(ToString::to_string).or(module.pin.map(str::to_owned)),
            newest: newest.map(|newest| module.version.as_ref().map_or(newest, |own| own.max(newest)).to_string()),
            directory: paths::between("", &module.call.directory.path),
            file: module.call.file.path.clone(),
            line: module.call.line(),
        }
    });
    Ok(Listing { modules: rows.collect(), environments: stack.environments() })
}
