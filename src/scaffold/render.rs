//! Turns a starter and answers into a tree.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::answer::{Answer, Answers};
use super::kubestack::{Defaults, NewStack};
use super::question::{self, Given, Question, Respondent, Scope};
use super::sandbox::Sandbox;
use super::starter::{Manifest, Starter};
use super::tree::{self, Entry, Tree};
use super::{lock, settings};
use crate::error::{Error, Result};
use crate::note::Note;
use crate::repo::{FileKind, paths};
use crate::stack::facts::{self, Clouds};
use crate::syntax::template::{Templates, Values};
use crate::syntax::{Dialect, layout};

const TEMPLATE_SUFFIX: &str = ".tera";

/// A starter with its templates compiled.
pub struct Renderer {
    pub starter: Arc<Starter>,
    pub manifest: Manifest,
    sandbox: Sandbox,
    /// For a starter that asks for Kubestack's values.
    clouds: Option<Clouds>,
}

/// What a starter makes of answers, with a placeholder for each secret one.
pub struct Rendering {
    pub tree: Tree,
    /// The files that hold secrets.
    pub holders: BTreeMap<String, Holder>,
    pub warnings: Vec<Note>,
    values: Values,
}

#[derive(Default)]
pub struct Holder {
    /// The names of its secrets.
    pub names: BTreeSet<String>,
    /// The lines that they show in, through whatever filter.
    pub lines: BTreeSet<String>,
}

/// What stands for the secret answer `name` in the lock.
pub fn placeholder(name: &str) -> String {
    format!("stackwright-secret-{name}-placeholder")
}

impl Renderer {
    pub fn new(starter: Starter) -> Result<Self> {
        let manifest = starter.manifest()?;
        let clouds = manifest.kubestack.then(facts::load).transpose()?;
        let mut templates = if manifest.kubestack { Templates::embedded()? } else { Templates::with([])? };
        let own: Vec<_> = starter.below("templates/").filter_map(|(name, it)| Some((name, it.text()?))).collect();
        if !own.is_empty() {
            templates = templates.and(own)?;
        }
        Ok(Self { starter: Arc::new(starter), manifest, sandbox: Sandbox::new(templates), clouds })
    }

    /// The answers to the questions that apply, and apart from them the secret questions, still open.
    pub fn answer(&self, given: Given, respondent: &mut dyn Respondent) -> Result<(Answers, Vec<&Question>)> {
        let defaults = self.clouds.as_ref().map(Defaults::of);
        question::answer_all(&self.manifest.questions, given, respondent, &self.sandbox, &defaults)
    }

    /// Settles `answers`, and renders with them.
    pub fn render(&self, answers: &mut Answers, secrets: &[&Question]) -> Result<Rendering> {
        let stack = self.clouds.as_ref().map(|clouds| NewStack::settle(answers, clouds)).transpose()?;
        let mut shown = answers.clone();
        shown.extend(secrets.iter().map(|it| (it.name.clone(), Answer::Text(placeholder(&it.name)))));
        let values = Values::of(&Scope { answers: &shown, extra: &stack })?;
        let tree = self.tree(values.clone())?;

        // A secret is wherever another value of it makes a difference.
        let mut holders: BTreeMap<String, Holder> = BTreeMap::new();
        for Question { name, .. } in secrets {
            let other = self.same_names(&tree, values.clone().with(name, "x"))?;
            for ((path, entry), other) in tree.iter().zip(other.values()).filter(|((_, entry), other)| entry != other) {
                let [lines, plain] =
                    [entry, other].map(|it| BTreeSet::from_iter(it.text().unwrap_or_default().lines()));
                let holder = holders.entry(path.clone()).or_default();
                holder.names.insert(name.clone());
                holder.lines.extend(lines.difference(&plain).map(|line| line.to_string()));
            }
        }
        Ok(Rendering { tree, holders, warnings: stack.map(|it| it.warnings).unwrap_or_default(), values })
    }

    /// The tree of `rendering` with `secrets` in place of their placeholders.
    pub fn reveal(&self, rendering: &Rendering, secrets: &Answers) -> Result<Tree> {
        let values = secrets.iter().fold(rendering.values.clone(), |all, (name, it)| all.with(name, &it.to_string()));
        // The cause could quote one, through any filter.
        self.same_names(&rendering.tree, values).map_err(|_| {
            Error::new("the starter does not render with these secret answers; the cause is not shown")
                .help("check the answers, and what its templates and file names do with them")
        })
    }

    fn same_names(&self, known: &Tree, values: Values) -> Result<Tree> {
        let tree = self.tree(values)?;
        if !tree.keys().eq(known.keys()) {
            return Err(Error::new("the name of a file depends on a secret answer").help("rename it in the starter"));
        }
        Ok(tree)
    }

    fn tree(&self, values: Values) -> Result<Tree> {
        let starter = Arc::clone(&self.starter);
        self.sandbox.run(move |templates| render_tree(&starter, templates, &values))
    }
}

/// Sends every name, and the text of each `.tera` file, through Tera.
fn render_tree(starter: &Starter, templates: &Templates, values: &Values) -> Result<Tree> {
    let (mut tree, mut size) = (Tree::new(), 0);
    for (source, entry) in starter.below("files/") {
        let stem = source.strip_suffix(TEMPLATE_SUFFIX).filter(|_| matches!(entry, Entry::File { .. }));
        let Some(path) = render_path(stem.unwrap_or(source), templates, values)? else { continue };
        let entry = match entry {
            Entry::File { bytes, executable } => {
                let bytes = match stem {
                    Some(_) => tidy(&path, render_file(source, bytes, templates, values)?).into_bytes(),
                    None => bytes.clone(),
                };
                size += bytes.len() as u64;
                Entry::File { executable: *executable || !starter.has_modes && bytes.starts_with(b"#!"), bytes }
            }
            other => other.clone(),
        };
        tree::check_size(tree.len(), size)?;
        if tree.insert(path.clone(), entry).is_some() {
            return Err(Error::new(format!("two files of the starter are named {path}")).help("rename one of them"));
        }
    }
    tree::check(&tree)?;
    Ok(tree)
}

fn render_file(source: &str, bytes: &[u8], templates: &Templates, values: &Values) -> Result<String> {
    let name = format!("files/{source}");
    let text = str::from_utf8(bytes)
        .map_err(|_| Error::new(format!("{name} is not UTF-8 text")).help("without .tera, it is copied as it is"))?;
    templates.render_as(&name, text, values)
}

/// `None` where a name renders empty, which leaves out that file or directory.
fn render_path(source: &str, templates: &Templates, values: &Values) -> Result<Option<String>> {
    let mut names = Vec::new();
    for template in source.split('/') {
        let name = match template.contains('{') {
            true => templates.render_as(&format!("the name of files/{source}"), template, values)?,
            false => template.to_owned(),
        };
        if name.is_empty() {
            return Ok(None);
        }
        if !paths::is_writable(&name) || name.contains(|c: char| c == '/' || c == '\\' || c.is_control()) {
            return Err(Error::new(format!("{name:?} cannot be the name of a file"))
                .help(format!("change the answer that goes into {template}")));
        }
        names.push(name);
    }
    let path = names.join("/");
    if [settings::PATH, lock::PATH].contains(&&*path) {
        return Err(Error::new(format!("a starter cannot bring {path}, which stackwright writes"))
            .help("take it out of files/; starter.toml can name frameworks"));
    }
    Ok(Some(path))
}

/// The width of an answer is not known to its template, so HCL is aligned afterwards.
fn tidy(path: &str, text: String) -> String {
    match FileKind::of(paths::file_name(path)) {
        FileKind::Configuration(Dialect::Hcl) | FileKind::Variables(Dialect::Hcl) => layout::align(&text),
        _ => text,
    }
}
