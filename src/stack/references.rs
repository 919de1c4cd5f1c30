//! Works out which cluster a module belongs to, from what it refers to.

use std::collections::{HashMap, HashSet};

use super::{Kind, Stack};
use crate::config;
use crate::syntax::ast::{Body, Entry};

pub fn attach_to_clusters(stack: &mut Stack) {
    let repo = stack.repo;
    for modules in stack.modules.chunk_by_mut(|a, b| a.call.directory.path == b.call.directory.path) {
        let directory = modules[0].call.directory;
        let clusters: HashMap<&str, usize> =
            modules.iter().filter(|it| it.kind == Kind::Cluster).map(|it| (it.name(), it.index)).collect();
        let read_by = |entries: Vec<&Entry>| -> HashSet<usize> {
            let references = config::references(repo, directory, entries.into_iter().map(|entry| &entry.value));
            config::modules_among(&references).filter_map(|name| clusters.get(name).copied()).collect()
        };
        // A module may wait for any cluster, and borrow settings from one. Where several are left, none is guessed.
        let referred = |body: &Body| {
            let entries = body.entries.iter().filter(|entry| entry.name() != Some("depends_on"));
            let (settings, inputs) = entries.partition(|entry| entry.name() == Some("configuration"));
            let read = [inputs, settings].into_iter().map(read_by).find(|read| !read.is_empty())?;
            read.iter().next().copied().filter(|_| read.len() == 1)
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
                _ if module.cloud.is_some() => by_reference(),
                _ => by_reference().or_else(|| through("kustomization")),
            }
            .or_else(by_name);
        }
    }
}
