//! `render`.

use std::path::{Component, Path, PathBuf};

use serde_json::json;

use super::Exit;
use super::edit::{self, DryRun, Session};
use super::output::Ui;
use crate::change::Draft;
use crate::error::{Error, Result};
use crate::kube::render::{Options, write_files};
use crate::ops::render;
use crate::repo::{self, Repo, paths};

/// Print the Kubernetes manifests that Terraform would apply
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  stackwright render --env ops\n  stackwright render --env apps --out rendered/apps\n  \
                        stackwright render --env ops -c kind_dev --resolve-secrets \\\n    | kubectl apply --server-side -f -"
)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Write one file per object here, without Secrets, and delete the stale ones
    #[arg(long, value_name = "DIR", group = "writes")]
    out: Option<PathBuf>,
    /// Record the checksums of the catalog's archives in stackwright.lock, instead of printing
    #[arg(long, group = "writes")]
    lock: bool,
    /// Print secrets in clear, with ref+ references filled in
    #[arg(long, conflicts_with = "writes")]
    resolve_secrets: bool,
    #[command(flatten)]
    flags: DryRun,
}

/// What to render.
#[derive(clap::Args)]
pub struct Selection {
    /// The environment, which is Terraform's workspace
    #[arg(long)]
    pub env: String,
    /// Only this cluster; may be repeated
    #[arg(short, long = "cluster-name", value_name = "CLUSTER")]
    pub clusters: Vec<String>,
    /// A mirror of the catalog's archives, as a URL or a directory, or a git checkout of the catalog
    #[arg(long, env = "STACKWRIGHT_CATALOG", hide_env_values = true, value_name = "URL|DIR")]
    pub catalog: Option<String>,
}

impl Selection {
    pub fn options(&self, resolve_secrets: bool) -> Options {
        let (environment, clusters, catalog) = (self.env.clone(), self.clusters.clone(), self.catalog.clone());
        Options { environment, clusters, resolve_secrets, catalog }
    }
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let options = self.selection.options(self.resolve_secrets);
        if let Some(out) = &self.out {
            return self.write(ui, &options, &resolve(out)?);
        }
        if self.lock {
            return edit::run(ui, self.flags, "render --lock", |draft| {
                let rendered = render::run(draft.repo(), &options)?;
                render::record(draft, &rendered.archives).map(|()| rendered.notes)
            });
        }
        let rendered = render::run(edit::read(ui)?, &options)?;
        ui.notes(&rendered.notes);
        if ui.json {
            let services = rendered.services.iter().map(|it| {
                let objects = render::shown(it, self.resolve_secrets);
                json!({ "cluster": it.cluster, "name": it.name, "module": it.module, "objects": objects })
            });
            ui.print_json(&json!({ "services": services.collect::<Vec<_>>(), "notes": rendered.notes }));
        } else {
            render::stream(&rendered.services, self.resolve_secrets, |text| ui.print_raw(text.as_bytes()))?;
        }
        Ok(Exit::Done)
    }

    fn write(&self, ui: &Ui, options: &Options, out: &Path) -> Result<Exit> {
        let inside = paths::relative(&repo::resolve_root(&ui.path)?, out);
        let (mut session, rendered) = if inside.is_some() {
            let session = Session::open(ui, self.flags.dry_run)?;
            let rendered = render::run(session.draft.repo(), options)?;
            (session, rendered)
        } else {
            // Outside the repository, the directory keeps its own journal.
            let rendered = render::run(edit::read(ui)?, options)?;
            let (writer, notes) = edit::lock(ui, out, self.flags.dry_run)?;
            (Session::new(ui, Draft::new(Repo::empty(out)), writer, notes), rendered)
        };
        let directory = inside.as_deref().unwrap_or_default();
        let notes = write_files(session.draft, directory, &rendered.services, &options.clusters)?;
        let plan = if inside.is_some() || out.exists() { session.write("render")? } else { session.create(None)?.0 };
        session.summarize(&plan);
        session.report(&plan, &[rendered.notes, notes].concat(), json!({}));
        Ok(Exit::Done)
    }
}

/// `directory` from the top, with links resolved as far as it exists.
fn resolve(directory: &Path) -> Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(directory).map_err(|error| Error::io("find", directory, error))?.components() {
        match part {
            Component::ParentDir => _ = resolved.pop(),
            _ => resolved.push(part),
        }
        resolved = resolved.canonicalize().unwrap_or(resolved);
    }
    if resolved.is_file() {
        return Err(Error::new(format!("{} is a file", directory.display())).help("give --out a directory"));
    }
    Ok(resolved)
}
