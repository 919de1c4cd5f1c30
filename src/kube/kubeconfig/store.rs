//! The kubeconfig files of the user: planned in memory, then replaced whole, with mode 0600.

use std::io::{self, Write as _};
use std::path::{self, Path, PathBuf};

use indexmap::IndexMap;
use serde::Serialize;
use tempfile::NamedTempFile;

use super::Access;
use super::document::{CONTEXT, Kubeconfig};
use crate::error::{Error, Result};
use crate::repo::git::Checkout;
use crate::system;

pub struct Store {
    /// The repository, or the git work tree around it. No credentials go there.
    repository: PathBuf,
    directory: PathBuf,
    /// The files that kubectl reads, if entries are to be merged into them.
    merged: Vec<PathBuf>,
    /// By real path, so that a link stays a link.
    files: IndexMap<PathBuf, File>,
}

struct File {
    before: Option<Kubeconfig>,
    now: Kubeconfig,
    /// Whether it has received entries, and was not only searched.
    is_used: bool,
}

#[derive(Serialize)]
pub struct Change {
    pub path: String,
    pub action: Action,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Modify,
}

impl Store {
    /// Keeps a file for each cluster in `out`, and with `merge`, its entries where kubectl looks.
    pub fn new(root: &Path, out: Option<&Path>, merge: bool) -> Result<Self> {
        let home = |name: &str| {
            let homeless = || Error::new("this user has no home directory").help("set HOME");
            Ok::<_, Error>(dirs::home_dir().ok_or_else(homeless)?.join(".kube").join(name))
        };
        let directory = out.map_or_else(|| home("stackwright"), |out| Ok(out.to_owned()))?;
        let mut merged = Vec::new();
        if merge {
            let listed = std::env::var_os("KUBECONFIG").unwrap_or_default();
            merged.extend(std::env::split_paths(&listed).filter(|path| !path.as_os_str().is_empty()));
            if merged.is_empty() {
                merged.push(home("config")?);
            }
        }
        let depth = Checkout::around(root).map_or(0, |checkout| checkout.prefix.components().count());
        let repository = root.ancestors().nth(depth).unwrap_or(root).to_owned();
        let store = Self { repository, directory: real_path(&directory)?, merged, files: IndexMap::new() };
        store.check_outside(&store.directory)?;
        Ok(store)
    }

    /// Takes the locks that kubectl takes to edit its files, until the result is dropped.
    pub fn lock(&self) -> Result<Vec<NamedTempFile>> {
        let mut locks: Vec<NamedTempFile> = Vec::new();
        for path in self.merged.iter().collect::<indexmap::IndexSet<_>>() {
            let Some((directory, name)) = path.parent().zip(path.file_name()) else { continue };
            match tempfile::Builder::new().prefix(name).suffix(".lock").rand_bytes(0).tempfile_in(directory) {
                Ok(lock) => locks.push(lock),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    return Err(Error::new(format!("another program is editing {}", path.display()))
                        .help(format!("run the command again; if none is, delete {}.lock", path.display())));
                }
                // Nobody edits a file in a directory that is missing or read-only.
                Err(_) => {}
            }
        }
        Ok(locks)
    }

    /// Plans the file that holds `access` alone, and returns its path.
    pub fn add(&mut self, access: &Access) -> Result<PathBuf> {
        let path = self.directory.join(format!("{}.yaml", access.name));
        let file = self.open(&path)?;
        if !access.is_in(&file.now)? && file.now.entries(CONTEXT).next().is_some() {
            return Err(Error::new(format!("{} exists, and stackwright did not write it", path.display()))
                .help("move it away, or choose another directory with --out"));
        }
        file.now.use_context(&access.name);
        self.put(access, &path)?;
        Ok(path)
    }

    /// Plans the entries of `access` where kubectl would put them: in the file that has them
    /// already, or else the first that exists, or else the last. Returns that file.
    pub fn merge(&mut self, access: &Access) -> Result<Option<PathBuf>> {
        let mut holder = None;
        for path in self.merged.clone() {
            if access.is_in(&self.open(&path)?.now)? {
                holder.get_or_insert(path);
            }
        }
        let path = holder.or_else(|| self.merged.iter().find(|path| path.exists()).or(self.merged.last()).cloned());
        path.map(|path| self.put(access, &path).map(|()| path)).transpose()
    }

    pub fn changes(&self) -> Vec<Change> {
        let change = |(path, file): (&PathBuf, &File)| Change {
            path: path.display().to_string(),
            action: if file.before.is_some() { Action::Modify } else { Action::Create },
        };
        self.changed().map(change).collect()
    }

    /// Writes every file beside its place first, so that a full disk changes none.
    pub fn write(&self) -> Result<()> {
        let mut staged = Vec::new();
        for (path, file) in self.changed() {
            let temporary = stage(path, &file.now.text()?).map_err(|error| Error::io("write", path, error))?;
            staged.push((temporary, path));
        }
        for (temporary, path) in staged {
            temporary.persist(path).map_err(|failure| Error::io("write", path, failure.error))?;
        }
        Ok(())
    }

    fn changed(&self) -> impl Iterator<Item = (&PathBuf, &File)> {
        let is_settled = |path: &Path, file: &File| file.before.as_ref() == Some(&file.now) && system::is_private(path);
        self.files.iter().filter(move |(path, file)| file.is_used && !is_settled(path, file))
    }

    fn put(&mut self, access: &Access, path: &Path) -> Result<()> {
        let real = real_path(path)?;
        self.check_outside(&real)?;
        if real.exists() && !real.is_file() {
            return Err(Error::new(format!("{} is not a regular file", path.display())).help("check KUBECONFIG"));
        }
        let file = self.open(path)?;
        access.put_in(&mut file.now);
        file.is_used = true;
        Ok(())
    }

    fn open(&mut self, path: &Path) -> Result<&mut File> {
        Ok(match self.files.entry(real_path(path)?) {
            indexmap::map::Entry::Occupied(known) => known.into_mut(),
            indexmap::map::Entry::Vacant(new) => {
                let before = path.exists().then(|| Kubeconfig::read(path)).transpose()?;
                let now = before.clone().map_or_else(|| Kubeconfig::parse(&path.to_string_lossy(), ""), Ok)?;
                new.insert(File { before, now, is_used: false })
            }
        })
    }

    fn check_outside(&self, path: &Path) -> Result<()> {
        if !path.starts_with(&self.repository) {
            return Ok(());
        }
        Err(Error::new(format!("{} is inside the repository, where credentials get committed", path.display()))
            .help(format!("give --out, and for --merge KUBECONFIG, a place outside {}", self.repository.display())))
    }
}

/// A temporary file is created with mode 0600.
fn stage(path: &Path, text: &str) -> io::Result<tempfile::TempPath> {
    let directory = path.parent().unwrap_or(path);
    system::create_private_directories(directory)?;
    let mut file = NamedTempFile::new_in(directory)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}

/// Where a write to `path` would land, through links, whether or not anything is there yet.
fn real_path(path: &Path) -> Result<PathBuf> {
    let failure = |error| Error::io("find", path, error);
    let path = path::absolute(path).map_err(failure)?;
    match (path.canonicalize(), path.parent().zip(path.file_name())) {
        (Err(error), Some((parent, name))) if error.kind() == io::ErrorKind::NotFound => match path.read_link() {
            Ok(target) => real_path(&parent.join(target)),
            Err(_) => Ok(real_path(parent)?.join(name)),
        },
        (real, _) => real.map_err(failure),
    }
}
