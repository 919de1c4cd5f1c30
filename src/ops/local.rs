//! `local apply` and `local destroy`: a cluster's services on a throwaway cluster.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexSet;

use crate::error::{Error, Result};
use crate::kube::cluster::{Outcome, Progress, Pruned, Rollout, Status, Step, Waiting};
use crate::kube::local::{Engine, Local};
use crate::kube::render::{self, Rendered, Service};
use crate::note::{Note, abridged};
use crate::repo::Repo;
use crate::scaffold::services::Services;
use crate::scaffold::settings::Settings;
use crate::stack::Stack;
use crate::vendor::object::{Id, Object};

/// The name that Kubestack gives the environment for a developer's machine.
const LOCAL_ENVIRONMENT: &str = "loc";

pub struct Options {
    pub engine: Option<Engine>,
    pub cluster: Option<String>,
    pub environment: Option<String>,
    pub catalog: Option<String>,
    pub timeout: Duration,
    pub waits: bool,
}

pub struct Report {
    pub engine: Engine,
    pub kubeconfig: PathBuf,
    pub environment: String,
    pub services: Vec<Outcome>,
    pub pruned: Vec<Id>,
    pub notes: Vec<Note>,
    /// Why the cluster is not yet as the repository describes it.
    pub failure: Option<Error>,
}

pub fn apply(repo: &Repo, local: &mut Local, options: &Options, progress: Progress) -> Result<Report> {
    let stack = Stack::read(repo)?;
    let selection = selection(&stack, options)?;
    let Rendered { services, secrets, mut notes, .. } = render::render(&stack, &selection)?;
    let steps = in_order(&services, &Settings::read(repo.root())?.services)?;

    let (engine, cluster) = local.start(options.engine, progress)?;
    let cluster = cluster.hiding(secrets);
    notes.extend(cluster.skew()?);
    let waiting = match engine {
        _ if !options.waits => Waiting::None,
        Engine::Kind => Waiting::All,
        Engine::Apiserver => Waiting::Dependencies,
    };
    let has_controllers = engine == Engine::Kind;
    let rollout = Rollout { cluster: &cluster, waiting, has_controllers, timeout: options.timeout, progress };

    // Both sets are on record before the first apply, so a run that is killed loses track of nothing.
    let rendered: BTreeSet<Id> = services.iter().flat_map(|it| it.objects.iter().map(Object::id)).collect();
    let recorded = local.applied();
    local.set_applied(recorded.union(&rendered))?;
    let outcomes = rollout.apply(&steps)?;
    notes.extend(not_awaited(&outcomes, waiting));

    let mut pruned = Pruned::default();
    let failure = all_applied(&outcomes).and_then(|()| rollout.prune(&recorded, &rendered, &mut pruned)).err();
    if failure.is_none() {
        local.set_applied(rendered.iter().chain(&pruned.needed))?;
    }
    notes.extend(pruned.notes);
    let (kubeconfig, environment) = (local.kubeconfig(), selection.environment);
    Ok(Report { engine, kubeconfig, environment, services: outcomes, pruned: pruned.deleted, notes, failure })
}

/// The engine of the cluster that there was.
pub fn destroy(root: &Path) -> Result<Option<Engine>> {
    if Local::exists(root) { Local::lock(root)?.destroy() } else { Ok(None) }
}

/// The name of the cluster that is meant where only one can be: the one named, or the only one.
pub fn one_cluster(stack: &Stack, names: &[String]) -> Result<Option<String>> {
    let clusters: IndexSet<&str> = stack.select_clusters(names)?.iter().map(|cluster| cluster.name()).collect();
    match Vec::from_iter(clusters)[..] {
        [] => Ok(None),
        [only] => Ok(Some(only.to_owned())),
        ref several => Err(Error::new(format!("this takes one cluster, and there are {}", several.len()))
            .help(format!("give --cluster-name one of {}", abridged(several)))),
    }
}

fn selection(stack: &Stack, options: &Options) -> Result<render::Options> {
    let cluster = one_cluster(stack, options.cluster.as_slice())?;
    let environment = match &options.environment {
        Some(environment) => environment.clone(),
        None => {
            let module = match &cluster {
                Some(name) => stack.cluster(name)?,
                None => stack.modules.iter().find(|it| stack.builds_manifests(it)).ok_or_else(|| stack.empty())?,
            };
            let environments = stack.environments_of(module)?;
            environments.names.into_iter().find(|name| name == LOCAL_ENVIRONMENT).unwrap_or(environments.base)
        }
    };
    let clusters = Vec::from_iter(cluster);
    Ok(render::Options { environment, clusters, resolve_secrets: true, catalog: options.catalog.clone() })
}

fn in_order<'a>(services: &'a [Service], settings: &Services) -> Result<Vec<Step<'a>>> {
    let names = settings.order(services.iter().map(|service| service.name.as_str()))?;
    let sorted: Vec<&Service> = names.iter().flat_map(|name| services.iter().filter(|it| it.name == *name)).collect();
    let step = |(position, &service): (usize, &&'a Service)| {
        // Also through a service that this cluster does not have.
        let mut followed = IndexSet::from([service.name.as_str()]);
        let mut next = 0;
        while let Some(&name) = followed.get_index(next) {
            followed.extend(settings.after(name).iter().map(String::as_str));
            next += 1;
        }
        let follows = |other: &Service| other.name != service.name && followed.contains(other.name.as_str());
        Step { service, after: (0..position).filter(|&earlier| follows(sorted[earlier])).collect() }
    };
    Ok(sorted.iter().enumerate().map(step).collect())
}

fn all_applied(outcomes: &[Outcome]) -> Result<()> {
    let failed: Vec<&str> = outcomes.iter().filter(|it| it.status == Status::Failed).map(|it| &*it.name).collect();
    if failed.is_empty() {
        return Ok(());
    }
    Err(Error::new(format!("{} failed, so nothing was pruned", abridged(&failed)))
        .help("mend the cause and run the command again; what was applied stays"))
}

fn not_awaited(outcomes: &[Outcome], waiting: Waiting) -> Option<Note> {
    let ids: Vec<String> = outcomes.iter().flat_map(|it| &it.not_awaited).map(Id::to_string).collect();
    let why = if waiting == Waiting::None { "--no-wait was given" } else { "no pod runs on this engine" };
    (!ids.is_empty()).then(|| Note::new("not-awaited", format!("Not waited for, since {why}: {}.", abridged(&ids))))
}
