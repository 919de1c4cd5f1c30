//! The directory that keeps downloads between runs.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

const HELP: &str = "set STACKWRIGHT_CACHE to a directory that you can write to";

/// `STACKWRIGHT_CACHE`, or `stackwright` in the user's cache directory.
pub struct Cache {
    directory: PathBuf,
}

impl Cache {
    /// Names the directory without creating it.
    pub fn locate() -> Result<Self> {
        std::env::var_os("STACKWRIGHT_CACHE")
            .filter(|directory| !directory.is_empty())
            .map(PathBuf::from)
            .or_else(|| Some(dirs::cache_dir()?.join("stackwright")))
            .map(|directory| Self { directory })
            .ok_or_else(|| Error::new("this user has no cache directory").help(HELP))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.join(name)
    }

    /// The entry's bytes, or `None` if it was never written.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        match fs::read(self.path(name)) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(self.failure("read", name, error)),
        }
    }

    /// Replaces the entry in one step: a reader, or a crash, finds the old bytes or the new.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let replace = || -> io::Result<()> {
            fs::create_dir_all(&self.directory)?;
            let mut file = NamedTempFile::new_in(&self.directory)?;
            file.write_all(bytes)?;
            file.as_file().sync_all()?;
            file.persist(self.path(name))?;
            Ok(())
        };
        replace().map_err(|error| self.failure("write", name, error))
    }

    fn failure(&self, verb: &str, name: &str, error: io::Error) -> Error {
        Error::io(verb, self.path(name), error).help(HELP)
    }
}
