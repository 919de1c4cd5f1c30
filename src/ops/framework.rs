//! The frameworks that a repository can be upgraded with, and `framework draft`.

use std::fs;
use std::io::{self, ErrorKind};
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
        let entries = match fs::read_dir(directory.join(inside)) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            entries => entries.and_then(Iterator::collect::<io::Result<Vec<_>>>),
        };
        for entry in entries.map_err(|error| Error::io("read", format!("{shown}/{inside}"), error))? {
            let name = format!("{inside}{}", entry.file_name().display());
            if (name == "framework.toml" || !inside.is_empty()) && entry.path().is_file() && !name.contains("/.") {
                files.push((read_file(directory, shown, &name)?, name));
            }
        }
    }
    files.sort_by(|a, b| a.1.cmp(&b.1));
    let files: Vec<(&str, &str)> = files.iter().map(|(text, name)| (&**name, &**text)).collect();
    let framework = Framework::from_files(shown, files.iter().copied())?;
    upgrade::check_templates(shown, &files)?;
    framework.validate()?;
    Ok(framework)
}

/// The text of one file, the same however an editor saved it.
fn read_file(directory: &Path, shown: &str, name: &str) -> Result<String> {
    let real = |path: &Path| path.canonicalize().map_err(|error| Error::io("read", path, error));
    // A template's text ends up in the repository, so it must not be just any file on this machine.
    if !real(&directory.join(name))?.starts_with(real(directory)?) {
        return Err(Error::new(format!("{shown}/{name} is a link that leads out of the framework"))
            .help("put the file itself there"));
    }
    let text = repo::read_text(directory, name)
        .map_err(|error| Error { message: format!("in {shown}: {}", error.message), ..error })?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

/// A first release file for the step from the module in `old` to the one in `new`.
pub fn draft(old: &Path, new: &Path) -> Result<String> {
    upgrade::draft_release(&Repo::open(old)?, &Repo::open(new)?)
}
