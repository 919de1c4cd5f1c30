//! Keeps each root module's provider constraints within what a release works with.

use std::collections::BTreeMap;

use serde_json::json;

use super::entry::ProviderBound;
use super::subject::Subjects;
use super::{Applied, Framework, ModulePin, Release};
use crate::change::{Draft, Edit};
use crate::error::Result;
use crate::repo::{Directory, Located, Repo, paths};
use crate::syntax::ast::{Body, Entry, Expr};
use crate::syntax::constraint::Constraint;
use crate::syntax::source::Source;
use crate::syntax::{Dialect, Splice, literal};

/// What one directory needs of one provider.
struct Need {
    source: String,
    version: Constraint,
    /// Only a root module is given a constraint where it has none.
    is_root: bool,
}

/// Applies the bounds in force at `release` for `modules`.
pub fn enforce(
    draft: &mut Draft,
    framework: &Framework,
    release: &Release,
    modules: &[&ModulePin],
) -> Result<Vec<Applied>> {
    let mut applied = Vec::new();
    for (directory, needs) in needs(draft.repo(), framework, release, modules) {
        for (name, need) in needs {
            // A constraint that an earlier release asked for is ours to replace, not the user's to keep.
            let earlier = framework.up_to(&release.version).flat_map(|it| &it.providers).filter(|it| it.name == name);
            let earlier: Vec<&Constraint> = earlier.map(|bound| &bound.version).collect();
            let files = constrain(draft, &directory, &name, &need, &earlier)?;
            if !files.is_empty() {
                let why = format!("This release works with {name} {}.", need.version);
                applied.push(Applied {
                    id: format!("provider-{name}"),
                    release: release.version.to_string(),
                    why,
                    files,
                });
            }
        }
    }
    Ok(applied)
}

/// Gives the root module in `directory` a constraint within each of `bounds`.
pub fn require(draft: &mut Draft, directory: &str, bounds: &[&ProviderBound]) -> Result<()> {
    bounds.iter().try_for_each(|bound| {
        let need = Need { source: bound.source(), version: bound.version.clone(), is_root: true };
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
        let places = repo.roots_of(directory).into_iter().map(|root| (root, true)).chain([(directory, false)]);
        for (since, bound) in framework.bounds_in_force(&release.version, path) {
            if bound.once && since.version != release.version
                || subjects.matching(&modules, bound.when.as_ref()).is_empty()
            {
                continue;
            }
            for (place, is_root) in places.clone() {
                let need = needs.entry(place.path.clone()).or_default().entry(bound.name.clone());
                let need =
                    need.or_insert_with(|| Need { source: bound.source(), version: bound.version.clone(), is_root });
                if !need.version.lies_within(&bound.version) {
                    need.version = need.version.intersection(&bound.version).unwrap_or_else(|| bound.version.clone());
                }
            }
        }
    }
    needs
}

/// Brings one provider's constraints in one directory within `need`. Returns the files it edits.
fn constrain(
    draft: &mut Draft,
    directory: &str,
    name: &str,
    need: &Need,
    earlier: &[&Constraint],
) -> Result<Vec<String>> {
    let repo = draft.repo();
    let Some(found) =
        repo.directory(directory).map(|directory| Declarations::find(repo, directory, name, &need.source))
    else {
        return Ok(Vec::new());
    };
    let parsed = |written: &Located<Expr>| written.node.as_str().and_then(Constraint::parse);
    let mut edits = Vec::new();
    for written in &found.constraints {
        let Some(old) = parsed(written).filter(|old| !old.lies_within(&need.version)) else { continue };
        let narrowed = old.intersection(&need.version).filter(|_| !earlier.contains(&&old));
        let text = literal::string(&narrowed.as_ref().unwrap_or(&need.version).to_string());
        edits.push(Edit::new(written.file, Splice::replace(written.node.span.clone(), text)));
    }

    if found.constraints.is_empty() && need.is_root {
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
                return Ok(vec![path]);
            }
        };
        let splices = match json.as_object().filter(|_| body.file.dialect != Dialect::Hcl) {
            Some(members) => vec![body.file.prepend_json(body.node, members)],
            None => body.file.append(body.node, &[hcl]),
        };
        edits.extend(Edit::all(body.file, splices));
    }
    let files = edits.iter().filter_map(|edit| repo.get(edit.file)).map(|file| file.path.clone()).collect();
    draft.edit(edits)?;
    Ok(files)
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
        for terraform in directory.blocks(repo, "terraform").filter(|block| !repo.is_ignored(block.file)) {
            // A file with the backend in it is often swapped or generated.
            if found.terraform.is_none() || terraform.node.body.entry("required_version").is_some() {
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
