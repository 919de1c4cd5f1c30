//! Runs the binary on real directories, with home, cache and git identity fixed.

pub mod clouds;
pub mod example;
pub mod grown;
pub mod local;
pub mod manual;
pub mod rendering;
pub mod samples;
pub mod server;
pub mod state_moves;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;
use walkdir::WalkDir;

/// Every file's bytes by path, without `.git` and `.stackwright`. A link is `-> target`.
pub type Tree = BTreeMap<String, Vec<u8>>;

/// A directory to run commands in, with a home directory beside it.
pub struct Project {
    temp: TempDir,
}

impl Default for Project {
    fn default() -> Self {
        Self::new()
    }
}

impl Project {
    pub fn new() -> Self {
        let project = Self { temp: tempfile::tempdir().unwrap() };
        fs::create_dir(project.root()).unwrap();
        fs::create_dir(project.outside("home")).unwrap();
        fs::write(project.outside("home/.gitconfig"), "[user]\nname = Test\nemail = test@example.com\n").unwrap();
        project
    }

    pub fn with<P: AsRef<str>, C: AsRef<[u8]>>(files: impl IntoIterator<Item = (P, C)>) -> Self {
        let project = Self::new();
        for (path, content) in files {
            project.write(path.as_ref(), content);
        }
        project
    }

    pub fn root(&self) -> PathBuf {
        self.outside("project")
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    /// A path beside the project, such as `home` or `cache`.
    pub fn outside(&self, path: &str) -> PathBuf {
        self.temp.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn tree(&self) -> Tree {
        tree(&self.root())
    }

    /// Asserts that the files are exactly `expected`, and shows the first that differs as text.
    #[track_caller]
    pub fn assert_tree(&self, expected: &Tree) {
        let actual = self.tree();
        assert_eq!(actual.keys().collect::<Vec<_>>(), expected.keys().collect::<Vec<_>>());
        for (path, bytes) in expected {
            assert_eq!(String::from_utf8_lossy(&actual[path]), String::from_utf8_lossy(bytes), "{path}");
            assert_eq!(actual[path], *bytes, "{path}");
        }
    }

    /// `program`, to be run in the project with nothing of this machine's environment but `PATH`.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.root()).env_clear().stdin(Stdio::null());
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.outside("home"));
        command.env("STACKWRIGHT_CACHE", self.outside("cache")).env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    /// The binary with the arguments of `line`, split as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_stackwright"));
        command.args(shell_words::split(line).unwrap());
        command
    }

    /// A bash script that ends at its first failure, with the binary and `bin` beside the project on its `PATH`.
    pub fn shell(&self, script: &str) -> Command {
        let ours = [Path::new(env!("CARGO_BIN_EXE_stackwright")).parent().unwrap().to_owned(), self.outside("bin")];
        let inherited = std::env::var_os("PATH").unwrap();
        let path = std::env::join_paths(ours.into_iter().chain(std::env::split_paths(&inherited))).unwrap();
        let mut command = self.program("bash");
        command.args(["-e", "-c", script]).env("PATH", path);
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    /// Runs a command that must fail with exit code 2, say `message`, and change nothing.
    #[track_caller]
    pub fn refuses(&self, line: &str, message: &str) -> Run {
        let before = self.tree();
        let run = self.run(line).exits(2).says(message);
        self.assert_tree(&before);
        run
    }

    /// Runs another program, which must succeed.
    #[track_caller]
    pub fn tool(&self, line: &str) -> Run {
        let words = shell_words::split(line).unwrap();
        Run::of(self.program(&words[0]).args(&words[1..])).ok()
    }

    /// Makes the project a git repository with everything committed.
    pub fn commit(&self) -> &Self {
        self.tool("git init -q -b main");
        self.tool("git add -A");
        self.tool("git commit -q --allow-empty -m state");
        self
    }
}

pub fn tree(root: &Path) -> Tree {
    let entries =
        WalkDir::new(root).into_iter().filter_entry(|it| it.file_name() != ".git" && it.file_name() != ".stackwright");
    let files = entries.map(Result::unwrap).filter(|entry| !entry.file_type().is_dir()).map(|entry| {
        let content = match fs::read_link(entry.path()) {
            Ok(target) => format!("-> {}", target.display()).into_bytes(),
            Err(_) => fs::read(entry.path()).unwrap(),
        };
        (entry.path().strip_prefix(root).unwrap().to_string_lossy().into_owned(), content)
    });
    files.collect()
}

/// A finished process.
#[derive(Debug)]
pub struct Run {
    /// None if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!stderr.contains("panicked at"), "{stderr}");
        Self { code: output.status.code(), stdout, stderr }
    }
}

impl Run {
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program())).into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// Asserts that stdout or stderr holds `text`, however its lines are wrapped.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.holds(text), "no {text:?} in:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.holds(text), "{text:?} in:\n{}{}", self.stdout, self.stderr);
        self
    }

    fn holds(&self, text: &str) -> bool {
        let unwrapped = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        [&self.stdout, &self.stderr].iter().any(|output| unwrapped(output).contains(&unwrapped(text)))
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{}{}", self.stdout, self.stderr))
    }

    /// The `id` of each item in the JSON list `key`, such as `gates` or `notes`.
    #[track_caller]
    pub fn ids(&self, key: &str) -> Vec<String> {
        self.json()[key].as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap().to_owned()).collect()
    }
}
