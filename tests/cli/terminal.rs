//! Prompts, gates and colours, on a terminal of 80 columns.

use std::fs::File;
use std::io::{Read as _, Write as _};
use std::os::fd::AsRawFd as _;
use std::process::Child;

use crate::support::Project;
use crate::support::samples::{NEW, OLD};
use crate::surroundings;

struct Terminal {
    keyboard: File,
    child: Child,
    shown: Vec<u8>,
    /// How much of `shown` came before the last answer.
    answered: usize,
}

impl Terminal {
    fn run(project: &Project, line: &str) -> Self {
        // The copies close on exec, so other tests' children do not keep the terminal open.
        let [keyboard, screen] = <[File; 2]>::from(surroundings::terminal()).map(|end| end.try_clone().unwrap());
        let size = libc::winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
        // SAFETY: the descriptor is open, and this request reads one `winsize`.
        assert_eq!(unsafe { libc::ioctl(keyboard.as_raw_fd(), libc::TIOCSWINSZ, &raw const size) }, 0);
        let mut command = project.command(line);
        command.env("TERM", "xterm").stdin(screen.try_clone().unwrap()).stdout(screen.try_clone().unwrap());
        Self { keyboard, child: command.stderr(screen).spawn().unwrap(), shown: Vec::new(), answered: 0 }
    }

    /// Whether there was more to read. A program that waits for an answer that never comes fails the test.
    fn read(&mut self) -> bool {
        let mut wait = libc::pollfd { fd: self.keyboard.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: it points to one valid entry.
        if unsafe { libc::poll(&raw mut wait, 1, 60_000) } == 0 {
            self.child.kill().unwrap();
            panic!("stuck after:\n{}", String::from_utf8_lossy(&self.shown));
        }
        let mut buffer = [0; 4096];
        let count = self.keyboard.read(&mut buffer).unwrap_or(0);
        self.shown.extend(&buffer[..count]);
        count > 0
    }

    #[track_caller]
    fn answer(mut self, prompt: &str, typed: &str) -> Self {
        while !String::from_utf8_lossy(&self.shown[self.answered..]).contains(prompt) {
            assert!(self.read(), "no {prompt:?} in:\n{}", String::from_utf8_lossy(&self.shown));
        }
        self.answered = self.shown.len();
        self.keyboard.write_all(format!("{typed}\n").as_bytes()).unwrap();
        self
    }

    /// All that was shown.
    #[track_caller]
    fn exits(mut self, code: i32) -> String {
        while self.read() {}
        let shown = String::from_utf8(self.shown).unwrap();
        assert_eq!(self.child.wait().unwrap().code(), Some(code), "{shown}");
        shown
    }
}

#[track_caller]
fn assert_fits(shown: &str) {
    let plain = anstream::adapter::strip_str(shown).to_string();
    // A prompt redraws its line after a carriage return.
    assert!(plain.split(['\r', '\n']).all(|line| line.chars().count() <= 80), "{plain}");
}

fn before_a_gate() -> Project {
    let project = Project::new();
    let answers = "--base-domain example.com --name-prefix acme --region europe-west1 --project-id acme-infra";
    project.run(&format!("new gke . {answers} --release {OLD}")).ok();
    project
}

#[test]
fn a_gate_is_a_question_whose_default_is_no() {
    const QUESTION: &str = "Accept gke-release-channel? [y/N]";
    let project = before_a_gate();
    for refusal in ["", "n", "yn"] {
        let shown = Terminal::run(&project, "upgrade").answer(QUESTION, refusal).exits(3);
        assert_fits(&shown);
        assert_eq!(shown.matches("gate[gke-release-channel]").count(), 1);
        assert!(!project.read("Dockerfile").contains(NEW));
    }
    Terminal::run(&project, "upgrade").answer(QUESTION, "y").exits(0);
    assert!(project.read("Dockerfile").contains(NEW));
}

#[test]
fn dry_runs_and_json_ask_nothing() {
    let project = before_a_gate();
    for line in ["upgrade --dry-run", "upgrade --json"] {
        assert!(!Terminal::run(&project, line).exits(3).contains("[y/N]"));
    }
}

#[test]
fn new_asks_until_each_answer_is_valid_and_writes_what_flags_would() {
    let asked = Project::new();
    Terminal::run(&asked, "new eks .")
        .answer("AWS region", "eu-west-1")
        .answer("Base domain", "Example Inc")
        .answer("use a DNS name", "example.com")
        .answer("Prefix", "acme")
        .answer("[apps,ops]", "")
        .answer("Pipeline", "jenkins")
        .answer("choose from", "gitlab")
        .exits(0);

    let flagged = Project::new();
    flagged.run("new eks . --region eu-west-1 --base-domain example.com --name-prefix acme --ci gitlab").ok();
    asked.assert_tree(&flagged.tree());
}

#[test]
fn catalog_add_offers_the_services() {
    let project = before_a_gate();
    Terminal::run(&project, "catalog add").answer("Service:", "ngnix").answer("did you mean nginx", "nginx").exits(0);
    project.run("list").ok().says("nginx");
}

#[test]
fn errors_and_tables_fit_and_only_a_terminal_gets_colour() {
    let project = before_a_gate();
    assert_fits(&Terminal::run(&project, "catalog list").exits(0));
    let error = Terminal::run(&project, "upgrade --to v9").exits(2);
    assert_fits(&error);
    assert!(error.contains('\x1b'));
    project.run("upgrade --to v9").exits(2).never_says("\x1b");
}
