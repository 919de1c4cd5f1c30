//! Zip archives: kept in the cache by checksum, and unpacked within the limits.

use std::fs;
use std::io::{Cursor, Read as _};
use std::path::Path;

use sha2::{Digest as _, Sha256};
use zip::ZipArchive;

use super::{Cache, Location, MAX_BYTES, MAX_MEBIBYTES};
use crate::error::{Error, Result};
use crate::limits;
use crate::repo::paths;

/// Unpacks the archive at `location` into `directory`, and returns its SHA-256.
///
/// A download enters the cache only once it has matched `expected` and has unpacked.
pub fn fetch(location: &Location, expected: Option<&str>, directory: &Path) -> Result<String> {
    let cached = match location {
        Location::Http(url) => Some((Cache::locate()?, format!("url-{}", checksum(url.as_str().as_bytes())))),
        _ => None,
    };
    if let Some((cache, pointer)) = &cached {
        let last = cache.read(pointer)?.and_then(|bytes| String::from_utf8(bytes).ok());
        if let Some(known) = expected.or(last.as_deref()).filter(|known| hex::decode(known).is_ok())
            && let Some(bytes) = cache.read(&entry(known))?.filter(|bytes| checksum(bytes) == known)
        {
            return unpack(location, &bytes, directory).map(|()| known.to_owned());
        }
    }

    let bytes = location.read()?;
    let found = checksum(&bytes);
    if let Some(expected) = expected.filter(|expected| *expected != found) {
        return Err(Error::new(format!("{location} has the checksum {found}, but {expected} is recorded"))
            .help("check the mirror; if the new archive is to be trusted, delete its line from stackwright.lock"));
    }
    unpack(location, &bytes, directory)?;
    if let Some((cache, pointer)) = &cached {
        cache.write(&entry(&found), &bytes)?;
        cache.write(pointer, found.as_bytes())?;
    }
    Ok(found)
}

fn checksum(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

fn entry(checksum: &str) -> String {
    format!("sha256-{checksum}.zip")
}

fn unpack(location: &Location, bytes: &[u8], directory: &Path) -> Result<()> {
    let refused = |reason: &dyn std::fmt::Display| {
        Error::new(format!("cannot unpack {location}: {reason}")).help("check where the archive comes from")
    };
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| refused(&error))?;
    let mut unpacker = Unpacker::new(directory, location.to_string());
    for index in 0..archive.len() {
        let file = archive.by_index(index).map_err(|error| refused(&error))?;
        let name = file.name().map_err(|error| refused(&error))?.into_owned();
        if file.is_symlink() {
            return Err(refused(&format!("{name:?} is a symbolic link")));
        }
        if !file.is_dir() {
            // The size that an entry claims is not to be trusted.
            let mut content = Vec::new();
            file.take(unpacker.room + 1).read_to_end(&mut content).map_err(|error| refused(&error))?;
            unpacker.write(&name, &content)?;
        }
    }
    Ok(())
}

/// Writes the files of an archive or a git tree below a directory, and nowhere else.
pub struct Unpacker<'a> {
    directory: &'a Path,
    origin: String,
    room: u64,
    files: usize,
}

impl<'a> Unpacker<'a> {
    pub fn new(directory: &'a Path, origin: String) -> Self {
        Self { directory, origin, room: MAX_BYTES, files: 0 }
    }

    pub fn write(&mut self, name: &str, content: &[u8]) -> Result<()> {
        let refused = |reason: String| {
            Error::new(format!("cannot unpack {}: {reason}", self.origin)).help("check where it comes from")
        };
        if !paths::is_writable(name.trim_start_matches("./")) || name.contains('\\') {
            return Err(refused(format!("the path {name:?} is not safe to write")));
        }
        if name.split('/').count() > limits::NESTING {
            return Err(refused(format!("it nests deeper than the limit of {} levels", limits::NESTING)));
        }
        if self.files == limits::FILES {
            return Err(refused(format!("it holds more than the limit of {} files", limits::FILES)));
        }
        let room = self.room.checked_sub(content.len() as u64);
        self.room = room.ok_or_else(|| refused(format!("it is over the limit of {MAX_MEBIBYTES} MiB")))?;
        self.files += 1;
        let path = self.directory.join(name);
        let parent = path.parent().unwrap_or(self.directory);
        fs::create_dir_all(parent).and_then(|()| fs::write(&path, content)).map_err(|it| Error::io("write", &path, it))
    }
}
