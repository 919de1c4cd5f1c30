//! `.stackwright/`: the lock against a second run, and one file for each recent change.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use super::disk::{options_with_mode, sync_directory};
use super::fault;
use super::record::Record;
use crate::error::{Error, Result};

pub const DIRECTORY: &str = ".stackwright";

/// How many changes `undo` can take back.
const KEPT: usize = 20;

/// An entry's state is the extension of its file, so that a rename changes it atomically.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Pending,
    Done,
    Undoing,
}

impl State {
    const ALL: [Self; 3] = [Self::Pending, Self::Done, Self::Undoing];

    fn extension(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Done => "done",
            Self::Undoing => "undoing",
        }
    }
}

pub struct Entry {
    pub path: PathBuf,
    pub state: State,
    number: u64,
}

impl Entry {
    pub fn read(&self) -> Result<Record> {
        let bytes = fs::read(&self.path).map_err(|error| Error::io("read", &self.path, error))?;
        Record::decode(&bytes).map_err(|reason| {
            Error::new(format!("cannot use the journal entry {}: {reason}", self.path.display()))
                .help("check the files with git status, then delete the entry")
        })
    }
}

/// The entries under `root`, oldest first.
pub fn entries(root: &Path) -> Result<Vec<Entry>> {
    let directory = root.join(DIRECTORY);
    let listing = match fs::read_dir(&directory) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        listing => listing.map_err(|error| Error::io("list", &directory, error))?,
    };
    let entries = listing.flatten().filter_map(|file| {
        let path = Some(file.path()).filter(|path| path.is_file())?;
        let number = path.file_stem()?.to_str()?.strip_prefix("journal-")?.parse().ok()?;
        let state = State::ALL.into_iter().find(|state| path.extension().is_some_and(|it| it == state.extension()))?;
        Some(Entry { path, state, number })
    });
    let mut entries: Vec<Entry> = entries.collect();
    entries.sort_by_key(|entry| entry.number);
    Ok(entries)
}

/// Creates `.stackwright/`, which ignores itself, and returns its path.
pub fn state_directory(root: &Path) -> Result<PathBuf> {
    let directory = root.join(DIRECTORY);
    let ignore = directory.join(".gitignore");
    let create = || {
        fs::create_dir_all(&directory)?;
        if directory.is_symlink() || ignore.is_symlink() {
            return Err(io::Error::other("it holds or is a symbolic link"));
        }
        if fs::metadata(&ignore).is_ok_and(|file| file.len() > 0) { Ok(()) } else { fs::write(&ignore, "*\n") }
    };
    create().map_err(|error| Error::io("create", &directory, error))?;
    Ok(directory)
}

/// The journal, locked. The system releases the lock when the process ends, however it ends.
pub struct Journal {
    root: PathBuf,
    directory: PathBuf,
    /// Whether the directory's own name is not yet on disk for sure.
    is_new: bool,
    _lock: File,
}

impl Journal {
    pub fn open_existing(root: &Path) -> Result<Option<Self>> {
        root.join(DIRECTORY).exists().then(|| Self::lock(root)).transpose()
    }

    pub fn create(root: &Path) -> Result<Self> {
        Ok(Self { is_new: true, ..Self::lock(root)? })
    }

    fn lock(root: &Path) -> Result<Self> {
        let directory = state_directory(root)?;
        let path = directory.join("lock");
        let created =
            File::create_new(&path).or_else(|error| if path.is_file() { File::open(&path) } else { Err(error) });
        let lock = created.map_err(|error| Error::io("open", &path, error))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { root: root.to_owned(), directory, is_new: false, _lock: lock }),
            Err(TryLockError::WouldBlock) => {
                Err(Error::new(format!("another stackwright run is changing {}", root.display()))
                    .help("wait for it to finish, then run the command again"))
            }
            Err(TryLockError::Error(error)) => Err(Error::io("lock", &path, error)),
        }
    }

    /// Puts `record` on disk, whole or not at all, as a pending entry.
    pub fn begin(&self, record: &Record) -> Result<Entry> {
        let number = entries(&self.root)?.last().map_or(0, |entry| entry.number).saturating_add(1);
        let path = self.directory.join("journal.part");
        let write = || {
            // What a killed run left here was never an entry.
            let _ = fs::remove_file(&path);
            fault::step()?;
            let mut file = options_with_mode(0o600).create_new(true).open(&path)?;
            file.write_all(&record.encode()?)?;
            fault::step()?;
            file.sync_all()?;
            // After the file's sync this has little left to do.
            if self.is_new { sync_directory(&self.root) } else { Ok(()) }
        };
        write()
            .map_err(|error| Error::io("write", &path, error))
            .and_then(|()| self.mark(&Entry { path: path.clone(), state: State::Pending, number }, State::Pending))
            .inspect_err(|_| drop(fs::remove_file(&path)))
    }

    pub fn mark(&self, entry: &Entry, state: State) -> Result<Entry> {
        let path = self.directory.join(format!("journal-{:06}.{}", entry.number, state.extension()));
        let rename = || {
            fault::step()?;
            fs::rename(&entry.path, &path)?;
            // Recovery completes a pending entry whose files are all written, so that mark may be lost.
            if state == State::Done { Ok(()) } else { sync_directory(&self.directory) }
        };
        rename().map_err(|error| Error::io("write", &path, error))?;
        Ok(Entry { path, state, number: entry.number })
    }

    pub fn discard(&self, entry: &Entry) -> Result<()> {
        let removed = fault::step().and_then(|()| fs::remove_file(&entry.path));
        removed.and_then(|()| sync_directory(&self.directory)).map_err(|error| Error::io("remove", &entry.path, error))
    }

    /// Drops the entries past the last [`KEPT`]. One that stays is only tried again next time.
    pub fn forget_old(&self) {
        for entry in entries(&self.root).unwrap_or_default().iter().rev().skip(KEPT) {
            let _ = fs::remove_file(&entry.path);
        }
    }
}
