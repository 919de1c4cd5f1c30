//! Writes a plan as a new repository, and makes its first commit. A failure leaves nothing behind.

use std::path::{Path, PathBuf};
use std::{fs, io};

use git2::{Repository, RepositoryInitOptions};
use serde::Serialize;

use super::Writer;
use super::journal::{self, Journal};
use crate::change::Plan;
use crate::error::{Error, Result};
use crate::note::abridged;

/// The scaffolded pipelines deploy from this branch.
const FIRST_BRANCH: &str = "main";

const GLOBAL_IGNORES: &str = "core.excludesFile";

/// How far a new repository got in git.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GitState {
    None,
    /// Git has no identity to commit with.
    Staged,
    Committed,
}

pub struct FirstCommit<'a> {
    pub message: String,
    /// Files that stay out of it, beside those that a `.gitignore` names.
    pub withheld: &'a [String],
}

/// Refuses a `root` that holds anything but the journal of a run that was killed.
pub fn require_vacant(root: &Path) -> Result<()> {
    const HELP: &str = "choose a new or empty directory";
    let listing = match fs::read_dir(root) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && !root.is_symlink() => return Ok(()),
        listing => listing.map_err(|error| Error::io("use", root, error).help(HELP))?,
    };
    let names = listing.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
    let mut names: Vec<String> = names.filter(|name| name != journal::DIRECTORY).collect();
    if names.is_empty() {
        return Ok(());
    }
    names.sort();
    Err(Error::new(format!("{} is not empty: it holds {}", root.display(), abridged(&names))).help(HELP))
}

impl Writer {
    /// Writes `plan` into a new or empty root, and with a `commit` makes that a git repository.
    pub fn create(&mut self, plan: &Plan, commit: Option<&FirstCommit>) -> Result<GitState> {
        let missing: Vec<PathBuf> = self.root.ancestors().take_while(|it| !it.exists()).map(Path::to_owned).collect();
        self.fill(plan, commit).inspect_err(|_| {
            for directory in &missing {
                let _ = fs::remove_dir(directory);
            }
        })
    }

    fn fill(&mut self, plan: &Plan, commit: Option<&FirstCommit>) -> Result<GitState> {
        fs::create_dir_all(&self.root).map_err(|error| Error::io("create", &self.root, error))?;
        if self.journal.is_none() {
            self.journal = Some(Journal::create(&self.root)?);
        }
        // Checked under the lock, so that whatever is cleared away below is this run's own.
        require_vacant(&self.root)?;

        let state = self.commit("new", plan).and_then(|()| link(&self.root, plan)).and_then(|()| match commit {
            None => Ok(GitState::None),
            Some(commit) => first_commit(&self.root, plan, commit).map_err(|error| {
                Error::new(format!("cannot make the first commit: {}", error.message()))
                    .help("check git's configuration, or add --no-git")
            }),
        });
        if state.is_err() {
            let paths =
                plan.changes.iter().map(|change| &change.path).chain(&plan.directories).chain(plan.links.keys());
            for name in paths.filter_map(|path| path.split('/').next()).chain([".git"]) {
                let path = self.root.join(name);
                let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
            }
        }
        // There is no earlier state for `undo` to go back to.
        let _ = fs::remove_dir_all(self.root.join(journal::DIRECTORY));
        state
    }
}

/// Links come last, so that nothing is written through one.
fn link(root: &Path, plan: &Plan) -> Result<()> {
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_file as symlink;

    plan.links
        .iter()
        .try_for_each(|(path, target)| symlink(target, root.join(path)).map_err(|it| Error::io("link", path, it)))
}

fn first_commit(root: &Path, plan: &Plan, commit: &FirstCommit) -> Result<GitState, git2::Error> {
    let repository = Repository::init_opts(root, RepositoryInitOptions::new().initial_head(FIRST_BRANCH)?)?;
    let mut index = repository.index()?;
    // Only the repository's own ignore files count: many a global one would drop the `*.tfvars` that the stack needs.
    let mut config = repository.config()?;
    config.set_str(GLOBAL_IGNORES, &repository.path().join("no-ignores").to_string_lossy())?;
    for path in plan.changes.iter().map(|change| &change.path).chain(plan.links.keys()) {
        if !commit.withheld.contains(path) && !repository.is_path_ignored(path)? {
            index.add_path(Path::new(path))?;
        }
    }
    config.remove(GLOBAL_IGNORES)?;
    index.write()?;
    let (Ok(author), Ok(committer)) = (repository.author_from_env(), repository.committer_from_env()) else {
        return Ok(GitState::Staged);
    };
    let tree = repository.find_tree(index.write_tree()?)?;
    repository.commit(Some("HEAD"), &author, &committer, &commit.message, &tree, &[])?;
    Ok(GitState::Committed)
}
