//! The files, links and empty directories of a starter, before or after rendering.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use sha2::{Digest as _, Sha256};
use walkdir::{DirEntry, WalkDir};

use crate::change::Draft;
use crate::error::{Error, Result};
use crate::repo::{self, paths};
use crate::{limits, parallel};

/// A longer text is not kept in the lock, and so is replaced whole rather than merged.
const MERGED_BYTES: usize = 1 << 20;

pub type Tree = BTreeMap<String, Entry>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    File { bytes: Vec<u8>, executable: bool },
    Link(String),
    Directory,
}

impl Entry {
    /// The text of a file that can be merged.
    pub fn text(&self) -> Option<&str> {
        let Self::File { bytes, .. } = self else { return None };
        str::from_utf8(bytes).ok().filter(|text| text.len() <= MERGED_BYTES && !text.contains('\0'))
    }

    /// What the lock keeps of an entry that has no text.
    pub fn fingerprint(&self) -> String {
        match self {
            Self::File { bytes, .. } => format!("sha256:{}", hex::encode(Sha256::digest(bytes))),
            Self::Link(target) => format!("link:{target}"),
            Self::Directory => "directory".to_owned(),
        }
    }

    /// Adds this to `draft`, where nothing is at `path`.
    pub fn create(&self, draft: &mut Draft, path: &str) -> Result<()> {
        match (self, self.text()) {
            (Self::File { executable: false, .. }, Some(text)) => draft.create(path, text.to_owned()),
            (Self::File { bytes, executable }, _) => draft.write_verbatim(path, Some(bytes.clone()), *executable),
            (Self::Link(target), _) => draft.create_link(path, target),
            (Self::Directory, _) => draft.create_directory(path),
        }
    }
}

/// Everything at or below `names` in `root`, by its path from `root`. No link is followed.
pub fn read(root: &Path, names: &[&str]) -> Result<Tree> {
    let (mut found, mut size) = (Vec::new(), 0);
    for start in names.iter().map(|name| root.join(name)).filter(|start| start.symlink_metadata().is_ok()) {
        let walk = WalkDir::new(&start).follow_root_links(false).into_iter();
        for entry in walk.filter_entry(|entry| entry.file_name() != ".git") {
            let entry = entry.map_err(|error| Error::io("list", &start, error.into()))?;
            let metadata =
                fs::symlink_metadata(entry.path()).map_err(|error| Error::io("read", entry.path(), error))?;
            size += metadata.len();
            check_size(found.len(), size)?;
            found.push((entry, is_executable(&metadata)));
        }
    }
    let entries = parallel::try_map(&found, |(entry, executable)| read_entry(root, entry, *executable))?;
    Ok(entries.into_iter().flatten().collect())
}

pub fn check_size(files: usize, bytes: u64) -> Result<()> {
    if files <= limits::FILES && bytes <= limits::TREE_BYTES {
        return Ok(());
    }
    Err(Error::new(format!(
        "the starter is over the limit of {} files or {} MiB",
        limits::FILES,
        limits::TREE_BYTES >> 20
    ))
    .help("take out what a new repository does not need"))
}

fn read_entry(root: &Path, entry: &DirEntry, executable: bool) -> Result<Option<(String, Entry)>> {
    let path = paths::relative(root, entry.path()).unwrap_or_default();
    let unreadable = |error| Error::io("read", &path, error);
    let entry = match entry.file_type() {
        kind if kind.is_file() => Entry::File { bytes: repo::read_bytes(root, &path)?, executable },
        kind if kind.is_symlink() => {
            Entry::Link(fs::read_link(entry.path()).map_err(unreadable)?.display().to_string())
        }
        kind if !kind.is_dir() => {
            return Err(Error::new(format!("{path} is no file, link or directory")).help("take it out of the starter"));
        }
        _ if fs::read_dir(entry.path()).map_err(unreadable)?.next().is_some() => return Ok(None),
        _ => Entry::Directory,
    };
    Ok(Some((path, entry)))
}

#[cfg(unix)]
fn is_executable(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &fs::Metadata) -> bool {
    false
}

/// Refuses a link that could lead out of `tree`, and anything that lies below a file or a link.
pub fn check(tree: &Tree) -> Result<()> {
    for (path, entry) in tree {
        let mut parents = path.match_indices('/').map(|(slash, _)| &path[..slash]);
        if let Some(parent) = parents.find(|parent| tree.get(*parent).is_some_and(|it| *it != Entry::Directory)) {
            return Err(Error::new(format!("the starter puts {path} below {parent}, which is not a directory"))
                .help("rename one of them"));
        }
        if let Entry::Link(target) = entry
            && !stays_inside(path, target)
        {
            return Err(Error::new(format!("the starter's link {path} leads to {target}, outside the new repository"))
                .help("make it a relative link, with any `..` at its start, to something in files/"));
        }
    }
    Ok(())
}

fn stays_inside(link: &str, target: &str) -> bool {
    // After a name, which may be another link, nobody can tell from the text where `..` leads.
    let climbs_late = target.split('/').skip_while(|part| matches!(*part, "." | "..")).any(|part| part == "..");
    !climbs_late
        && paths::resolve(paths::parent(link), target).is_some_and(|it| it.is_empty() || paths::is_writable(&it))
}
