//! Runs kustomize on an overlay, in a directory that stands in for the root module.
//!
//! The files that the overlay names are copied there, since kustomize reads none from elsewhere.
//! Directories are named where they are, so the same restrictions hold in them as for Terraform.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::overlay::{NAMING_KEYS, Overlay};
use crate::download::Program;
use crate::download::archive::Unpacker;
use crate::error::{Error, Result};
use crate::kube::secrets::{Secrets, each_scalar};
use crate::repo::{self, MASK, Repo, paths};
use crate::vendor::object::Object;

const KUSTOMIZE: Program =
    Program { name: "kustomize", install: "https://kubectl.docs.kubernetes.io/installation/kustomize/" };

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// What the builds of one run share.
pub struct Builder<'a> {
    pub repo: &'a Repo,
    /// The root module's directory.
    pub root: PathBuf,
    pub scratch: &'a Path,
    /// The way from a build's directory to the top of the file system: kustomize takes no absolute path.
    pub way_up: String,
}

impl<'a> Builder<'a> {
    pub fn new(repo: &'a Repo, root: PathBuf, scratch: &'a Path) -> Result<Self> {
        if let Some(name) = FILE_NAMES.iter().find(|name| root.join(name).exists()) {
            return Err(Error::new(format!("{name} lies in the root module, where the provider refuses one"))
                .help("move it into a directory of its own"));
        }
        Ok(Self { repo, root, scratch, way_up: vec![".."; scratch.components().count()].join("/") })
    }

    /// The objects of `overlay` on top of the directory `variant`, in the order in which they are applied.
    pub fn build(&self, overlay: &Overlay, variant: Option<&Path>, secrets: &Secrets) -> Result<Vec<Object>> {
        let mut fields = overlay.fields.clone();
        if let Some(variant) = variant
            && let Json::Array(resources) = fields.entry("resources").or_insert(Json::Array(Vec::new()))
        {
            resources.insert(0, format!("{}{}", self.way_up, variant.display()).into());
        }
        if fields.values().all(|field| field.as_array().is_some_and(Vec::is_empty)) {
            return Ok(Vec::new());
        }

        let directory = tempfile::tempdir_in(self.scratch).map_err(|it| Error::io("write to", self.scratch, it))?;
        let mut copies = Unpacker::new(directory.path(), "the files that the configuration names".to_owned());
        for path in &overlay.files {
            copies.write(path, &fs::read(self.root.join(path)).map_err(|error| Error::io("read", path, error))?)?;
        }
        copies.write(FILE_NAMES[0], Json::from(fields).to_string().as_bytes())?;

        let output = KUSTOMIZE.args(["build", "."]).directory(directory.path()).output()?;
        if !output.status.success() {
            let said = self.quotable(&String::from_utf8_lossy(&output.stderr), directory.path(), overlay, secrets);
            return Err(Error::new(format!("kustomize failed: {said}"))
                .help("mend what kustomize reports; Terraform would fail on it too"));
        }
        let mut objects = Object::parse("kustomize's output", &String::from_utf8_lossy(&output.stdout))?;
        objects.sort_by_cached_key(|object| object.id().phase());
        Ok(objects)
    }

    /// What kustomize said, without warnings, temporary paths and secrets.
    fn quotable(&self, said: &str, directory: &Path, overlay: &Overlay, secrets: &Secrets) -> String {
        let mut secrets = secrets.clone();
        each_scalar(&mut overlay.fields.clone().into(), &mut |it| {
            withhold_suspects(it.as_str().unwrap_or(""), &mut secrets)
        });
        self.withhold_files(&mut secrets);

        let lines: Vec<&str> = said.lines().filter(|line| !line.starts_with("# Warning")).collect();
        let mut said = lines.join("\n").replace(&format!("{}/", self.way_up), "/");
        for place in [directory, &self.root, self.scratch] {
            said = said.replace(&format!("{}/", place.display()), "").replace(&place.display().to_string(), ".");
        }
        // Go also prints the start of a value between backticks, and bytes as numbers.
        let fragments = regex_lite::Regex::new(r"`[^`]*\.\.\.`|\[(\d+ )+\d+\]");
        let said = secrets.scrub(said.trim().trim_start_matches("Error: "));
        fragments.map(|fragments| fragments.replace_all(&said, MASK).into_owned()).unwrap_or_default()
    }

    /// A failed build does not tell which files it read, so this takes every one that may hold a secret.
    fn withhold_files(&self, secrets: &mut Secrets) {
        let read =
            |path: &str| Some(String::from_utf8_lossy(&repo::read_bytes(self.repo.root(), path).ok()?).into_owned());
        for path in self.repo.other_paths() {
            let Some(text) = read(path) else { continue };
            withhold_suspects(&text, secrets);
            if FILE_NAMES.contains(&paths::file_name(path))
                && let Some((_, generators)) = text.split_once("secretGenerator")
            {
                let named = words(generators).filter_map(|word| paths::resolve(paths::parent(path), word));
                named.filter_map(|path| read(&path)).for_each(|text| withhold_values(&text, secrets));
                let literals = generators.lines().filter_map(|line| line.split_once('=').or(line.split_once("- ")));
                literals.for_each(|(_, value)| withhold_values(value, secrets));
            }
        }
    }
}

/// Goes by the text, since a document that fails to build may not parse either.
fn withhold_suspects(text: &str, secrets: &mut Secrets) {
    let is_suspect = |document: &&str| {
        let squeezed = document.replace([' ', '"', '\''], "");
        ["kind:Secret", "stringData", "path:/data"].iter().any(|mark| squeezed.contains(mark))
    };
    text.split("\n---").filter(is_suspect).for_each(|document| withhold_values(document, secrets));
}

fn withhold_values(text: &str, secrets: &mut Secrets) {
    for line in text.lines().map(|line| line.trim_start_matches([' ', '\t', '-'])) {
        let (key, value) = line.split_once(": ").unwrap_or(("", line));
        let is_naming = NAMING_KEYS.contains(&key.trim_matches('"')) && !value.contains(':');
        if !is_naming && !line.starts_with('#') {
            words(value).filter(|word| !word.ends_with(':')).for_each(|word| secrets.withhold(word));
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "{}[],\"'=|".contains(c)).filter(|word| !word.is_empty())
}
