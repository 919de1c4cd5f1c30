//! Lists the files under a root and sorts them into Terraform directories.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::file::Link;
use super::{Directory, FileId, FileKind, paths};
use crate::error::{Error, Result};
use crate::limits;

/// Downloads, credentials and tools' own state: pins in them are not the repository's.
const SKIPPED: [&str; 6] = [".git", ".stackwright", ".terraform", ".terragrunt-cache", ".user", "node_modules"];

pub struct Listing {
    /// By [`FileId`].
    pub sources: Vec<Source>,
    pub directories: Vec<Directory>,
    pub other_paths: Vec<String>,
}

pub struct Source {
    pub path: String,
    pub kind: FileKind,
    pub link: Link,
}

pub fn list(root: &Path) -> Result<Listing> {
    let mut found = Vec::new();
    let mut other_paths = Vec::new();
    for entry in WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| !is_skipped(entry)) {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(root).to_owned();
            Error::io("list", path, error.into())
        })?;
        if found.len() + other_paths.len() >= limits::FILES && !entry.file_type().is_dir() {
            let message = format!("{} holds more than the limit of {} files", root.display(), limits::FILES);
            return Err(Error::new(message).help("give --path the directory of the stack"));
        }
        let Some(path) = paths::relative(root, entry.path()) else { continue };
        match (FileKind::of(paths::file_name(&path)), entry.file_type()) {
            (FileKind::Other, kind) if kind.is_file() || kind.is_symlink() && entry.path().is_file() => {
                other_paths.push(path)
            }
            (FileKind::Other, _) => {}
            (kind, file_type) if file_type.is_file() => found.push((path, kind, None)),
            (kind, file_type) if file_type.is_symlink() && entry.path().is_file() => {
                let target = entry.path().canonicalize().map_err(|error| Error::io("follow", &path, error))?;
                found.push((path, kind, Some(target)));
            }
            _ => {}
        }
    }
    other_paths.sort_unstable();
    found.sort_unstable_by(|a, b| a.0.cmp(&b.0));

    let mut sources: Vec<Source> = Vec::with_capacity(found.len());
    let has_links = found.iter().any(|(_, _, target)| target.is_some());
    let mut ids: HashMap<String, usize> = HashMap::new();
    let mut directories: BTreeMap<&str, Directory> = BTreeMap::new();
    let mut variable_files = Vec::new();
    for (path, kind, target) in &found {
        let (real, link) = match target.as_ref().map(|target| paths::relative(root, target)) {
            None => (path.clone(), Link::None),
            Some(Some(inside)) if paths::is_writable(&inside) => (inside, Link::Inside),
            Some(_) => (path.clone(), Link::Outside),
        };
        // A file that several links lead to is still read, and edited, once.
        let index = if has_links { *ids.entry(real.clone()).or_insert(sources.len()) } else { sources.len() };
        match sources.get_mut(index) {
            Some(known) => known.link = Link::Inside,
            None => sources.push(Source { path: real, kind: *kind, link }),
        }
        if matches!(kind, FileKind::Variables(_)) {
            variable_files.push((FileId(index), *kind, path));
        } else {
            let parent = paths::parent(path);
            directories.entry(parent).or_insert_with(|| Directory::new(parent)).adopt(FileId(index), *kind, path);
        }
    }
    for (id, kind, path) in variable_files {
        let mut ancestors =
            std::iter::successors(Some(paths::parent(path)), |it| (!it.is_empty()).then(|| paths::parent(it)));
        match ancestors.find(|ancestor| directories.contains_key(ancestor)) {
            Some(nearest) => directories.get_mut(nearest).into_iter().for_each(|it| it.adopt(id, kind, path)),
            // Beside the configuration, as in `environments/prod.tfvars`: any directory may be given it.
            None => directories.values_mut().for_each(|it| it.adopt(id, kind, path)),
        }
    }
    Ok(Listing { sources, directories: directories.into_values().collect(), other_paths })
}

pub fn is_skipped(entry: &DirEntry) -> bool {
    entry.depth() > 0
        && entry.file_type().is_dir()
        && (SKIPPED.iter().any(|name| entry.file_name() == *name) || entry.path().join(".git").exists())
}
