//! Finds what in a repository narrows the choice of a service's release.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Remarks;
use crate::catalog::{Catalog, Limit, Release, Service, Tool};
use crate::error::{Error, Result};
use crate::repo::{Directory, Located, Repo, paths};
use crate::stack::{Kind, Module, Stack};
use crate::syntax::ast::{Block, Expr};
use crate::syntax::constraint::Constraint;
use crate::syntax::version::Version;

/// The limits of a stack, worked out once for each directory and framework release.
pub struct Limits<'s, 'r> {
    stack: &'s Stack<'r>,
    catalog: &'s Catalog,
    /// The positions of the modules that are about to move, whose present needs do not count.
    moving: HashSet<usize>,
    known: HashMap<(&'r str, Option<&'r str>), Vec<Limit>>,
}

impl<'s, 'r> Limits<'s, 'r> {
    pub fn new(stack: &'s Stack<'r>, catalog: &'s Catalog, moving: &[&Module]) -> Self {
        Self { stack, catalog, moving: moving.iter().map(|module| module.index).collect(), known: HashMap::new() }
    }

    /// The limits on a service module, or on a new service of a cluster module.
    pub fn of(&mut self, module: &Module<'r>) -> &[Limit] {
        let Self { stack, catalog, moving, known } = self;
        let (directory, cluster) = (module.call.directory, stack.cluster_of(module));
        known.entry((&directory.path, cluster.and_then(|cluster| cluster.pin))).or_insert_with(|| {
            // One run of Terraform loads a root and its local modules, with one version of each tool.
            let mut directories = stack.repo.roots_of(directory);
            directories.push(directory);
            let is_near = |module: &&Module| directories.iter().any(|it| it.path == module.call.directory.path);

            let clusters = cluster.map_or_else(|| stack.clusters().filter(is_near).collect(), |cluster| vec![cluster]);
            let releases: BTreeSet<&Version> = clusters.iter().filter_map(|it| it.version.as_ref()).collect();
            let staying = stack.of_kind(Kind::Service).filter(is_near).filter(|it| !moving.contains(&it.index));

            let mut limits: Vec<Limit> = releases.into_iter().filter_map(|it| of_framework(stack, it)).collect();
            for directory in &directories {
                limits.extend(declared(stack.repo, directory));
                limits.extend(locked(stack.repo, directory));
            }
            limits.extend(of_services(catalog, staying));
            limits
        })
    }
}

/// Refuses `release` for `module` if a firm limit rules it out, and tells of any other in its way.
pub(super) fn enforce(
    limits: &[Limit],
    service: &Service,
    release: &Release,
    module: &Module,
    remarks: &mut Remarks,
) -> Result<()> {
    let mut objections = limits.iter().filter(|limit| !limit.admits(release));
    if let Some(limit) = objections.clone().find(|limit| limit.is_firm) {
        let help = match service.pick(limits, |_| true) {
            Some(other) => format!("choose a release that fits, such as {}, or {}", other.version, limit.remedy),
            None => limit.remedy.to_owned(),
        };
        return Err(Error::new(limit.objection(&service.name, release)).at(module.call.place()).help(help));
    }
    if let Some(limit) = objections.next() {
        let text = format!("{}. Before you apply, {}.", limit.objection(&service.name, release), limit.remedy);
        remarks.add("service-conflict", text, module);
    }
    Ok(())
}

fn of_framework(stack: &Stack, version: &Version) -> Option<Limit> {
    let terraform = stack.framework.release_at(version)?.terraform.as_ref()?.as_str();
    Some(Limit {
        tool: Tool::Terraform,
        allowed: Constraint::parse(terraform)?,
        reason: format!("Kubestack {version} runs on Terraform {terraform}"),
        remedy: "run stackwright upgrade first",
        is_firm: true,
    })
}

/// `required_version`, and the provider's entry in `required_providers`.
fn declared(repo: &Repo, directory: &Directory) -> Vec<Limit> {
    let limit = |tool, block: Located<Block>, expr: &Expr| {
        let allowed = Constraint::parse(expr.as_str()?)?;
        let reason = format!("{} asks for {allowed}", block.file.position(&expr.span));
        Some(Limit { tool, allowed, reason, remedy: "widen that constraint", is_firm: true })
    };
    let mut limits = Vec::new();
    for block in directory.blocks(repo, "terraform") {
        let body = &block.node.body;
        limits.extend(body.get("required_version").and_then(|expr| limit(Tool::Terraform, block, expr)));
        for provider in body.blocks_of("required_providers").filter_map(|it| it.body.get("kustomization")) {
            let version = provider.as_object().map_or(Some(provider), |object| object.get("version"));
            limits.extend(version.and_then(|expr| limit(Tool::Provider, block, expr)));
        }
    }
    limits
}

fn locked(repo: &Repo, directory: &Directory) -> Option<Limit> {
    let path = paths::join(&directory.path, Directory::LOCK_FILE);
    let allowed = Constraint::parse(directory.locked_provider(repo, "kustomization")?.as_str())?;
    Some(Limit {
        tool: Tool::Provider,
        reason: format!("{path} holds {allowed}"),
        allowed,
        remedy: "move the provider with terraform init -upgrade",
        is_firm: false,
    })
}

/// What `modules` need, with each distinct need once.
fn of_services<'s, 'r: 's>(catalog: &Catalog, modules: impl Iterator<Item = &'s Module<'r>>) -> Vec<Limit> {
    let mut limits: Vec<Limit> = Vec::new();
    for module in modules {
        let service = module.service.as_deref().and_then(|name| catalog.get(name));
        let Some(release) = service.and_then(|service| service.get(module.version.as_ref()?)) else { continue };
        for tool in [Tool::Terraform, Tool::Provider] {
            let allowed = release.needs(tool);
            if !limits.iter().any(|limit| limit.tool == tool && limit.allowed == *allowed) {
                limits.push(Limit {
                    tool,
                    allowed: allowed.clone(),
                    reason: format!("{} needs {allowed}", module.call.describe()),
                    remedy: "update all services together with stackwright catalog update",
                    is_firm: false,
                });
            }
        }
    }
    limits
}
