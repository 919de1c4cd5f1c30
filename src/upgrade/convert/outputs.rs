//! Keeps what reads a converted module's outputs right.

use std::collections::HashMap;

use super::Task;
use super::table::{KeyType, Output, Table};
use crate::change::{Draft, Edit};
use crate::error::Result;
use crate::repo::{Directory, File, Repo};
use crate::syntax::ast::{Block, Body, Entry, Expr, ExprKind};
use crate::syntax::{Splice, literal};
use crate::upgrade::patch::{Outcome, Unreachable, check_editable};
use crate::{config, parallel};

/// Functions that answer for a key that is missing, which no key will be.
const FALLBACKS: [&str; 2] = ["try", "can"];

pub fn follow(draft: &mut Draft, tasks: &[Task], outcome: &mut Outcome) -> Result<()> {
    let repo = draft.repo();
    let mut edits = Vec::new();
    for directory in repo.directories() {
        let here =
            tasks.iter().filter(|(module, table)| module.id.directory == directory.path && !table.outputs.is_empty());
        let modules: HashMap<&str, Task> = here.map(|task| (&*task.0.id.name, *task)).collect();
        let aliases = aliases(repo, directory, &modules);
        let may_read = |text: &str| {
            !modules.is_empty() && text.contains("module.")
                || !aliases.is_empty() && text.contains("local")
                || text.contains("output")
        };
        let files: Vec<&File> = directory.files(repo).filter(|file| may_read(&file.text)).collect();
        let readers = parallel::map(&files, |file| {
            let (modules, aliases) = (&modules, &aliases);
            let mut reader =
                Reader { repo, directory, file, modules, aliases, splices: Vec::new(), faults: Vec::new() };
            file.body.blocks.iter().for_each(|block| reader.block(block));
            reader
        });
        for reader in readers {
            edits.extend(Edit::all(reader.file, reader.splices));
            reader.faults.iter().for_each(|(task, reason)| outcome.fail(repo, task.0, reason));
        }
    }
    outcome.files.extend(draft.paths_of(&edits));
    let before = repo.clone();
    draft.edit(edits)?;
    pass_on_sensitivity(draft, &before, outcome)
}

/// Marks the outputs that expose an output of a local module which has become sensitive since `before`.
fn pass_on_sensitivity(draft: &mut Draft, before: &Repo, outcome: &mut Outcome) -> Result<()> {
    loop {
        let repo = draft.repo();
        let is_marked = |repo: &Repo, directory: &str, name: &str| {
            repo.directory(directory)
                .is_some_and(|it| it.blocks(repo, "output").any(|it| it.node.label() == name && it.node.is_sensitive()))
        };
        let mut edits = Vec::new();
        for directory in repo.directories() {
            let is_newly_marked = |reference: &Expr| {
                let ExprKind::Reference { steps, .. } = &reference.kind else { return None };
                let (_, module) = reference.as_reference().filter(|(root, _)| *root == "module")?;
                let (inner, name) = (&directory.call(repo, module)?.local_module()?.path, steps.get(1)?.as_str()?);
                Some(is_marked(repo, inner, name) && !is_marked(before, inner, name))
            };
            for output in directory
                .blocks(repo, "output")
                .filter(|it| !it.node.is_sensitive() && check_editable(repo, it.file).is_ok())
            {
                if config::references(repo, directory, output.node.body.get("value"))
                    .into_iter()
                    .any(|it| is_newly_marked(it) == Some(true))
                {
                    edits.extend(Edit::all(output.file, mark_sensitive(output.file, output.node)));
                }
            }
        }
        if edits.is_empty() {
            return Ok(());
        }
        outcome.files.extend(draft.paths_of(&edits));
        draft.edit(edits)?;
    }
}

fn mark_sensitive(file: &File, output: &Block) -> Vec<Splice> {
    match output.body.get("sensitive") {
        Some(old) => vec![file.replace(old, "true")],
        None => file.append(&output.body, &[literal::entry("sensitive", "true")]),
    }
}

/// A local that only passes a module's configuration on, as `{ output = module.name.output }`.
struct Alias<'a> {
    task: Task<'a>,
    output: &'a str,
    passed: &'a Expr,
}

/// By the local's name. What reads one of these reads the output.
fn aliases<'a>(
    repo: &'a Repo,
    directory: &'a Directory,
    modules: &HashMap<&str, Task<'a>>,
) -> HashMap<&'a str, Alias<'a>> {
    let alias = |entry: &'a Entry| {
        let ExprKind::Reference { root, steps } = &entry.value.kind else { return None };
        let [module, output] = &steps[..] else { return None };
        let (task, output) = (*modules.get(module.as_str()?)?, output.as_str()?);
        let is_alias = root == "module" && entry.name() == Some(output) && task.1.outputs.get(output)?.is_configuration;
        is_alias.then_some(Alias { task, output, passed: &entry.value })
    };
    let locals = directory.blocks(repo, "locals").flat_map(|block| &block.node.body.entries);
    locals.filter_map(|local| Some((local.name()?, local.value.as_object()?.entries.iter().find_map(alias)?))).collect()
}

/// Goes through one file.
struct Reader<'a> {
    repo: &'a Repo,
    directory: &'a Directory,
    file: &'a File,
    modules: &'a HashMap<&'a str, Task<'a>>,
    aliases: &'a HashMap<&'a str, Alias<'a>>,
    splices: Vec<Splice>,
    faults: Vec<(Task<'a>, Unreachable)>,
}

impl<'a> Reader<'a> {
    fn block(&mut self, block: &'a Block) {
        // These name modules and resources, and read nothing.
        if matches!(&*block.kind, "moved" | "removed" | "import") {
            return;
        }
        if block.kind == "locals" {
            return block.body.entries.iter().for_each(|local| self.local(local));
        }
        self.body(&block.body);
        if block.kind == "output" && !block.is_sensitive() {
            let references = config::references(self.repo, self.directory, block.body.get("value"));
            let exposed = references.iter().find_map(|it| self.output_of(it).filter(|(_, output, _)| output.sensitive));
            if let Some((task, ..)) = exposed {
                self.record(task, Ok(mark_sensitive(self.file, block)));
            }
        }
    }

    fn local(&mut self, local: &'a Entry) {
        let alias = local.name().and_then(|name| self.aliases.get(name));
        let parts = alias.map_or_else(|| vec![&local.value], |_| local.value.ungrouped().children());
        let is_passed = |part: &Expr| alias.is_some_and(|alias| std::ptr::eq(alias.passed, part));
        parts.into_iter().filter(|part| !is_passed(part)).for_each(|part| self.expr(part, false));
    }

    fn body(&mut self, body: &'a Body) {
        for entry in body.entries.iter().filter(|entry| entry.name() != Some("depends_on")) {
            self.expr(&entry.value, false);
        }
        body.blocks.iter().for_each(|nested| self.body(&nested.body));
    }

    fn expr(&mut self, expr: &'a Expr, has_fallback: bool) {
        if let Some((task, output, keys)) = self.output_of(expr) {
            let rewritten = self.rewrite(expr, task.1, output, keys, has_fallback);
            let place = |what| format!("at {}, {what}", self.file.position(&expr.span));
            let splices =
                rewritten.map(|text| Vec::from_iter(text.map(|text| Splice::replace(expr.span.clone(), text))));
            self.record(task, splices.map_err(place));
        } else if let Some(task) = self.module_of(expr).filter(|_| self.output_name(expr).is_none()) {
            self.record(
                task,
                Err(format!("at {}, all of its outputs are used at once", self.file.position(&expr.span))),
            );
        }
        let has_fallback =
            has_fallback || matches!(&expr.kind, ExprKind::Call { name, .. } if FALLBACKS.contains(&&**name));
        expr.children().into_iter().for_each(|child| self.expr(child, has_fallback));
    }

    fn record(&mut self, task: Task<'a>, splices: Result<Vec<Splice>, Unreachable>) {
        match splices
            .and_then(|it| if it.is_empty() { Ok(it) } else { check_editable(self.repo, self.file).map(|()| it) })
        {
            Ok(splices) => self.splices.extend(splices),
            Err(reason) => self.faults.push((task, reason)),
        }
    }

    fn module_of(&self, expr: &Expr) -> Option<Task<'a>> {
        match expr.as_reference()? {
            ("module", name) => self.modules.get(name).copied(),
            ("local", name) => self.aliases.get(name).map(|alias| alias.task),
            _ => None,
        }
    }

    /// The output that a reference to a module reads, and the steps after it.
    fn output_name(&self, expr: &'a Expr) -> Option<(&'a str, &'a [Expr])> {
        let ExprKind::Reference { steps, .. } = &expr.kind else { return None };
        let is_repeated = self.repo.call(&self.module_of(expr)?.0.id)?.is_repeated();
        let (name, rest) = steps.get(1 + usize::from(is_repeated)..)?.split_first()?;
        Some((name.as_str()?, rest))
    }

    fn output_of(&self, expr: &'a Expr) -> Option<(Task<'a>, &'a Output, &'a [Expr])> {
        let (task, (name, rest)) = (self.module_of(expr)?, self.output_name(expr)?);
        // An alias's other keys are mended where they are written.
        let alias = expr.as_reference().filter(|(root, _)| *root == "local").and_then(|(_, it)| self.aliases.get(it));
        Some((task, task.1.outputs.get(name).filter(|_| alias.is_none_or(|alias| alias.output == name))?, rest))
    }

    /// The reference's new text, if it needs one.
    fn rewrite(
        &self,
        expr: &'a Expr,
        table: &Table,
        output: &Output,
        keys: &[Expr],
        has_fallback: bool,
    ) -> Result<Option<String>, String> {
        let text = self.file.source(&expr.span);
        if !output.is_configuration {
            return Ok(output.wrapped(text));
        }
        let output = self.output_name(expr).map_or("", |(name, _)| name);
        let Some(name) = keys.first().and_then(Expr::as_str) else {
            return Err(format!("{output} is used whole or with a computed key, and its shape changes"));
        };
        match table.key(name).map(|(_, key)| key).filter(|key| key.is_read_before() && !key.drop) {
            _ if has_fallback => Err(format!("{output} has a fallback for {name}, which would never be used again")),
            None => Err(format!("{output} is asked for {name}, which it will not hold")),
            Some(key) if !matches!(key.kind, KeyType::String | KeyType::Any | KeyType::Object) => {
                Err(format!("{output} is asked for {name}, whose type changes"))
            }
            Some(_) if table.path(name) == [name] => Ok(None),
            Some(_) => {
                let end = text.rfind(output).map_or(text.len(), |start| start + output.len());
                let close = if text[end..].starts_with('"') { "\"]" } else { "" };
                let steps: String = table.path(name).iter().map(|key| format!("[{}]", literal::string(key))).collect();
                Ok(Some(format!("{}{close}{steps}", &text[..end])))
            }
        }
    }
}
