//! `add cluster --like`: copies a cluster's node pools and services to a new one.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::model::{self, Model};
use crate::change::{Draft, Edit};
use crate::config;
use crate::error::{Error, Result};
use crate::note::{Note, abridged};
use crate::repo::ModuleCall;
use crate::stack::facts::CloudFacts;
use crate::stack::names::NewCluster;
use crate::stack::vendored::CLUSTER_ARGUMENT;
use crate::stack::{Kind, Module, Stack};
use crate::syntax::ast::{Expr, ExprKind};
use crate::syntax::{Dialect, Splice, literal};

/// How a copy differs from its original.
struct Changes<'a> {
    cluster: &'a NewCluster,
    /// The new label of each module, by its old one.
    labels: IndexMap<&'a str, String>,
    /// The new region and zones, by the old ones.
    places: HashMap<String, String>,
}

/// Gives `cluster`, which is in `draft` by now, the parts of `model` that fit its cloud.
pub fn copy_parts(draft: &mut Draft, model: &Model, cluster: &NewCluster, facts: &CloudFacts) -> Result<Vec<Note>> {
    model.require_single()?;
    let (stack, old) = (model.stack, model.cluster.name());
    let (parts, left): (Vec<&Module>, Vec<&Module>) = (stack.modules.iter())
        .filter(|module| stack.is_part_of(module, model.cluster))
        .partition(|module| module.cloud.is_none_or(|cloud| cloud == cluster.cloud));
    let label = |name: &str| match name.strip_prefix(old) {
        Some(rest) => format!("{}{rest}", cluster.name),
        None => format!("{}_{name}", cluster.name),
    };
    let labels = parts.iter().map(|part| part.name()).chain([old]).map(|name| (name, label(name))).collect();
    let changes = Changes { cluster, labels, places: places(model, cluster, facts) };

    for part in &parts {
        check_copyable(part, old)?;
        let label = &changes.labels[part.name()];
        model.require_free(label)?;
        let body = part.call.file.portable(&part.call.block.body.span);
        model.create(draft, label, &format!("module {} {body}\n", literal::string(label)))?;
    }
    let repo = draft.repo().clone();
    let directory = repo.directory(&model.cluster.call.directory.path);
    let copies = parts.iter().filter_map(|part| Some((*part, directory?.call(&repo, &changes.labels[part.name()])?)));
    draft.edit(copies.flat_map(|(part, copy)| Edit::all(copy.file, changes.splices(part, &copy))))?;

    let mut notes = review(&Stack::read(draft.repo())?, model, &changes)?;
    if !left.is_empty() {
        let names: Vec<&str> = left.iter().map(|module| module.name()).collect();
        notes
            .push(Note::new("twin-other-cloud", format!("Not copied, since the cloud differs: {}.", abridged(&names))));
    }
    Ok(notes)
}

fn places(model: &Model, cluster: &NewCluster, facts: &CloudFacts) -> HashMap<String, String> {
    let (Some(region), Some(keys)) = (&model.identity.region, &facts.keys) else { return HashMap::new() };
    let zones = model.nodes(keys).zones;
    // A zone that both clusters have stays.
    let old = zones.iter().filter(|zone| !cluster.zones.contains(zone));
    let new = cluster.zones.iter().filter(|zone| !zones.contains(zone));
    old.zip(new).chain([(region, &cluster.region)]).map(|(old, new)| (old.clone(), new.clone())).collect()
}

fn check_copyable(part: &Module, cluster: &str) -> Result<()> {
    let call = part.call;
    let mut names_cluster = false;
    call.block.body.walk(&mut |expr| names_cluster |= expr.as_reference() == Some(("module", cluster)));
    let obstacle = match () {
        () if call.file.dialect != Dialect::Hcl => "it is written in JSON",
        () if call.repo.is_ignored(call.file) => "git ignores its file",
        () if call.blocks().count() > 1 => "another block overrides it",
        () if part.kind == Kind::NodePool && !names_cluster => "it does not refer to its cluster's module",
        () => return Ok(()),
    };
    Err(Error::new(format!("{} cannot be copied, since {obstacle}", part.name()))
        .at(call.place())
        .help("leave out --like, and add the pools and services one by one"))
}

impl Changes<'_> {
    /// Turns `copy`, which still reads as `part` does, to the new cluster.
    fn splices(&self, part: &Module, copy: &ModuleCall) -> Vec<Splice> {
        let (file, body) = (copy.file, &copy.block.body);
        let mut splices = self.providers(part, copy);
        body.walk(&mut |expr| {
            if let Some(("module", name)) = expr.as_reference()
                && let Some(label) = self.labels.get(name)
                && let Some(at) = file.source(&expr.span)["module".len()..].find(name)
            {
                let start = expr.span.start + "module".len() + at;
                splices.push(Splice::replace(start..start + name.len(), label));
            }
        });
        let own_manifests = part.vendored.and(body.get(CLUSTER_ARGUMENT));
        splices.extend(own_manifests.map(|expr| file.replace(expr, &literal::string(&self.cluster.name))));
        // A value that is the region or a list of zones, and not one that only mentions them.
        let values = body.entries.iter().filter(|_| part.cloud.is_some());
        values.for_each(|entry| self.move_places(&entry.value, &mut splices));
        splices
    }

    fn move_places(&self, expr: &Expr, splices: &mut Vec<Splice>) {
        match &expr.kind {
            ExprKind::String(text) if text.split(',').any(|item| self.places.contains_key(item)) => {
                let items = text.split(',').map(|item| self.places.get(item).map_or(item, String::as_str));
                splices.push(Splice::replace(expr.span.clone(), literal::string(&items.collect::<Vec<_>>().join(","))));
            }
            ExprKind::List(items) => items.iter().for_each(|item| self.move_places(item, splices)),
            ExprKind::Object(body) => body.entries.iter().for_each(|entry| self.move_places(&entry.value, splices)),
            _ => {}
        }
    }

    /// Passes the new cluster's providers, also where the original relied on the default ones.
    fn providers(&self, part: &Module, copy: &ModuleCall) -> Vec<Splice> {
        let (file, body, alias) = (copy.file, &copy.block.body, &self.cluster.name);
        let own = |name: &str| copy.directory.provider(copy.repo, name, Some(alias)).map(|_| format!("{name}.{alias}"));
        let main = part.cloud.map_or("kustomization", |cloud| cloud.directory());
        let missing = own(main).map(|provider| literal::entry(main, &provider));
        let Some(passed) = body.get("providers").and_then(Expr::as_object) else {
            let argument = missing.map(|entry| literal::entry("providers", &literal::braces([entry])));
            let text = argument.map(|argument| file.fit(&format!("\n{argument}\n"), "  "));
            return Vec::from_iter(text.map(|text| Splice::insert(body.span.start + 1, text)));
        };
        let replaced = passed.entries.iter().filter_map(|entry| Some(file.replace(&entry.value, &own(entry.name()?)?)));
        let added = missing.filter(|_| passed.get(main).is_none()).map(|entry| file.append(passed, &[entry]));
        replaced.chain(added.into_iter().flatten()).collect()
    }
}

/// What a person must look at: what the twin lacks, and what still ties its parts to the original.
fn review(stack: &Stack, model: &Model, changes: &Changes) -> Result<Vec<Note>> {
    let (old, new) = (model.cluster.name(), changes.cluster);
    let old_region = model.identity.region.as_ref().filter(|region| **region != new.region);
    let beside = stack.modules.iter().filter(|it| it.call.directory.path == model.cluster.call.directory.path);
    let (mut notes, mut ties) = (Vec::new(), Vec::new());
    for module in beside.filter(|module| changes.labels.values().any(|label| label == module.name())) {
        if module.kind == Kind::Cluster && module.cloud == model.cluster.cloud {
            let lacking = &model::written_keys(model.stack, model.cluster)? - &model::written_keys(stack, module)?;
            let keys = Vec::from_iter(lacking).join(", ");
            let text = format!("{old} has settings that are not copied, since they may hold only for it: {keys}.");
            notes.extend((!keys.is_empty()).then(|| Note::new("twin-settings", text)));
        }
        let call = module.call;
        let references =
            config::references(stack.repo, call.directory, call.block.body.entries.iter().map(|it| &it.value));
        let is_original = |name: &str| {
            model.stack.modules.iter().any(|it| it.name() == name && it.cluster == Some(model.cluster.index))
        };
        let arguments = config::Scope::of(&call).arguments(call.blocks());
        let names_region =
            |value: &config::Value| value.as_text().zip(old_region).is_some_and(|(text, region)| text.contains(region));
        if config::modules_among(&references).any(is_original)
            || arguments.members.iter().any(|member| member.value.find(&names_region).is_some())
        {
            ties.push(call.describe());
        }
    }
    if !ties.is_empty() {
        notes.push(Note::new("twin-ties", format!("These still refer to {old} or its region: {}.", ties.join(", "))));
    }
    if changes.labels.len() > 1 {
        let text = "Pools and services are copied with their settings. Check those that hold for only one cluster, \
                    such as subnet IDs, addresses and host names.";
        notes.push(Note::new("twin-copied", text));
    }
    Ok(notes)
}
