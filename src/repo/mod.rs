//! Finds a repository's files and reads each once.

mod call;
mod directory;
mod fan_out;
mod file;
pub mod git;
pub mod paths;
mod secrets;
mod walk;
mod watch;
mod yaml_secrets;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;

pub use call::{CallId, ModuleCall};
pub use directory::{Directory, Loading};
pub use file::{File, FileId, FileKind, Located, read_bytes, read_stream, read_text};
pub use secrets::{LOCK, MASK, secret_files};
pub use watch::Snapshot;
pub use yaml_secrets::{VALUES_FILE, secret_value};

use crate::error::{Error, Result};
use crate::parallel;

/// The Terraform files under a root, parsed. Cloning shares them, so a snapshot is cheap.
#[derive(Clone)]
pub struct Repo {
    root: Arc<Path>,
    /// By [`FileId`]. A deleted file leaves a gap.
    files: Vec<Option<Arc<File>>>,
    directories: Vec<Arc<Directory>>,
    other_paths: Arc<[String]>,
    ids: OnceLock<Arc<HashMap<String, FileId>>>,
    callers: OnceLock<Arc<Callers>>,
    /// Found on first use, and kept through edits: what was secret stays so in their diff.
    secret_names: Arc<OnceLock<secrets::SecretNames>>,
    ignores: Arc<git::Ignores>,
    /// The paths of files that are known to hold a secret somewhere.
    concealed: Arc<HashSet<String>>,
}

/// For the path of each local module, the calling directory's index and the call's.
type Callers = HashMap<String, Vec<(usize, usize)>>;

impl Repo {
    /// Reads every Terraform and variables file under `root`.
    pub fn open(root: &Path) -> Result<Self> {
        let root = resolve_root(root)?;
        let listing = walk::list(&root)?;
        let found: Vec<_> = listing.sources.iter().enumerate().collect();
        let files = parallel::try_map(&found, |(id, source)| {
            let text = read_stream(&root, &source.path)?;
            let file = File::parse(FileId(*id), source.path.clone(), source.kind, text)
                .map_err(|error| secrets::guard_excerpt(error, &root))?;
            Ok::<_, Error>(Some(Arc::new(File { link: source.link, ..file })))
        })?;
        let repo = Self {
            files,
            directories: listing.directories.into_iter().map(Arc::new).collect(),
            other_paths: listing.other_paths.into(),
            ..Self::empty(&root)
        };
        fan_out::check(&repo)?;
        Ok(repo)
    }

    /// A repository without files, at a root that need not exist yet.
    pub fn empty(root: &Path) -> Self {
        Self {
            root: root.into(),
            files: Vec::new(),
            directories: Vec::new(),
            other_paths: Arc::default(),
            ids: OnceLock::new(),
            callers: OnceLock::new(),
            secret_names: Arc::default(),
            ignores: Arc::new(git::Ignores::new(root)),
            concealed: Arc::default(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.files.iter().flatten().map(|file| &**file)
    }

    pub fn get(&self, id: FileId) -> Option<&Arc<File>> {
        self.files.get(id.0)?.as_ref()
    }

    /// The file at `path`, if it has been read.
    pub fn file(&self, path: &str) -> Option<&Arc<File>> {
        let ids = self.ids.get_or_init(|| Arc::new(self.files().map(|file| (file.path.clone(), file.id)).collect()));
        self.get(*ids.get(path)?)
    }

    /// The paths of the files that are not Terraform's. They are read only on demand.
    pub fn other_paths(&self) -> &[String] {
        &self.other_paths
    }

    /// Those of [`Self::other_paths`] that are `path` or lie below it.
    pub fn other_paths_at<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a String> {
        let from = &self.other_paths[self.other_paths.partition_point(|other| other.as_str() < path)..];
        from.iter()
            .take_while(move |other| other.starts_with(path))
            .filter(move |other| *other == path || paths::is_within(other, path))
    }

    /// Every directory that holds Terraform configuration, in order.
    pub fn directories(&self) -> impl Iterator<Item = &Directory> {
        self.directories.iter().map(|directory| &**directory)
    }

    pub fn directory(&self, path: &str) -> Option<&Directory> {
        let found = self.directories.binary_search_by(|directory| directory.path.as_str().cmp(path));
        found.ok().map(|index| &*self.directories[index])
    }

    /// Every `module` block that has a source.
    pub fn calls(&self) -> impl Iterator<Item = ModuleCall<'_>> {
        self.directories().flat_map(|directory| directory.calls(self))
    }

    /// The blocks that use `directory` as a local module.
    pub fn callers<'r>(&'r self, directory: &Directory) -> Vec<ModuleCall<'r>> {
        if self.directories.len() == 1 {
            return Vec::new();
        }
        let callers = self.callers.get_or_init(|| {
            let mut callers = Callers::new();
            for (index, directory) in self.directories().enumerate() {
                for (position, call) in directory.calls(self).enumerate() {
                    if let Some(called) = call.local_module() {
                        callers.entry(called.path.clone()).or_default().push((index, position));
                    }
                }
            }
            Arc::new(callers)
        });
        let found = callers.get(&directory.path).into_iter().flatten();
        found.filter_map(|(index, position)| self.directories[*index].call_at(self, *position)).collect()
    }

    /// The root modules that load `directory`: itself, unless it is called as a local module.
    pub fn roots_of<'r>(&'r self, directory: &'r Directory) -> Vec<&'r Directory> {
        let (mut seen, mut roots) = (vec![directory], Vec::new());
        let mut next = 0;
        while let Some(current) = seen.get(next).copied() {
            let callers = self.callers(current);
            if callers.is_empty() {
                roots.push(current);
            }
            for caller in callers {
                if !seen.iter().any(|known| known.path == caller.directory.path) {
                    seen.push(caller.directory);
                }
            }
            next += 1;
        }
        roots
    }

    /// `root`, and every local module that it loads.
    pub fn loaded_by<'r>(&'r self, root: &'r Directory) -> Vec<&'r Directory> {
        let mut loaded = IndexMap::from([(root.path.as_str(), root)]);
        let mut next = 0;
        while let Some((_, directory)) = loaded.get_index(next).filter(|_| self.directories.len() > 1) {
            let called: Vec<&Directory> = directory.calls(self).filter_map(|call| call.local_module()).collect();
            loaded.extend(called.into_iter().map(|it| (it.path.as_str(), it)));
            next += 1;
        }
        loaded.into_values().collect()
    }

    /// Whether git would leave `file` out of a commit.
    pub fn is_ignored(&self, file: &File) -> bool {
        *file.ignored.get_or_init(|| self.ignores.contains(&file.path))
    }

    /// Like [`Self::is_ignored`], for any path.
    pub fn is_ignored_path(&self, path: &str) -> bool {
        self.ignores.contains(path)
    }

    /// This copy of `original`, in which git ignores the same paths.
    pub fn ignoring_like(self, original: &Self) -> Self {
        Self { ignores: original.ignores.clone(), ..self }
    }

    /// The line end for a new file in `directory`: that of the first Terraform file there or above.
    pub fn newline_in(&self, directory: &str) -> &'static str {
        match self.directory(directory).and_then(|it| it.files(self).next()) {
            Some(file) => file.newline(),
            None if directory.is_empty() => "\n",
            None => self.newline_in(paths::parent(directory)),
        }
    }

    /// `path` with its links resolved, unless they lead out of the root.
    pub fn real_path(&self, path: &str) -> Option<String> {
        paths::relative(&self.root, &self.root.join(path).canonicalize().ok()?).filter(|it| paths::is_writable(it))
    }

    /// Makes [`Self::other_paths`] hold the files that exist only in memory, and not those in `deleted`.
    pub(crate) fn relist(&mut self, deleted: &[&str]) {
        let read = self.files().filter(|file| file.kind == FileKind::Other).map(|file| &file.path);
        let mut all: BTreeSet<&String> = self.other_paths.iter().chain(read).collect();
        all.retain(|path| !deleted.contains(&path.as_str()));
        self.other_paths = all.into_iter().cloned().collect();
    }

    /// The bytes at `path`, with every edit so far.
    pub fn bytes(&self, path: &str) -> Result<Vec<u8>> {
        self.file(path).map_or_else(|| read_bytes(&self.root, path), |file| Ok(file.text.clone().into_bytes()))
    }

    /// Parses `text` as the file at `path` and adds it, in memory.
    pub(crate) fn add(&mut self, path: &str, text: String) -> Result<Arc<File>> {
        let id = FileId(self.files.len());
        let kind = FileKind::of(paths::file_name(path));
        let file = Arc::new(File::parse(id, path.to_owned(), kind, text).map_err(|error| self.guard(error))?);
        self.files.push(Some(file.clone()));
        if let Some(ids) = self.ids.get_mut() {
            Arc::make_mut(ids).insert(path.to_owned(), id);
        }
        if kind != FileKind::Other {
            let parent = paths::parent(path);
            let found = self.directories.binary_search_by(|directory| directory.path.as_str().cmp(parent));
            let index = found.unwrap_or_else(|index| {
                self.directories.insert(index, Arc::new(Directory::new(parent)));
                index
            });
            Arc::make_mut(&mut self.directories[index]).adopt(id, kind, path);
            self.callers.take();
        }
        Ok(file)
    }

    /// Replaces files, or with `None` deletes them, in memory.
    pub(crate) fn replace(&mut self, files: impl IntoIterator<Item = (FileId, Option<File>)>) {
        let mut changed = vec![false; self.files.len()];
        for (id, file) in files {
            self.files[id.0] = file.map(Arc::new);
            changed[id.0] = true;
        }
        for directory in &mut self.directories {
            if directory.configuration.iter().any(|id| changed[id.0]) {
                Arc::make_mut(directory).forget_index();
            }
        }
        self.callers.take();
    }
}

/// `root` with its links resolved. It must be a directory.
pub fn resolve_root(root: &Path) -> Result<PathBuf> {
    let resolved = root.canonicalize().map_err(|error| Error::io("open", root, error))?;
    if !resolved.is_dir() {
        return Err(
            Error::new(format!("{} is not a directory", root.display())).help("give --path the repository's directory")
        );
    }
    Ok(resolved)
}
