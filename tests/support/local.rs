//! A project for `local apply`, which leaves no process behind however its test ends.

use std::fs::{self, File};
use std::ops::Deref;
use std::os::unix::fs::PermissionsExt as _;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use super::samples::{NEW, configuration, module};
use super::{Project, Run};

pub const KUBECONFIG: &str = ".stackwright/local/kubeconfig";

/// Keeps its one cluster's name in `~/clusters`, and hands out `~/kubeconfig` as that cluster's.
pub const KIND: &str = r#"
case $1 in
  get) cat ~/clusters 2>/dev/null || true ;;
  create) echo "$4" >~/clusters && if [ -e ~/on-create ]; then . ~/on-create; fi && cp ~/kubeconfig "$6" ;;
  delete) : >~/clusters ;;
esac"#;

/// A repository with the one cluster `main`. Programs in `bin`, beside it, come first on `PATH`.
pub struct Sandbox(Project);

/// A command that runs beside the test, until it ends or this is dropped.
pub struct Background<'a> {
    child: Child,
    sandbox: &'a Sandbox,
}

impl Default for Sandbox {
    fn default() -> Self {
        let provider =
            "provider \"kustomization\" {\n  alias = \"main\"\n  kubeconfig_raw = module.main.kubeconfig\n}\n";
        let project =
            Project::with([("main.tf", module("main", "aws/cluster", NEW, &configuration(&[], &[])) + provider)]);
        fs::create_dir(project.outside("bin")).unwrap();
        Self(project)
    }
}

impl Sandbox {
    /// Puts a shell script in the place of `program`. Each call is noted with its process id.
    pub fn stand_in(&self, program: &str, script: &str) {
        let path = self.outside("bin").join(program);
        fs::write(&path, format!("#!/bin/sh\necho \"$$ $*\" >>~/{program}.calls\n{script}\n")).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// The process id and the arguments of each call of a stand-in.
    pub fn calls(&self, program: &str) -> Vec<(i32, String)> {
        let calls = fs::read_to_string(self.outside(&format!("home/{program}.calls"))).unwrap_or_default();
        let calls = calls.lines().filter_map(|line| line.split_once(' '));
        calls.map(|(id, arguments)| (id.parse().unwrap(), arguments.to_owned())).collect()
    }

    /// How many processes of a stand-in have not ended.
    pub fn running(&self, program: &str) -> usize {
        // SAFETY: signal 0 only asks whether the process exists.
        let exists = |id| unsafe { libc::kill(id, 0) } == 0;
        let is_zombie = |id| fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| stat.contains(") Z "));
        self.calls(program).iter().filter(|(id, _)| exists(*id) && !is_zombie(*id)).count()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.0.command(line);
        command.env("PATH", format!("{}:{}", self.outside("bin").display(), std::env::var("PATH").unwrap()));
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    pub fn spawn(&self, line: &str) -> Background<'_> {
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| File::create(self.outside(name)).unwrap());
        Background { child: self.command(line).stdout(stdout).stderr(stderr).spawn().unwrap(), sandbox: self }
    }
}

impl Deref for Sandbox {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.0
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        let _ = self.command("local destroy").output();
    }
}

impl Background<'_> {
    fn printed(&self, stream: &str) -> String {
        fs::read_to_string(self.sandbox.outside(stream)).unwrap()
    }

    /// Waits until stderr has held `text` that many times.
    #[track_caller]
    pub fn until_said(&mut self, text: &str, times: usize) {
        eventually(|| {
            let (has_ended, said) = (self.child.try_wait().unwrap().is_some(), self.printed("stderr"));
            let is_said = said.matches(text).count() >= times;
            assert!(is_said || !has_ended, "no {text:?} in:\n{}{said}", self.printed("stdout"));
            is_said
        });
    }

    pub fn finish(mut self) -> Run {
        let code = self.child.wait().unwrap().code();
        Run { code, stdout: self.printed("stdout"), stderr: self.printed("stderr") }
    }
}

/// Ends it as `kill -9` does.
impl Drop for Background<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Waits for `condition`. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(180), "it never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}
