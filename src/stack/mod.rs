//! Kubestack's model of a repository: clusters, their node pools and services, and environments.
//!
//! A module is told by its source, never by its name or its file.

mod cloud;
pub mod facts;
mod identity;
pub mod names;
mod references;
pub mod vendored;

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

pub use cloud::Cloud;
pub use identity::Identity;
use serde::Serialize;

use crate::config::{Configuration, Inheritance, Scope, Value};
use crate::error::{Error, Result};
use crate::repo::{Directory, Located, ModuleCall, Repo};
use crate::syntax::ast::Block;
use crate::syntax::literal;
use crate::syntax::source::Source;
use crate::syntax::version::Version;
use crate::upgrade::{Framework, Release};

/// Kubestack's data, read once.
pub fn kubestack() -> Result<&'static Framework> {
    static KUBESTACK: LazyLock<Result<Framework>> = LazyLock::new(|| Framework::embedded("kubestack"));
    KUBESTACK.as_ref().map_err(Error::clone)
}

pub struct Stack<'r> {
    pub repo: &'r Repo,
    pub framework: &'static Framework,
    /// Every `module` block, in the order of the files.
    pub modules: Vec<Module<'r>>,
    /// For a cluster's index and a provider's name, the block that is configured from the cluster.
    providers: HashMap<(usize, &'r str), Located<'r, Block>>,
}

pub struct Module<'r> {
    pub call: ModuleCall<'r>,
    /// Its own position in [`Stack::modules`].
    pub index: usize,
    pub kind: Kind,
    pub cloud: Option<Cloud>,
    /// A service's name: in the catalog, or the one that it was vendored under.
    pub service: Option<String>,
    /// The local module of a service that is not from the catalog.
    pub vendored: Option<&'r Directory>,
    /// Whether this is the block with which such a module applies its manifests.
    pub is_inside_vendored: bool,
    /// The `?ref=` or `version`, as it is written.
    pub pin: Option<&'r str>,
    /// What the pin selects, unless it is a branch, a range or an unknown commit.
    pub version: Option<Version>,
    /// The position of the cluster that it is, or belongs to.
    pub cluster: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Cluster,
    NodePool,
    Service,
    /// Any other module of the framework, such as `elb-dns`.
    Framework,
    /// Not Kubestack's.
    Custom,
}

/// A module's environments, in the order written, and the one that the others inherit from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Environments {
    pub names: Vec<String>,
    pub base: String,
}

impl Environments {
    /// The environment `name` as a key in HCL.
    pub fn key(name: &str) -> String {
        if name == Value::WORKSPACE { name.to_owned() } else { literal::key(name) }
    }

    /// The environment `name` as a value in HCL.
    pub fn expression(name: &str) -> String {
        if name == Value::WORKSPACE { "terraform.workspace".to_owned() } else { literal::string(name) }
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cluster => "cluster",
            Self::NodePool => "node-pool",
            Self::Service => "service",
            Self::Framework => "framework",
            Self::Custom => "custom",
        }
    }
}

impl<'r> Module<'r> {
    fn classify(call: ModuleCall<'r>, index: usize, framework: &Framework, addresses: &[String]) -> Self {
        let version = call.argument("version").and_then(|entry| entry.node.value.as_str());
        let mut module = Self {
            call,
            index,
            kind: Kind::Custom,
            cloud: None,
            service: None,
            vendored: None,
            is_inside_vendored: false,
            pin: version,
            version: None,
            cluster: None,
        };
        module.classify_vendored();
        let Some(source) = call.source() else { return module };
        if let Some(service) = framework.service(&source) {
            module.kind = Kind::Service;
            module.service = Some(service.to_owned());
            module.version = version.and_then(|pin| Version::parse(pin.trim_start_matches(['=', ' '])));
        } else if addresses.contains(&source.address) {
            let (directory, rest) = source.path.split_once('/').unwrap_or((source.path, ""));
            module.kind = match rest {
                "cluster" | "cluster-local" => Kind::Cluster,
                "cluster/node-pool" => Kind::NodePool,
                _ => Kind::Framework,
            };
            module.cloud = Cloud::of_directory(directory);
            module.pin = source.reference;
            module.version = source.reference.and_then(|pin| framework.version_of(pin));
            module.cluster = (module.kind == Kind::Cluster).then_some(index);
        }
        module
    }

    pub fn name(&self) -> &'r str {
        self.call.name()
    }

    /// Whether its source is the framework's own repository.
    pub fn is_framework(&self) -> bool {
        matches!(self.kind, Kind::Cluster | Kind::NodePool | Kind::Framework)
    }
}

impl<'r> Stack<'r> {
    pub fn read(repo: &'r Repo) -> Result<Self> {
        let framework = kubestack()?;
        let addresses: Vec<String> = framework.addresses().map(|address| Source::parse(address).address).collect();
        let modules =
            repo.calls().enumerate().map(|(index, call)| Module::classify(call, index, framework, &addresses));
        let mut stack = Self { repo, framework, modules: modules.collect(), providers: HashMap::new() };
        references::attach_to_clusters(&mut stack);
        Ok(stack)
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Module<'r>> {
        self.modules.iter().filter(move |module| module.kind == kind)
    }

    /// The services that people added, from the catalog or vendored.
    pub fn services(&self) -> impl Iterator<Item = &Module<'r>> {
        self.of_kind(Kind::Service).filter(|module| !module.is_inside_vendored)
    }

    pub fn clusters(&self) -> impl Iterator<Item = &Module<'r>> {
        self.of_kind(Kind::Cluster)
    }

    /// The error for a repository that holds nothing of Kubestack's.
    pub fn empty(&self) -> Error {
        Error::new(format!("{} holds no Kubestack module", self.repo.root().display()))
            .help("check --path, or start a repository with stackwright new")
    }

    /// The modules that each root module loads, by its directory.
    pub fn by_root(&self) -> BTreeMap<&'r str, Vec<&Module<'r>>> {
        let mut roots: BTreeMap<&str, Vec<&Module>> = BTreeMap::new();
        for modules in self.modules.chunk_by(|a, b| a.call.directory.path == b.call.directory.path) {
            for root in self.repo.roots_of(modules[0].call.directory) {
                roots.entry(&root.path).or_default().extend(modules);
            }
        }
        roots
    }

    /// Whether `module` runs kustomize: a service, an overlay, or a local module around one.
    pub fn builds_manifests(&self, module: &Module) -> bool {
        let builds =
            |source: &Source| self.framework.service(source).is_some() || source.path == "kustomization/overlay";
        let inside = module.call.local_module().into_iter().flat_map(|directory| directory.calls(self.repo));
        inside.chain([module.call]).filter_map(|call| call.source()).any(|source| builds(&source))
    }

    pub fn cluster_of(&self, module: &Module) -> Option<&Module<'r>> {
        module.cluster.map(|index| &self.modules[index])
    }

    /// Whether `module` is a node pool or a service of `cluster`. A like name does not make it one.
    pub fn is_part_of(&self, module: &Module, cluster: &Module) -> bool {
        let is_same =
            |it: &Module| (&it.call.directory.path, it.name()) == (&cluster.call.directory.path, cluster.name());
        match module.kind {
            Kind::Cluster => false,
            Kind::Custom if module.call.provider_alias("kustomization").is_none() => false,
            _ => self.cluster_of(module).is_some_and(is_same),
        }
    }

    /// The module called `name`.
    pub fn module(&self, name: &str) -> Result<&Module<'r>> {
        only("module", name, self.modules.iter())
    }

    pub fn cluster(&self, name: &str) -> Result<&Module<'r>> {
        only("cluster", name, self.clusters())
    }

    /// The clusters called `names`, or all of them if there are no names.
    pub fn select_clusters(&self, names: &[String]) -> Result<Vec<&Module<'r>>> {
        let named = names.iter().map(|name| Ok(self.cluster(name)?.index)).collect::<Result<Vec<_>>>()?;
        Ok(self.clusters().filter(|cluster| named.is_empty() || named.contains(&cluster.index)).collect())
    }

    /// The `provider` block called `name` that is configured from the outputs of `cluster`.
    pub fn provider_of(&self, cluster: &Module, name: &'r str) -> Option<Located<'r, Block>> {
        self.providers.get(&(cluster.index, name)).copied()
    }

    /// The framework release that `module` is pinned to, or for a service, that its cluster is.
    pub fn release_of(&self, module: &Module) -> Option<&'static Release> {
        let pinned = if module.is_framework() { module } else { self.cluster_of(module)? };
        self.framework.release_at(pinned.version.as_ref()?)
    }

    /// How `module` inherits. A service has its own copy of the rule, whatever its cluster's release.
    pub fn inheritance_of(&self, module: &Module) -> Result<Inheritance> {
        let version = module.version.as_ref().filter(|_| module.is_framework());
        self.framework.inheritance_at(version).ok_or_else(|| Error::bug("Kubestack's data names no inheritance"))
    }

    /// What is written for each environment of `module`, seen from `scope`.
    pub fn configuration(&self, module: &Module<'r>, scope: &Scope<'r>) -> Result<Configuration<'r>> {
        self.inheritance_of(module)?.of(&module.call, scope).map_err(|unknown| match unknown {
            Some(value) => Error::new(format!("the environments of {} cannot be known from the files", module.name()))
                .at(self.repo.place(value.site.file, &value.site.node.span))
                .help("write the map inline, in locals or in a tfvars file"),
            None => Error::new(format!("{} has no configuration by environment", module.name()))
                .at(module.call.place())
                .help("name a cluster, a node pool or a service; stackwright list shows them"),
        })
    }

    pub fn environments_of(&self, module: &Module<'r>) -> Result<Environments> {
        let configuration = self.configuration(module, &Scope::of(&module.call))?;
        Ok(Environments {
            names: configuration.environments().map(str::to_owned).collect(),
            base: configuration.base.into_owned(),
        })
    }

    /// The environments of the clusters, or without clusters, of whatever is there.
    pub fn environments(&self) -> Vec<String> {
        let has_clusters = self.clusters().next().is_some();
        let modules = self
            .modules
            .iter()
            .filter(|it| if has_clusters { it.kind == Kind::Cluster } else { it.kind != Kind::Custom });
        let names = modules.filter_map(|module| self.environments_of(module).ok()).flat_map(|it| it.names);
        names.collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }
}

fn only<'a, 'r>(what: &str, name: &str, modules: impl Iterator<Item = &'a Module<'r>>) -> Result<&'a Module<'r>> {
    let modules: Vec<&Module> = modules.collect();
    let named: Vec<&Module> = modules.iter().copied().filter(|module| module.name() == name).collect();
    match named[..] {
        [] => Err(Error::unknown(what, name, modules.iter().map(|module| module.name()))),
        // An override file, or a `.tofu` file beside a `.tf` one, repeats a block.
        [first, ..] if named.iter().all(|it| it.call.directory.path == first.call.directory.path) => Ok(first),
        _ => {
            let places: Vec<String> = named.iter().map(|it| it.call.file.position(&it.call.block.span)).collect();
            Err(Error::new(format!("more than one {what} is called {name}: {}", places.join(", ")))
                .help("give --path the directory of the stack that you mean"))
        }
    }
}
