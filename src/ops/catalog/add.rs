//! `catalog add`: a new file with a service's module, for each cluster.

use std::collections::{HashMap, HashSet};

use serde_json::json;

use super::limits::{self, Limits};
use super::{Remarks, requested};
use crate::catalog::{Catalog, Limit, Release, Service};
use crate::change::Draft;
use crate::error::{Error, Result, suggest};
use crate::note::Note;
use crate::repo::paths;
use crate::stack::{Environments, Kind, Module, Stack};
use crate::syntax::template::Templates;
use crate::syntax::{layout, literal};

#[derive(Default)]
pub struct AddOptions {
    pub name: String,
    /// Empty for every cluster.
    pub clusters: Vec<String>,
    /// Without one, each cluster gets the newest release that it can load.
    pub release: Option<String>,
    pub variant: Option<String>,
}

/// Adds a service to the clusters that lack it.
pub fn add(draft: &mut Draft, catalog: &Catalog, options: &AddOptions) -> Result<Vec<Note>> {
    let service = catalog.service(&options.name)?;
    let requested = requested(service, options.release.as_deref())?;
    let variant = options.variant.as_deref();
    let stack = Stack::read(draft.repo())?;
    let clusters = stack.select_clusters(&options.clusters)?;
    if clusters.is_empty() {
        return Err(Error::new(format!("{} holds no Kubestack cluster", stack.repo.root().display()))
            .help("check --path, or start a repository with stackwright new"));
    }

    let existing = stack.of_kind(Kind::Service).filter(|module| module.service.as_ref() == Some(&service.name));
    let existing: HashMap<_, _> = existing.filter_map(|it| Some((identity(stack.cluster_of(it)?), it))).collect();
    let templates = Templates::embedded()?;
    let mut limits = Limits::new(&stack, catalog, &[]);
    let (mut files, mut remarks, mut seen) = (Vec::new(), Remarks::default(), HashSet::new());
    for cluster in clusters.into_iter().filter(|cluster| seen.insert(identity(cluster))) {
        if let Some(module) = existing.get(&identity(cluster)) {
            let text = format!("{} is already installed, and stays as it is.", service.name);
            remarks.add("service-exists", text, module);
            continue;
        }
        let limits = limits.of(cluster);
        let release = requested.map_or_else(|| choose(service, limits), Ok)?;
        limits::enforce(limits, service, release, cluster, &mut remarks)?;
        variant.map_or(Ok(()), |variant| check_variant(service, release, variant))?;
        remarks.on_release(service, release, cluster);

        let label = free_label(cluster, service)?;
        let Environments { names, base } = stack.environments_of(cluster)?;
        // The base passes the variant on to the others.
        let holds_variant = |name: &String| *name == base || !names.contains(&base);
        let environments = names
            .iter()
            .map(|name| json!({ "key": Environments::key(name), "variant": variant.filter(|_| holds_variant(name)) }));
        let values = json!({
            "label": label,
            "provider_alias": provider_alias(&stack, cluster)?,
            "source": format!("kbst.xyz/catalog/{}/kustomization", service.name),
            "version": release.version,
            "base_key": (base != stack.inheritance_of(cluster)?.base).then(|| Environments::expression(&base)),
            "environments": environments.collect::<Vec<_>>(),
        });
        let text = layout::align(&templates.render("service.tf.tera", &values)?);
        let path = paths::join(&cluster.call.directory.path, &format!("{label}.tf"));
        files.push((path, layout::with_newline(&text, cluster.call.file.newline())));
    }

    files.into_iter().try_for_each(|(path, text)| draft.create(&path, text))?;
    Ok(remarks.into_notes(catalog))
}

/// An override file, or a `.tofu` file beside a `.tf` one, repeats a block without adding a cluster.
fn identity<'r>(cluster: &Module<'r>) -> (&'r str, &'r str) {
    (&cluster.call.directory.path, cluster.name())
}

/// The best release within `limits`. If there is none it is the latest, whose refusal says why.
fn choose<'c>(service: &'c Service, limits: &[Limit]) -> Result<&'c Release> {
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

fn free_label(cluster: &Module, service: &Service) -> Result<String> {
    let label = format!("{}_service_{}", cluster.name(), service.name);
    if !literal::is_identifier(&label) {
        return Err(Error::new(format!("{:?} is not a valid module name", cluster.name()))
            .at(cluster.call.place())
            .help("use letters, digits, underscores and dashes"));
    }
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
