//! `catalog` and its subcommands.

use std::collections::BTreeMap;

use clap::{Parser, Subcommand};
use indexmap::{IndexMap, IndexSet};
use serde_json::json;

use super::Exit;
use super::edit::{self, DryRun, Session};
use super::output::{BOLD, Ui, paragraph, retry, unanswered};
use super::table::table;
use super::vendoring::VendorFlags;
use crate::catalog::{self, Catalog, DEFAULT_INDEX, Release, Service, Tool};
use crate::download::{Cache, Location};
use crate::error::{Error, Result};
use crate::note::{abridged, counted};
use crate::ops::catalog::{self as ops, AddOptions, Entry, Move, UpdateOptions, Vendoring};
use crate::scaffold::settings;

/// Add, update and remove the services that run on the clusters
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  stackwright catalog list\n  \
    stackwright catalog add cert-manager")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show the services that are on offer and installed
    #[command(after_help = "Example:\n  stackwright catalog list")]
    List,
    /// Show a service's releases and variants, and where it is installed
    #[command(after_help = "Example:\n  stackwright catalog show nginx")]
    Show {
        /// The service
        name: String,
    },
    Add(Add),
    Remove(Remove),
    Update(Update),
    /// Learn of newer releases from the catalog's index, and from the channels of this repository
    #[command(after_help = "Example:\n  stackwright catalog refresh")]
    Refresh {
        /// The index to read
        #[arg(long, value_name = "URL|FILE", default_value = DEFAULT_INDEX)]
        index: String,
    },
}

#[derive(clap::Args)]
struct Clusters {
    /// Only this cluster, by its module's name; may be repeated [default: all]
    #[arg(short = 'c', long = "cluster-name", value_name = "CLUSTER", value_delimiter = ',')]
    names: Vec<String>,
}

/// Add a service to every cluster that lacks it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  stackwright catalog add cert-manager\n  \
                        stackwright catalog add argo-cd --variant normal -c eks_gc0_eu-west-1\n  \
                        stackwright catalog add gatekeeper --helm ./gatekeeper --after cert-manager")]
pub struct Add {
    /// The service; `catalog list` shows them. With another origin, a name of your choice
    name: Option<String>,
    #[command(flatten)]
    flags: DryRun,
    #[command(flatten)]
    how: Addition,
}

/// One `--service` of `new`: a name, and the options of `catalog add`.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub struct Wanted {
    name: String,
    #[command(flatten)]
    how: Addition,
}

#[derive(clap::Args)]
struct Addition {
    #[command(flatten)]
    clusters: Clusters,
    /// The service's version [default: the newest that the cluster can load]
    #[arg(short, long, value_name = "VERSION")]
    release: Option<String>,
    /// The variant of its manifests; `catalog show` lists them
    #[arg(long)]
    variant: Option<String>,
    /// A service that must be ready before this one; may be repeated
    #[arg(long, value_name = "SERVICE", value_delimiter = ',', num_args = 1..)]
    after: Vec<String>,
    #[command(flatten)]
    vendoring: VendorFlags,
}

/// Remove a service's blocks, and the files that held nothing else
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackwright catalog remove nginx --dry-run")]
struct Remove {
    /// The service
    name: String,
    #[command(flatten)]
    clusters: Clusters,
    /// Delete vendored files even if they were edited by hand
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    flags: DryRun,
}

/// Move services to their newest stable versions
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  stackwright catalog update --check\n  \
                        stackwright catalog update nginx --release 1.9.6")]
struct Update {
    /// The services [default: all]
    #[arg(value_name = "NAME")]
    services: Vec<String>,
    #[command(flatten)]
    clusters: Clusters,
    /// Move one service to this version, which may be older or a pre-release
    #[arg(short, long, value_name = "VERSION")]
    release: Option<String>,
    /// Write nothing, and exit with 1 if there is an update
    #[arg(long)]
    check: bool,
    /// Overwrite vendored files even if they were edited by hand
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    flags: DryRun,
    #[command(flatten)]
    vendoring: VendorFlags,
}

impl Args {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        match self.command {
            Command::List => list(ui),
            Command::Show { name } => show(ui, &name),
            Command::Add(args) => args.run(ui),
            Command::Remove(args) => args.run(ui),
            Command::Update(args) => args.run(ui),
            Command::Refresh { index } => refresh(ui, &index),
        }
    }
}

impl Add {
    pub fn run(self, ui: &Ui) -> Result<Exit> {
        let Self { name, flags, how } = self;
        let catalog = Catalog::load()?;
        let name = name.map_or_else(|| ask_for_service(ui, &catalog), Ok)?;
        let command = format!("catalog add {name}");
        let options = how.of(name);
        edit::run(ui, flags, &command, |draft| ops::add(draft, &catalog, &options))
    }
}

impl Wanted {
    pub fn parse(line: &str) -> Result<AddOptions> {
        let invalid = |reason: &str| {
            Error::new(format!("a --service cannot be read: {reason}"))
                .help("give a name and the options of catalog add, as in --service 'web --manifest web.yaml'")
        };
        let words = shell_words::split(line).map_err(|error| invalid(&error.to_string()))?;
        let wanted = Self::try_parse_from(words).map_err(|error| invalid(&error.kind().to_string()))?;
        Ok(wanted.how.of(wanted.name))
    }
}

impl Addition {
    fn of(self, name: String) -> AddOptions {
        let Self { clusters, release, variant, after, vendoring } = self;
        AddOptions { name, clusters: clusters.names, release, variant, after, vendoring: vendoring.into() }
    }
}

fn ask_for_service(ui: &Ui, catalog: &Catalog) -> Result<String> {
    if !ui.is_interactive() {
        return Err(Error::new("catalog add needs the NAME of a service").help("stackwright catalog list shows them"));
    }
    let services: Vec<&Service> = catalog.services().collect();
    let menu = table(&services.iter().map(|it| row([&it.name, &it.description])).collect::<Vec<_>>());
    ui.say(menu);
    let names = || services.iter().map(|it| it.name.as_str());
    let is_offered = |typed: &String| match names().any(|name| name == typed) {
        true => Ok(()),
        false => Err(retry(Error::unknown("service", typed, names()))),
    };
    dialoguer::Input::new().with_prompt("Service").validate_with(is_offered).interact_text().map_err(unanswered)
}

impl Remove {
    fn run(self, ui: &Ui) -> Result<Exit> {
        edit::run(ui, self.flags, &format!("catalog remove {}", self.name), |draft| {
            ops::remove(draft, &Catalog::load()?, &self.name, &self.clusters.names, self.force)
        })
    }
}

impl Update {
    fn run(self, ui: &Ui) -> Result<Exit> {
        let mut session = Session::open(ui, self.flags.dry_run || self.check)?;
        let mut vendoring = Vendoring { overwrites: self.force, ..self.vendoring.into() };
        if self.check && !self.flags.dry_run {
            session.hide_diff();
            // Nothing is written or shown.
            vendoring.allows_secrets = true;
        }
        let options =
            UpdateOptions { names: self.services, clusters: self.clusters.names, release: self.release, vendoring };
        let updated = ops::update(session.draft, &Catalog::load()?, &options)?;
        let plan = session.write("catalog update")?;

        session.tell(&if plan.is_empty() { "Nothing to change.".to_owned() } else { moves(&updated.moves) });
        session.report(&plan, &updated.notes, json!({ "updates": updated.moves }));
        Ok(if self.check && !plan.is_empty() { Exit::Found } else { Exit::Done })
    }
}

/// One row for all the modules that make the same move.
pub fn moves(moves: &[Move]) -> String {
    let mut alike: IndexMap<[&str; 3], Vec<&str>> = IndexMap::new();
    for Move { module, service, from, to } in moves {
        alike.entry([service, from, to]).or_default().push(module);
    }
    alike.sort_keys();
    let rows = alike.iter().map(|([service, from, to], modules)| match modules[..] {
        [module] => row([service, from, to, module]),
        _ => row([service, from, to, &counted(modules.len(), "module")]),
    });
    table(&std::iter::once(row(["SERVICE", "FROM", "TO", "WHERE"])).chain(rows).collect::<Vec<_>>())
}

fn list(ui: &Ui) -> Result<Exit> {
    let catalog = Catalog::load()?;
    let entries = ops::list(edit::read(ui)?, &catalog)?;
    let notes = catalog.cache_note.as_slice();
    ui.print_json(&json!({ "services": entries, "notes": notes }));

    let mut rows = vec![row(["NAME", "NAMESPACE", "NEWEST", "INSTALLED", "ORIGIN", "DESCRIPTION"])];
    for entry in &entries {
        let versions: IndexSet<&str> = entry
            .installed
            .iter()
            .map(|it| it.version.as_deref().unwrap_or(if entry.origin == "catalog" { "unpinned" } else { "yes" }))
            .collect();
        let installed = if versions.is_empty() { "-".to_owned() } else { abridged(&Vec::from_iter(versions)) };
        let namespace = entry.namespace.as_deref().unwrap_or("-");
        rows.push(row([&entry.name, namespace, newest(entry), &installed, entry.origin, about(entry)]));
    }
    ui.print(table(&rows));
    ui.notes(notes);
    Ok(Exit::Done)
}

fn show(ui: &Ui, name: &str) -> Result<Exit> {
    let catalog = Catalog::load()?;
    let entry = ops::show(edit::read(ui)?, &catalog, name)?;
    let releases = catalog.get(name).filter(|_| entry.origin == "catalog").map_or(&[][..], Service::releases);
    let notes = catalog.cache_note.as_slice();

    let mut result = json!(entry);
    result["releases"] = releases.iter().map(release_json).collect();
    result["notes"] = json!(notes);
    ui.print_json(&result);

    let mut facts =
        vec![row(["About:", about(&entry)]), row(["Origin:", entry.origin]), row(["Newest:", newest(&entry)])];
    facts.extend(entry.namespace.iter().map(|namespace| row(["Namespace:", namespace])));
    facts.extend((!entry.after.is_empty()).then(|| row(["After:", &entry.after.join(", ")])));
    let mut sections = vec![format!("{BOLD}{name}{BOLD:#}\n{}", table(&facts)), installations(&entry)];
    sections.extend(releases.chunk_by(|a, b| traits(a) == traits(b)).map(|series| {
        let versions: Vec<&str> = series.iter().map(|release| release.version.as_str()).collect();
        format!("{}\n{}\n", traits(&series[0]), paragraph(&versions.join(", ")))
    }));
    ui.print(sections.join("\n"));
    ui.notes(notes);
    Ok(Exit::Done)
}

fn installations(entry: &Entry) -> String {
    if entry.installed.is_empty() {
        return "Not installed.\n".to_owned();
    }
    let rows = entry.installed.iter().map(|it| {
        let [cluster, version] = [&it.cluster, &it.version].map(|cell| cell.as_deref().unwrap_or("-"));
        row([cluster, version, &format!("{}:{}", it.file, it.line)])
    });
    table(&std::iter::once(row(["CLUSTER", "VERSION", "WHERE"])).chain(rows).collect::<Vec<_>>())
}

/// The heading for a run of releases.
fn traits(release: &Release) -> String {
    if release.is_from_index {
        return "Known only from the index:".to_owned();
    }
    let [terraform, provider] = [Tool::Terraform, Tool::Provider].map(|tool| release.needs(tool));
    let mut variants = release.variants().to_vec();
    if let [default, _, ..] = &mut variants[..] {
        default.push_str(" (default)");
    }
    format!("Terraform {terraform}; provider {provider}; variants {}:", variants.join(", "))
}

fn release_json(release: &Release) -> serde_json::Value {
    json!({
        "version": release.version,
        "prerelease": release.version.is_prerelease(),
        "terraform": release.needs(Tool::Terraform),
        "provider": release.needs(Tool::Provider),
        "variants": release.variants(),
        "assumed": release.is_from_index,
    })
}

fn refresh(ui: &Ui, index: &str) -> Result<Exit> {
    let location = Location::parse(index)?;
    ui.say(format_args!("Reading {location}"));
    let cache = Cache::locate()?;
    let mut refreshed = catalog::refresh(&location, &cache)?;
    // Any directory will do for the index, so only one that records origins is read.
    let channels = match ui.path.join(settings::PATH).exists() {
        true => ops::refresh_channels(edit::read(ui)?, &cache, &mut refreshed.notes)?,
        false => BTreeMap::new(),
    };
    let cache = refreshed.cache_file.to_string_lossy();
    ui.print_json(&json!({ "added": refreshed.added, "channels": channels, "cache": cache, "notes": refreshed.notes }));

    let mut rows = vec![row(["SERVICE", "NEW RELEASES"])];
    for (name, versions) in &refreshed.added {
        let versions: Vec<&str> = versions.iter().rev().map(|version| version.as_str()).collect();
        rows.push(row([name, &abridged(&versions)]));
    }
    ui.print(if refreshed.added.is_empty() { "No new releases in the index.".to_owned() } else { table(&rows) });
    if !channels.is_empty() {
        let rows = channels.iter().map(|(name, version)| row([name, version.as_str()]));
        let rows: Vec<_> = std::iter::once(row(["FROM A CHANNEL", "NEWEST"])).chain(rows).collect();
        ui.print(format_args!("\n{}", table(&rows)));
    }
    ui.notes(&refreshed.notes);
    Ok(Exit::Done)
}

fn about(entry: &Entry) -> &str {
    entry.location.as_ref().unwrap_or(&entry.description)
}

fn newest(entry: &Entry) -> &str {
    entry.newest.as_ref().map_or("-", |version| version.as_str())
}

fn row<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(String::from).to_vec()
}
