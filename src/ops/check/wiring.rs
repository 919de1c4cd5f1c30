//! How modules fit together: environments, names and providers.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::{Finding, Rule};
use crate::config::Value;
use crate::error::suggest;
use crate::note::abridged;
use crate::parallel;
use crate::repo::Directory;
use crate::stack::{Environments, Identity, Kind, Module, Stack};
use crate::syntax::ast::{Expr, ExprKind};

/// The environment of local runs, which only some modules have.
const LOCAL: &str = "loc";

pub fn check(stack: &Stack) -> Vec<Finding> {
    let mut findings = Vec::new();
    for modules in stack.by_root().values() {
        let read =
            parallel::map(modules, |it| (it.kind != Kind::Custom).then(|| stack.environments_of(it).ok()).flatten());
        let modules: Vec<(&Module, Environments)> =
            modules.iter().zip(read).filter_map(|(it, read)| Some((*it, read?))).collect();
        findings.extend(missing_environments(&modules));
        findings.extend(duplicate_clusters(stack, &modules));
    }
    findings.extend(stack.repo.directories().flat_map(|directory| missing_providers(stack, directory)));
    findings
}

fn missing_environments(modules: &[(&Module, Environments)]) -> Vec<Finding> {
    // A base that only some modules have is a place for shared values, and no workspace.
    let workspaces = modules.iter().flat_map(|(module, Environments { names, base })| {
        names
            .iter()
            .filter(move |name| module.kind == Kind::Cluster || *name != LOCAL)
            .map(move |name| (name, name == base))
    });
    let bases: IndexSet<&String> = modules.iter().map(|(_, environments)| &environments.base).collect();
    let workspaces = workspaces.filter(|(name, is_base)| *name != Value::WORKSPACE && (!is_base || bases.len() == 1));
    let workspaces: IndexSet<&String> = workspaces.map(|(name, _)| name).collect();

    let lacking =
        modules.iter().filter(|(_, environments)| !environments.names.iter().any(|name| name == Value::WORKSPACE));
    let findings = lacking.filter_map(|(module, Environments { names, base })| {
        let missing: IndexSet<&String> =
            workspaces.iter().copied().chain([base]).filter(|name| !names.contains(name)).collect();
        let fix = format!("add {} = {{}} to its configuration", missing.first()?);
        let text = format!(
            "{} has no environment {}, so Terraform fails there",
            module.name(),
            abridged(&Vec::from_iter(missing))
        );
        Some(Rule::MissingEnvironment.finding(module.call.place(), text, fix))
    });
    findings.collect()
}

fn duplicate_clusters(stack: &Stack, modules: &[(&Module, Environments)]) -> Vec<Finding> {
    let clusters: Vec<_> = modules.iter().filter(|(module, _)| module.kind == Kind::Cluster).collect();
    let identities = parallel::map(&clusters, |(cluster, environments)| {
        environments.names.iter().filter_map(|name| stack.identity(cluster, name).ok()).collect::<Vec<Identity>>()
    });
    let (mut labels, mut names) = (HashMap::new(), HashMap::new());
    let findings = clusters.iter().zip(&identities).filter_map(|((cluster, _), identities)| {
        // A `.tofu` file stands in for the `.tf` file of its name.
        let stem = |module: &Module| module.call.file.path.replace(".tofu", ".tf");
        let same_label: &Module = labels.entry((&cluster.call.directory.path, cluster.name())).or_insert(*cluster);
        if same_label.index != cluster.index {
            let text = format!("{} is declared twice: also at {}", cluster.name(), same_label.call.place());
            let is_twice = stem(same_label) != stem(cluster) || same_label.call.file.id == cluster.call.file.id;
            let is_twice = is_twice && !cluster.call.file.path.contains("override.");
            return is_twice
                .then(|| Rule::DuplicateCluster.finding(cluster.call.place(), text, "rename one of the two"));
        }
        let clashes = identities.iter().filter_map(|it| {
            let key = (
                it.cloud,
                it.name_prefix.as_ref()?,
                &it.environment,
                it.region.as_ref().or(it.resource_group.as_ref())?,
            );
            let first: &Module = names.entry(key).or_insert(*cluster);
            (first.index != cluster.index).then_some((first, it))
        });
        let (first, identity) = clashes.collect::<Vec<_>>().into_iter().next()?;
        let text =
            format!("in {}, {} gets the same name as {}", identity.environment, cluster.name(), first.call.describe());
        Some(Rule::DuplicateCluster.finding(
            cluster.call.place(),
            text,
            "give the one that is not applied yet another name_prefix",
        ))
    });
    findings.collect()
}

fn missing_providers(stack: &Stack, directory: &Directory) -> Vec<Finding> {
    let repo = stack.repo;
    let configured =
        directory.blocks(repo, "provider").filter_map(|it| Some((it.node.label(), it.node.body.string("alias")?)));
    let mut known: HashSet<(&str, &str)> = configured.collect();
    // A local module declares the aliases that it is passed.
    for required in directory.blocks(repo, "terraform").flat_map(|it| it.node.body.blocks_of("required_providers")) {
        let aliases =
            required.body.entries.iter().filter_map(|entry| entry.value.as_object()?.get("configuration_aliases"));
        known.extend(
            aliases
                .flat_map(|list| if let ExprKind::List(items) = &list.kind { &items[..] } else { &[] })
                .filter_map(Expr::as_provider),
        );
    }

    let passed = directory.blocks(repo, "module").flat_map(|module| {
        let entries =
            module.node.body.get("providers").and_then(Expr::as_object).into_iter().flat_map(|map| &map.entries);
        entries.map(move |entry| module.with(&entry.value))
    });
    let users = ["resource", "data"].into_iter().flat_map(|kind| directory.blocks(repo, kind));
    let used = passed.chain(users.filter_map(|block| Some(block.with(block.node.body.get("provider")?))));
    let findings = used.filter_map(|expr| {
        let (name, alias) = expr.node.as_provider().filter(|provider| !known.contains(provider))?;
        let mut others: Vec<&str> = known.iter().filter(|(other, _)| *other == name).map(|(_, alias)| *alias).collect();
        others.sort_unstable();
        let fix = match suggest(alias, others) {
            Some(closest) => format!("add that provider, or did you mean {name}.{closest}?"),
            None => format!("add a provider \"{name}\" block with alias = \"{alias}\""),
        };
        Some(Rule::MissingProvider.finding(
            super::place_of(repo, expr),
            format!("no provider {name} has the alias {alias}"),
            fix,
        ))
    });
    findings.collect()
}
