//! `new`.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde_json::json;

use super::answers::{self, Person};
use super::edit::{self, DryRun, Session};
use super::output::Ui;
use super::{Exit, catalog};
use crate::change::{self, Draft, FirstCommit, GitState};
use crate::error::{Error, Result};
use crate::note::Note;
use crate::ops::new::{self, Options, Scaffolded};
use crate::repo::Repo;
use crate::scaffold::source::Source;

const EXAMPLES: &str = "Examples:
  stackwright new eks infra --base-domain infra.example.com \\
    --name-prefix acme --region eu-west-1
  stackwright new git@example.com:platform/starter.git shop --set team=shop
  stackwright new kind playground --service nginx \\
    --service 'web --manifest web.yaml --after nginx'";

/// Scaffold a repository from a starter, and make its first commit
///
/// On a terminal, missing answers are asked for. A failure leaves nothing behind.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// eks, gke, aks, scaleway, multi-cloud or kind; or the path or git URL of a starter
    starter: String,
    /// A new or empty directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    #[command(flatten)]
    answers: AnswerFlags,
    /// Add a service to every cluster, with any options of `catalog add` in the same quotes; repeatable
    #[arg(long = "service", value_name = "NAME")]
    services: Vec<String>,
    /// The tag, branch or commit of a starter in git [default: its newest version tag]
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    /// Write the files, and create no git repository
    #[arg(long)]
    no_git: bool,
    #[command(flatten)]
    flags: DryRun,
}

#[derive(clap::Args)]
struct AnswerFlags {
    /// The domain under which each cluster gets its DNS name
    #[arg(long, value_name = "DOMAIN")]
    base_domain: Option<String>,
    /// The start of each cluster's name, such as your team
    #[arg(long, value_name = "PREFIX")]
    name_prefix: Option<String>,
    /// The cloud's region; on Azure, the location of the resource group
    #[arg(long)]
    region: Option<String>,
    /// The Google Cloud or Scaleway project
    #[arg(long, value_name = "ID")]
    project_id: Option<String>,
    /// The Azure resource group
    #[arg(long, value_name = "NAME")]
    resource_group: Option<String>,
    /// The environments, production first [default: apps,ops]
    #[arg(long, value_name = "NAMES")]
    environment_names: Option<String>,
    /// The Kubestack release, or next [default: latest; for scaleway, next]
    #[arg(long)]
    release: Option<String>,
    /// The pipeline: github, gitlab or none [default: github; for kind, none]
    #[arg(long)]
    ci: Option<String>,
    /// Answer any question of the starter; repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let shown = ui.path.join(&self.directory);
        let shown = shown.strip_prefix(".").ok().filter(|rest| *rest != Path::new("")).unwrap_or(&shown);
        let root = std::path::absolute(shown).map_err(|error| Error::io("open", shown, error))?;
        let (writer, unfinished) = edit::lock(ui, &root, self.flags.dry_run)?;
        change::require_vacant(shown)?;
        let starter = Source::typed(&self.starter, self.reference.as_deref(), &root)?;

        let services = self.services.iter().map(|words| catalog::Wanted::parse(words)).collect::<Result<_>>()?;
        let options = Options { starter, answers: self.answers.given()?, services };
        // Whoever passes answers as flags is content with the other defaults.
        let mut person = Person::new(ui, self.answers.named().map(|(name, _)| name).into(), options.answers.is_empty());
        person.checks_names = options.starter.is_embedded();
        let mut session = Session::new(ui, Draft::new(Repo::empty(&root)), writer, unfinished);
        let Scaffolded { mut notes, withheld } = new::new(session.draft, &options, &mut person)?;

        let commit =
            FirstCommit { message: format!("Start from the {} starter", options.starter.text), withheld: &withheld };
        let (plan, git) = session.create(Some(&commit).filter(|_| !self.no_git))?;
        if git == GitState::Staged {
            let text = "Git has no identity here, so the files are staged and not committed. \
                        Set user.name and user.email with `git config`, then run `git commit`.";
            notes.push(Note::new("no-git-identity", text));
        }
        session.summarize(&plan);
        if !self.flags.dry_run && root.join("README.md").exists() {
            ui.print(format_args!("\nNext, follow the steps in {}.", shown.join("README.md").display()));
        }
        session.report(&plan, &notes, json!({ "git": git }));
        Ok(Exit::Done)
    }
}

impl AnswerFlags {
    /// The questions that have a flag of their own.
    fn named(&self) -> [(&'static str, &Option<String>); 8] {
        [
            ("base_domain", &self.base_domain),
            ("name_prefix", &self.name_prefix),
            ("region", &self.region),
            ("project_id", &self.project_id),
            ("resource_group", &self.resource_group),
            ("environment_names", &self.environment_names),
            ("release", &self.release),
            ("ci", &self.ci),
        ]
    }

    fn given(&self) -> Result<IndexMap<String, String>> {
        let named = self.named().into_iter().filter_map(|(name, value)| Some((name.to_owned(), value.clone()?)));
        answers::with_set(named.collect(), &self.set)
    }
}
