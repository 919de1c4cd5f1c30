//! `kubeconfig`: credentials for the clusters of one environment, kept outside the repository.

use std::collections::HashSet;
use std::path::{self, Path};

use serde::Serialize;

use crate::config::Scope;
use crate::error::{Error, Result};
use crate::kube::kubeconfig::{self, Access, Change, Kubeconfig, Store, Target};
use crate::note::Note;
use crate::stack::{Cloud, Module, Stack};

pub struct Options<'a> {
    /// Every cluster, if there is none.
    pub cluster: Option<&'a str>,
    pub environment: &'a str,
    pub from: Option<&'a Path>,
    /// The context to take out of `from`.
    pub context: Option<&'a str>,
    pub out: Option<&'a Path>,
    pub merge: bool,
    pub dry_run: bool,
}

#[derive(Serialize)]
pub struct Report {
    pub kubeconfigs: Vec<Stored>,
    pub changes: Vec<Change>,
    pub notes: Vec<Note>,
}

#[derive(Serialize)]
pub struct Stored {
    pub cluster: String,
    pub environment: String,
    /// Also the name of the cluster and user entries.
    pub context: String,
    pub path: String,
    pub merged_into: Option<String>,
}

/// Writes nothing until it has every cluster's credentials. `asking` hears of each call to a cloud.
pub fn run(stack: &Stack, options: &Options, asking: impl Fn(&Target)) -> Result<Report> {
    let (targets, notes) = select(stack, options)?;
    let mut store = Store::new(stack.repo.root(), options.out, options.merge)?;
    let accesses = match options.from {
        Some(file) => read(stack, file, options.context, &targets)?,
        None => targets.iter().inspect(|target| asking(target)).map(kubeconfig::fetch).collect::<Result<_>>()?,
    };

    let _locks = if options.dry_run { Vec::new() } else { store.lock()? };
    let mut kubeconfigs = Vec::new();
    for (target, access) in targets.into_iter().zip(accesses) {
        kubeconfigs.push(Stored {
            cluster: target.module,
            environment: target.identity.environment,
            path: store.add(&access)?.display().to_string(),
            merged_into: store.merge(&access)?.map(|path| path.display().to_string()),
            context: access.name,
        });
    }
    let changes = store.changes();
    if !options.dry_run {
        store.write()?;
    }
    Ok(Report { kubeconfigs, changes, notes })
}

/// The clusters that are meant, and a note for each that lacks the environment.
fn select(stack: &Stack, options: &Options) -> Result<(Vec<Target>, Vec<Note>)> {
    let environment = options.environment;
    let clusters = stack.select_clusters(&Vec::from_iter(options.cluster.map(str::to_owned)))?;
    if clusters.is_empty() {
        return Err(Error::new(format!("{} holds no cluster", stack.repo.root().display())).help("check --path"));
    }
    let (mut targets, mut notes, mut known) = (Vec::new(), Vec::new(), indexmap::IndexSet::new());
    // An override file repeats a block.
    let mut seen = HashSet::new();
    for cluster in clusters.into_iter().filter(|it| seen.insert((&it.call.directory.path, it.name()))) {
        let names = stack.environments_of(cluster)?.names;
        if names.iter().any(|name| name == environment) {
            targets.push(target(stack, cluster, environment)?);
        } else {
            notes.push(Note::new(
                "missing-environment",
                format!("{} has no environment {environment}.", cluster.name()),
            ));
        }
        known.extend(names);
    }
    if targets.is_empty() {
        return Err(Error::unknown("environment", environment, known.iter().map(String::as_str)));
    }
    Ok((targets, notes))
}

fn target<'r>(stack: &Stack<'r>, cluster: &Module<'r>, environment: &str) -> Result<Target> {
    let mut identity = stack.identity(cluster, environment)?;
    // A cloud's `cluster-local` module stands in for its cluster with kind, under a made-up region.
    if cluster.call.source().is_some_and(|source| source.path.ends_with("/cluster-local")) {
        (identity.cloud, identity.region) = (Some(Cloud::Kind), None);
    }
    let setting = |cloud: Cloud, key: &str| {
        let (call, provider) = (&cluster.call, cloud.directory());
        let block = call.directory.provider(stack.repo, provider, call.provider_alias(provider))?;
        let scope = Scope::of(call).guarded().in_workspace(environment);
        let value = scope.evaluate(block.with(block.node.body.get(key)?));
        value.as_text().filter(|text| !value.sensitive && !text.is_empty()).map(str::to_owned)
    };
    let account = match identity.cloud {
        Some(Cloud::Eks) => setting(Cloud::Eks, "profile"),
        Some(Cloud::Aks) => setting(Cloud::Aks, "subscription_id"),
        _ => None,
    };
    Ok(Target { module: cluster.name().to_owned(), identity, account })
}

fn read(stack: &Stack, file: &Path, chosen: Option<&str>, targets: &[Target]) -> Result<Vec<Access>> {
    if chosen.is_some() && targets.len() > 1 {
        return Err(Error::new("--context is for one cluster, and there are several").help("name the cluster"));
    }
    let source = Kubeconfig::read(file)?;
    let file = path::absolute(file).map_err(|error| Error::io("find", file, error))?;
    let access = |target: &Target| {
        let context = match chosen {
            Some(context) => context,
            None => {
                let context = kubeconfig::pick(&source, target, targets.len() == 1)?;
                check_not_anothers(stack, &source, context, target)?;
                context
            }
        };
        Access::extract(&source, context, file.parent().unwrap_or(&file), target)
    };
    targets.iter().map(access).collect()
}

/// Production's credentials must not get the name of a test environment.
fn check_not_anothers(stack: &Stack, source: &Kubeconfig, context: &str, meant: &Target) -> Result<()> {
    if kubeconfig::is_of(source, context, &meant.identity) {
        return Ok(());
    }
    let environments = stack.environments();
    let all = stack.clusters().flat_map(|cluster| environments.iter().map(move |it| target(stack, cluster, it)));
    match all.flatten().find(|other| kubeconfig::is_of(source, context, &other.identity)) {
        Some(other) => Err(Error::new(format!("{} is for {other}, not for {meant}", source.origin))
            .help("check the cluster and --env, or insist with --context NAME")),
        None => Ok(()),
    }
}
