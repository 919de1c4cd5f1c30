//! Finds the modules that run kustomize, through any local modules around them.

use std::collections::HashMap;

use super::overlay::unknown;
use crate::config::Scope;
use crate::error::{Error, Result};
use crate::limits;
use crate::note::abridged;
use crate::repo::{CallId, Directory, ModuleCall, paths};
use crate::stack::{Kind, Module, Stack};

/// One use of a catalog service or of the framework's overlay.
pub struct Found<'a, 'r> {
    pub module: &'a Module<'r>,
    pub scope: Scope<'r>,
    /// The cluster's position in the stack, and its name after those of the local modules around it.
    pub cluster: Option<(usize, String)>,
    /// The block beside the cluster: `module` itself, or the call of a local module around it.
    pub outer: &'a Module<'r>,
    /// Every block from the root module inwards, with the scope that it is read in.
    chain: Vec<(ModuleCall<'r>, Scope<'r>)>,
}

/// The directory in which Terraform runs, if there is one.
pub fn root<'r>(stack: &Stack<'r>) -> Result<Option<&'r Directory>> {
    let mut roots = stack.by_root();
    if !roots.contains_key("") {
        roots.retain(|_, modules| modules.iter().any(|module| module.kind == Kind::Cluster));
    }
    match roots.into_keys().collect::<Vec<_>>()[..] {
        [] => Ok(None),
        [path] | [path @ "", ..] => Ok(stack.repo.directory(path)),
        ref several => Err(Error::new(format!("there is more than one stack here: {}", abridged(several)))
            .help("give --path the directory of the stack that you mean")),
    }
}

/// By cluster, and then in the order of the files.
pub fn services<'a, 'r>(stack: &'a Stack<'r>, root: &'r Directory, environment: &str) -> Result<Vec<Found<'a, 'r>>> {
    let modules = stack.modules.iter().map(|module| (module.call.id(), module)).collect();
    let mut search = Search { stack, modules, found: Vec::new() };
    let scope = Scope::all(stack.repo, root).swap_remove(0).guarded().in_workspace(environment);
    search.directory(&scope, None)?;
    search.found.sort_by(|a, b| a.cluster.cmp(&b.cluster));
    Ok(search.found)
}

struct Search<'a, 'r> {
    stack: &'a Stack<'r>,
    modules: HashMap<CallId, &'a Module<'r>>,
    found: Vec<Found<'a, 'r>>,
}

impl<'a, 'r> Search<'a, 'r> {
    fn directory(&mut self, scope: &Scope<'r>, caller: Option<&Found<'a, 'r>>) -> Result<()> {
        let (repo, above) = (self.stack.repo, caller.map_or(&[][..], |caller| &caller.chain));
        let modules = scope.directory.calls(repo).filter_map(|call| self.modules.get(&call.id()).copied());
        // Of the blocks with one name, the last is in effect.
        let is_in_effect =
            |it: &&Module| scope.directory.call(repo, it.name()).is_some_and(|last| last.id() == it.call.id());
        let modules: Vec<&Module> = modules.filter(is_in_effect).collect();
        let clusters: Vec<&Module> = modules.iter().copied().filter(|module| module.kind == Kind::Cluster).collect();
        for module in modules {
            let own =
                self.stack.cluster_of(module).or_else(|| clusters.first().copied().filter(|_| clusters.len() == 1));
            let (cluster, outer) = match (own, caller) {
                (Some(cluster), _) => {
                    let names: Vec<&str> = above.iter().map(|(call, _)| call.name()).chain([cluster.name()]).collect();
                    (Some((cluster.index, names.join("."))), module)
                }
                (None, Some(caller)) => (caller.cluster.clone(), caller.outer),
                (None, None) => (None, module),
            };
            let chain = [above, &[(module.call, scope.clone())]].concat();
            let found = Found { module, scope: scope.clone(), cluster, outer, chain };
            if let Some(inner) = module.call.local_module() {
                if above.len() > limits::NESTING
                    || found.chain.iter().any(|(call, _)| call.directory.path == inner.path)
                {
                    return Err(Error::new(format!("{} calls itself, or nests too deeply", module.name()))
                        .at(module.call.place())
                        .help("check its source"));
                }
                self.directory(&scope.inside(module.call, inner), Some(&found))?;
            } else if self.stack.builds_manifests(module) {
                self.found.push(found);
            }
        }
        Ok(())
    }
}

impl Found<'_, '_> {
    /// The name in the catalog, or else that of the local module's directory, or else the label.
    pub fn name(&self) -> &str {
        let local = self.outer.call.local_module().map(|directory| paths::file_name(&directory.path));
        self.outer.service.as_deref().or(local).unwrap_or(self.outer.name())
    }

    /// Whether `count` and `for_each` leave one instance rather than none.
    pub fn is_enabled(&self) -> Result<bool> {
        for (call, scope) in &self.chain {
            let Some((name, value)) =
                ["count", "for_each"].into_iter().find_map(|it| Some((it, scope.argument(call, it)?)))
            else {
                continue;
            };
            match (value.is_known(), value.as_text()) {
                (false, _) => return Err(unknown(scope.repo, &value, call.name(), name)),
                (_, Some("1")) => {}
                (_, Some("0")) => return Ok(false),
                (_, None) if value.children().next().is_none() => return Ok(false),
                _ => {
                    return Err(Error::new(format!("{} is repeated by {name}, which cannot be rendered", call.name()))
                        .at(call.place())
                        .help("write a block for each instance, or leave its cluster out with --cluster-name"));
                }
            }
        }
        Ok(true)
    }
}
