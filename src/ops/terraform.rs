//! Terraform command lines, for people to run: stackwright never runs one.

use std::collections::HashSet;

use crate::repo::Directory;
use crate::stack::{Module, Stack};

/// How Terraform is run on one root module.
pub struct Terraform<'r> {
    program: &'static str,
    root: &'r str,
}

impl<'r> Terraform<'r> {
    /// In the directory `root`, with the program that the release of `module` needs.
    pub fn at(root: &'r str, stack: &Stack, module: &Module) -> Self {
        let version = module.version.as_ref().filter(|_| module.is_framework());
        let is_typed = version.is_some_and(|version| stack.framework.is_converted_at(version));
        Self { program: if is_typed { "tofu" } else { "terraform" }, root }
    }

    /// In the first root that loads `module`, with what stands before the module's own address, such as `module.platform.`.
    pub fn of(stack: &Stack<'r>, module: &Module<'r>) -> (Self, String) {
        let (mut directory, mut parents): (&Directory, _) = (module.call.directory, String::new());
        let mut seen = HashSet::new();
        while let Some(caller) = stack.repo.callers(directory).first().filter(|_| seen.insert(&directory.path)) {
            parents = format!("module.{}.{parents}", caller.name());
            directory = caller.directory;
        }
        (Self::at(&directory.path, stack, module), parents)
    }

    /// The shell line that runs `words` once `workspace` is selected.
    pub fn in_workspace(&self, workspace: &str, words: &[impl AsRef<str>]) -> String {
        format!("{} && {}", self.command(&["workspace", "select", workspace]), self.command(words))
    }

    /// The shell line that runs `words`.
    pub fn command(&self, words: &[impl AsRef<str>]) -> String {
        let chdir = (!self.root.is_empty()).then(|| format!("-chdir={}", self.root));
        let words = chdir.as_deref().into_iter().chain(words.iter().map(AsRef::as_ref));
        let words = words.map(|word| match word.split_once('=').filter(|_| word.starts_with('-')) {
            Some((flag, value)) => format!(" {flag}={}", shell_words::quote(value)),
            None => format!(" {}", shell_words::quote(word)),
        });
        format!("{}{}", self.program, words.collect::<String>())
    }
}
