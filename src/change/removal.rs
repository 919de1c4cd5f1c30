//! Takes blocks out of a repository, and then the files that are left empty.

use std::collections::{BTreeMap, HashSet};

use super::{Draft, Edit};
use crate::error::{Error, Result};
use crate::note::abridged;
use crate::repo::{Directory, File, FileId, Located, ModuleCall, Repo};
use crate::syntax::ast::{Block, Entry, Expr};
use crate::syntax::{Dialect, Span, without_bom};

/// What is to go. It holds no borrow, so it can be made from a draft and then applied to it.
#[derive(Default)]
pub struct Removal {
    spans: BTreeMap<FileId, Vec<Span>>,
    /// Each directory, with the two parts of the references that would dangle there.
    addresses: HashSet<(String, String, String)>,
}

impl Removal {
    pub fn module(&mut self, call: &ModuleCall) {
        for block in call.blocks() {
            self.add(call.directory, block.file, block.node.span.clone(), ("module", call.name()));
        }
    }

    pub fn provider(&mut self, directory: &Directory, block: Located<Block>) {
        let alias = block.node.body.string("alias").unwrap_or_default();
        self.add(directory, block.file, block.node.span.clone(), (block.node.label(), alias));
    }

    /// Removes a provider with an alias, unless something that stays so far names it.
    pub fn provider_if_unused(&mut self, repo: &Repo, directory: &Directory, block: Located<Block>) {
        let address = block.node.body.string("alias").map(|alias| (block.node.label(), alias));
        let mut is_used = false;
        for file in directory.files(repo) {
            file.body.walk(&mut |expr| is_used |= expr.as_provider() == address && !self.takes(file, &expr.span));
        }
        if !is_used {
            self.provider(directory, block);
        }
    }

    /// Removes the `chosen` entries of `required_providers`, and the blocks that hold nothing else.
    pub fn requirements(&mut self, terraform: Located<Block>, chosen: impl Fn(&Entry) -> bool) {
        let Block { body: outer, span, .. } = terraform.node;
        for required in outer.blocks_of("required_providers") {
            let entries: Vec<Span> = required.body.entries.iter().filter(|it| chosen(it)).map(Entry::span).collect();
            let spans = match entries.len() {
                0 => continue,
                count if count < required.body.entries.len() => entries,
                _ if outer.entries.len() + outer.blocks.len() > 1 => vec![required.span.clone()],
                _ => vec![span.clone()],
            };
            self.spans.entry(terraform.file.id).or_default().extend(spans);
        }
    }

    /// Whether `span` of `file` is part of what goes.
    pub fn takes(&self, file: &File, span: &Span) -> bool {
        self.spans.get(&file.id).is_some_and(|going| going.iter().any(|it| it.contains(&span.start)))
    }

    /// Removes a local, and its `locals` block if that holds nothing else.
    pub fn local(&mut self, directory: &Directory, local: Located<Entry>) {
        let is_alone = |block: &&Block| matches!(&block.body.entries[..], [only] if std::ptr::eq(only, local.node));
        let span =
            local.file.body.blocks_of("locals").find(is_alone).map_or(local.node.span(), |block| block.span.clone());
        self.add(directory, local.file, span, ("local", local.node.name().unwrap_or_default()));
    }

    /// Removes a variable, and its value from every file that sets it.
    pub fn variable(&mut self, repo: &Repo, directory: &Directory, variable: Located<Block>) {
        let name = variable.node.label();
        self.add(directory, variable.file, variable.node.span.clone(), ("var", name));
        for file in directory.variable_files.iter().filter_map(|file| repo.get(file.id)) {
            if let Some(entry) = file.body.entry(name) {
                self.add(directory, file, entry.span(), ("var", name));
            }
        }
    }

    fn add(&mut self, directory: &Directory, file: &File, span: Span, (root, name): (&str, &str)) {
        if !self.takes(file, &span) {
            self.spans.entry(file.id).or_default().push(span);
        }
        self.addresses.insert((directory.path.clone(), root.to_owned(), name.to_owned()));
    }

    /// The paths of the files that it touches.
    pub fn paths(&self, repo: &Repo) -> Vec<String> {
        self.spans.keys().filter_map(|id| repo.get(*id)).map(|file| file.path.clone()).collect()
    }

    /// Makes the removal, unless something that stays refers to something that goes.
    pub fn apply(self, draft: &mut Draft) -> Result<()> {
        let repo = draft.repo();
        self.refuse_dangling(repo)?;
        let mut edits = Vec::new();
        for (file, spans) in self.spans.iter().filter_map(|(id, spans)| Some((repo.get(*id)?, spans))) {
            if file.dialect != Dialect::Hcl {
                return Err(Error::new("blocks are not removed from JSON files")
                    .at(repo.place(file, &spans[0]))
                    .help("remove it by hand"));
            }
            edits.extend(Edit::all(file, file.remove(spans.iter().cloned())));
        }
        draft.edit(edits)?;
        let is_empty = |id: &FileId| {
            draft.repo().get(*id).is_some_and(|it| without_bom(&it.text).trim().is_empty() && !it.is_linked())
        };
        let emptied: Vec<FileId> = self.spans.into_keys().filter(is_empty).collect();
        draft.delete(emptied);
        Ok(())
    }

    fn refuse_dangling(&self, repo: &Repo) -> Result<()> {
        let addresses: HashSet<(&str, &str, &str)> =
            self.addresses.iter().map(|(a, b, c)| (&**a, &**b, &**c)).collect();
        let mut dangling: Vec<(&File, &Expr, String)> = Vec::new();
        for directory in repo.directories() {
            for file in directory.files(repo) {
                // A `removed` block is how Terraform is told of a module that is gone.
                for block in file.body.blocks.iter().filter(|block| block.kind != "removed") {
                    block.body.walk(&mut |expr| {
                        let named = if file.dialect == Dialect::Hcl { expr.as_reference() } else { expr.as_provider() };
                        let Some((root, name)) =
                            named.filter(|(root, name)| addresses.contains(&(&directory.path, root, name)))
                        else {
                            return;
                        };
                        if !self.takes(file, &expr.span) {
                            dangling.push((file, expr, format!("{root}.{name}")));
                        }
                    });
                }
            }
        }
        let Some((file, expr, _)) = dangling.first() else { return Ok(()) };
        let mut places: Vec<String> =
            dangling.iter().map(|(file, expr, name)| format!("{name} at {}", file.position(&expr.span))).collect();
        places.dedup();
        Err(Error::new(format!("what would be removed is still referred to: {}", abridged(&places)))
            .at(repo.place(file, &expr.span))
            .help("remove those references first"))
    }
}
