//! Processes that can outlive the run that started them, and that a later run can end.
//!
//! No process id is written down, since ids are reused. Each process holds a lock on a file of its
//! own from before its program starts until it dies, and the kernel says who holds a lock.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

use crate::download::{Invocation, Program, stall_limit};
use crate::error::{Error, Result};
use crate::kube::cluster::poll;

/// The place of one program in a directory, whether or not it runs.
pub struct Process {
    name: &'static str,
    lock: PathBuf,
    log: PathBuf,
}

impl Process {
    pub fn of(program: Program, directory: &Path) -> Self {
        let path = |extension| directory.join(program.name).with_extension(extension);
        Self { name: program.name, lock: path("lock"), log: path("log") }
    }

    pub fn start(&self, mut invocation: Invocation) -> Result<Child> {
        let fresh = |path: &Path| remove(path).and_then(|()| File::create_new(path));
        let mut prepare = || {
            let log = fresh(&self.log)?;
            invocation.command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
            system::lock_in_child(&mut invocation.command, fresh(&self.lock)?);
            Ok(())
        };
        prepare().map_err(|error| Error::io("create", &self.lock, error))?;
        invocation.spawn()
    }

    pub fn is_running(&self) -> Result<bool> {
        system::is_locked(&self.lock).map_err(|error| Error::io("inspect", &self.lock, error))
    }

    /// Kills it, and waits until it is gone. Nothing that it has is worth a graceful end.
    pub fn stop(&self) -> Result<()> {
        system::kill_holder(&self.lock).map_err(|error| {
            Error::new(format!("cannot stop {}: {error}", self.name))
                .help("run the command as the user, and in the container, that started it")
        })?;
        poll(stall_limit()?, || Ok((!self.is_running()?).then_some(())))?.ok_or_else(|| {
            Error::new(format!("{} was killed, but has not ended", self.name)).help("run the command again")
        })
    }

    /// The end of what it has printed.
    pub fn last_words(&self) -> String {
        const LINES: usize = 5;
        let log = fs::read(&self.log).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<&str> = log.trim().lines().collect();
        lines[lines.len().saturating_sub(LINES)..].join("\n")
    }

    /// Unlinks the log, so that what it prints from now on is in no file.
    pub fn discard_log(&self) -> Result<()> {
        remove(&self.log).map_err(|error| Error::io("delete", &self.log, error))
    }
}

pub fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

#[cfg(unix)]
mod system {
    use std::os::unix::process::CommandExt as _;
    use std::process::Command;
    use std::time::Duration;

    use rustix::fs::{FlockOperation, Mode, OFlags};
    use rustix::io::{Errno, FdFlags};
    use rustix::process::{Flock, FlockType, Signal, WaitOptions};

    use super::*;

    const REAPING: Duration = Duration::from_secs(2);

    /// A lock of `fcntl` passes through `exec` but not through `fork`, so the child has to take it.
    pub fn lock_in_child(command: &mut Command, file: File) {
        let lock = move || {
            rustix::io::fcntl_setfd(&file, FdFlags::empty())?;
            Ok(rustix::fs::fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive)?)
        };
        // SAFETY: the closure makes two `fcntl` calls, which are async-signal-safe, and allocates nothing.
        unsafe { command.process_group(0).pre_exec(lock) };
    }

    fn holder(path: &Path) -> io::Result<Option<Flock>> {
        // A link could lead to a file that some other process has locked.
        match rustix::fs::open(path, OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty()) {
            Err(Errno::NOENT | Errno::LOOP) => Ok(None),
            file => Ok(rustix::process::fcntl_getlk(file?, &Flock::from(FlockType::WriteLock))?),
        }
    }

    pub fn is_locked(path: &Path) -> io::Result<bool> {
        Ok(holder(path)?.is_some())
    }

    /// Kills the holder's whole group, since the program on `PATH` may be a wrapper.
    pub fn kill_holder(path: &Path) -> io::Result<()> {
        let Some(lock) = holder(path)? else { return Ok(()) };
        let leader = lock.pid.filter(|pid| !pid.is_init()).ok_or_else(|| io::Error::other("it is out of reach"))?;
        match rustix::process::kill_process_group(leader, Signal::KILL) {
            Err(Errno::SRCH) => {}
            result => result?,
        }
        // The dead are listed as processes until they are reaped: by us if we started them, and
        // otherwise by init, which in a container may never do it.
        let _ = rustix::process::waitpid(Some(leader), WaitOptions::empty());
        let _ = poll(REAPING, || Ok(rustix::process::test_kill_process_group(leader).err()));
        Ok(())
    }
}

/// Elsewhere a process cannot be found again, so nothing is started that is meant to stay.
#[cfg(not(unix))]
mod system {
    use super::*;

    pub fn lock_in_child(_: &mut std::process::Command, _: File) {}

    pub fn is_locked(_: &Path) -> io::Result<bool> {
        Ok(false)
    }

    pub fn kill_holder(_: &Path) -> io::Result<()> {
        Ok(())
    }
}
