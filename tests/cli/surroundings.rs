//! What goes on around a run: a reader that leaves, Ctrl-C, a bare machine, and git's other layouts.

use std::fs::{self, File};
use std::io::{self, Read as _, Write as _};
use std::os::fd::{AsRawFd as _, FromRawFd as _};
use std::os::unix::process::ExitStatusExt as _;
use std::ptr::null_mut;

use crate::support::samples::{NEW, OLD};
use crate::support::{Project, Run, grown};
use crate::writer::fault::Paused;
use crate::writer::{cluster, outdated, upgraded};

const HIDE_CURSOR: &str = "\x1b[?25l";
const SHOW_CURSOR: &str = "\x1b[?25h";

#[test]
fn a_closed_pipe_ends_no_command_early_or_loudly() {
    let project = outdated();
    for line in ["--help", "list", "list --json", "catalog list", "completions bash", "upgrade --dry-run", "upgrade"] {
        let (_, closed) = io::pipe().unwrap();
        Run::of(project.command(line).stdout(closed.try_clone().unwrap()).stderr(closed)).ok();
    }
    project.assert_tree(&upgraded().tree());
}

/// The two ends of a terminal: the person's, and the program's.
pub fn terminal() -> (File, File) {
    let (mut person, mut program) = (0, 0);
    // SAFETY: `openpty` fills in two descriptors that nothing else owns, and takes null for the rest.
    unsafe {
        assert_eq!(libc::openpty(&mut person, &mut program, null_mut(), null_mut(), null_mut()), 0);
        (File::from_raw_fd(person), File::from_raw_fd(program))
    }
}

fn reads_keys(terminal: &File) -> bool {
    // SAFETY: the settings are plain numbers, and the descriptor is open.
    unsafe {
        let mut settings: libc::termios = std::mem::zeroed();
        assert_eq!(libc::tcgetattr(terminal.as_raw_fd(), &mut settings), 0);
        settings.c_lflag & libc::ISIG == 0
    }
}

fn read_until(terminal: &mut File, end: &str) {
    let mut seen = Vec::new();
    while !seen.ends_with(end.as_bytes()) {
        let mut byte = [0];
        terminal.read_exact(&mut byte).unwrap_or_else(|_| panic!("no {end:?} in {}", seen.escape_ascii()));
        seen.extend(byte);
    }
}

#[test]
fn ctrl_c_at_a_prompt_gives_the_cursor_back_and_writes_nothing() {
    let project = grown::eks(NEW);
    project.run("add cluster eks acme us-east-2").ok();
    let before = project.tree();
    for line in ["kubeconfig --from none", "remove eks_acme_us-east-2"] {
        let (mut person, program) = terminal();
        let mut command = project.command(line);
        let mut child =
            command.env("TERM", "xterm").stdin(program.try_clone().unwrap()).stderr(program).spawn().unwrap();
        drop(command);
        read_until(&mut person, HIDE_CURSOR);
        // Until the prompt reads keys, the terminal would swallow this one.
        while !reads_keys(&person) {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        person.write_all(b"\x03").unwrap();
        read_until(&mut person, SHOW_CURSOR);
        assert!(!child.wait().unwrap().success());
        project.assert_tree(&before);
    }
}

#[test]
fn after_ctrl_c_during_a_write_the_next_command_recovers() {
    let (old, new) = (outdated().tree(), upgraded().tree());
    let mut recoveries = 0;
    for step in 1.. {
        let project = outdated();
        let Some(paused) = Paused::at(&project, "upgrade", step) else { break };
        assert_eq!(paused.interrupt().signal(), Some(libc::SIGINT));
        recoveries += usize::from(project.run("list").ok().stderr.contains("Recovered"));
        assert!([&old, &new].contains(&&project.tree()), "step {step}");
    }
    assert!(recoveries > 0);
}

#[test]
fn no_command_that_edits_needs_a_home_directory_or_git() {
    let project = Project::new();
    let new = format!("new eks . --base-domain e.com --name-prefix a --region eu-west-1 --release {OLD}");
    for line in [&new, "catalog add nginx", &format!("upgrade --to {NEW}"), "add env stage", "check", "undo"] {
        let mut command = project.command(line);
        let nowhere = project.outside("nowhere");
        Run::of(command.env("PATH", &nowhere).env("HOME", &nowhere).env_remove("STACKWRIGHT_CACHE")).ok();
        assert!(!nowhere.exists());
    }
    Run::of(project.command("list").env_clear()).ok().says(NEW);
}

#[test]
fn a_linked_worktree_is_upgraded_without_the_main_one() {
    let project = outdated();
    let before = project.commit().tree();
    project.tool("git worktree add -q ../linked");
    project.run("upgrade --path ../linked").ok();
    project.assert_tree(&before);
    assert_eq!(crate::support::tree(&project.outside("linked")), upgraded().tree());
    project.tool("git -C ../linked status --porcelain").never_says(".stackwright");
}

#[test]
fn a_submodule_is_upgraded_only_when_it_is_the_path() {
    let (project, inner) = (Project::with([("own.tf", cluster("own"))]), outdated());
    let before = inner.commit().tree();
    project
        .commit()
        .tool(&format!("git -c protocol.file.allow=always submodule add -q {} sub", inner.root().display()));
    project.run("upgrade").ok();
    assert_eq!(crate::support::tree(&project.path("sub")), before);
    project.run("upgrade --path sub").ok();
    assert_eq!(crate::support::tree(&project.path("sub")), upgraded().tree());
    assert!(fs::metadata(project.path("sub/.git")).unwrap().is_file());
}
