//! A starter: `starter.toml` declares its questions, and `files/` is the tree to render.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use sha2::{Digest as _, Sha256};

use super::answer::Answers;
use super::question::Question;
use super::tree::{self, Entry, Tree};
use crate::download::GitSource;
use crate::embedded;
use crate::error::{Error, Result};
use crate::syntax::toml;

pub const MANIFEST: &str = "starter.toml";

/// A starter as it was read. Nothing in it is parsed yet, since its digest is often all that is needed.
pub struct Starter {
    /// What errors call its directory.
    name: String,
    tree: Tree,
    /// The binary keeps no modes, so there a script is told by its first line.
    pub(super) has_modes: bool,
    pub commit: Option<String>,
    /// The tag or branch that led to the commit.
    pub reference: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// Whether the starter sees Kubestack's values and the built-in templates.
    #[serde(default)]
    pub kubestack: bool,
    /// Git URLs, or paths from the starter's directory.
    #[serde(default)]
    pub frameworks: Vec<String>,
    /// Files of `templates/` whose questions follow these, unless one of these has the same name.
    #[serde(default)]
    include: Vec<String>,
    #[serde(default, rename = "question")]
    pub questions: Vec<Question>,
}

impl Starter {
    pub fn embedded_names() -> impl Iterator<Item = &'static str> {
        embedded::below("starters").filter_map(|(path, _)| path.strip_suffix("/starter.toml"))
    }

    pub fn embedded(name: &str) -> Result<Self> {
        if !Self::embedded_names().any(|known| known == name) {
            return Err(Error::unknown("starter", name, Self::embedded_names()));
        }
        let name = format!("starters/{name}");
        let file = |text: &str| Entry::File { bytes: text.into(), executable: false };
        let tree = embedded::below(&name).map(|(path, it)| (path.to_owned(), file(it.text))).collect();
        Ok(Self { name, tree, has_modes: false, commit: None, reference: None })
    }

    /// Reads the starter in `directory`, which errors call `name`.
    pub fn read(directory: &Path, name: &str) -> Result<Self> {
        let tree = tree::read(directory, &[MANIFEST, "files", "templates"])?;
        let starter = Self { name: name.to_owned(), tree, has_modes: true, commit: None, reference: None };
        let lacks = |what: &str| {
            Error::new(format!("the starter {name} has no {what}"))
                .help("check its location; a starter is a directory with starter.toml and files/, which are not links")
        };
        if !starter.tree.contains_key(MANIFEST) {
            return Err(lacks(MANIFEST));
        }
        if starter.below("files/").next().is_none() {
            return Err(lacks("files"));
        }
        for path in starter.manifest()?.frameworks.iter().filter(|it| GitSource::parse(it).is_none()) {
            if !directory.join(path).join("framework.toml").is_file() {
                return Err(lacks(&format!("{path}/framework.toml")).help("correct `frameworks` in starter.toml"));
            }
        }
        Ok(starter)
    }

    pub fn manifest(&self) -> Result<Manifest> {
        let mut manifest = self.parse(MANIFEST, None)?;
        for path in std::mem::take(&mut manifest.include) {
            let path = format!("templates/{path}");
            let mut included = self.parse(&path, embedded::text(&path).filter(|_| manifest.kubestack))?.questions;
            included.retain(|question| manifest.questions.iter().all(|own| own.name != question.name));
            manifest.questions.extend(included);
        }
        Question::check_all(&manifest.questions)?;
        Ok(manifest)
    }

    fn parse(&self, path: &str, built_in: Option<&str>) -> Result<Manifest> {
        let shown = format!("{}/{path}", self.name);
        let missing = || Error::new(format!("{shown} is not a text file")).help("make it a plain file in UTF-8");
        toml::parse(&shown, self.tree.get(path).and_then(Entry::text).or(built_in).ok_or_else(missing)?)
    }

    /// The entries whose paths start with `directory`, by the rest of their paths.
    pub(super) fn below(&self, directory: &'static str) -> impl Iterator<Item = (&str, &Entry)> {
        self.tree.iter().filter_map(move |(path, entry)| Some((path.strip_prefix(directory)?, entry)))
    }

    /// Stands for all that goes into a rendering with `answers`.
    pub fn digest(&self, answers: &Answers) -> String {
        let mut digest = Sha256::new();
        let mut add = |name: &str, content: &[u8]| {
            digest.update(format!("{name}\0{}\0", content.len()));
            digest.update(content);
        };
        for (path, entry) in &self.tree {
            match entry {
                Entry::File { bytes, .. } => add(path, bytes),
                other => add(path, other.fingerprint().as_bytes()),
            }
        }
        embedded::below("templates").for_each(|(path, file)| add(path, file.text.as_bytes()));
        for (name, answer) in answers.iter().collect::<BTreeMap<_, _>>() {
            add(name, answer.to_string().as_bytes());
        }
        hex::encode(digest.finalize())
    }
}
