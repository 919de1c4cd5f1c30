//! Notices that a file under a root has changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use super::walk::is_skipped;

/// Polling also works on the network and container mounts that send no events.
const INTERVAL: Duration = Duration::from_millis(500);

/// The size and time of every file.
#[derive(PartialEq, Eq)]
pub struct Snapshot(BTreeMap<PathBuf, (u64, Option<SystemTime>)>);

impl Snapshot {
    pub fn take(root: &Path) -> Self {
        // A file may vanish at any moment, and that is a change like any other.
        let entries = WalkDir::new(root).into_iter().filter_entry(|entry| !is_skipped(entry)).flatten();
        let files = entries.filter_map(|entry| {
            let file = entry.path().metadata().ok().filter(|it| it.is_file())?;
            Some((entry.into_path(), (file.len(), file.modified().ok())))
        });
        Self(files.collect())
    }

    /// Blocks until the files differ from these and have come to rest.
    pub fn next(&self, root: &Path) -> Self {
        let mut previous = Self::take(root);
        loop {
            thread::sleep(INTERVAL);
            let current = Self::take(root);
            if current != *self && current == previous {
                return current;
            }
            previous = current;
        }
    }
}
