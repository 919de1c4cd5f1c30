//! A `module` block.

use super::{Directory, File, FileId, Located, Repo, paths};
use crate::error::Place;
use crate::syntax::ast::{Block, Entry};
use crate::syntax::source::Source;

#[derive(Clone, Copy)]
pub struct ModuleCall<'r> {
    pub repo: &'r Repo,
    pub directory: &'r Directory,
    pub file: &'r File,
    pub block: &'r Block,
}

impl<'r> ModuleCall<'r> {
    pub fn name(&self) -> &'r str {
        self.block.label()
    }

    /// The source, if it is a plain string.
    pub fn source(&self) -> Option<Source<'r>> {
        self.block.body.string("source").map(Source::parse)
    }

    /// The source, if it is a path such as `./modules/a`.
    pub fn local_source(&self) -> Option<&'r str> {
        self.block.body.string("source").filter(|source| source.starts_with("./") || source.starts_with("../"))
    }

    /// The directory that a local source leads to, if it has been read.
    pub fn local_module(&self) -> Option<&'r Directory> {
        self.repo.directory(&paths::resolve(&self.directory.path, self.local_source()?)?)
    }

    /// Every block of this name, in the order in which they override each other.
    pub fn blocks(&self) -> impl Iterator<Item = Located<'r, Block>> + use<'r> {
        let (own, name) = (Located { file: self.file, node: self.block }, self.name());
        let mut overrides =
            self.directory.call_overrides(self.repo).filter(move |it| it.node.label() == name).peekable();
        let is_overridden = overrides.peek().is_some();
        let all =
            is_overridden.then(|| self.directory.blocks(self.repo, "module").filter(move |it| it.node.label() == name));
        all.into_iter().flatten().chain((!is_overridden).then_some(own))
    }

    /// The argument that is in effect.
    pub fn argument(&self, name: &str) -> Option<Located<'r, Entry>> {
        self.blocks().filter_map(|block| Some(block.with(block.node.body.entry(name)?))).last()
    }

    /// The alias of the provider configuration that is passed as `name`.
    pub fn provider_alias(&self, name: &str) -> Option<&'r str> {
        Some(self.argument("providers")?.node.value.as_object()?.get(name)?.as_provider()?.1)
    }

    /// Whether `count` or `for_each` makes several modules of this block.
    pub fn is_repeated(&self) -> bool {
        self.argument("count").or_else(|| self.argument("for_each")).is_some()
    }

    pub fn line(&self) -> usize {
        self.file.line(&self.block.span)
    }

    pub fn place(&self) -> Place {
        self.repo.place(self.file, &(self.block.span.start..self.block.body.span.start))
    }

    /// `name (path:line)`.
    pub fn describe(&self) -> String {
        format!("{} ({})", self.name(), self.file.position(&self.block.span))
    }

    pub fn id(&self) -> CallId {
        CallId {
            directory: self.directory.path.clone(),
            file: self.file.id,
            position: self.file.body.blocks.element_offset(self.block).unwrap_or_default(),
            name: self.name().to_owned(),
        }
    }
}

/// Names a `module` block across edits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallId {
    pub directory: String,
    pub name: String,
    file: FileId,
    /// Where to look first: edits seldom move a block, and a file can hold thousands.
    position: usize,
}

impl Repo {
    pub fn call(&self, id: &CallId) -> Option<ModuleCall<'_>> {
        let file = self.get(id.file)?;
        let is_it = |block: &&Block| block.kind == "module" && block.label() == id.name;
        let block = file.body.blocks.get(id.position).filter(is_it).or_else(|| file.body.blocks.iter().find(is_it))?;
        Some(ModuleCall { repo: self, directory: self.directory(&id.directory)?, file, block })
    }
}
