//! A private temporary directory that does not outlive the run, however that ends.

use std::os::unix::fs::PermissionsExt as _;
use std::os::unix::process::CommandExt as _;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{fs, io};

use crate::error::{Error, Result};

/// Waits for the end of its input, which also comes when this process is killed.
const JANITOR: &str = r#"read -r _; command -p rm -rf -- "$0""#;

pub struct Scratch {
    path: PathBuf,
    janitor: Child,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let create = || -> io::Result<Self> {
            let private = fs::Permissions::from_mode(0o700);
            let directory = tempfile::Builder::new().prefix("stackwright-").permissions(private).tempdir()?;
            let path = directory.path().canonicalize()?;
            let mut command = Command::new("/bin/sh");
            command.args(["-c", JANITOR]).arg(&path).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            // In a group of its own, Ctrl-C does not reach it.
            let janitor = command.process_group(0).spawn()?;
            drop(directory.keep());
            Ok(Self { path, janitor })
        };
        create().map_err(|error| Error::io("create a directory in", std::env::temp_dir(), error))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.janitor.wait();
    }
}
