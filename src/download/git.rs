//! Fetches a git repository with the user's own `git`, so that their credentials work.

use std::fmt;
use std::path::{Path, PathBuf};

use git2::{Repository, RepositoryInitOptions};
use tempfile::TempDir;

use super::Program;
use crate::error::{Error, Result};
use crate::repo::paths;
use crate::syntax::version::Version;

const GIT: Program = Program { name: "git", install: "https://git-scm.com/downloads" };

/// `URL[//DIRECTORY][?ref=REF]`, as Terraform writes a git source. It has no `Debug`, which would
/// print a password.
#[derive(Clone)]
pub struct GitSource {
    url: String,
    directory: String,
    pub reference: Option<String>,
}

/// The files of one commit, in a directory that goes when this does.
pub struct Fetched {
    temp: TempDir,
    directory: String,
    pub commit: String,
    /// The tag or branch that led to it, unless that was the default branch.
    pub reference: Option<String>,
}

impl GitSource {
    /// `None` if `text` is a path.
    pub fn parse(text: &str) -> Option<Self> {
        let forced = text.strip_prefix("git::");
        let (location, query) = forced.unwrap_or(text).split_once('?').unwrap_or((forced.unwrap_or(text), ""));
        let after_scheme = location.find("://").map_or(0, |at| at + "://".len());
        let is_scp = location.split_once(':').is_some_and(|(host, _)| host.contains('@') && !host.contains('/'));
        if forced.is_none() && after_scheme == 0 && !is_scp {
            return None;
        }
        let split = location[after_scheme..].find("//").map_or(location.len(), |at| after_scheme + at);
        Some(Self {
            url: location[..split].to_owned(),
            directory: location[split..].trim_matches('/').to_owned(),
            reference: query.split('&').find_map(|pair| pair.strip_prefix("ref=")).map(str::to_owned),
        })
    }

    /// The same repository and reference, at `path` from this directory.
    pub fn join(self, path: &str) -> Self {
        Self { directory: paths::resolve(&self.directory, path).unwrap_or_else(|| path.to_owned()), ..self }
    }

    /// As a committed file may hold it: with the reference, and without credentials.
    pub fn recorded(&self) -> String {
        self.reference.as_ref().map_or_else(|| self.to_string(), |reference| format!("{self}?ref={reference}"))
    }

    /// Fetches the reference, or without one the newest version tag, or without tags the default branch.
    pub fn fetch(&self) -> Result<Fetched> {
        let leaves = || Error::new(format!("{self} names a directory outside the repository")).help("remove the `..`");
        let directory = paths::resolve("", &self.directory).ok_or_else(leaves)?;
        let temp = tempfile::tempdir().map_err(|error| Error::io("create", std::env::temp_dir(), error))?;
        let git = |arguments: &[&str]| self.git(temp.path(), arguments);
        // What needs no credentials is done here, which saves starting a program.
        let failed =
            |error: git2::Error| Error::new(format!("cannot fetch {self}: {}", error.message())).help("check TMPDIR");
        let repository = Repository::init_opts(temp.path(), RepositoryInitOptions::new().external_template(false))
            .map_err(failed)?;
        let reference = match &self.reference {
            Some(reference) => Some(reference.clone()),
            None => newest_tag(&git(&["ls-remote", "--tags", "--refs", "--", &self.url])?),
        };
        git(&[
            "fetch",
            "--progress",
            "--depth=1",
            "--no-tags",
            "--",
            &self.url,
            reference.as_deref().unwrap_or("HEAD"),
        ])?;
        // The same bytes on every machine, whatever the user's settings say of line ends.
        git(&["-c", "core.autocrlf=false", "-c", "core.eol=lf", "checkout", "--quiet", "--detach", "FETCH_HEAD"])?;
        let commit = repository.refname_to_id("HEAD").map_err(failed)?.to_string();
        Ok(Fetched { temp, directory, commit, reference })
    }

    fn git(&self, directory: &Path, arguments: &[&str]) -> Result<String> {
        // The clone is thrown away, so it needs no syncs, no loose objects and no upkeep.
        let settings = ["core.fsync=none", "fetch.unpackLimit=1", "maintenance.auto=false"];
        let mut git =
            GIT.args(settings.iter().flat_map(|setting| ["-c", setting])).args(arguments).directory(directory);
        // Inside a git hook, these would point at the user's repository.
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
            git.command.env_remove(name);
        }
        let printed = git.stdout().map_err(|error| {
            let cause = self.credentials().map_or(error.message.clone(), |secret| error.message.replace(secret, ""));
            Error { message: format!("cannot fetch {self}: {cause}"), ..error }
        })?;
        Ok(String::from_utf8_lossy(&printed).into_owned())
    }

    /// The `user:token@` of an HTTP URL.
    fn credentials(&self) -> Option<&str> {
        let authority = self.url.strip_prefix("http")?.split_once("://")?.1.split('/').next()?;
        Some(&authority[..=authority.rfind('@')?])
    }
}

/// Without credentials, and without the reference.
impl fmt::Display for GitSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let url = self.credentials().map_or(self.url.clone(), |secret| self.url.replacen(secret, "", 1));
        let forced = if Self::parse(&url).is_none() { "git::" } else { "" };
        write!(f, "{forced}{url}{}{}", if self.directory.is_empty() { "" } else { "//" }, self.directory)
    }
}

impl Fetched {
    pub fn path(&self) -> PathBuf {
        self.temp.path().join(&self.directory)
    }
}

/// The highest version among the tags that `git ls-remote` lists. A pre-release counts only where there is no release.
fn newest_tag(listing: &str) -> Option<String> {
    let versions = listing.lines().filter_map(|line| Version::parse(line.split_once("refs/tags/")?.1));
    versions.max_by_key(|version| (!version.is_prerelease(), version.clone())).map(String::from)
}
