//! The file operations behind a change, confined to the root.

use std::collections::BTreeSet;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read as _, Seek as _, Write as _};
use std::path::Path;

use super::record::Record;
use super::{fault, torn};
use crate::change::{Action, Change};
use crate::error::{Error, Result};
use crate::parallel;
use crate::repo::paths;

pub struct Disk<'a> {
    root: &'a Path,
}

impl<'a> Disk<'a> {
    /// Refuses a record with a path that would lead out of `root`, by its name or through a link.
    pub fn new(root: &'a Path, record: &Record) -> Result<Self> {
        let files = record.changes.iter().map(|change| change.path.as_str());
        let mut all = files.chain(record.directories.iter().map(String::as_str));
        let escaping = all.find(|path| !paths::is_writable(path));
        match escaping.or_else(|| directories_of(record).into_iter().find(|path| root.join(path).is_symlink())) {
            Some(path) => Err(linked(path)),
            None => Ok(Self { root }),
        }
    }

    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let full = self.root.join(path);
        if full.is_symlink() {
            return Err(linked(path));
        }
        match fs::read(full) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(|error| Error::io("read", path, error)),
        }
    }

    /// Checks that `change` can be made, and returns the file's mode.
    pub fn check(&self, change: &Change) -> Result<Option<u32>> {
        let path = &change.path;
        let metadata = match self.root.join(path).symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            metadata => Some(metadata.map_err(|error| Error::io("read", path, error))?),
        };
        match &metadata {
            Some(file) if file.is_symlink() => Err(linked(path)),
            // Asked of the mode, not the system, which lets root write to anything.
            Some(file) if file.permissions().readonly() => {
                Err(Error::new(format!("{path} is read-only")).help("make it writable, then run the command again"))
            }
            _ => Ok(metadata.as_ref().map(mode_of)),
        }
    }

    pub fn expect_old_bytes(&self, change: &Change) -> Result<()> {
        if self.read(&change.path)? == change.before { Ok(()) } else { Err(changed(&change.path)) }
    }

    /// Checks every change before the first write, and notes what a rollback will need.
    pub fn prepare(&self, record: &mut Record) -> Result<()> {
        let modes = parallel::try_map(&record.changes, |change| self.check(change))?;
        let deleted = record.changes.iter().zip(modes).filter(|(change, _)| change.action() == Action::Delete);
        record.modes = deleted.filter_map(|(change, mode)| Some((change.path.clone(), mode?))).collect();
        let missing = directories_of(record).into_iter().filter(|path| !self.root.join(path).exists());
        record.directories = missing.map(str::to_owned).collect();
        Ok(())
    }

    pub fn apply(&self, record: &Record) -> Result<()> {
        for directory in &record.directories {
            fs::create_dir_all(self.root.join(directory)).map_err(|error| Error::io("create", directory, error))?;
        }
        parallel::try_map(&record.changes, |change| self.write(change, None))?;
        for change in record.changes.iter().filter(|change| change.action() == Action::Delete) {
            // As in git, a directory goes with its last file.
            let _ = ancestors(&change.path).try_for_each(|directory| fs::remove_dir(self.root.join(directory)));
        }
        self.sync(record)
    }

    /// Restores the old bytes, and returns the files that it left because somebody else changed them.
    pub fn roll_back<'r>(&self, record: &'r Record) -> Result<Vec<&'r Change>> {
        let edited = parallel::try_map(&record.changes, |change| {
            let found = self.read(&change.path)?;
            if found == change.before {
                return Ok(None);
            }
            if !torn::is_ours(change, &found) {
                return Ok(Some(change));
            }
            let parent = self.root.join(paths::parent(&change.path));
            fs::create_dir_all(&parent).map_err(|error| Error::io("create", &parent, error))?;
            let back =
                Change { path: change.path.clone(), before: found, after: change.before.clone(), ..Change::default() };
            self.write(&back, record.modes.get(&change.path).copied()).map(|()| None)
        })?;
        for directory in record.directories.iter().rev() {
            // One that has gained other files stays.
            let _ = fs::remove_dir(self.root.join(directory));
        }
        self.sync(record)?;
        Ok(edited.into_iter().flatten().collect())
    }

    /// Makes one change, if the file still holds its old bytes.
    fn write(&self, change: &Change, mode: Option<u32>) -> Result<()> {
        let path = self.root.join(&change.path);
        let write = || {
            fault::step()?;
            let mut file = match &change.before {
                None => options_with_mode(mode.unwrap_or(change.new_mode())).create_new(true).open(&path)?,
                Some(before) => {
                    let mut file = File::options().read(true).write(true).open(&path)?;
                    let mut found = Vec::with_capacity(before.len() + 1);
                    (&mut file).take(before.len() as u64 + 1).read_to_end(&mut found)?;
                    if found != *before {
                        return Ok(false);
                    }
                    file.rewind()?;
                    file
                }
            };
            let Some(after) = &change.after else { return fs::remove_file(&path).map(|()| true) };
            if let Some(mode) = mode {
                set_mode(&file, mode)?;
            }
            fault::step()?;
            file.write_all(after)?;
            if change.before.as_ref().is_some_and(|before| before.len() > after.len()) {
                fault::step()?;
                file.set_len(after.len() as u64)?;
            }
            Ok(true)
        };
        match write() {
            Ok(true) => Ok(()),
            Ok(false) => Err(changed(&change.path)),
            Err(error) => Err(Error::io("write", &change.path, error)),
        }
    }

    /// Makes the files of `record`, and their names, survive a power cut.
    pub fn sync(&self, record: &Record) -> Result<()> {
        let sync = || {
            fault::step()?;
            #[cfg(target_os = "linux")]
            {
                // One call flushes the whole file system: other programs' writes too, so only for many files.
                const MANY: usize = 32;
                if record.changes.len() > MANY {
                    return Ok(rustix::fs::syncfs(File::open(self.root)?)?);
                }
            }
            let existing = |path: &str| Some(self.root.join(path)).filter(|path| path.exists());
            for path in record.changes.iter().filter_map(|change| existing(&change.path)) {
                File::options().read(true).write(cfg!(windows)).open(path)?.sync_data()?;
            }
            if record.changes.iter().any(|change| change.action() != Action::Modify) {
                directories_of(record)
                    .into_iter()
                    .chain([""])
                    .filter_map(existing)
                    .try_for_each(|it| sync_directory(&it))?;
            }
            Ok(())
        };
        sync().map_err(|error| Error::io("sync", self.root, error))
    }
}

fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(slash, _)| &path[..slash])
}

/// Every directory below the root that `record` touches, parents first.
fn directories_of(record: &Record) -> BTreeSet<&str> {
    let named = record.directories.iter().map(String::as_str);
    let paths = record.changes.iter().map(|change| change.path.as_str()).chain(named.clone());
    paths.flat_map(ancestors).chain(named).collect()
}

fn changed(path: &str) -> Error {
    Error::new(format!("{path} changed while the command ran")).help("run the command again")
}

fn linked(path: &str) -> Error {
    Error::new(format!("cannot write to {path}: it is a symbolic link, or leads outside the repository"))
        .help("make the edit by hand where the file lies")
}

#[cfg(unix)]
mod system {
    use std::os::unix::fs::{OpenOptionsExt as _, PermissionsExt as _};

    use super::*;

    pub fn options_with_mode(mode: u32) -> OpenOptions {
        File::options().write(true).mode(mode).clone()
    }

    pub fn mode_of(file: &fs::Metadata) -> u32 {
        file.permissions().mode() & 0o777
    }

    pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
        file.set_permissions(fs::Permissions::from_mode(mode & 0o777))
    }

    pub fn sync_directory(path: &Path) -> io::Result<()> {
        File::open(path)?.sync_all()
    }
}

/// Other systems have no modes, and cannot sync a directory.
#[cfg(not(unix))]
mod system {
    use super::*;

    pub fn options_with_mode(_: u32) -> OpenOptions {
        File::options().write(true).clone()
    }

    pub fn mode_of(_: &fs::Metadata) -> u32 {
        0o644
    }

    pub fn set_mode(_: &File, _: u32) -> io::Result<()> {
        Ok(())
    }

    pub fn sync_directory(_: &Path) -> io::Result<()> {
        Ok(())
    }
}

use system::{mode_of, set_mode};
pub use system::{options_with_mode, sync_directory};
