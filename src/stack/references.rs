//! Works out which cluster a module belongs to, from what it refers to.

use std::collections::HashMap;

use super::{Kind, Stack};
use crate::config;
use crate::syntax::ast::Body;

pub fn attach_to_clusters(stack: &mut Stack) {
    let repo = stack.repo;
    for modules in stack.modules.chunk_by_mut(|a, b| a.call.directory.path == b.call.directory.path) {
        let directory = modules[0].call.directory;
        let clusters: HashMap<&str, usize> =
            modules.iter().filter(|it| it.kind == Kind::Cluster).map(|it| (it.name(), it.index)).collect();
        let referred = |body: &Body| {
            let references = config::references(repo, directory, body.entries.iter().map(|entry| &entry.value));
            config::modules_among(&references).find_map(|name| clusters.get(name).copied())
        };

        let mut by_provider = HashMap::new();
        for provider in directory.blocks(repo, "provider") {
            if let Some(cluster) = referred(&provider.node.body) {
                by_provider.insert((provider.node.label(), provider.node.body.string("alias")), cluster);
                stack.providers.entry((cluster, provider.node.label())).or_insert(provider);
            }
        }

        for module in modules.iter_mut().filter(|module| module.kind != Kind::Cluster) {
            let (call, name) = (module.call, module.name());
            let through = |provider| by_provider.get(&(provider, call.provider_alias(provider))).copied();
            let by_reference = || referred(&call.block.body);
            let by_name = || name.rmatch_indices('_').find_map(|(end, _)| clusters.get(&name[..end]).copied());
            module.cluster = match module.kind {
                // A service runs where its provider points, whichever cluster's outputs it reads.
                Kind::Service => through("kustomization"),
                Kind::Custom => call.provider_alias("kustomization").and_then(|_| through("kustomization")),
                Kind::Framework if call.provider_alias("kustomization").is_some() => {
                    through("kustomization").or_else(by_reference)
                }
                _ => by_reference().or_else(|| through("kustomization")),
            }
            .or_else(by_name);
        }
    }
}
