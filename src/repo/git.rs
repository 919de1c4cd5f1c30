//! What git knows about a repository.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use git2::Repository;

/// Answers whether git ignores a file. It opens the repository on the first question.
pub struct Ignores {
    root: PathBuf,
    checkout: OnceLock<Option<Mutex<Checkout>>>,
}

/// The git repository around a directory.
pub struct Checkout {
    pub repository: Repository,
    /// The directory's path from the top of the work tree.
    pub prefix: PathBuf,
}

impl Checkout {
    pub fn around(directory: &Path) -> Option<Self> {
        // Starting libgit2 takes longer than a small upgrade, so look first.
        directory.ancestors().find(|ancestor| ancestor.join(".git").exists())?;
        let repository = Repository::discover(directory).ok()?;
        let prefix = directory.strip_prefix(repository.workdir()?.canonicalize().ok()?).ok()?.to_owned();
        Some(Self { repository, prefix })
    }

    fn ignores(&self, path: &Path) -> bool {
        let is_tracked = || self.repository.index().is_ok_and(|index| index.get_path(path, 0).is_some());
        self.repository.is_path_ignored(path).unwrap_or(true) && !is_tracked()
    }
}

impl Ignores {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), checkout: OnceLock::new() }
    }

    pub fn contains(&self, path: &str) -> bool {
        let checkout = self.checkout.get_or_init(|| {
            // A root that is ignored as a whole only happens to lie inside that work tree.
            let is_part = |it: &Checkout| it.prefix.as_os_str().is_empty() || !it.ignores(&it.prefix);
            Checkout::around(&self.root).filter(is_part).map(Mutex::new)
        });
        checkout.as_ref().is_some_and(|checkout| {
            let checkout = checkout.lock().unwrap_or_else(PoisonError::into_inner);
            checkout.ignores(&checkout.prefix.join(path))
        })
    }
}
