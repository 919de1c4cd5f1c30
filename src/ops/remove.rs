//! `remove`: takes out a module, and with a cluster, what exists only for it.

use std::collections::HashSet;

use super::grow::{image, providers};
use super::terraform::Terraform;
use super::{catalog, extension};
use crate::change::{Draft, Removal};
use crate::config;
use crate::error::{Error, Result};
use crate::note::Note;
use crate::repo::{Directory, Located, Repo};
use crate::stack::{Environments, Kind, Module, Stack};
use crate::syntax::ast::{Block, Expr};

pub struct Removed {
    pub notes: Vec<Note>,
    /// The commands that must have run before the removal is written, one for each workspace.
    pub destroy: Vec<String>,
}

/// Removes the extension or the module called `name`.
pub fn named(draft: &mut Draft, name: &str) -> Result<Removed> {
    if extension::remove(draft, name)? {
        return Ok(Removed { notes: Vec::new(), destroy: Vec::new() });
    }
    module(draft, name)
}

fn module(draft: &mut Draft, name: &str) -> Result<Removed> {
    let repo = draft.repo().clone();
    let stack = Stack::read(&repo)?;
    let module = stack.module(name)?;
    let is_cluster = module.kind == Kind::Cluster;
    let beside = || stack.modules.iter().filter(|it| it.call.directory.path == module.call.directory.path);
    let (going, staying): (Vec<&Module>, Vec<&Module>) =
        beside().partition(|it| it.name() == name || is_cluster && goes_with(&stack, it, module));
    catalog::refuse_stranding(draft, &stack, &going)?;
    let mut removal = Removal::default();
    going.iter().for_each(|it| removal.module(&it.call));

    if !is_cluster {
        removal.apply(draft)?;
        let text = format!("The next apply destroys everything that {name} manages, in each workspace.");
        let notes = [vec![Note::new("module-removed", text)], catalog::retire(draft, &stack, false)?].concat();
        return Ok(Removed { notes, destroy: Vec::new() });
    }
    if !staying.iter().any(|it| it.kind == Kind::Cluster) {
        return Err(Error::new(format!("{name} is the last cluster of its stack"))
            .at(module.call.place())
            .help("add its successor first; to end the stack, destroy each workspace and delete the directory"));
    }
    remove_wiring(&mut removal, module, &going, &staying)?;
    providers::release(&mut removal, &stack, module, &staying);
    removal.apply(draft)?;
    let notes = [catalog::retire(draft, &stack, false)?, image::follow(draft, &stack)?].concat();
    Ok(Removed { notes, destroy: destroy_commands(&stack, module, &going) })
}

/// Whether `module` exists only for `cluster`. In doubt it stays, and its references stop the removal.
fn goes_with(stack: &Stack, module: &Module, cluster: &Module) -> bool {
    let (repo, call) = (stack.repo, module.call);
    let points_elsewhere = || {
        let alias = call.provider_alias("kustomization").filter(|alias| *alias != cluster.name());
        let provider = alias.and_then(|alias| call.directory.provider(repo, "kustomization", Some(alias)));
        provider.is_some_and(|it| {
            !config::modules_among(&references_in(repo, call.directory, it.node)).any(|name| name == cluster.name())
        })
    };
    // Anyone's module may also hold a database, or reach a second cluster.
    let is_only_manifests = || {
        let providers = call.argument("providers").and_then(|it| it.node.value.as_object());
        let has_resources = call.local_module().is_some_and(|it| it.blocks(repo, "resource").next().is_some());
        stack.builds_manifests(module) && !has_resources && providers.is_some_and(|it| it.entries.len() == 1)
    };
    stack.is_part_of(module, cluster) && !points_elsewhere() && (module.kind != Kind::Custom || is_only_manifests())
}

fn references_in<'r>(repo: &'r Repo, directory: &Directory, block: &'r Block) -> Vec<&'r Expr> {
    let mut exprs = Vec::new();
    block.body.walk(&mut |expr| exprs.extend(expr.as_reference().map(|_| expr)));
    config::references(repo, directory, exprs)
}

/// Removes the providers and locals through which `cluster` is reached.
fn remove_wiring(removal: &mut Removal, cluster: &Module, going: &[&Module], staying: &[&Module]) -> Result<()> {
    let (name, repo, directory) = (cluster.name(), cluster.call.repo, cluster.call.directory);
    let others: HashSet<&str> = staying.iter().filter(|it| it.kind == Kind::Cluster).map(|it| it.name()).collect();
    // What also reads a cluster that stays may be how that one is reached.
    let reads_cluster = |references: &[&Expr]| {
        let modules = || config::modules_among(references);
        modules().any(|it| it == name) && !modules().any(|it| others.contains(it))
    };
    let mut provider_locals = HashSet::new();
    let mut named: Vec<Located<Block>> = Vec::new();

    for block in directory.blocks(repo, "provider") {
        let (provider, alias) = (block.node.label(), block.node.body.string("alias"));
        let references = references_in(repo, directory, block.node);
        if reads_cluster(&references) {
            if let Some(user) = providers::default_user(cluster, provider, staying).filter(|_| alias.is_none()) {
                return Err(Error::new(format!("{user} may use the {provider} provider of {name}"))
                    .at(repo.place(block.file, &block.node.span))
                    .help("remove that first, or give it another provider"));
            }
            provider_locals.extend(references.iter().filter_map(|it| it.as_reference()));
            removal.provider(directory, block);
        } else if alias.is_some_and(|it| it == name || going.iter().any(|it| it.call.provider_alias(provider) == alias))
        {
            named.push(block);
        }
    }

    let locals =
        directory.blocks(repo, "locals").flat_map(|it| it.node.body.entries.iter().map(move |entry| it.with(entry)));
    let suffix = format!("_{name}");
    for local in locals {
        let label = local.node.name().unwrap_or_default();
        let is_its_own = label.ends_with(&suffix) || provider_locals.contains(&("local", label));
        if is_its_own && reads_cluster(&config::references(repo, directory, [&local.node.value])) {
            removal.local(directory, local);
        }
    }

    // The cloud's provider works without the cluster, so it stays for whatever else names it.
    named.into_iter().for_each(|block| removal.provider_if_unused(repo, directory, block));
    Ok(())
}

fn destroy_commands<'r>(stack: &Stack<'r>, cluster: &Module<'r>, going: &[&Module]) -> Vec<String> {
    let (terraform, parents) = Terraform::of(stack, cluster);
    let targets = going.iter().map(|module| format!("-target={parents}module.{}", module.name()));
    let destroy = Vec::from_iter(std::iter::once("destroy".to_owned()).chain(targets));
    let mut workspaces = stack.environments_of(cluster).map_or_else(
        |_| Vec::new(),
        |Environments { mut names, base }| {
            // The base is production, and goes last.
            names.reverse();
            names.sort_by_key(|name| *name == base);
            names
        },
    );
    workspaces.retain(|name| name != config::Value::WORKSPACE);
    if workspaces.is_empty() {
        workspaces.push("EACH_WORKSPACE".to_owned());
    }
    workspaces.iter().map(|workspace| terraform.in_workspace(workspace, &destroy)).collect()
}
