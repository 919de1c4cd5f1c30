//! The throwaway cluster of a repository. All that is known of it is in `.stackwright/local/`.

mod apiserver;
mod kind;
mod process;
mod record;

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

pub use record::Engine;

use self::record::Record;
use super::cluster::{Cluster, Progress};
use crate::change::state_directory;
use crate::error::{Error, Result};
use crate::vendor::object::Id;

const DIRECTORY: &str = ".stackwright/local";
const KUBECONFIG: &str = "kubeconfig";

/// The right to start, change and end the cluster. One run has it at a time.
pub struct Local {
    directory: PathBuf,
    record: Option<Record>,
    _lock: File,
}

impl Local {
    pub fn exists(root: &Path) -> bool {
        root.join(DIRECTORY).exists()
    }

    pub fn lock(root: &Path) -> Result<Self> {
        let path = state_directory(root)?.join("local.lock");
        let lock = File::create_new(&path).or_else(|_| File::open(&path));
        let lock = lock.map_err(|error| Error::io("open", &path, error))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::new("another stackwright run is using the local cluster")
                .help("wait for it to finish, or stop it if it has --watch, then run the command again"),
            TryLockError::Error(error) => Error::io("lock", &path, error),
        })?;
        let directory = root.join(DIRECTORY);
        if directory.is_symlink() {
            return Err(Error::new(format!("{} is a symbolic link", directory.display())).help("remove the link"));
        }
        Ok(Self { record: None, directory, _lock: lock })
    }

    /// What was applied to the cluster that `kubeconfig` leads to, if that is the local one.
    pub fn applied_through(root: &Path, kubeconfig: &Path) -> Result<Option<BTreeSet<Id>>> {
        let directory = root.join(DIRECTORY);
        match (fs::read(directory.join(KUBECONFIG)), fs::read(kubeconfig)) {
            (Ok(own), Ok(given)) if own == given => Ok(Record::read(&directory)?.map(|record| record.ids())),
            _ => Ok(None),
        }
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.directory.join(KUBECONFIG)
    }

    /// The cluster, running. Without `engine` it keeps the one it has, and a new one gets kind.
    pub fn start(&mut self, engine: Option<Engine>, progress: Progress) -> Result<(Engine, Cluster)> {
        self.record = Record::read(&self.directory)?;
        let existing = self.record.as_ref().map(|record| record.engine);
        let engine = engine.or(existing).unwrap_or(Engine::Kind);
        if let Some(existing) = existing.filter(|existing| *existing != engine) {
            return Err(Error::new(format!("the local cluster has the engine {existing}, not {engine}"))
                .help("run `stackwright local destroy` first"));
        }
        Cluster::require_kubectl()?;
        match engine {
            Engine::Kind => kind::start(self, progress),
            Engine::Apiserver => apiserver::start(self, progress).inspect_err(|_| {
                // The error of the start is the one to tell, and `destroy` can try again.
                let _ = if existing.is_some() { apiserver::stop(self) } else { self.destroy().map(drop) };
            }),
        }?;
        Ok((engine, self.cluster()?))
    }

    /// Ends the cluster and deletes all that is known of it. Returns the engine that it had.
    pub fn destroy(&mut self) -> Result<Option<Engine>> {
        // The servers are found without the record, so that a damaged one cannot keep them alive.
        apiserver::stop(self)?;
        let record = Record::read(&self.directory)?;
        if let Some(record) = record.as_ref().filter(|record| record.engine == Engine::Kind) {
            kind::delete(self, &record.name)?;
        }
        if self.directory.exists() {
            fs::remove_dir_all(&self.directory).map_err(|error| Error::io("delete", &self.directory, error))?;
        }
        self.record = None;
        Ok(record.map(|record| record.engine))
    }

    /// The objects that may have been applied, and so may be pruned.
    pub fn applied(&self) -> BTreeSet<Id> {
        self.record.as_ref().map(Record::ids).unwrap_or_default()
    }

    pub fn set_applied<'a>(&mut self, ids: impl IntoIterator<Item = &'a Id>) -> Result<()> {
        let record = self.record.clone().ok_or_else(|| Error::bug("the local cluster was not started"))?;
        self.save(Record { objects: ids.into_iter().map(Id::to_string).collect(), ..record })
    }

    fn cluster(&self) -> Result<Cluster> {
        Ok(Cluster::open(&self.kubeconfig())?.caching_in(self.directory.join("cache")))
    }

    fn save(&mut self, record: Record) -> Result<()> {
        self.write(record::FILE, &format!("{:#}\n", serde_json::json!(record)))?;
        self.record = Some(record);
        Ok(())
    }

    /// Writes a file whole or not at all, for the owner's eyes only.
    fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.directory.join(name);
        let write = || -> io::Result<()> {
            fs::create_dir_all(&self.directory)?;
            // This is all that guards etcd's socket and its data.
            #[cfg(unix)]
            fs::set_permissions(&self.directory, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
            let mut file = tempfile::NamedTempFile::new_in(&self.directory)?;
            file.write_all(text.as_bytes())?;
            file.as_file().sync_all()?;
            Ok(file.persist(&path).map(drop)?)
        };
        write().map_err(|error| Error::io("write", &path, error))
    }
}

/// `BYTES` random bytes, in hexadecimal.
fn random<const BYTES: usize>() -> Result<String> {
    let mut bytes = [0; BYTES];
    aws_lc_rs::rand::fill(&mut bytes).map_err(|_| Error::bug("the system gave no random bytes"))?;
    Ok(hex::encode(bytes))
}
