//! A private temporary directory that does not outlive the run: on Unix, however that ends.

use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::error::{Error, Result};
use crate::system;

pub struct Scratch {
    path: PathBuf,
    _directory: TempDir,
    #[cfg(unix)]
    _janitor: janitor::Janitor,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let create = || -> io::Result<Self> {
            let directory = system::private_temporary_directory()?;
            let path = directory.path().canonicalize()?;
            Ok(Self {
                #[cfg(unix)]
                _janitor: janitor::Janitor::of(&path)?,
                _directory: directory,
                path,
            })
        };
        create().map_err(|error| Error::io("create a directory in", std::env::temp_dir(), error))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

#[cfg(unix)]
mod janitor {
    use std::os::unix::process::CommandExt as _;
    use std::process::{Child, Command, Stdio};

    use super::*;

    /// Waits for the end of its input, which also comes when this process is killed.
    const SCRIPT: &str = r#"read -r _; command -p rm -rf -- "$0""#;

    pub struct Janitor(Child);

    impl Janitor {
        pub fn of(path: &Path) -> io::Result<Self> {
            let mut command = Command::new("/bin/sh");
            command.args(["-c", SCRIPT]).arg(path).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            // In a group of its own, Ctrl-C does not reach it.
            command.process_group(0).spawn().map(Self)
        }
    }

    impl Drop for Janitor {
        fn drop(&mut self) {
            // Waiting closes its input first.
            let _ = self.0.wait();
        }
    }
}
