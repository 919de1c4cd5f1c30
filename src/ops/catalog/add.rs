//! `catalog add`: a new file with a service's module, for each cluster.

use std::collections::{HashMap, HashSet};

use serde_json::json;

use super::limits::{self, Limits};
use super::{Remarks, Vendoring, order, requested, vendored};
use crate::catalog::{Catalog, Limit, Release, Service};
use crate::change::Draft;
use crate::error::{Error, Result, suggest};
use crate::note::Note;
use crate::repo::paths;
use crate::stack::{Environments, Module, Stack};
use crate::syntax::layout;
use crate::syntax::template::Templates;
use crate::syntax::version::Version;

#[derive(Default)]
pub struct AddOptions {
    pub name: String,
    /// Empty for every cluster.
    pub clusters: Vec<String>,
    /// Without one, each cluster gets the newest release that it can load.
    pub release: Option<String>,
    pub variant: Option<String>,
    /// The services that it follows.
    pub after: Vec<String>,
    pub vendoring: Vendoring,
}

/// Adds a service to the clusters that lack it.
pub fn add(draft: &mut Draft, catalog: &Catalog, options: &AddOptions) -> Result<Vec<Note>> {
    let (name, repo) = (&options.name, draft.repo().clone());
    let stack = Stack::read(&repo)?;
    let existing: Vec<&Module> = stack.services().filter(|module| module.service.as_ref() == Some(name)).collect();
    let is_vendored = options.vendoring.is_given() || existing.iter().any(|module| module.vendored.is_some());
    let service = (!is_vendored).then(|| catalog.service(name)).transpose()?;
    let mut clusters = stack.select_clusters(&options.clusters)?;
    if clusters.is_empty() {
        return Err(Error::new(format!("{} holds no Kubestack cluster", stack.repo.root().display()))
            .help("check --path, or start a repository with stackwright new"));
    }

    let existing: HashMap<_, _> =
        existing.iter().filter_map(|it| Some((identity(stack.cluster_of(it)?), it))).collect();
    let (mut remarks, mut seen) = (Remarks::default(), HashSet::new());
    clusters.retain(|cluster| seen.insert(identity(cluster)));
    for module in clusters.iter().filter_map(|cluster| existing.get(&identity(cluster))) {
        remarks.add("service-exists", format!("{name} is already installed, and stays as it is."), module);
    }
    clusters.retain(|cluster| !existing.contains_key(&identity(cluster)));

    let mut notes = Vec::new();
    match service {
        Some(service) => {
            let requested = requested(service, options.release.as_deref())?;
            let (variant, mut limits) = (options.variant.as_deref(), Limits::new(&stack, catalog, &[]));
            let (suffix, source) = (&format!("service_{name}"), &source_of(service));
            let templates = Templates::embedded()?;
            for cluster in clusters {
                let limits = limits.of(cluster);
                let release = requested.map_or_else(|| choose(service, limits), Ok)?;
                limits::enforce(limits, service, release, cluster, &mut remarks)?;
                variant.map_or(Ok(()), |variant| check_variant(service, release, variant))?;
                remarks.on_release(service, release, cluster);
                let binding = Binding { suffix, source, version: Some(&release.version), variant, is_template: false };
                binding.create(draft, &stack, &templates, cluster)?;
            }
        }
        None => notes = vendored::add(draft, &stack, catalog, &clusters, options, &mut remarks)?,
    }
    notes.extend(order::record(draft, name, &options.after)?);
    Ok([remarks.into_notes(catalog), notes].concat())
}

pub(super) fn source_of(service: &Service) -> String {
    format!("kbst.xyz/catalog/{}/kustomization", service.name)
}

/// The block that puts a service on a cluster.
#[derive(Default)]
pub(super) struct Binding<'a> {
    /// What follows the cluster's name in the label.
    pub suffix: &'a str,
    pub source: &'a str,
    pub version: Option<&'a Version>,
    pub variant: Option<&'a str>,
    /// Whether the module has manifests for each cluster, and must be told which.
    pub is_template: bool,
}

impl Binding<'_> {
    /// Writes it into a new file beside `cluster`.
    pub fn create<'r>(
        &self,
        draft: &mut Draft,
        stack: &Stack<'r>,
        templates: &Templates,
        cluster: &Module<'r>,
    ) -> Result<()> {
        let label = free_label(cluster, self.suffix)?;
        let Environments { names, base } = stack.environments_of(cluster)?;
        // The base passes the variant on to the others.
        let holds_variant = |name: &String| *name == base || !names.contains(&base);
        let environments = names.iter().map(
            |name| json!({ "key": Environments::key(name), "variant": self.variant.filter(|_| holds_variant(name)) }),
        );
        let values = json!({
            "label": label,
            "provider_alias": provider_alias(stack, cluster)?,
            "source": self.source,
            "version": self.version,
            "cluster": self.is_template.then(|| cluster.name()),
            "base_key": (base != stack.inheritance_of(cluster)?.base).then(|| Environments::expression(&base)),
            "environments": environments.collect::<Vec<_>>(),
        });
        let text = layout::align(&templates.render("service.tf.tera", &values)?);
        let path = paths::join(&cluster.call.directory.path, &format!("{label}.tf"));
        draft.create(&path, layout::with_newline(&text, cluster.call.file.newline()))
    }
}

/// An override file, or a `.tofu` file beside a `.tf` one, repeats a block without adding a cluster.
fn identity<'r>(cluster: &Module<'r>) -> (&'r str, &'r str) {
    (&cluster.call.directory.path, cluster.name())
}

/// The best release within `limits`. If there is none it is the latest, whose refusal says why.
pub(super) fn choose<'c>(service: &'c Service, limits: &[Limit]) -> Result<&'c Release> {
    service.pick(limits, |_| true).or(service.latest()).ok_or_else(|| {
        Error::new(format!("{} has only pre-releases", service.name))
            .help(format!("name one with --release; stackwright catalog show {} lists them", service.name))
    })
}

fn check_variant(service: &Service, release: &Release, variant: &str) -> Result<()> {
    if release.offers(variant) {
        return Ok(());
    }
    let variants = release.variants();
    let last_with_it = service.stable().find(|other| other.offers(variant));
    let help = match (last_with_it, suggest(variant, variants.iter().map(String::as_str))) {
        (Some(other), _) => format!("choose from {}, or ask for --release {}", variants.join(", "), other.version),
        (None, Some(closest)) => format!("did you mean {closest}?"),
        (None, None) => format!("choose from {}", variants.join(", ")),
    };
    Err(Error::new(format!("{} {} has no variant {variant:?}", service.name, release.version)).help(help))
}

fn free_label(cluster: &Module, suffix: &str) -> Result<String> {
    let label = format!("{}_{suffix}", cluster.name());
    match cluster.call.directory.call(cluster.call.repo, &label) {
        Some(other) => Err(Error::new(format!("another module is already called {label}"))
            .at(other.place())
            .help("rename it, or leave this cluster out with --cluster-name")),
        None => Ok(label),
    }
}

/// The alias of the provider that reaches `cluster`, or `None` if the default one does.
fn provider_alias<'r>(stack: &Stack<'r>, cluster: &Module<'r>) -> Result<Option<&'r str>> {
    let (name, call) = (cluster.name(), cluster.call);
    if call.is_repeated() {
        return Err(Error::new(format!("{name} has count or for_each, so it is not one cluster"))
            .at(call.place())
            .help("write the service's module by hand, or name the other clusters with --cluster-name"));
    }
    let named_alike = || call.directory.provider(stack.repo, "kustomization", Some(name));
    let provider = stack.provider_of(cluster, "kustomization").or_else(named_alike).ok_or_else(|| {
        Error::new(format!("no kustomization provider is configured for {name}")).at(call.place()).help(format!(
            "add kbst/kustomization to required_providers, and this block beside the cluster:\n\
             provider \"kustomization\" {{\n  alias          = \"{name}\"\n  kubeconfig_raw = module.{name}.kubeconfig\n}}"
        ))
    })?;
    Ok(provider.node.body.string("alias"))
}
