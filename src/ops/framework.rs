//! The frameworks that a repository can be upgraded with, and `framework draft`.

use std::fs;
use std::path::Path;

use crate::download::GitSource;
use crate::error::{Error, Result};
use crate::repo::{self, Repo};
use crate::scaffold::settings::Settings;
use crate::upgrade::{self, Framework};

/// The directories of a framework that hold its files.
const DIRECTORIES: [&str; 4] = ["", "releases/", "templates/", "keys/"];

/// The frameworks that `settings` name, then the built-in ones that they do not replace.
pub fn all(root: &Path, settings: &Settings) -> Result<Vec<Framework>> {
    let mut frameworks: Vec<Framework> = Vec::new();
    for location in &settings.frameworks {
        let framework = match GitSource::parse(location) {
            Some(source) => read(&source.fetch()?.path(), &source.to_string())?,
            None => read(&root.join(location), location.trim_end_matches('/'))?,
        };
        if frameworks.iter().any(|known| known.name == framework.name) {
            return Err(Error::new(format!("two frameworks are called {}", framework.name))
                .help("take one out of stackwright.toml"));
        }
        frameworks.push(framework);
    }
    for name in Framework::embedded_names() {
        if frameworks.iter().all(|own| own.name != name) {
            frameworks.push(Framework::embedded(name)?);
        }
    }
    Ok(frameworks)
}

/// Reads the framework in `directory`, which errors call `shown`.
fn read(directory: &Path, shown: &str) -> Result<Framework> {
    let mut files = Vec::new();
    for inside in DIRECTORIES {
        for entry in fs::read_dir(directory.join(inside)).into_iter().flatten().flatten() {
            let name = format!("{inside}{}", entry.file_name().display());
            if (name == "framework.toml" || !inside.is_empty()) && entry.path().is_file() && !name.contains("/.") {
                files.push((repo::read_text(directory, &name)?, name));
            }
        }
    }
    files.sort_by(|a, b| a.1.cmp(&b.1));
    let framework = Framework::from_files(shown, files.iter().map(|(text, name)| (&**name, &**text)))?;
    framework.validate()?;
    Ok(framework)
}

/// A first release file for the step from the module in `old` to the one in `new`.
pub fn draft(old: &Path, new: &Path) -> Result<String> {
    upgrade::draft_release(&Repo::open(old)?, &Repo::open(new)?)
}
