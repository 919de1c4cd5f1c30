//! A module as the entries of a release see it.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::PathBuf;

use super::ModulePin;
use super::condition::{Condition, Truth};
use super::selector::Selector;
use crate::config::{Data, Inheritance, Map, Member, Scope};
use crate::parallel;
use crate::repo::{Located, ModuleCall, Repo};
use crate::syntax::ast::Block;

/// One module's arguments in one scope.
pub struct Subject<'r> {
    pub call: ModuleCall<'r>,
    pub scope: Scope<'r>,
    /// Which of its directory's scopes that is.
    pub scope_index: usize,
    pub inheritance: Option<&'r Inheritance>,
    /// The arguments as they are written.
    pub written: Map<'r>,
    effective: OnceCell<Map<'r>>,
}

impl<'r> Subject<'r> {
    /// The module with `keys` in place of its arguments, for a condition about something else.
    pub fn with_keys(call: ModuleCall<'r>, scope: &Scope<'r>, keys: Map<'r>) -> Self {
        Self {
            call,
            scope: scope.clone(),
            scope_index: 0,
            inheritance: None,
            written: keys,
            effective: OnceCell::new(),
        }
    }

    /// The top-level blocks beside the module at `address`: a kind, labels, and a provider's alias.
    pub fn blocks(&self, address: &str) -> Vec<Located<'r, Block>> {
        let (kind, labels) = address.split_once('.').unwrap_or((address, ""));
        let is_at = |block: &Located<Block>| {
            let mut own = block.node.labels.iter().map(String::as_str).chain(block.node.body.string("alias"));
            labels.split_terminator('.').all(|label| own.next() == Some(label))
        };
        self.call.directory.blocks(self.call.repo, kind).filter(is_at).collect()
    }

    /// The arguments of `block`, in which a nested block counts as a map.
    pub fn of_block(&self, block: Located<'r, Block>) -> Self {
        let mut keys = self.scope.arguments([block]);
        for nested in &block.node.body.blocks {
            let data = Data::Map(self.of_block(block.with(nested)).written);
            if let Some(source) = self.written.get("source") {
                keys.insert(Member { key: nested.kind.as_str().into(), value: source.with(data), written: None });
            }
        }
        Self::with_keys(self.call, &self.scope, keys)
    }

    /// The arguments, with each environment holding what is in effect there.
    pub fn effective(&self) -> &Map<'r> {
        match self.inheritance {
            Some(inheritance) => self.effective.get_or_init(|| inheritance.resolve(self.written.clone())),
            None => &self.written,
        }
    }

    /// `relative` from the root module, where Terraform runs.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.call.repo.root().join(&self.scope.root_directory().path).join(relative)
    }

    /// Whether Terraform could run in this scope: a default of `{}` that is always overridden cannot.
    fn is_valid(&self) -> bool {
        self.written.members.iter().all(|member| member.value.find(&|value| value.data == Data::Invalid).is_none())
    }
}

/// The modules of a repository in one state, each in every scope.
pub struct Subjects<'r> {
    pub repo: &'r Repo,
    inheritance: Option<&'r Inheritance>,
    scopes: HashMap<&'r str, Vec<Scope<'r>>>,
}

impl<'r> Subjects<'r> {
    pub fn new(repo: &'r Repo, inheritance: Option<&'r Inheritance>, modules: &[&ModulePin]) -> Self {
        let mut scopes = HashMap::new();
        for directory in modules.iter().filter_map(|module| repo.directory(&module.id.directory)) {
            scopes
                .entry(directory.path.as_str())
                .or_insert_with(|| Scope::all(repo, directory).into_iter().map(Scope::doubting).collect());
        }
        Self { repo, inheritance, scopes }
    }

    /// `module` in the scope at `scope_index`.
    pub fn get(&self, module: &ModulePin, scope_index: usize) -> Option<Subject<'r>> {
        let call = self.repo.call(&module.id)?;
        let scope = self.scopes.get(&*module.id.directory)?.get(scope_index)?.clone();
        let written = scope.arguments(call.blocks());
        Some(Subject { call, scope, scope_index, inheritance: self.inheritance, written, effective: OnceCell::new() })
    }

    /// `module` in each scope in which it can be used.
    pub fn of(&self, module: &ModulePin) -> Vec<Subject<'r>> {
        let mut subjects: Vec<Subject> = (0..).map_while(|index| self.get(module, index)).collect();
        if subjects.len() > 1 && subjects.iter().any(Subject::is_valid) {
            subjects.retain(Subject::is_valid);
        }
        subjects
    }

    /// Those of `modules` for which `when` holds, or may, in any scope.
    pub fn matching<'m>(&self, modules: &[&'m ModulePin], when: Option<&Condition>) -> Vec<(&'m ModulePin, Truth)> {
        let Some(when) = when else { return modules.iter().map(|module| (*module, Truth::Yes)).collect() };
        let truths = parallel::map(modules, |module| {
            let truths = self
                .of(module)
                .into_iter()
                .filter(|subject| !subject.scope.is_overridden())
                .map(|subject| when.holds(&subject, &Selector::default()));
            (*module, truths.max().unwrap_or(Truth::No))
        });
        truths.into_iter().filter(|(_, truth)| *truth != Truth::No).collect()
    }
}
