//! Finds every map of environments: of each module and extension, under each way of running Terraform.

use std::borrow::Cow;
use std::collections::HashMap;

use indexmap::IndexSet;

use crate::config::{Data, Map, Member, Scope, Value};
use crate::error::{Error, Place, Result};
use crate::ops::extension::Extension;
use crate::parallel;
use crate::repo::{Located, Repo};
use crate::stack::{Cloud, Kind, Module, Stack};
use crate::syntax::ast::Expr;

pub struct EnvironmentMap<'r> {
    /// The module or extension that reads it.
    pub owner: &'r str,
    pub base: Cow<'r, str>,
    pub written: Map<'r>,
    /// Whether its environments run on one machine, and so cannot share ports.
    pub shares_ports: bool,
    repo: &'r Repo,
    site: Located<'r, Expr>,
}

impl<'r> EnvironmentMap<'r> {
    /// `None` where `value` holds no environment to stand beside: it is a placeholder, such as a
    /// variable's empty default, or its one key is the workspace and fits them all.
    fn read(repo: &'r Repo, owner: &'r str, value: Value<'r>, base: Cow<'r, str>) -> Result<Option<Self>> {
        let site = value.site;
        match value.data {
            Data::Map(written) if !written.members.is_empty() && written.member(Value::WORKSPACE).is_none() => {
                Ok(Some(Self { owner, base, written, shares_ports: false, repo, site }))
            }
            Data::Unknown(_) => Err(Error::new(format!("the environments of {owner} cannot be known from the files"))
                .at(repo.place(site.file, &site.node.span))
                .help(format!(
                    "write the map inline, in locals or in a tfvars file; or edit it by hand and give --except {owner}"
                ))),
            _ => Ok(None),
        }
    }

    pub fn member(&self, environment: &str) -> Option<&Member<'r>> {
        self.written.member(environment)
    }

    pub fn place(&self) -> Place {
        self.repo.place(self.site.file, &self.site.node.span)
    }

    pub fn unreachable(&self, why: &str, remedy: &str) -> Error {
        Error::new(format!("the environments of {} cannot be edited: {why}", self.owner))
            .at(self.place())
            .help(format!("{remedy}, or edit them by hand and give --except {}", self.owner))
    }
}

/// The maps of everything but the modules and extensions in `except`.
pub fn find<'r>(stack: &Stack<'r>, except: &[String]) -> Result<Vec<EnvironmentMap<'r>>> {
    let repo = stack.repo;
    let extensions = Extension::all(repo);
    let owners = || stack.modules.iter().map(Module::name).chain(extensions.iter().map(|it| it.name));
    if let Some(unknown) = except.iter().find(|name| !owners().any(|owner| owner == *name)) {
        return Err(Error::unknown("module or extension", unknown, owners()));
    }
    if stack.modules.iter().all(|module| module.kind == Kind::Custom) {
        return Err(stack.empty());
    }
    let is_wanted = |name: &str| !except.iter().any(|other| other == name);
    let scopes: HashMap<&str, Vec<Scope>> = repo.directories().map(|it| (&*it.path, Scope::all(repo, it))).collect();

    let (custom, own): (Vec<&Module>, Vec<&Module>) =
        stack.modules.iter().filter(|it| is_wanted(it.name())).partition(|it| it.kind == Kind::Custom);
    let read = |module: &&Module<'r>| of_module(stack, module, &scopes[&*module.call.directory.path]);
    let mut maps: Vec<EnvironmentMap> = parallel::try_map(&own, read)?.into_iter().flatten().collect();

    // Anyone's module can have an argument of that name. It is one of ours if it holds a base.
    let bases: IndexSet<Cow<str>> = maps.iter().map(|map| map.base.clone()).collect();
    for map in custom.iter().filter_map(|module| read(module).ok()).flatten() {
        maps.extend(bases.iter().any(|base| map.member(base).is_some()).then_some(map));
    }
    for extension in extensions.iter().filter(|it| is_wanted(it.name)) {
        for scope in &scopes[&*extension.directory.path] {
            let value = scope.evaluate(extension.environments.with(&extension.environments.node.value));
            maps.extend(EnvironmentMap::read(repo, extension.name, value, extension.base.into())?);
        }
    }
    Ok(maps)
}

fn of_module<'r>(stack: &Stack<'r>, module: &Module<'r>, scopes: &[Scope<'r>]) -> Result<Vec<EnvironmentMap<'r>>> {
    let (inheritance, call) = (stack.inheritance_of(module)?, &module.call);
    // The framework's `common/configuration`, which people call themselves, has its own name for it.
    let base_arguments = inheritance.base_argument.as_deref().into_iter().chain(["base_key"]);
    let mut maps = Vec::new();
    for scope in scopes {
        let Some(value) = scope.argument(call, &inheritance.map) else { break };
        let named = base_arguments.clone().find_map(|name| scope.argument(call, name)?.as_key());
        let base = named.unwrap_or_else(|| inheritance.base.clone().into());
        let shares_ports = module.kind == Kind::Cluster && module.cloud == Some(Cloud::Kind);
        let map = EnvironmentMap::read(stack.repo, module.name(), value, base)?;
        maps.extend(map.map(|map| EnvironmentMap { shares_ports, ..map }));
    }
    Ok(maps)
}

/// Every environment that any of `maps` has.
pub fn names(maps: &[EnvironmentMap]) -> Vec<String> {
    let names: IndexSet<&str> = maps.iter().flat_map(|map| map.written.keys()).collect();
    names.into_iter().map(str::to_owned).collect()
}
