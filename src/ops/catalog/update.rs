//! `catalog update`: moves the `version` of each catalog service, and fetches the vendored ones again.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Serialize;

use super::limits::{self, Limits};
use super::variants::Variants;
use super::{Remarks, Vendoring, installed, requested, vendored};
use crate::catalog::{Catalog, Limit, Release, Service, Tool};
use crate::change::{Draft, Edit};
use crate::config::Scope;
use crate::error::{Error, Result};
use crate::note::Note;
use crate::stack::{Kind, Module, Stack};
use crate::syntax::version::Version;
use crate::syntax::{Splice, literal};

#[derive(Default)]
pub struct UpdateOptions {
    /// Empty for every service.
    pub names: Vec<String>,
    /// Empty for every cluster, and for services outside any.
    pub clusters: Vec<String>,
    /// The release for the one service in `names`. It may be older, or a pre-release.
    pub release: Option<String>,
    /// What changes about the one service in `names`, if that is vendored.
    pub vendoring: Vendoring,
}

pub struct Updated {
    pub moves: Vec<Move>,
    pub notes: Vec<Note>,
}

#[derive(Serialize)]
pub struct Move {
    pub module: String,
    pub service: String,
    pub from: String,
    pub to: String,
}

/// Moves services to the newest stable release that each can have, or to the one asked for.
pub fn update(draft: &mut Draft, catalog: &Catalog, options: &UpdateOptions) -> Result<Updated> {
    let repo = draft.repo().clone();
    let stack = Stack::read(&repo)?;
    if stack.modules.iter().all(|module| module.kind == Kind::Custom) {
        return Err(
            Error::new(format!("{} holds no service and no cluster", stack.repo.root().display())).help("check --path")
        );
    }
    let (mut modules, mut callers) = (Vec::new(), IndexMap::<_, Vec<&Module>>::new());
    for module in installed(&stack, catalog, &options.names, &options.clusters)? {
        module.vendored_module().map_or(&mut modules, |it| callers.entry(it).or_default()).push(module);
    }
    if options.vendoring.is_given() && (options.names.len() != 1 || callers.is_empty()) {
        return Err(Error::new("an origin and its options are for one vendored service")
            .help("name exactly one; to replace a catalog service, remove it and add the other"));
    }
    let requested = match (&options.names[..], options.release.as_deref()) {
        (_, None | Some("latest")) => None,
        ([_], _) if modules.is_empty() => None,
        ([name], typed) => requested(catalog.service(name)?, typed)?,
        _ => {
            return Err(Error::new("--release is for one service, since each has its own versions")
                .help("name exactly one service"));
        }
    };

    let mut remarks = Remarks::default();
    let candidates = candidates(&stack, catalog, modules, &mut remarks)?;
    let moving = candidates.iter().filter(|candidate| !candidate.is_stranded()).map(|candidate| candidate.module);
    let mut limits = Limits::new(&stack, catalog, &moving.collect::<Vec<_>>());

    let (mut edits, mut moves) = (Vec::new(), Vec::new());
    for candidate in &candidates {
        let Candidate { module, service, .. } = candidate;
        let limits = limits.of(module);
        let target = match requested {
            Some(release) => Some(candidate.check(release)?),
            None => candidate.newest(limits, &mut remarks),
        };
        let Some(target) = target.filter(|target| module.version.as_ref() != Some(&target.version)) else { continue };

        let (edit, from) = repin(module, &target.version)?;
        limits::enforce(limits, service, target, module, &mut remarks)?;
        remarks.on_release(service, target, module);
        candidate.tell_new_needs(target, &mut remarks);
        edits.push(edit);
        moves.push(Move {
            module: module.name().to_owned(),
            service: service.name.clone(),
            from: from.to_owned(),
            to: target.version.to_string(),
        });
    }

    draft.edit(edits)?;
    let mut notes = remarks.into_notes(catalog);
    for (service, callers) in callers {
        let updated = vendored::update(draft, &stack, service, &callers, options)?;
        moves.extend(updated.moves);
        notes.extend(updated.notes);
    }
    Ok(Updated { moves, notes })
}

fn candidates<'a, 'r>(
    stack: &Stack<'r>,
    catalog: &'a Catalog,
    modules: Vec<&'a Module<'r>>,
    remarks: &mut Remarks,
) -> Result<Vec<Candidate<'a, 'r>>> {
    let (mut candidates, mut scopes) = (Vec::new(), HashMap::new());
    for module in modules {
        let name = module.service.as_deref().unwrap_or_default();
        let Some(service) = catalog.get(name) else {
            let text = format!("{name} is not in the catalog; stackwright catalog refresh may find it.");
            remarks.add("service-skipped", text, module);
            continue;
        };
        let directory = module.call.directory;
        let scopes = scopes.entry(&directory.path).or_insert_with(|| Scope::all(stack.repo, directory));
        candidates.push(Candidate { module, service, variants: Variants::of(stack, module, scopes)? });
    }
    Ok(candidates)
}

/// A service module, and the variants that it must keep.
struct Candidate<'a, 'r> {
    module: &'a Module<'r>,
    service: &'a Service,
    variants: Variants<'r>,
}

impl<'a> Candidate<'a, '_> {
    fn current(&self) -> Option<&'a Release> {
        self.service.get(self.module.version.as_ref()?)
    }

    /// Whether its variants keep it on releases for an older Terraform. The others must wait for it.
    fn is_stranded(&self) -> bool {
        let keeps_variants = |it: &&Release| self.variants.objection(&self.service.name, self.current(), it).is_none();
        let reachable = self.service.stable().find(keeps_variants).or(self.current());
        reachable.zip(self.service.latest()).is_some_and(|(own, latest)| own.excludes(latest, Tool::Terraform))
    }

    /// A release that was asked for must still have the variants that are known to be in use.
    fn check<'c>(&self, release: &'c Release) -> Result<&'c Release> {
        let Some(variant) = self.variants.missing_from(release) else { return Ok(release) };
        Err(Error::new(format!("{} {} has no variant {variant}", self.service.name, release.version))
            .at(self.module.call.repo.place(variant.site.file, &variant.site.node.span))
            .help(format!("set one of {} first", release.variants().join(", "))))
    }

    /// The release to move to unasked, with a remark on whatever keeps it from the latest.
    fn newest(&self, limits: &[Limit], remarks: &mut Remarks) -> Option<&'a Release> {
        let Self { module, service, variants } = self;
        let name = &service.name;
        let Some(pinned) = &module.version else {
            let text = match module.pin {
                Some(range) => format!("{name} is left at {range:?}, which is not one version. --release replaces it."),
                None => format!("{name} has no version in quotes, so there is none to move."),
            };
            remarks.add("service-skipped", text, module);
            return None;
        };
        let latest = service.latest()?;
        if *pinned > latest.version {
            let text = format!("{name} stays at {pinned}, which is ahead of {}, the latest known.", latest.version);
            remarks.add("service-ahead", text, module);
            return None;
        }

        let variant_objection = |release: &Release| variants.objection(name, self.current(), release);
        let target = service.pick(limits, |release| release.version >= *pinned && variant_objection(release).is_none());
        let reached = target.map_or(pinned, |target| &target.version);
        if *reached < latest.version {
            let limit = limits.iter().find(|limit| !limit.admits(latest));
            let why = limit.map(|limit| format!("{}. To go on, {}.", limit.objection(name, latest), limit.remedy));
            let why = variant_objection(latest).or(why).unwrap_or_default();
            remarks.add("service-held", format!("{name} goes no further than {reached}: {why}"), module);
        }
        target
    }

    /// Tells of a move that needs another Terraform or provider than the old release did.
    fn tell_new_needs(&self, target: &Release, remarks: &mut Remarks) {
        let Some(current) = self.current() else { return };
        let needs = |tool| format!("{} {} needs {tool} {}.", self.service.name, target.version, target.needs(tool));
        if current.excludes(target, Tool::Terraform) {
            remarks.add("service-needs", needs(Tool::Terraform), self.module);
        }
        if current.excludes(target, Tool::Provider) {
            let warning = "Provider 0.7 changed the ids of objects: with state from an older one, move each \
                           with terraform state mv, or the next apply recreates them all.";
            remarks.add("service-needs", format!("{} {warning}", needs(Tool::Provider)), self.module);
        }
    }
}

/// The edit that pins `module` to `version` in the old pin's spelling, and the old pin.
fn repin<'r>(module: &Module<'r>, version: &Version) -> Result<(Edit, &'r str)> {
    let Some((entry, pin)) = module.call.argument("version").zip(module.pin) else {
        return Err(Error::new(format!("{} has no version in quotes", module.name()))
            .at(module.call.place())
            .help(format!("write version = \"{version}\" in its block")));
    };
    let (text, from) = match &module.version {
        Some(old) => {
            let from = pin.trim_start_matches(['=', ' ']);
            (pin.replace(from, &version.spelt_like(old.as_str())), from)
        }
        None => (version.to_string(), pin),
    };
    Ok((Edit::new(entry.file, Splice::replace(entry.node.value.span.clone(), literal::string(&text))), from))
}
