//! `add cluster`.

use serde_json::json;

use super::model::{self, Model};
use super::{NodeOptions, image, providers, twin};
use crate::change::Draft;
use crate::config::{Scope, Value};
use crate::error::{Error, Result};
use crate::note::Note;
use crate::ops::catalog;
use crate::stack::facts::{self, CloudFacts};
use crate::stack::names::{self, NewCluster};
use crate::stack::{Cloud, Identity, Module, Stack};
use crate::syntax::template::Templates;
use crate::syntax::{Dialect, literal};

pub struct ClusterOptions {
    /// With its name and its account. Its nodes and its base domain are settled here.
    pub cluster: NewCluster,
    pub nodes: NodeOptions,
    /// Without one, it has that of the other clusters.
    pub base_domain: Option<String>,
    /// The cluster whose services and node pools it gets.
    pub like: Option<String>,
}

pub fn add_cluster(draft: &mut Draft, options: ClusterOptions) -> Result<Vec<Note>> {
    let ClusterOptions { mut cluster, nodes, base_domain, like } = options;
    let (cloud, repo) = (cluster.cloud, draft.repo().clone());
    let stack = Stack::read(&repo)?;
    let model =
        Model::of(&stack, like.as_ref().map_or_else(|| choose_model(&stack, cloud), |name| stack.cluster(name))?)?;
    let directory = model.cluster.call.directory;
    if let Some(caller) = repo.callers(directory).first() {
        return Err(Error::new(format!("the clusters are in {}, which is a module of another", directory.path))
            .at(caller.place())
            .help("a cluster's providers belong in the root module, so write this one by hand"));
    }
    let facts = facts::of(cloud)?;
    facts.check_release(cloud, stack.framework, model.release, "first run stackwright upgrade --to")?;

    let original = like.as_ref().filter(|_| model.cluster.cloud == Some(cloud)).map(|_| &model);
    settle_nodes(&mut cluster, nodes, &facts, original);
    base_domain.as_deref().map_or(Ok(()), names::check_domain)?;
    cluster.base_domain = base_domain.as_deref().map_or_else(|| shared_domain(&model), |it| Ok(literal::string(it)))?;
    cluster.has_default_provider = directory.provider(&repo, cloud.directory(), None).is_some();
    let known_domain = base_domain.or_else(|| model.identity.base_domain.clone()).unwrap_or_default();
    let environments = model.environments.names.iter().filter(|name| *name != Value::WORKSPACE);
    cluster.check(&facts, &known_domain, &environments.cloned().collect::<Vec<_>>())?;
    refuse_collisions(&cluster, &model)?;
    refuse_shared_service_account(&cluster, &model, &facts)?;

    let templates = Templates::embedded()?;
    for part in ["cluster", "providers"] {
        let values = json!({ "cluster": cluster, "form": model.form });
        let text = templates.render(&format!("{part}/{}.tf.tera", cloud.short_name()), &values)?;
        model.create(draft, &format!("{}_{part}", cluster.name), &text)?;
    }
    providers::require(draft, &model, &cluster.module)?;

    let mut notes = Vec::from_iter(cluster.region_warning(&facts).map(|text| Note::new("unknown-region", text)));
    notes.extend(provider_settings(&model, &cluster));
    if like.is_some() {
        notes.extend(twin::copy_parts(draft, &model, &cluster, &facts)?);
        notes.extend(catalog::refill(draft)?);
    }
    notes.extend(image::follow(draft, &stack)?);
    if let Some(variable) = facts.credentials.filter(|_| stack.clusters().all(|other| other.cloud != Some(cloud))) {
        let text = format!(
            "This is the first cluster on {}. A pipeline needs its credentials, which the image takes from {variable}. \
             Run init again, and commit the lock file.",
            cloud.directory()
        );
        notes.push(Note::new("new-cloud", text));
    }
    Ok(notes)
}

/// The newest cluster on `cloud`, or else on any, in the only directory that has clusters or the top one.
fn choose_model<'s, 'r>(stack: &'s Stack<'r>, cloud: Cloud) -> Result<&'s Module<'r>> {
    let is_top = |cluster: &Module| cluster.call.directory.path.is_empty();
    let has_top = stack.clusters().any(is_top);
    let clusters: Vec<&Module> = stack.clusters().filter(|cluster| !has_top || is_top(cluster)).collect();
    let best = clusters.iter().rev().max_by_key(|it| (it.version.is_some(), it.cloud == Some(cloud), &it.version));
    let best = best.ok_or_else(|| stack.empty())?;
    let path = &best.call.directory.path;
    match clusters.iter().find(|other| other.call.directory.path != *path) {
        Some(other) => Err(Error::new(format!("{path} and {} both have clusters", other.call.directory.path))
            .help("give --path the directory of the stack that you mean")),
        None => Ok(best),
    }
}

/// What was asked for, or else what `original` has, or else the cloud's defaults.
fn settle_nodes(cluster: &mut NewCluster, asked: NodeOptions, facts: &CloudFacts, original: Option<&Model>) {
    let copied = original.zip(facts.keys.as_ref()).map(|(model, keys)| model.nodes(keys)).unwrap_or_default();
    cluster.nodes = facts.defaults.as_ref().map(|defaults| asked.or(&copied.or(defaults)));
    let is_same_region = original.is_some_and(|model| model.identity.region.as_ref() == Some(&cluster.region));
    let zones = [asked.zones, if is_same_region { copied.zones } else { Vec::new() }];
    cluster.zones = zones.into_iter().find(|it| !it.is_empty()).unwrap_or_else(|| facts.default_zones(&cluster.region));
}

/// The expression that gives a new cluster the base domain of `model`.
fn shared_domain(model: &Model) -> Result<String> {
    const KEY: &str = "base_domain";
    let (repo, directory) = (model.stack.repo, model.cluster.call.directory);
    let configuration = model.stack.configuration(model.cluster, &Scope::of(&model.cluster.call))?;
    let member = configuration.written.get(&configuration.base).and_then(Value::as_map).and_then(|it| it.member(KEY));
    let is_secret = model::setting(model.stack, model.cluster, KEY).is_some_and(|value| value.sensitive);
    let as_written = member.and_then(|member| member.written).filter(|written| {
        let is_beside = directory.files(repo).any(|file| file.id == written.file.id);
        // The default of a sensitive variable is written beside the cluster too.
        let tells_secret = repo.is_ignored(written.file) || is_secret && written.entry.value.as_str().is_some();
        is_beside && written.file.dialect == Dialect::Hcl && !tells_secret && !model.cluster.call.is_repeated()
    });
    as_written
        .map(|written| written.file.portable(&written.entry.value.span))
        .or_else(|| model.identity.base_domain.as_deref().map(literal::string))
        .or_else(|| directory.variable(repo, KEY).map(|_| format!("var.{KEY}")))
        .ok_or_else(|| {
            Error::new(format!("the base domain of {} cannot be copied", model.cluster.name()))
                .at(model.cluster.call.place())
                .help("give --base-domain")
        })
}

fn refuse_collisions(cluster: &NewCluster, model: &Model) -> Result<()> {
    let (stack, directory, name) = (model.stack, model.cluster.call.directory, cluster.name.as_str());
    model.require_free(name)?;

    let is_namesake = |other: &&Module| {
        model.environments.names.iter().filter_map(|it| stack.identity(other, it).ok()).any(|it| {
            // The region of an AKS cluster is that of its resource group.
            let is_same_place = it
                .region
                .map_or(it.resource_group.is_some() && it.resource_group == cluster.resource_group, |region| {
                    region == cluster.region
                });
            is_same_place && it.name_prefix.as_ref() == Some(&cluster.name_prefix)
        })
    };
    let mut others =
        stack.clusters().filter(|it| it.cloud == Some(cluster.cloud) && it.call.directory.path == directory.path);
    if let Some(other) = others.find(is_namesake) {
        return Err(Error::new(format!("{name} would have the same name in its cloud as {}", other.name()))
            .at(other.call.place())
            .help("choose another name prefix"));
    }

    let provider = directory.blocks(stack.repo, "provider").find(|it| it.node.body.string("alias") == Some(name));
    let local = directory.local(stack.repo, &format!("{name}_kubeconfig"));
    let taken = provider.map(|it| (it.file, it.node.span.clone())).or(local.map(|it| (it.file, it.node.span())));
    let Some((file, span)) = taken else { return Ok(()) };
    Err(Error::new(format!("a provider or a local is already named for {name}"))
        .at(stack.repo.place(file, &span))
        .help("remove it, or choose another name prefix"))
}

/// A project has one service account of a name, and the cluster's name is cut to make it.
fn refuse_shared_service_account(cluster: &NewCluster, model: &Model, facts: &CloudFacts) -> Result<()> {
    let Some(length) = facts.service_account_length else { return Ok(()) };
    let account = |identity: &Identity| Some(identity.name()?.chars().take(length).collect::<String>());
    for other in model.stack.clusters().filter(|it| it.cloud == Some(cluster.cloud)) {
        let identities = model.environments.names.iter().filter_map(|it| model.stack.identity(other, it).ok());
        for theirs in identities.filter(|it| it.project_id == cluster.project_id) {
            let (name_prefix, region) = (Some(cluster.name_prefix.clone()), Some(cluster.region.clone()));
            let ours = account(&Identity { name_prefix, region, ..theirs.clone() });
            if let Some(shared) = account(&theirs).filter(|it| Some(it) == ours.as_ref()) {
                let text = format!("{} and {} would share the service account {shared}", cluster.name, other.name());
                return Err(Error::new(text).at(other.call.place()).help(format!(
                    "it is named for the first {length} characters of the cluster's name, so choose another name prefix"
                )));
            }
        }
    }
    Ok(())
}

/// Names what the cloud's provider has for `model` and the new cluster's own one lacks, such as a role.
fn provider_settings(model: &Model, cluster: &NewCluster) -> Option<Note> {
    let (call, name) = (model.cluster.call, cluster.cloud.directory());
    // The others share the default provider.
    let has_own = model.cluster.cloud == Some(cluster.cloud) && matches!(cluster.cloud, Cloud::Eks | Cloud::Scaleway);
    let provider = call.directory.provider(call.repo, name, call.provider_alias(name)).filter(|_| has_own)?;
    let body = &provider.node.body;
    let settings = body.entries.iter().filter_map(|it| it.name()).chain(body.blocks.iter().map(|it| &*it.kind));
    let settings: Vec<&str> = settings.filter(|it| !["alias", "region", "zone", "project_id"].contains(it)).collect();
    let text = format!(
        "The {name} provider at {} sets {}, and that of {} does not. Copy what it needs before you apply, or the \
         cluster may end up in another account.",
        provider.file.position(&provider.node.span),
        settings.join(", "),
        cluster.name
    );
    (!settings.is_empty()).then(|| Note::new("provider-settings", text))
}
