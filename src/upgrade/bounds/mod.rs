//! Keeps each root module's provider and Terraform constraints within what a release works with.

mod terraform;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde_json::json;

use self::terraform::admit_terraform;
pub use self::terraform::require_terraform;
use super::condition::Truth;
use super::entry::ProviderBound;
use super::patch::Unreachable;
use super::subject::Subjects;
use super::{Applied, Framework, ModulePin, Pins, Release, Report};
use crate::change::{Draft, Edit};
use crate::config::Scope;
use crate::error::Result;
use crate::note::Note;
use crate::repo::{Directory, File, Located, Repo, paths};
use crate::syntax::ast::{Body, Entry, Expr};
use crate::syntax::constraint::Constraint;
use crate::syntax::source::Source;
use crate::syntax::version::Version;
use crate::syntax::{Dialect, Splice, literal};

/// What one directory needs of one provider.
struct Need {
    source: String,
    version: Constraint,
    /// Whether it is given a constraint where it has none, as a root module is.
    declares: bool,
}

/// Applies the bounds in force at `release`, where an upgrade of `pins` ends. Those of the releases
/// on the way would only wear down a constraint that suits the last one.
pub fn enforce(
    draft: &mut Draft,
    framework: &Framework,
    release: &Release,
    pins: &Pins,
    report: &mut Report,
) -> Result<()> {
    fn cloud(pin: &ModulePin) -> (&str, Option<&str>) {
        (&pin.id.directory, pin.path.split('/').next())
    }
    // Where a module is ahead already, its release has the last word on the providers.
    let ahead: HashSet<_> = pins.modules.iter().filter(|pin| pin.version > release.version).map(cloud).collect();
    let modules: Vec<_> =
        pins.modules.iter().filter(|pin| pin.version < release.version && !ahead.contains(&cloud(pin))).collect();

    for (directory, needs) in needs(draft.repo(), framework, release, &modules) {
        for (name, need) in needs {
            // A constraint that an earlier release asked for is ours to replace, not the user's to keep.
            let earlier = framework.up_to(&release.version).flat_map(|it| &it.providers).filter(|it| it.name == name);
            let earlier: Vec<&Constraint> = earlier.map(|bound| &bound.version).collect();
            let (id, why) = (format!("provider-{name}"), format!("This release works with {name} {}.", need.version));
            match constrain(draft, &directory, &name, &need, &earlier)? {
                Ok(files) => report.add_patch(Applied { id, release: release.version.to_string(), why, files }),
                Err(reason) => {
                    report.notes.push(Note::new(id, format!("{why} The constraint is left to you: {reason}.")))
                }
            }
        }
    }

    let has_image = pins.images.iter().any(|pin| pin.version < release.version);
    if let Some(terraform) = release.terraform.as_ref().filter(|_| has_image) {
        let files = admit_terraform(draft, terraform, &modules)?;
        let why = format!("The image of this release holds Terraform {terraform}.");
        report.add_patch(Applied {
            id: "image-terraform".to_owned(),
            release: release.version.to_string(),
            why,
            files,
        });
    }
    Ok(())
}

/// Gives the root module in `directory` a constraint within each of `bounds`.
pub fn require(draft: &mut Draft, directory: &str, bounds: &[&ProviderBound]) -> Result<()> {
    bounds.iter().try_for_each(|bound| {
        let need = Need { source: bound.source(), version: bound.version.clone(), declares: true };
        // A constraint that cannot be written is left to the user, as in an upgrade.
        constrain(draft, directory, &bound.name, &need, &[]).map(drop)
    })
}

fn needs(
    repo: &Repo,
    framework: &Framework,
    release: &Release,
    modules: &[&ModulePin],
) -> BTreeMap<String, BTreeMap<String, Need>> {
    let subjects = Subjects::new(repo, framework.inheritance.as_ref(), modules);
    let mut alike: BTreeMap<(&str, &str), Vec<&ModulePin>> = BTreeMap::new();
    modules.iter().for_each(|module| alike.entry((&module.id.directory, &module.path)).or_default().push(module));

    let mut needs: BTreeMap<String, BTreeMap<String, Need>> = BTreeMap::new();
    for ((directory, path), modules) in alike {
        let Some(directory) = repo.directory(directory) else { continue };
        // Terraform picks one version of a provider for a root and all of its local modules.
        let roots = repo.roots_of(directory);
        let places =
            roots.iter().flat_map(|root| repo.loaded_by(root).into_iter().map(|it| (it, it.path == root.path)));
        for (since, bound) in framework.bounds_in_force(&release.version, path) {
            if bound.once && modules.iter().all(|module| module.version >= since.version)
                || subjects.matching(&modules, bound.when.as_ref()).is_empty()
            {
                continue;
            }
            for (place, is_root) in places.clone() {
                let declares = is_root || bound.declare && place.path == directory.path;
                let need = needs.entry(place.path.clone()).or_default().entry(bound.name.clone());
                let need =
                    need.or_insert_with(|| Need { source: bound.source(), version: bound.version.clone(), declares });
                if !need.version.lies_within(&bound.version) {
                    need.version = need.version.intersection(&bound.version).unwrap_or_else(|| bound.version.clone());
                }
            }
        }
    }
    needs
}

/// Brings one provider's constraints in one directory within `need`. Returns the files that it
/// edits, or why it must not.
fn constrain(
    draft: &mut Draft,
    directory: &str,
    name: &str,
    need: &Need,
    earlier: &[&Constraint],
) -> Result<Result<Vec<String>, Unreachable>> {
    let repo = draft.repo();
    let Some(place) = repo.directory(directory) else { return Ok(Ok(Vec::new())) };
    let found = Declarations::find(repo, place, name, &need.source);
    let mut edits = narrow(&found.constraints, &need.version, earlier);
    if edits.is_empty() && !(found.constraints.is_empty() && need.declares) {
        return Ok(Ok(Vec::new()));
    }
    let locked = place.locked_provider(repo, name).and_then(|version| Constraint::parse(version.as_str()));
    if let Some(newer) =
        found.constraints.iter().filter_map(parsed).chain(locked).find(|it| it.lies_above(&need.version))
    {
        return Ok(Err(format!("{newer} is in use, and an older provider may not read the state that it wrote")));
    }

    if found.constraints.is_empty() && need.declares {
        let requirement = json!({ "source": need.source, "version": need.version });
        let block = |name: &str, inner: String| format!("{name} {}", literal::braces([inner]));
        let entry = literal::entry(name, &literal::value(&requirement));
        let (body, hcl, json) = match (found.requirement, found.required_providers, found.terraform) {
            (Some(body), ..) => (
                body,
                literal::entry("version", &literal::value(&json!(need.version))),
                json!({ "version": need.version }),
            ),
            (_, Some(body), _) => (body, entry, json!({ name: requirement })),
            (.., Some(body)) => {
                (body, block("required_providers", entry), json!({ "required_providers": { name: requirement } }))
            }
            _ => {
                let path = paths::join(directory, "versions.tf");
                draft.append(&path, &block("terraform", block("required_providers", entry)))?;
                return Ok(Ok(vec![path]));
            }
        };
        let splices = match json.as_object().filter(|_| body.file.dialect != Dialect::Hcl) {
            Some(members) => vec![body.file.prepend_json(body.node, members)],
            None => body.file.append(body.node, &[hcl]),
        };
        edits.extend(Edit::all(body.file, splices));
    }
    let is_ours = |file: &&Arc<File>| !file.is_outside() && !repo.is_ignored(file);
    if let Some(file) = edits.iter().filter_map(|edit| repo.get(edit.file)).find(|file| !is_ours(file)) {
        return Ok(Err(format!("{} is ignored by git, or links out of the repository", file.path)));
    }
    let files = draft.paths_of(&edits);
    draft.edit(edits)?;
    Ok(Ok(files))
}

/// The edits that bring `constraints` within `bound`, keeping what they can of each but the `earlier` ones.
fn narrow(constraints: &[Located<Expr>], bound: &Constraint, earlier: &[&Constraint]) -> Vec<Edit> {
    let narrowed = constraints.iter().filter_map(|written| {
        let old = parsed(written).filter(|old| !old.lies_within(bound))?;
        let new = old.intersection(bound).filter(|_| !earlier.contains(&&old));
        let text = literal::string(&new.as_ref().unwrap_or(bound).to_string());
        Some(Edit::new(written.file, Splice::replace(written.node.span.clone(), text)))
    });
    narrowed.collect()
}

fn parsed(written: &Located<Expr>) -> Option<Constraint> {
    written.node.as_str().and_then(Constraint::parse)
}

/// Whether the root module of `scope` may use the provider `name` in a version below `version`.
pub fn may_be_below(scope: &Scope, name: &str, version: &Version) -> Truth {
    let (repo, root) = (scope.repo, scope.root_directory());
    let constraints: Vec<Constraint> =
        Declarations::find(repo, root, name, "").constraints.iter().filter_map(parsed).collect();
    let all_from = |operator: &str| {
        let range = Constraint::parse(&format!("{operator} {version}")).unwrap_or_default();
        constraints.iter().any(|constraint| constraint.lies_within(&range))
    };
    match root.locked_provider(repo, name) {
        _ if all_from("<") => Truth::Yes,
        _ if all_from(">=") => Truth::No,
        Some(locked) => (locked < *version).into(),
        None => Truth::Maybe,
    }
}

/// What a directory says about one provider, from the innermost place to the outermost.
#[derive(Default)]
struct Declarations<'r> {
    constraints: Vec<Located<'r, Expr>>,
    requirement: Option<Located<'r, Body>>,
    required_providers: Option<Located<'r, Body>>,
    terraform: Option<Located<'r, Body>>,
}

impl<'r> Declarations<'r> {
    fn find(repo: &'r Repo, directory: &'r Directory, name: &str, source: &str) -> Self {
        let mut found = Self::default();
        let is_it = |entry: &&Entry| {
            let declared = entry.value.as_object().and_then(|it| it.string("source"));
            entry.name() == Some(name) || declared.is_some_and(|it| Source::parse(it).address == source)
        };
        // An ignored override file is one person's. Any other is generated, and may hold the one required_providers.
        let is_private = |file: &File| directory.is_override(file) && repo.is_ignored(file);
        for terraform in directory.blocks(repo, "terraform").filter(|block| !is_private(block.file)) {
            // A file with the backend in it is often swapped or generated.
            let takes_more = !directory.is_override(terraform.file)
                && !terraform.file.is_outside()
                && !repo.is_ignored(terraform.file);
            if takes_more && (found.terraform.is_none() || terraform.node.body.entry("required_version").is_some()) {
                found.terraform = Some(terraform.with(&terraform.node.body));
            }
            for required in terraform.node.body.blocks_of("required_providers") {
                found.required_providers.get_or_insert(terraform.with(&required.body));
                for Entry { value, .. } in required.body.entries.iter().filter(is_it) {
                    found.requirement = value.as_object().map(|body| terraform.with(body));
                    let constraint = value.as_object().map_or(Some(value), |body| body.get("version"));
                    found.constraints.extend(constraint.map(|it| terraform.with(it)));
                }
            }
        }
        let providers = directory.blocks(repo, "provider").filter(|block| block.node.label() == name);
        found.constraints.extend(providers.filter_map(|block| Some(block.with(block.node.body.get("version")?))));
        found
    }
}
