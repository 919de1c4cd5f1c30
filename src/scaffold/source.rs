//! Where a starter comes from: the binary, a directory or a git repository.

use std::path::{Path, PathBuf};

use super::starter::{MANIFEST, Starter};
use crate::download::GitSource;
use crate::error::{Error, Result};
use crate::repo::paths;
use crate::syntax::version::Version;

pub struct Source {
    /// As `stackwright.toml` records it: without credentials, and a relative path from the repository.
    pub text: String,
    origin: Origin,
}

enum Origin {
    Embedded,
    Directory(PathBuf),
    Git(GitSource),
}

impl Source {
    /// The source that the repository at `root` records as `text`.
    pub fn recorded(text: &str, root: &Path) -> Self {
        match GitSource::parse(text) {
            Some(git) => Self { text: git.recorded(), origin: Origin::Git(git) },
            None if is_name(text) => Self { text: text.to_owned(), origin: Origin::Embedded },
            None => Self { text: text.to_owned(), origin: Origin::Directory(root.join(text)) },
        }
    }

    /// The source that a person typed, for a new repository at `root`.
    pub fn typed(text: &str, reference: Option<&str>, root: &Path) -> Result<Self> {
        if let Some(git) = GitSource::parse(text) {
            return Ok(Self::git(git, reference));
        }
        let is_own = !Starter::embedded_names().any(|name| name == text) && Path::new(text).join(MANIFEST).exists();
        if is_name(text) && !is_own {
            return match reference {
                Some(_) => Err(Error::new("--ref applies only to a starter in git").help("leave it out")),
                None => Ok(Self::recorded(text, root)),
            };
        }
        let directory = Path::new(text).canonicalize().map_err(|error| Error::io("open the starter", text, error))?;
        let absolute = directory.to_string_lossy();
        if let Some(git) = reference.and_then(|_| GitSource::parse(&format!("git::{absolute}"))) {
            return Ok(Self::git(git, reference));
        }
        let text = match Path::new(text).is_absolute() {
            true => absolute.into_owned(),
            false => paths::between(&real_path(root), &absolute),
        };
        Ok(Self { text, origin: Origin::Directory(directory) })
    }

    /// A branch is recorded, and so followed. A version or a commit is only where the repository starts.
    fn git(mut git: GitSource, reference: Option<&str>) -> Self {
        let is_commit = |it: &str| it.len() >= 7 && it.bytes().all(|byte| byte.is_ascii_hexdigit());
        let without = git.recorded();
        git.reference = reference.map(str::to_owned).or(git.reference);
        let is_start = reference.is_some_and(|it| is_commit(it) || Version::parse(it).is_some());
        Self { text: if is_start { without } else { git.recorded() }, origin: Origin::Git(git) }
    }

    pub fn is_embedded(&self) -> bool {
        matches!(self.origin, Origin::Embedded)
    }

    pub fn load(&self) -> Result<Starter> {
        match &self.origin {
            Origin::Embedded => Starter::embedded(&self.text),
            Origin::Directory(directory) => Starter::read(directory, &self.text),
            Origin::Git(git) => {
                let fetched = git.fetch()?;
                let mut starter = Starter::read(&fetched.path(), &git.to_string())?;
                (starter.commit, starter.reference) = (Some(fetched.commit), fetched.reference);
                Ok(starter)
            }
        }
    }

    /// The frameworks that the starter names, as `stackwright.toml` records them.
    pub fn locate(&self, frameworks: &[String]) -> Vec<String> {
        let locate = |location: &String| match (GitSource::parse(location), GitSource::parse(&self.text)) {
            (Some(own), _) => own.recorded(),
            (None, Some(starter)) => starter.join(location).recorded(),
            (None, None) => Path::new(&self.text).join(location).display().to_string(),
        };
        frameworks.iter().map(locate).collect()
    }
}

fn is_name(text: &str) -> bool {
    !text.contains(['/', std::path::MAIN_SEPARATOR]) && !text.starts_with('.')
}

/// The absolute `path` with the links resolved in as much of it as exists.
fn real_path(path: &Path) -> String {
    let resolved = path.ancestors().find_map(|it| Some(it.canonicalize().ok()?.join(path.strip_prefix(it).ok()?)));
    resolved.as_deref().unwrap_or(path).display().to_string()
}
