//! Breaks a run of the binary at one of the writer's steps.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, ExitStatus, Stdio};
use std::time::Duration;
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Project, Run};

/// Runs `line` with `faults`, such as `3:error`.
pub fn run(project: &Project, line: &str, faults: &str) -> Run {
    Run::of(project.command(line).env("STACKWRIGHT_FAULT", faults))
}

/// Runs `line` where the system refuses to write past a file's first two blocks.
pub fn run_with_little_space(project: &Project, line: &str) -> Run {
    let script = format!("trap '' XFSZ; ulimit -f 2; exec \"$0\" {line}");
    Run::of(project.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_stackwright")]))
}

/// How many steps `line` takes in a project that `prepare` makes.
pub fn count_steps(prepare: impl Fn() -> Project, line: &str) -> usize {
    (1..).take_while(|step| Paused::at(&prepare(), line, *step).is_some()).count()
}

/// A run that waits at a step. Dropping it sends `SIGKILL`.
pub struct Paused {
    child: Option<Child>,
    marker: PathBuf,
}

impl Paused {
    /// None if the run ends without coming to `step`.
    pub fn at(project: &Project, line: &str, step: usize) -> Option<Self> {
        Self::after(project, line, "", step)
    }

    /// Like [`Self::at`], with `faults` on the way.
    pub fn after(project: &Project, line: &str, faults: &str, step: usize) -> Option<Self> {
        let marker = project.outside("paused");
        let mut command = project.command(line);
        command.env("STACKWRIGHT_FAULT", format!("{faults},{step}:pause")).env("STACKWRIGHT_PAUSED", &marker);
        // A shell starts a background job, and so perhaps these tests, with Ctrl-C ignored.
        // SAFETY: `signal` is async-signal-safe.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                Ok(())
            })
        };
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut paused = Self { child: Some(child), marker };
        while !paused.marker.exists() {
            if paused.child.as_mut()?.try_wait().unwrap().is_some() {
                return None;
            }
            thread::sleep(Duration::from_millis(1));
        }
        Some(paused)
    }

    pub fn resume(mut self) -> Run {
        fs::remove_file(&self.marker).unwrap();
        self.child.take().unwrap().wait_with_output().unwrap().into()
    }

    /// Sends what Ctrl-C does.
    pub fn interrupt(mut self) -> ExitStatus {
        let mut child = self.child.take().unwrap();
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        child.wait().unwrap()
    }

    pub fn kill(self) {
        drop(self);
    }
}

impl Drop for Paused {
    fn drop(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.kill().unwrap();
            child.wait().unwrap();
            let _ = fs::remove_file(&self.marker);
        }
    }
}
