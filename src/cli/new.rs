//! `new`.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde_json::json;

use super::edit::{self, DryRun, Session};
use super::output::{self, Ui};
use super::{Exit, catalog};
use crate::change::{self, Draft, GitState};
use crate::error::{Error, Result};
use crate::note::Note;
use crate::ops::new::{self, Options};
use crate::repo::Repo;
use crate::scaffold::answer::Answer;
use crate::scaffold::question::{Question, Respondent};

const EXAMPLES: &str = "Examples:
  stackwright new eks infra --base-domain infra.example.com --name-prefix acme --region eu-west-1
  stackwright new kind playground --service nginx --service 'web --manifest web.yaml --after nginx'";

/// Scaffold a repository from a starter, and make its first commit
///
/// On a terminal, missing answers are asked for. A failure leaves nothing behind.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// eks, gke, aks, scaleway, multi-cloud or kind
    starter: String,
    /// A new or empty directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    #[command(flatten)]
    answers: AnswerFlags,
    /// Add a service to every cluster, with any options of `catalog add` in the same quotes; repeatable
    #[arg(long = "service", value_name = "NAME")]
    services: Vec<String>,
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

        let services = self.services.iter().map(|words| catalog::Wanted::parse(words)).collect::<Result<_>>()?;
        let options = Options { starter: self.starter, answers: self.answers.given()?, services };
        // Whoever passes answers as flags is content with the other defaults.
        let mut person = Person { ui, flags: &self.answers, reviews_defaults: options.answers.is_empty() };
        let mut session = Session::new(ui, Draft::new(Repo::empty(&root)), writer, unfinished);
        let mut notes = new::new(session.draft, &options, &mut person)?;

        let message = format!("Start from the {} starter", options.starter);
        let (plan, git) = session.create(Some(message.as_str()).filter(|_| !self.no_git))?;
        if git == GitState::Staged {
            let text = "Git has no identity here, so the files are staged and not committed. \
                        Set user.name and user.email with `git config`, then run `git commit`.";
            notes.push(Note::new("no-git-identity", text));
        }
        session.summarize(&plan);
        if !self.flags.dry_run {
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
        let mut given: IndexMap<String, String> = named.collect();
        for pair in &self.set {
            let malformed = || Error::new(format!("--set {pair:?} has no value")).help("write it as --set KEY=VALUE");
            let (name, value) = pair.split_once('=').ok_or_else(malformed)?;
            if given.insert(name.to_owned(), value.to_owned()).is_some() {
                return Err(Error::new(format!("{name} is answered twice")).help("give one answer"));
            }
        }
        Ok(given)
    }
}

struct Person<'a> {
    ui: &'a Ui,
    flags: &'a AnswerFlags,
    /// Whether questions that have a default are asked too.
    reviews_defaults: bool,
}

impl Respondent for Person<'_> {
    fn ask(&mut self, question: &Question, default: Option<Answer>) -> Result<Answer> {
        let prompt = question.prompt.as_deref().unwrap_or(&question.name);
        match (default, self.ui.is_interactive()) {
            (Some(default), interactive) if !interactive || !self.reviews_defaults => Ok(default),
            (None, false) => {
                Err(Error::new(format!("{} is required", self.spelling(&question.name)))
                    .help(format!("add it: {prompt}")))
            }
            (default, _) => {
                let choices = if question.choices.is_empty() {
                    String::new()
                } else {
                    format!(" ({})", question.choices.join(", "))
                };
                let mut input = dialoguer::Input::<String>::new().with_prompt(format!("{prompt}{choices}"));
                if let Some(default) = default {
                    input = input.default(default.to_string());
                }
                let input = input.validate_with(|text: &String| question.parse(text).map(drop));
                question.parse(&input.interact_text().map_err(output::unanswered)?)
            }
        }
    }

    fn spelling(&self, name: &str) -> String {
        let has_flag = self.flags.named().iter().any(|(known, _)| *known == name);
        if has_flag { format!("--{}", name.replace('_', "-")) } else { format!("--set {name}=VALUE") }
    }
}
