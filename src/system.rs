//! File operations that differ between operating systems.
//!
//! Where there are no modes, a file is as private as the user's directory that holds it.

use std::path::Path;
use std::{fs, io};

use tempfile::TempDir;

/// A temporary directory for the owner's eyes only.
pub fn private_temporary_directory() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("stackwright-").tempdir()
}

/// Creates what is missing of `path`, for the owner's eyes only.
pub fn create_private_directories(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Whether there is a file at `path` that only its owner reads and writes.
pub fn is_private(path: &Path) -> bool {
    cfg_select! {
        unix => fs::metadata(path).is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o777 == 0o600),
        _ => path.is_file(),
    }
}

/// Turns a file that holds a path into a link to it. Without links it stays a file, as git leaves it.
pub fn turn_into_link(path: &Path) -> io::Result<()> {
    cfg_select! {
        unix => {
            let target = fs::read_to_string(path)?;
            fs::remove_file(path)?;
            std::os::unix::fs::symlink(target, path)
        }
        _ => fs::metadata(path).map(drop),
    }
}
