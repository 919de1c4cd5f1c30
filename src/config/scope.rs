//! Where names get their values: one directory, under one way of running Terraform.

use std::sync::{Arc, Mutex, PoisonError};

use super::evaluate::Evaluator;
use super::{Data, Map, Member, Value, Written};
use crate::repo::{Directory, FileId, Loading, Located, ModuleCall, Repo};
use crate::syntax::ast::{Block, Expr};

/// A variable can be set in several places, and a local module can have several callers. Each
/// scope is one such choice; together they reach every place where a value is written.
#[derive(Clone)]
pub struct Scope<'r> {
    pub repo: &'r Repo,
    pub directory: &'r Directory,
    inputs: Inputs<'r>,
    pub(super) workspace: Option<Arc<str>>,
    /// Whether values from git-ignored files count as sensitive. Finding out starts git.
    pub(super) guards_ignored: bool,
    /// Whether every reference is unknown.
    pub(super) is_opaque: bool,
    /// Whether a map that a condition or a variable picks is unknown, since another could be picked.
    pub(super) doubts_choices: bool,
    /// Present when rendering, which also reads files.
    pub(super) secret_log: Option<SecretLog>,
}

/// The secret texts that other values were made from, so that they can be masked inside those.
#[derive(Clone, Default)]
pub struct SecretLog(Arc<Mutex<Vec<String>>>);

impl SecretLog {
    pub(super) fn add(&self, text: &str) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(text.to_owned());
    }

    pub(super) fn record(&self, value: &Value) {
        if let (true, Data::String(text) | Data::Number(text)) = (value.sensitive, &value.data) {
            self.add(text);
        }
        value.children().for_each(|child| self.record(child));
    }

    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[derive(Clone)]
enum Inputs<'r> {
    /// What Terraform loads by itself.
    Automatic,
    /// With `-var-file`.
    File(FileId),
    /// As if no file set a variable that has a default.
    Defaults,
    Call(Arc<(Scope<'r>, ModuleCall<'r>)>),
}

/// Where a variable's value is written, and the scope that it is read in.
pub(super) type Assignment<'r> = (Located<'r, Expr>, Scope<'r>);

impl<'r> Scope<'r> {
    fn new(repo: &'r Repo, directory: &'r Directory, inputs: Inputs<'r>) -> Self {
        Self {
            repo,
            directory,
            inputs,
            workspace: None,
            guards_ignored: false,
            is_opaque: false,
            doubts_choices: false,
            secret_log: None,
        }
    }

    /// The scope of a plain `terraform plan`; in a local module, that of its first caller.
    pub fn of(call: &ModuleCall<'r>) -> Self {
        Self::all(call.repo, call.directory).swap_remove(0)
    }

    /// Every scope of `directory`, the plain one first.
    pub fn all(repo: &'r Repo, directory: &'r Directory) -> Vec<Self> {
        Self::all_below(repo, directory, &mut Vec::new())
    }

    fn all_below(repo: &'r Repo, directory: &'r Directory, callees: &mut Vec<&'r str>) -> Vec<Self> {
        let scope = |inputs| Self::new(repo, directory, inputs);
        let mut scopes = Vec::new();
        callees.push(&directory.path);
        for call in repo.callers(directory) {
            if !callees.contains(&&*call.directory.path) {
                let outer = Self::all_below(repo, call.directory, callees);
                scopes.extend(outer.into_iter().map(|outer| scope(Inputs::Call(Arc::new((outer, call))))));
            }
        }
        callees.pop();
        if !scopes.is_empty() {
            return scopes;
        }

        let plain = scope(Inputs::Automatic);
        let files = directory.variable_files.iter().map(|file| Inputs::File(file.id));
        let others = files.chain([Inputs::Defaults]).map(scope).filter(|other| {
            directory.blocks(repo, "variable").any(|variable| {
                let [a, b] =
                    [&plain, other].map(|scope| scope.assignment(variable).map(|(at, _)| std::ptr::from_ref(at.node)));
                a != b
            })
        });
        std::iter::once(plain.clone()).chain(others).collect()
    }

    /// A scope in which only literals are known: what a reference stands for can change later.
    pub fn opaque(call: &ModuleCall<'r>) -> Self {
        Self { is_opaque: true, ..Self::new(call.repo, call.directory, Inputs::Automatic) }
    }

    /// The same scope for editing maps: one of several that could be picked is not known.
    pub fn doubting(self) -> Self {
        Self { doubts_choices: true, ..self }
    }

    /// Whether Terraform never runs this way: a committed file that it loads by itself overrides the defaults.
    pub fn is_overridden(&self) -> bool {
        match &self.inputs {
            Inputs::Call(call) => call.0.is_overridden(),
            Inputs::Defaults => {
                let automatic = self.directory.variable_files.iter().filter(|file| file.loading != Loading::OnRequest);
                !automatic.filter_map(|file| self.repo.get(file.id)).any(|file| self.repo.is_ignored(file))
            }
            _ => false,
        }
    }

    /// The scope inside the local module that `call` loads from `directory`.
    pub fn inside(&self, call: ModuleCall<'r>, directory: &'r Directory) -> Self {
        Self { directory, inputs: Inputs::Call(Arc::new((self.clone(), call))), ..self.clone() }
    }

    /// The same scope with `terraform.workspace` known.
    pub fn in_workspace(&self, workspace: &str) -> Self {
        Self { workspace: Some(workspace.into()), ..self.clone() }
    }

    /// The same scope for values that will be shown or copied: those from git-ignored files are
    /// sensitive too.
    pub fn guarded(&self) -> Self {
        Self { guards_ignored: true, ..self.clone() }
    }

    /// The same scope for rendering manifests: `file` and its kin work, and secret inputs go to `log`.
    pub fn rendering(&self, log: &SecretLog) -> Self {
        Self { secret_log: Some(log.clone()), ..self.clone() }
    }

    /// The secret texts among the values of this module's variables, whether or not anything uses them.
    pub fn secret_texts(&self) -> Vec<String> {
        let (log, scope) = (SecretLog::default(), self.guarded());
        let variables = self.directory.blocks(self.repo, "variable");
        let values = variables.filter_map(|it| Evaluator::default().variable(&scope, it.node.label(), &[]).ok());
        values.for_each(|value| log.record(&value));
        log.take()
    }

    /// The directory of the root module.
    pub fn root_directory(&self) -> &'r Directory {
        match &self.inputs {
            Inputs::Call(call) => call.0.root_directory(),
            _ => self.directory,
        }
    }

    pub fn evaluate(&self, expr: Located<'r, Expr>) -> Value<'r> {
        Evaluator::default().value(self, expr)
    }

    pub fn argument(&self, call: &ModuleCall<'r>, name: &str) -> Option<Value<'r>> {
        call.argument(name).map(|entry| self.evaluate(entry.with(&entry.node.value)))
    }

    /// The arguments of `blocks`, of which a later one overrides an earlier one.
    pub fn arguments(&self, blocks: impl IntoIterator<Item = Located<'r, Block>>) -> Map<'r> {
        let mut arguments = Map::default();
        for Located { file, node: block } in blocks {
            arguments.body.get_or_insert(Located { file, node: &block.body });
            for entry in &block.body.entries {
                arguments.insert(Member {
                    key: entry.name().unwrap_or_default().into(),
                    value: self.evaluate(Located { file, node: &entry.value }),
                    written: Some(Written { file, body: &block.body, entry }),
                });
            }
        }
        arguments
    }

    pub(super) fn assignment(&self, variable: Located<'r, Block>) -> Option<Assignment<'r>> {
        let name = variable.node.label();
        let default = || self.directory.variable_argument(self.repo, name, "default");
        let in_file = |id: FileId| {
            let file = self.repo.get(id)?;
            Some(Located { file, node: file.body.get(name)? })
        };
        let files = self.directory.variable_files.iter();
        let chosen = match &self.inputs {
            Inputs::Call(call) => {
                let (outer, call) = &**call;
                let outer = Self { directory: outer.directory, inputs: outer.inputs.clone(), ..self.clone() };
                let passed = call.argument(name).map(|entry| (entry.with(&entry.node.value), outer));
                return passed.or_else(|| Some((default()?, self.clone())));
            }
            Inputs::Automatic => None,
            Inputs::File(id) => in_file(*id),
            Inputs::Defaults => default(),
        };
        let automatic =
            || files.clone().rev().filter(|it| it.loading != Loading::OnRequest).find_map(|it| in_file(it.id));
        // Without a default, Terraform cannot run unless it is given one of the other files.
        let requested = || files.clone().find_map(|it| in_file(it.id));
        Some((chosen.or_else(automatic).or_else(default).or_else(requested)?, self.clone()))
    }
}
