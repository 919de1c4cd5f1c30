//! Reads files out of a git tree, leaving the work tree and the index alone.

use std::path::Path;

use git2::{Blob, FileMode, ObjectType, Oid, Repository, Tree, TreeWalkMode, TreeWalkResult};

use crate::download::archive::Unpacker;
use crate::error::{Error, Result};
use crate::limits;
use crate::repo::paths;

/// A file or a link.
pub struct Entry {
    /// From the top of the tree.
    pub path: String,
    pub is_link: bool,
    id: Oid,
}

impl Entry {
    pub fn read<'g>(&self, repository: &'g Repository) -> Result<Blob<'g>> {
        repository.find_blob(self.id).map_err(|error| unreadable(&self.path, &error))
    }
}

/// What lies at or below `path`, which is nothing if it does not exist.
pub fn list(repository: &Repository, tree: &Tree, path: &str) -> Result<Vec<Entry>> {
    let entry = |path, found: &git2::TreeEntry| Entry {
        path,
        is_link: found.filemode() == i32::from(FileMode::Link),
        id: found.id(),
    };
    let id = match tree.get_path(Path::new(path)) {
        _ if path.is_empty() => tree.id(),
        Ok(found) if found.kind() == Some(ObjectType::Tree) => found.id(),
        Ok(found) if found.kind() == Some(ObjectType::Blob) => return Ok(vec![entry(path.to_owned(), &found)]),
        _ => return Ok(Vec::new()),
    };
    let mut entries = Vec::new();
    let walked = repository.find_tree(id).and_then(|tree| {
        tree.walk(TreeWalkMode::PreOrder, |directory, found| {
            if found.kind() == Some(ObjectType::Blob) {
                let name = String::from_utf8_lossy(found.name_bytes());
                entries.push(entry(paths::join(path, &format!("{directory}{name}")), found));
            }
            TreeWalkResult::Ok
        })
    });
    walked.map(|()| entries).map_err(|error| unreadable(path, &error))
}

/// Unpacks the directory at `path`, with what its links lead to in their place.
pub fn copy_resolved(repository: &Repository, tree: &Tree, path: &str, unpacker: &mut Unpacker) -> Result<()> {
    let mut pending = vec![(path.to_owned(), String::new(), 0)];
    while let Some((from, to, links)) = pending.pop() {
        for entry in list(repository, tree, &from)? {
            let (blob, name) = (entry.read(repository)?, format!("{to}{}", &entry.path[from.len()..]));
            if !entry.is_link {
                unpacker.write(name.trim_start_matches('/'), blob.content())?;
                continue;
            }
            let target = paths::resolve(paths::parent(&entry.path), &String::from_utf8_lossy(blob.content()));
            let target = target.filter(|it| links < limits::NESTING && !paths::is_within(&entry.path, it));
            let broken = || {
                Error::new(format!("the link {} leads out of the catalog, or in a circle", entry.path))
                    .help("check where the checkout comes from")
            };
            pending.push((target.ok_or_else(broken)?, name, links + 1));
        }
    }
    Ok(())
}

fn unreadable(path: &str, error: &git2::Error) -> Error {
    Error::new(format!("cannot read {path} from git: {}", error.message()))
        .help("use a full clone, rather than a partial one")
}
