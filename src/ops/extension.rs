//! Extensions: locals by which people's own resources vary by environment and see the clusters.

use indexmap::{IndexMap, IndexSet};
use serde_json::json;

use crate::change::{Draft, Removal};
use crate::config::Value;
use crate::error::{Error, Result};
use crate::note::Note;
use crate::repo::{Directory, Located, Repo, paths};
use crate::stack::{Cloud, Module, Stack};
use crate::syntax::ast::{Entry, Expr, ExprKind};
use crate::syntax::literal;
use crate::syntax::template::Templates;
use crate::syntax::version::Version;

const FILE: &str = "extensions.tf";
/// How the name of the local with the environments ends.
const ENVIRONMENTS: &str = "_environments";

/// A local `NAME = merge(local.NAME_environments[BASE], …)`, in whichever file it stands.
pub struct Extension<'r> {
    pub name: &'r str,
    pub base: &'r str,
    pub directory: &'r Directory,
    pub environments: Located<'r, Entry>,
    current: Located<'r, Entry>,
}

impl<'r> Extension<'r> {
    pub fn all(repo: &'r Repo) -> Vec<Self> {
        repo.directories().flat_map(|directory| Self::within(repo, directory)).collect()
    }

    fn within(repo: &'r Repo, directory: &'r Directory) -> impl Iterator<Item = Self> {
        let locals = directory.blocks(repo, "locals").flat_map(|block| &block.node.body.entries);
        locals.filter_map(move |local| Self::named(repo, directory, local.name()?.strip_suffix(ENVIRONMENTS)?))
    }

    fn named(repo: &'r Repo, directory: &'r Directory, name: &str) -> Option<Self> {
        let (current, environments) =
            (directory.local(repo, name)?, directory.local(repo, &format!("{name}{ENVIRONMENTS}"))?);
        let ExprKind::Call { name: function, arguments } = &current.node.value.ungrouped().kind else { return None };
        let base_in = |argument: &'r Expr| match &argument.kind {
            ExprKind::Reference { steps, .. } if argument.as_reference()? == ("local", environments.node.name()?) => {
                steps.get(1)?.as_str()
            }
            _ => None,
        };
        let base = arguments.iter().find_map(base_in).filter(|_| function == "merge")?;
        Some(Self { name: current.node.name()?, base, directory, environments, current })
    }

    /// The local that holds the outputs of the module `cluster`.
    fn outputs_of(&self, repo: &'r Repo, cluster: &str) -> Option<Located<'r, Entry>> {
        let local = self.directory.local(repo, &format!("{}_{cluster}", self.name))?;
        let mut reads_cluster = false;
        local.node.value.walk(&mut |expr| reads_cluster |= expr.as_reference() == Some(("module", cluster)));
        reads_cluster.then_some(local)
    }
}

/// Removes the extension `name`, unless something reads it. Returns whether there was one.
pub fn remove(draft: &mut Draft, name: &str) -> Result<bool> {
    let repo = draft.repo();
    let named: Vec<Extension> = repo.directories().filter_map(|it| Extension::named(repo, it, name)).collect();
    let modules = repo.calls().filter(|call| call.name() == name).count();
    let extension = match &named[..] {
        [] => return Ok(false),
        [only] if modules == 0 => only,
        [first, ..] => {
            return Err(Error::new(format!("more than one extension or module is called {name}"))
                .at(repo.place(first.current.file, &first.current.node.key.span))
                .help("give --path the directory of the stack that you mean, or rename one"));
        }
    };
    let mut removal = Removal::default();
    let outputs = extension.directory.calls(repo).filter_map(|call| extension.outputs_of(repo, call.name()));
    for local in outputs.chain([extension.environments, extension.current]) {
        removal.local(extension.directory, local);
    }
    removal.apply(draft).map(|()| true)
}

/// Adds the extension `name` for `clusters`, or for all. One that exists gains the clusters it lacks.
pub fn add(draft: &mut Draft, name: &str, clusters: &[String]) -> Result<Vec<Note>> {
    let stack = Stack::read(draft.repo())?;
    let repo = stack.repo;
    // An override file repeats a block without adding a cluster.
    let clusters: IndexMap<_, _> =
        stack.select_clusters(clusters)?.into_iter().map(|it| ((&it.call.directory.path, it.name()), it)).collect();
    let clusters: Vec<&Module> = clusters.into_values().collect();
    let directory = directory_of(&stack, &clusters)?;
    check_name(&stack, name)?;

    let templates = Templates::embedded()?;
    let existing = Extension::named(repo, directory, name);
    let (mut locals, mut blocks) = (Vec::new(), Vec::new());
    if existing.is_none() {
        locals.extend([name.to_owned(), format!("{name}{ENVIRONMENTS}")]);
        let (base, heirs) = environments(&stack, &clusters)?;
        blocks.push(
            templates.render("extension/values.tf.tera", &json!({ "name": name, "base": base, "heirs": heirs }))?,
        );
    }
    let is_missing =
        |cluster: &&&Module| existing.as_ref().is_none_or(|it| it.outputs_of(repo, cluster.name()).is_none());
    for cluster in clusters.iter().filter(is_missing) {
        let local = format!("{name}_{}", cluster.name());
        if cluster.call.is_repeated() || locals.get(1) == Some(&local) {
            return Err(Error::new(format!("the outputs of {} cannot be given the name {local}", cluster.name()))
                .at(cluster.call.place())
                .help("name clusters without count or for_each with --cluster-name"));
        }
        let values = json!({ "local": local, "cluster": cluster.name(), "outputs": outputs(&stack, cluster) });
        blocks.push(templates.render("extension/cluster.tf.tera", &values)?);
        locals.push(local);
    }
    if let Some((name, taken)) = locals.iter().find_map(|name| Some((name, directory.local(repo, name)?))) {
        return Err(Error::new(format!("a local is already called {name}"))
            .at(repo.place(taken.file, &taken.node.key.span))
            .help("choose another name for the extension"));
    }

    let path = paths::join(&directory.path, FILE);
    let text = format!("Set values in local.{name}{ENVIRONMENTS}, and read them in your resources from local.{name}.");
    let note = existing.is_none().then(|| Note::new("extension-added", text));
    if !blocks.is_empty() {
        draft.append(&path, &blocks.iter().map(|block| block.trim()).collect::<Vec<_>>().join("\n\n"))?;
    }
    Ok(Vec::from_iter(note))
}

fn directory_of<'r>(stack: &Stack<'r>, clusters: &[&Module<'r>]) -> Result<&'r Directory> {
    let first = clusters.first().ok_or_else(|| stack.empty())?.call;
    match clusters.iter().find(|other| other.call.directory.path != first.directory.path) {
        None => Ok(first.directory),
        Some(other) => {
            Err(Error::new(format!("{} and {} are in different directories", first.describe(), other.call.describe()))
                .help("give --path the directory of the stack that you mean, or name clusters with --cluster-name"))
        }
    }
}

fn check_name(stack: &Stack, name: &str) -> Result<()> {
    if !name.is_ascii() || !literal::is_identifier(name) || literal::key(name) != name {
        return Err(Error::new(format!("{name:?} is not a valid extension name"))
            .help("use letters, digits, underscores and dashes, and start with a letter"));
    }
    // `remove` takes either by its name.
    match stack.modules.iter().find(|module| module.name() == name) {
        Some(module) => Err(Error::new(format!("a module is already called {name}"))
            .at(module.call.place())
            .help("choose another name for the extension")),
        None => Ok(()),
    }
}

/// The base environment of the first of `clusters`, and every other that any of them has.
fn environments<'r>(stack: &Stack<'r>, clusters: &[&Module<'r>]) -> Result<(String, Vec<String>)> {
    let mut names = IndexSet::new();
    for cluster in clusters {
        let environments = stack.environments_of(cluster)?;
        names.extend([environments.base].into_iter().chain(environments.names));
    }
    let mut names = names.into_iter().filter(|name| name != Value::WORKSPACE);
    let base = names.next().ok_or_else(|| {
        Error::new("the clusters name no environment").help("give their configuration a key for each workspace")
    })?;
    Ok((base, names.collect()))
}

/// The outputs that the module has at its release, but for the kubeconfig, which is a credential.
fn outputs(stack: &Stack, cluster: &Module) -> Vec<&'static str> {
    let is_local = cluster.call.source().is_some_and(|source| source.path.ends_with("cluster-local"));
    let release = stack.release_of(cluster).filter(|_| !is_local);
    let is_on = |clouds: &[Cloud]| release.is_some() && cluster.cloud.is_some_and(|cloud| clouds.contains(&cloud));
    let is_since = |first: &str| cluster.version.as_ref().zip(Version::parse(first)).is_none_or(|(own, it)| *own >= it);
    let outputs = [
        ("aks_vnet", is_on(&[Cloud::Aks]) && is_since("v0.12.0-beta.0")),
        ("cluster", release.is_some_and(|it| stack.framework.is_converted_at(&it.version))),
        ("current_config", is_since("v0.12.0-beta.0")),
        ("current_metadata", is_since("v0.13.0-beta.0")),
        ("default_ingress_ip", is_on(&[Cloud::Aks, Cloud::Gke]) && is_since("v0.15.0-beta.0")),
    ];
    outputs.into_iter().filter_map(|(name, exists)| exists.then_some(name)).collect()
}
