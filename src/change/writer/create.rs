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

/// How far a new repository got in git.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GitState {
    None,
    /// Git has no identity to commit with.
    Staged,
    Committed,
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
    /// Writes `plan` into a new or empty root, and with a `commit_message` makes that a git repository.
    pub fn create(&mut self, plan: &Plan, commit_message: Option<&str>) -> Result<GitState> {
        let missing: Vec<PathBuf> = self.root.ancestors().take_while(|it| !it.exists()).map(Path::to_owned).collect();
        self.fill(plan, commit_message).inspect_err(|_| {
            for directory in &missing {
                let _ = fs::remove_dir(directory);
            }
        })
    }

    fn fill(&mut self, plan: &Plan, commit_message: Option<&str>) -> Result<GitState> {
        fs::create_dir_all(&self.root).map_err(|error| Error::io("create", &self.root, error))?;
        if self.journal.is_none() {
            self.journal = Some(Journal::create(&self.root)?);
        }
        // Checked under the lock, so that whatever is cleared away below is this run's own.
        require_vacant(&self.root)?;

        let state = self.commit("new", plan).and_then(|()| match commit_message {
            None => Ok(GitState::None),
            Some(message) => first_commit(&self.root, plan, message).map_err(|error| {
                Error::new(format!("cannot make the first commit: {}", error.message()))
                    .help("check git's configuration, or add --no-git")
            }),
        });
        if state.is_err() {
            let paths = plan.changes.iter().map(|change| &change.path).chain(&plan.directories);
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

fn first_commit(root: &Path, plan: &Plan, message: &str) -> Result<GitState, git2::Error> {
    let repository = Repository::init_opts(root, RepositoryInitOptions::new().initial_head(FIRST_BRANCH)?)?;
    let mut index = repository.index()?;
    // By name, since many a global ignore file would drop the `*.tfvars` that the stack needs.
    for change in &plan.changes {
        index.add_path(Path::new(&change.path))?;
    }
    index.write()?;
    let (Ok(author), Ok(committer)) = (repository.author_from_env(), repository.committer_from_env()) else {
        return Ok(GitState::Staged);
    };
    let tree = repository.find_tree(index.write_tree()?)?;
    repository.commit(Some("HEAD"), &author, &committer, message, &tree, &[])?;
    Ok(GitState::Committed)
}
