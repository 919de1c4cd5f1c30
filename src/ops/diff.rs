//! `diff`: what changes in the manifests since a git revision, or against a live cluster.

use std::path::Path;

use indexmap::IndexSet;

use crate::error::{Error, Result};
use crate::kube::cluster::Cluster;
use crate::kube::diff::{Handovers, Report};
use crate::kube::local::Local;
use crate::kube::render::{self, Options, Rendered, Revision};
use crate::note::Note;
use crate::repo::Repo;
use crate::stack::{Kind, Stack};
use crate::vendor::object::Object;

pub fn against_revision(
    repo: &Repo,
    options: &Options,
    revision: &str,
    ignored: &[String],
) -> Result<(Report, Vec<Note>)> {
    let at_revision = |error: Error| Error { message: format!("at {revision}: {}", error.message), ..error };
    let base = Revision::of(repo, revision).map_err(|it| if it.place.is_some() { at_revision(it) } else { it })?;
    let (old, new) = (Stack::read(&base.repo)?, Stack::read(repo)?);

    // A cluster or an environment may be on one side only. What is on neither is a mistake.
    let unknown: Vec<String> = options.clusters.iter().filter(|name| old.cluster(name).is_err()).cloned().collect();
    new.select_clusters(&unknown)?;
    let [was_there, is_there] = [&old, &new].map(|stack| render::has_environment(stack, &options.environment));
    let after = if is_there || !was_there { side(&new, options)? } else { Rendered::default() };
    let before = if was_there { side(&old, options).map_err(at_revision)? } else { Rendered::default() };

    let mut secrets = after.secrets.clone();
    secrets.extend(before.secrets.clone());
    let clusters: IndexSet<&str> = after.services.iter().chain(&before.services).map(|it| &*it.cluster).collect();
    let (mut report, mut notes) = (Report::default(), after.notes.clone());
    for cluster in clusters {
        let handovers = Handovers::find(&new, cluster, &before.services, &after.services);
        let (recreated, rest): (Vec<_>, Vec<_>) = objects(&after, cluster).partition(|it| handovers.contains(it));
        report.compare(cluster, objects(&before, cluster), rest, &secrets, ignored)?;
        report.compare(cluster, [], recreated, &secrets, ignored)?;
        notes.extend(handovers.notes());
    }
    Ok((report, notes))
}

/// A cluster cannot tell what Terraform would delete. `revision` stands in for Terraform's state.
pub fn against_cluster(
    repo: &Repo,
    options: &Options,
    kubeconfig: &Path,
    revision: &str,
    ignored: &[String],
) -> Result<(Report, Vec<Note>)> {
    let stack = Stack::read(repo)?;
    let name = super::local::one_cluster(&stack, &options.clusters)?;
    let options = Options { clusters: Vec::from_iter(name.clone()), resolve_secrets: false, ..options.clone() };
    let cluster = Cluster::open(kubeconfig)?;
    let mut notes = Vec::from_iter(cluster.skew()?);

    let Rendered { services, mut secrets, notes: remarks, .. } =
        render::render(&stack, &Options { resolve_secrets: true, ..options.clone() })?;
    notes.extend(remarks);
    let recorded = Local::applied_through(repo.root(), kubeconfig)?;
    let earlier = Revision::of(repo, revision).and_then(|base| side(&Stack::read(&base.repo)?, &options));
    if let (Err(error), None) = (&earlier, &recorded) {
        let text = format!("No deletion is listed, since {revision} cannot be rendered: {error}");
        notes.push(Note::new("deletions-unknown", text));
    }
    let earlier = earlier.unwrap_or_default();
    secrets.extend(earlier.secrets);
    secrets.extend(render::secret_variables(&stack)?);
    let name = name.unwrap_or_default();
    notes.extend(Handovers::find(&stack, &name, &earlier.services, &services).notes());

    let [now, then] =
        [&services, &earlier.services].map(|side| side.iter().flat_map(|it| it.objects.iter()).collect::<Vec<_>>());
    let preview = cluster.hiding(secrets.clone()).preview(&now, &then, recorded.unwrap_or_default())?;
    notes.extend(preview.notes);
    let mut report = Report::default();
    report.compare(&name, &preview.before, &preview.after, &secrets, ignored)?;
    Ok((report, notes))
}

/// Renders those of the chosen clusters that `stack` has.
fn side(stack: &Stack, options: &Options) -> Result<Rendered> {
    let is_here = |name: &&String| stack.of_kind(Kind::Cluster).any(|cluster| cluster.name() == *name);
    let clusters: Vec<String> = options.clusters.iter().filter(is_here).cloned().collect();
    if clusters.is_empty() && !options.clusters.is_empty() {
        return Ok(Rendered::default());
    }
    render::render(stack, &Options { clusters, ..options.clone() })
}

fn objects<'a>(rendered: &'a Rendered, cluster: &'a str) -> impl Iterator<Item = &'a Object> {
    rendered.services.iter().filter(move |service| service.cluster == cluster).flat_map(|it| it.objects.iter())
}
