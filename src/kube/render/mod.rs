//! The manifests that Terraform would apply: effective configuration in, real kustomize out.

mod attributes;
mod bundles;
mod files;
mod find;
mod kustomize;
mod overlay;
mod recorded;
mod references;
mod revision;
mod scratch;
mod tree;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;

use self::bundles::Bundles;
pub use self::files::{WRITTEN_BY, write_files};
use self::find::Found;
use self::kustomize::Builder;
use self::overlay::{Overlay, Reader};
use self::references::Resolver;
pub use self::revision::Revision;
use self::scratch::Scratch;
use super::secrets::Secrets;
use crate::config::{Scope, Value};
use crate::error::{Error, Result};
use crate::note::{Note, abridged};
use crate::repo::{Directory, ModuleCall};
use crate::stack::Stack;
use crate::vendor::object::Object;

#[derive(Clone)]
pub struct Options {
    pub environment: String,
    /// The names of cluster modules. None means all.
    pub clusters: Vec<String>,
    /// Whether to fill in the `ref+` references of the user's own files.
    pub resolve_secrets: bool,
    /// A mirror of the catalog's archives, or a checkout of it.
    pub catalog: Option<String>,
}

#[derive(Default)]
pub struct Rendered {
    /// By cluster, and then in the order of the files.
    pub services: Vec<Service>,
    /// Those of all the services.
    pub secrets: Secrets,
    /// The SHA-256 of each archive that was read, by its name.
    pub archives: BTreeMap<String, String>,
    pub notes: Vec<Note>,
}

pub struct Service {
    /// Empty where the files do not tell.
    pub cluster: String,
    pub name: String,
    /// The label of the module's block.
    pub module: String,
    /// In clear, and in the order in which they are applied. Equal services share them.
    pub objects: Arc<[Object]>,
    pub secrets: Arc<Secrets>,
}

/// An overlay to build, for the first service that asks for it and all that are like it.
struct Job<'r> {
    call: ModuleCall<'r>,
    secrets: Secrets,
    variant: Option<PathBuf>,
}

pub fn render(stack: &Stack, options: &Options) -> Result<Rendered> {
    let root = find::root(stack)?.ok_or_else(|| stack.empty())?;
    let found = select(stack, root, options)?;
    let scratch = Scratch::new()?;
    let builder = Builder::new(stack.repo, stack.repo.root().join(&root.path).components().collect(), scratch.path())?;
    let mut rendered = Rendered { notes: Vec::from_iter(unrendered(stack, root)), ..Rendered::default() };

    let mut jobs: IndexMap<Overlay, Job> = IndexMap::new();
    let mut positions = Vec::new();
    for service in &found {
        let mut reader = Reader::new(&builder, service.outer.name());
        reader.read(stack, service, &options.environment)?;
        rendered.add_notes(reader.notes);
        let entry = jobs.entry(reader.overlay);
        positions.push(entry.index());
        let job = entry.or_insert(Job { call: service.outer.call, secrets: Secrets::default(), variant: None });
        job.secrets.extend(reader.secrets);
    }

    let mut bundles = Bundles::new(stack.repo, options.catalog.as_deref(), scratch.path());
    for (overlay, job) in &mut jobs {
        if let Some((bundle, variant)) = &overlay.bundle {
            job.variant = Some(bundles.variant(bundle, variant.as_deref()).map_err(|error| job.failed(error))?);
        }
    }
    rendered.archives = bundles.checksums;

    let built = build(&builder, jobs.into_iter().collect(), options.resolve_secrets, &mut rendered)?;
    for (service, position) in found.iter().zip(positions) {
        let (objects, secrets) = built[position].clone();
        let cluster = service.cluster.as_ref().map(|(_, name)| name.clone()).unwrap_or_default();
        let (name, module) = (service.name().to_owned(), service.outer.name().to_owned());
        rendered.services.push(Service { cluster, name, module, objects, secrets });
    }
    rendered.note_shared_objects();
    Ok(rendered)
}

/// The services of the chosen clusters that exist in the environment.
fn select<'a, 'r>(stack: &'a Stack<'r>, root: &'r Directory, options: &Options) -> Result<Vec<Found<'a, 'r>>> {
    let environments = stack.environments();
    if !environments.is_empty() && !has_environment(stack, &options.environment) {
        return Err(Error::unknown("environment", &options.environment, environments.iter().map(String::as_str)));
    }
    let clusters: BTreeSet<usize> = stack.select_clusters(&options.clusters)?.iter().map(|it| it.index).collect();
    let mut selected = Vec::new();
    for service in find::services(stack, root, &options.environment)? {
        let is_chosen = service.cluster.as_ref().map_or(options.clusters.is_empty(), |it| clusters.contains(&it.0));
        if is_chosen && service.is_enabled()? {
            selected.push(service);
        }
    }
    Ok(selected)
}

/// Whether any module is configured for `environment`. Services can have one that no cluster has.
pub fn has_environment(stack: &Stack, environment: &str) -> bool {
    let mut names =
        stack.modules.iter().filter_map(|module| stack.environments_of(module).ok()).flat_map(|it| it.names);
    names.any(|name| name == environment || name == Value::WORKSPACE)
}

/// The values of the sensitive and git-ignored variables, which a cluster may hold from an earlier apply.
pub fn secret_variables(stack: &Stack) -> Result<Secrets> {
    let mut secrets = Secrets::default();
    let scopes = find::root(stack)?.into_iter().flat_map(|root| Scope::all(stack.repo, root));
    scopes.flat_map(|scope| scope.secret_texts()).for_each(|text| secrets.hide(&text));
    Ok(secrets)
}

type Built = (Arc<[Object]>, Arc<Secrets>);

fn build(builder: &Builder, jobs: Vec<(Overlay, Job)>, resolves: bool, rendered: &mut Rendered) -> Result<Vec<Built>> {
    let outputs: Vec<Result<Vec<Object>>> =
        jobs.par_iter().map(|(overlay, job)| builder.build(overlay, job.variant.as_deref(), &job.secrets)).collect();
    let (mut built, mut resolver) = (Vec::new(), Resolver::default());
    for ((overlay, mut job), objects) in jobs.into_iter().zip(outputs) {
        let mut objects = objects.map_err(|error| job.failed(error))?;
        let mut left = references::among(&mut objects);
        if resolves && !left.is_empty() {
            let own = references::own(builder, &overlay, job.variant.as_deref(), &left).map_err(|it| job.failed(it))?;
            resolver.fill(&builder.root, &mut objects, &own, &mut job.secrets).map_err(|error| job.failed(error))?;
            left = &left - &own;
        }
        if !left.is_empty() {
            let why = match resolves {
                true => "Only those that stand in your own files, and in nothing downloaded, are filled in.",
                false => "Terraform would apply their text as it is.",
            };
            let text = format!("{} holds ref+ references that are not resolved. {why}", job.call.name());
            rendered.notes.push(Note::new("unresolved-reference", text));
        }
        objects.iter().for_each(|object| job.secrets.withhold_data(object));
        rendered.secrets.extend(job.secrets.clone());
        built.push((objects.into(), Arc::new(job.secrets)));
    }
    Ok(built)
}

/// A note on the manifests that Terraform applies without a service module.
fn unrendered(stack: &Stack, root: &Directory) -> Option<Note> {
    let resources = stack.repo.loaded_by(root).into_iter().flat_map(|it| it.blocks(stack.repo, "resource"));
    let own = resources.filter(|block| block.node.label() == "kustomization_resource");
    let places: Vec<String> = own.map(|block| block.file.position(&block.node.span)).collect();
    let text = format!("Only service modules are rendered, not the kustomization_resource at {}.", abridged(&places));
    (!places.is_empty()).then(|| Note::new("not-rendered", text))
}

impl Job<'_> {
    fn failed(&self, error: Error) -> Error {
        let message = format!("cannot render {}: {}", self.call.name(), error.message);
        let place = error.place.map_or_else(|| self.call.place(), |place| *place);
        Error { message, place: None, help: error.help }.at(place)
    }
}

impl Rendered {
    fn add_notes(&mut self, notes: Vec<Note>) {
        for note in notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
    }

    fn note_shared_objects(&mut self) {
        for services in self.services.chunk_by(|a, b| a.cluster == b.cluster) {
            let mut owners = HashMap::new();
            for Service { module, objects, secrets, .. } in services {
                for object in objects.iter() {
                    if let Some(first) = owners.insert(object.id(), module) {
                        let id = secrets.mask(object).id();
                        let text = format!("{first} and {module} both hold {id}. Terraform cannot create it twice.");
                        self.notes.push(Note::new("shared-object", text));
                    }
                }
            }
        }
    }
}
