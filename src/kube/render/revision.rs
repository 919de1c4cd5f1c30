//! A stack as it was at a git revision, in a temporary directory.

use std::fs;

use super::scratch::Scratch;
use super::tree::{self, Entry};
use crate::download::archive::Unpacker;
use crate::error::{Error, Result};
use crate::repo::git::Checkout;
use crate::repo::{self, Repo, paths};
use crate::system;

/// No Kubernetes object is larger, so an ignored file above this is not an input.
const LARGEST_IGNORED: u64 = 1 << 20;

pub struct Revision {
    pub repo: Repo,
    _files: Scratch,
}

impl Revision {
    /// `current` at `revision`, with the git-ignored files that it has now, since no commit holds them.
    pub fn of(current: &Repo, revision: &str) -> Result<Self> {
        let Checkout { repository, prefix } = Checkout::around(current.root()).ok_or_else(|| {
            Error::new(format!("{} is not in a git repository", current.root().display()))
                .help("commit the stack first, or compare it with a cluster by --kubeconfig")
        })?;
        let top = repository.revparse_single(revision).and_then(|it| it.peel_to_tree()).map_err(|error| {
            Error::new(format!("cannot find the revision {revision}: {}", error.message()))
                .help("give --base a commit, branch or tag; in a shallow clone, fetch it first")
        })?;
        let prefix = prefix.to_string_lossy().into_owned();

        let mut entries = tree::list(&repository, &top, &prefix)?;
        let reaches_out = |entry: &Entry| {
            let way_out = "../".repeat(entry.path[prefix.len()..].matches('/').count());
            entry.read(&repository).is_ok_and(|it| memchr::memmem::find(it.content(), way_out.as_bytes()).is_some())
        };
        // The rest of a large repository is worth copying only if the stack may use it.
        if !prefix.is_empty() && entries.iter().any(reaches_out) {
            entries = tree::list(&repository, &top, "")?;
        }
        entries.retain(|entry| paths::is_writable(&entry.path));

        let files = Scratch::new()?;
        let root = files.path().join(&prefix);
        fs::create_dir_all(&root).map_err(|error| Error::io("create", &root, error))?;
        let mut unpacker = Unpacker::new(files.path(), revision.to_owned());
        for entry in &entries {
            unpacker.write(&entry.path, entry.read(&repository)?.content())?;
        }
        for path in current.files().map(|file| &file.path).chain(current.other_paths()) {
            let is_input = || current.root().join(path).metadata().is_ok_and(|it| it.len() <= LARGEST_IGNORED);
            if !root.join(path).exists() && !path.contains(".tfstate") && current.is_ignored_path(path) && is_input() {
                unpacker.write(&paths::join(&prefix, path), &repo::read_bytes(current.root(), path)?)?;
            }
        }
        // Last, so that nothing is written through one.
        for entry in entries.iter().filter(|entry| entry.is_link) {
            let linked = system::turn_into_link(&files.path().join(&entry.path));
            linked.map_err(|error| Error::io("link", &entry.path, error))?;
        }
        Ok(Self { repo: Repo::open(&root)?.ignoring_like(current), _files: files })
    }
}
