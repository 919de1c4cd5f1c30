//! Runs the programs that stackwright calls instead of rebuilding them.

use std::ffi::OsStr;
use std::io::{self, Read, Write as _};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::{MAX_BYTES, MAX_MEBIBYTES, stall_limit};
use crate::error::{Error, Result};

/// A program on the user's `PATH`.
#[derive(Clone, Copy)]
pub struct Program {
    pub name: &'static str,
    /// The page that says how to install it.
    pub install: &'static str,
}

/// One run of a program, being put together.
pub struct Invocation {
    program: Program,
    pub command: Command,
    input: Option<Vec<u8>>,
}

impl Program {
    pub fn args(self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Invocation {
        let mut command = Command::new(self.name);
        command.args(arguments);
        Invocation { program: self, command, input: None }
    }
}

impl Invocation {
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn directory(mut self, path: &Path) -> Self {
        self.command.current_dir(path);
        self
    }

    pub fn input(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { input: Some(bytes.into()), ..self }
    }

    /// Starts the program, for a caller that looks after it.
    pub fn spawn(&mut self) -> Result<Child> {
        let Program { name, install } = self.program;
        self.command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => {
                Error::new(format!("{name} is not on PATH")).help(format!("install it: {install}"))
            }
            _ => Error::io("run", name, error),
        })
    }

    /// What the program prints. A failure is an error that quotes its stderr, so use
    /// [`Self::output`] where that can hold a secret.
    pub fn stdout(self) -> Result<Vec<u8>> {
        let name = self.program.name;
        let output = self.output()?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let said = String::from_utf8_lossy(&output.stderr);
        Err(Error::new(format!("{name} failed: {}", said.trim()))
            .help(format!("mend what {name} reports, then run the command again")))
    }

    /// Runs the program to its end, whatever its exit code. One that stays silent for too long,
    /// or prints too much, is killed.
    pub fn output(mut self) -> Result<Output> {
        let (name, limit) = (self.program.name, stall_limit()?);
        let stdin = if self.input.is_some() { Stdio::piped() } else { Stdio::null() };
        self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = self.spawn()?;
        if let Some((mut pipe, input)) = child.stdin.take().zip(self.input) {
            // A program that does not read it all says why by itself.
            thread::spawn(move || pipe.write_all(&input));
        }
        collect(&mut child, limit).map_err(|error| {
            let _ = child.kill().and_then(|()| child.wait());
            let help = if error.kind() == io::ErrorKind::TimedOut {
                "run the command again, or raise STACKWRIGHT_TIMEOUT"
            } else {
                "check its input"
            };
            Error::new(format!("{name} was stopped: {error}")).help(help)
        })
    }
}

fn collect(child: &mut Child, limit: Duration) -> io::Result<Output> {
    let stalled =
        || io::Error::new(io::ErrorKind::TimedOut, format!("it made no progress for {} s", limit.as_secs_f64()));
    let (sender, receiver) = mpsc::sync_channel(4);
    forward(child.stdout.take(), 0, sender.clone());
    forward(child.stderr.take(), 1, sender);
    let mut streams = [Vec::new(), Vec::new()];
    loop {
        match receiver.recv_timeout(limit) {
            Ok((stream, _)) if streams[stream].len() as u64 > MAX_BYTES => {
                return Err(io::Error::other(format!("its output is over the limit of {MAX_MEBIBYTES} MiB")));
            }
            Ok((stream, bytes)) => streams[stream].extend(bytes),
            Err(RecvTimeoutError::Timeout) => return Err(stalled()),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }

    let (closed, [stdout, stderr]) = (Instant::now(), streams);
    while closed.elapsed() < limit {
        if let Some(status) = child.try_wait()? {
            return Ok(Output { status, stdout, stderr });
        }
        thread::sleep(closed.elapsed().clamp(Duration::from_micros(100), Duration::from_millis(20)));
    }
    Err(stalled())
}

fn forward(pipe: Option<impl Read + Send + 'static>, stream: usize, sender: SyncSender<(usize, Vec<u8>)>) {
    let Some(mut pipe) = pipe else { return };
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            if sender.send((stream, buffer[..length].to_vec())).is_err() {
                break;
            }
        }
    });
}
