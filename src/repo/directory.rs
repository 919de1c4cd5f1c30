//! A directory of Terraform configuration, which is one module, and what it declares.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::{File, FileId, FileKind, Located, ModuleCall, Repo, paths, read_text};
use crate::syntax::ast::{Block, Entry, Expr};
use crate::syntax::version::Version;
use crate::syntax::{Dialect, Document};

#[derive(Clone, Debug)]
pub struct Directory {
    pub path: String,
    pub(super) configuration: Vec<FileId>,
    overrides: Vec<FileId>,
    /// Those that Terraform loads by itself come last, in the order in which they win.
    pub variable_files: Vec<VariableFile>,
    index: OnceLock<Arc<Index>>,
}

#[derive(Clone, Copy, Debug)]
pub struct VariableFile {
    pub id: FileId,
    pub loading: Loading,
}

/// When Terraform reads a variables file. A later kind overrides an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loading {
    OnRequest,
    Default,
    Auto,
}

/// A file, and the position of a block in it.
type BlockAt = (FileId, usize);

#[derive(Debug, Default)]
struct Index {
    by_kind: HashMap<String, Vec<BlockAt>>,
    calls: Vec<BlockAt>,
    /// The `module` blocks of override files.
    call_overrides: Vec<BlockAt>,
    // Built on first use: most commands look up few names or none.
    locals: OnceLock<HashMap<String, (BlockAt, usize)>>,
    variables: OnceLock<HashMap<String, Vec<BlockAt>>>,
    call_names: OnceLock<HashMap<String, usize>>,
}

impl Directory {
    pub const LOCK_FILE: &str = ".terraform.lock.hcl";

    pub(super) fn new(path: &str) -> Self {
        Self {
            path: path.to_owned(),
            configuration: Vec::new(),
            overrides: Vec::new(),
            variable_files: Vec::new(),
            index: OnceLock::new(),
        }
    }

    /// Makes the file that is found at `path` part of this directory.
    pub(super) fn adopt(&mut self, id: FileId, kind: FileKind, path: &str) {
        let name = paths::file_name(path).trim_end_matches(".json");
        if matches!(kind, FileKind::Variables(_)) {
            let loading = match name {
                _ if paths::parent(path) != self.path => Loading::OnRequest,
                "terraform.tfvars" => Loading::Default,
                _ if name.ends_with(".auto.tfvars") => Loading::Auto,
                _ => Loading::OnRequest,
            };
            self.variable_files.push(VariableFile { id, loading });
            self.variable_files.sort_by_key(|file| file.loading);
        } else {
            let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
            if stem == "override" || stem.ends_with("_override") {
                self.overrides.push(id);
            }
            self.configuration.push(id);
            self.forget_index();
        }
    }

    pub(super) fn forget_index(&mut self) {
        self.index.take();
    }

    /// The configuration files, with override files last.
    pub fn files<'r>(&'r self, repo: &'r Repo) -> impl Iterator<Item = &'r File> {
        let primary = self.configuration.iter().filter(|id| !self.overrides.contains(id));
        primary.chain(&self.overrides).filter_map(|id| repo.get(*id)).map(|file| &**file)
    }

    /// Whether `file` is part of this directory, or gives values to its variables.
    pub(super) fn reads(&self, file: &File) -> bool {
        self.configuration.contains(&file.id) || self.variable_files.iter().any(|it| it.id == file.id)
    }

    pub fn is_override(&self, file: &File) -> bool {
        self.overrides.contains(&file.id)
    }

    fn index(&self, repo: &Repo) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            for file in self.files(repo) {
                for (position, block) in file.body.blocks.iter().enumerate() {
                    let at = (file.id, position);
                    if block.kind == "module" && self.is_override(file) {
                        index.call_overrides.push(at);
                    }
                    if block.kind == "module" && block.body.entry("source").is_some() {
                        index.calls.push(at);
                    }
                    match index.by_kind.get_mut(&block.kind) {
                        Some(blocks) => blocks.push(at),
                        None => drop(index.by_kind.insert(block.kind.clone(), vec![at])),
                    }
                }
            }
            Arc::new(index)
        })
    }

    /// The top-level blocks of one kind, such as `provider`.
    pub fn blocks<'r>(&'r self, repo: &'r Repo, kind: &str) -> impl Iterator<Item = Located<'r, Block>> + use<'r> {
        self.positions(repo, kind).iter().filter_map(|at| block_at(repo, *at))
    }

    fn positions(&self, repo: &Repo, kind: &str) -> &[BlockAt] {
        self.index(repo).by_kind.get(kind).map_or(&[], Vec::as_slice)
    }

    pub fn calls<'r>(&'r self, repo: &'r Repo) -> impl Iterator<Item = ModuleCall<'r>> {
        (0..self.index(repo).calls.len()).filter_map(|position| self.call_at(repo, position))
    }

    pub(super) fn call_at<'r>(&'r self, repo: &'r Repo, position: usize) -> Option<ModuleCall<'r>> {
        let Located { file, node } = block_at(repo, *self.index(repo).calls.get(position)?)?;
        Some(ModuleCall { repo, directory: self, file, block: node })
    }

    pub fn call<'r>(&'r self, repo: &'r Repo, name: &str) -> Option<ModuleCall<'r>> {
        let names = self.index(repo).call_names.get_or_init(|| {
            self.calls(repo).enumerate().map(|(position, call)| (call.name().to_owned(), position)).collect()
        });
        self.call_at(repo, *names.get(name)?)
    }

    pub(super) fn call_overrides<'r>(&'r self, repo: &'r Repo) -> impl Iterator<Item = Located<'r, Block>> {
        self.index(repo).call_overrides.iter().filter_map(|at| block_at(repo, *at))
    }

    pub fn local<'r>(&self, repo: &'r Repo, name: &str) -> Option<Located<'r, Entry>> {
        let locals = self.index(repo).locals.get_or_init(|| {
            let blocks = self.positions(repo, "locals").iter().filter_map(|at| Some((*at, block_at(repo, *at)?)));
            let entries =
                blocks.flat_map(|(at, block)| block.node.body.entries.iter().enumerate().map(move |it| (at, it)));
            entries.filter_map(|(at, (position, entry))| Some((entry.name()?.to_owned(), (at, position)))).collect()
        });
        let (at, position) = *locals.get(name)?;
        let block = block_at(repo, at)?;
        Some(block.with(&block.node.body.entries[position]))
    }

    /// The block that declares the variable `name`.
    pub fn variable<'r>(&self, repo: &'r Repo, name: &str) -> Option<Located<'r, Block>> {
        self.variable_blocks(repo, name).next()
    }

    /// The `default`, `type` or other argument of a variable, after overrides.
    pub fn variable_argument<'r>(&self, repo: &'r Repo, name: &str, argument: &str) -> Option<Located<'r, Expr>> {
        self.variable_blocks(repo, name).filter_map(|it| Some(it.with(it.node.body.get(argument)?))).last()
    }

    pub fn is_sensitive_variable(&self, repo: &Repo, name: &str) -> bool {
        self.variable_blocks(repo, name).any(|block| block.node.is_sensitive())
    }

    fn variable_blocks<'r>(&self, repo: &'r Repo, name: &str) -> impl Iterator<Item = Located<'r, Block>> {
        let variables = self.index(repo).variables.get_or_init(|| {
            let mut variables: HashMap<String, Vec<BlockAt>> = HashMap::new();
            for (at, block) in
                self.positions(repo, "variable").iter().filter_map(|at| Some((*at, block_at(repo, *at)?)))
            {
                variables.entry(block.node.label().to_owned()).or_default().push(at);
            }
            variables
        });
        variables.get(name).into_iter().flatten().filter_map(|at| block_at(repo, *at))
    }

    /// The version of the provider `name` in the lock file. One that cannot be read is Terraform's to report.
    pub fn locked_provider(&self, repo: &Repo, name: &str) -> Option<Version> {
        let lock =
            Document::parse(Dialect::Hcl, read_text(repo.root(), &paths::join(&self.path, Self::LOCK_FILE)).ok()?)
                .ok()?;
        let provider = lock.body.blocks_of("provider").find(|block| paths::file_name(block.label()) == name)?;
        Version::parse(provider.body.string("version")?)
    }

    /// The `provider` block with this name and alias.
    pub fn provider<'r>(&'r self, repo: &'r Repo, name: &str, alias: Option<&str>) -> Option<Located<'r, Block>> {
        self.blocks(repo, "provider").find(|it| it.node.label() == name && it.node.body.string("alias") == alias)
    }
}

fn block_at(repo: &Repo, (id, position): BlockAt) -> Option<Located<'_, Block>> {
    let file = repo.get(id)?;
    Some(Located { file, node: file.body.blocks.get(position)? })
}
