//! The providers that the clusters of one cloud share: they come with the first and go with the last.

use std::collections::HashSet;

use super::model::Model;
use crate::change::{Draft, Removal};
use crate::error::Result;
use crate::repo::{Directory, Located, ModuleCall, Repo, paths};
use crate::stack::{Kind, Module, Stack};
use crate::syntax::ast::{Block, Entry};
use crate::syntax::source::SourceKind;
use crate::upgrade::{self, ProviderBound};

/// Bounds the providers that a module at `path` brings to the stack of `model`. Those that the stack
/// has are left as they are, so that adding a cluster moves no provider of the others.
pub(super) fn require(draft: &mut Draft, model: &Model, path: &str) -> Result<()> {
    let (stack, directory) = (model.stack, model.cluster.call.directory);
    let beside = stack.clusters().filter(|cluster| cluster.call.directory.path == directory.path);
    let in_use: HashSet<&str> =
        beside.flat_map(|cluster| bounds_of(stack, cluster)).map(|bound| &*bound.name).collect();
    let required =
        || directory.blocks(stack.repo, "terraform").flat_map(|it| it.node.body.blocks_of("required_providers"));
    // Terraform finds only HashiCorp's providers without being told their source.
    let is_found = |bound: &ProviderBound| {
        bound.source().starts_with("hashicorp/") || required().any(|block| block.body.entry(&bound.name).is_some())
    };
    let mut bounds = stack.framework.provider_bounds(&model.release.version, path);
    bounds.retain(|bound| !(in_use.contains(&*bound.name) && is_found(bound)));
    upgrade::require_providers(draft, &directory.path, &bounds)
}

/// Removes the default provider of `cluster`'s cloud and the bounds that came with it, unless
/// something that stays may need them. A bound that a person has changed is theirs.
pub fn release(removal: &mut Removal, stack: &Stack, cluster: &Module, staying: &[&Module]) {
    let (repo, directory) = (stack.repo, cluster.call.directory);
    if staying.iter().any(|module| module.cloud == cluster.cloud) {
        return;
    }
    let is_unused = |name: &str| default_user(cluster, name, staying).is_none();
    let default = cluster.cloud.and_then(|cloud| directory.provider(repo, cloud.directory(), None));
    if let Some(block) = default.filter(|block| is_unused(block.node.label())) {
        removal.provider(directory, block);
    }

    let configured = directory.blocks(repo, "provider").filter(|block| !removal.takes(block.file, &block.node.span));
    let mut needed: HashSet<&str> = configured.map(|block| block.node.label()).collect();
    needed.extend(staying.iter().flat_map(|module| bounds_of(stack, module)).map(|bound| &*bound.name));
    let mut spare = bounds_of(stack, cluster);
    spare.retain(|bound| !needed.contains(&*bound.name) && is_unused(&bound.name));
    let is_spare = |entry: &Entry| {
        let version = entry.value.as_object().and_then(|it| it.string("version"));
        spare.iter().any(|bound| entry.name() == Some(&bound.name) && version == Some(&bound.version.to_string()))
    };
    directory.blocks(repo, "terraform").for_each(|block| removal.requirements(block, is_spare));
}

fn bounds_of(stack: &Stack, module: &Module) -> Vec<&'static ProviderBound> {
    let pinned = module.version.as_ref().zip(module.call.source()).filter(|_| module.is_framework());
    pinned.map(|(version, source)| stack.framework.provider_bounds(version, source.path)).unwrap_or_default()
}

/// A resource beside `cluster`, or a module of `staying` that is not Kubestack's, which may use the
/// configuration of `provider` that has no alias.
pub fn default_user(cluster: &Module, provider: &str, staying: &[&Module]) -> Option<String> {
    let mut others = staying.iter().filter(|module| module.kind == Kind::Custom).map(|module| module.call);
    let module = others.find(|call| may_inherit(call, provider, &mut HashSet::new()));
    let resource = || resource_of(cluster.call.repo, cluster.call.directory, provider);
    module.map(|call| call.describe()).or_else(|| resource().map(|it| it.file.position(&it.node.span)))
}

fn may_inherit<'r>(call: &ModuleCall<'r>, provider: &str, seen: &mut HashSet<&'r str>) -> bool {
    if call.provider_alias(provider).is_some() {
        return false;
    }
    let local = call.source().filter(|source| source.kind == SourceKind::Local);
    let path = local.and_then(|source| paths::resolve(&call.directory.path, source.path));
    // What a module from elsewhere uses cannot be seen, unless it is told which providers it gets.
    let Some(directory) = path.and_then(|path| call.repo.directory(&path)) else {
        return call
            .argument("providers")
            .is_none_or(|it| it.node.value.as_object().is_none_or(|it| it.get(provider).is_some()));
    };
    seen.insert(&directory.path)
        && (resource_of(call.repo, directory, provider).is_some()
            || directory.calls(call.repo).any(|inner| may_inherit(&inner, provider, seen)))
}

fn resource_of<'r>(repo: &'r Repo, directory: &'r Directory, provider: &str) -> Option<Located<'r, Block>> {
    let mut resources = ["resource", "data", "ephemeral"].into_iter().flat_map(|kind| directory.blocks(repo, kind));
    resources.find(|it| {
        let has_alias = it.node.body.get("provider").is_some_and(|named| named.as_provider().is_some());
        it.node.label().split('_').next() == Some(provider) && !has_alias
    })
}
