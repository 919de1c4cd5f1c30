//! Runs the contenders in turn, each time on the same files, which are already on the disk.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::Result;
use crate::fleet::Files;
use crate::jobs::{Job, Peer};

/// Milliseconds. CPU is user and system time, of child processes too.
pub struct Timing {
    pub wall: f64,
    pub fastest: f64,
    pub slowest: f64,
    pub cpu: f64,
}

pub struct Bench {
    /// Under `target/`, since the system's temporary directory may be in memory.
    scratch: TempDir,
    /// `STACKWRIGHT`, to time an installed binary, or else the one that was just built.
    binary: String,
    from: &'static str,
    to: String,
}

impl Bench {
    pub fn new(from: &'static str) -> Result<Self> {
        let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        fs::write(scratch.path().join(".gitconfig"), "[user]\nname = Bench\nemail = bench@example.com\n")?;
        crate::catalog::write(&scratch.path().join("catalog"))?;
        let binary = std::env::var("STACKWRIGHT").unwrap_or(env!("CARGO_BIN_EXE_stackwright").to_owned());
        let mut bench = Self { scratch, binary, from, to: String::new() };

        let repository = bench.copy(&crate::fleet::one_file_a_module(1))?;
        let listing = bench.command("stackwright list --json", repository.path())?.output()?;
        let listing: serde_json::Value = serde_json::from_slice(&listing.stdout)?;
        bench.to = listing["modules"][0]["newest"].as_str().ok_or("`list` names no newest release")?.to_owned();
        Ok(bench)
    }

    pub fn has(&self, program: &str) -> bool {
        self.time(&format!("command -v {program}"), self.scratch.path()).is_ok()
    }

    /// Our timing, then each peer's, in a git work tree that holds `files`.
    pub fn compare(&self, job: &Job, peers: &[&Peer], files: &Files, runs: usize) -> Result<Vec<Timing>> {
        let lines: Vec<&str> = [job.ours].into_iter().chain(peers.iter().map(|peer| peer.script)).collect();
        let repository = self.copy(files)?;
        let root = repository.path();
        self.time("git init -q --template= && sync", root)?;
        in_turns(lines.len(), runs, |index| {
            job.before.map(|before| self.time(before, root)).transpose()?;
            let sample = self.time(lines[index], root)?;
            if restore(root, files)? != job.writes {
                return Err(
                    format!("`{}` changed {}", lines[index], if job.writes { "nothing" } else { "files" }).into()
                );
            }
            Ok(sample)
        })
    }

    /// The wall and CPU time of one run, which must succeed.
    pub fn time(&self, line: &str, directory: &Path) -> Result<[f64; 2]> {
        let mut command = self.command(line, directory)?;

        let (cpu, start) = (cpu_of_children(), Instant::now());
        let output = command.output()?;
        let sample = [start.elapsed().as_secs_f64() * 1e3, cpu_of_children() - cpu];

        if !output.status.success() {
            return Err(format!("`{line}`: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr)).into());
        }
        Ok(sample)
    }

    pub fn copy(&self, files: &Files) -> Result<TempDir> {
        let repository = tempfile::tempdir_in(&self.scratch)?;
        for (path, text) in files {
            let path = repository.path().join(path);
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(path, text)?;
        }
        // Or the first command that syncs would pay for writing the copy.
        rustix::fs::sync();
        Ok(repository)
    }

    fn command(&self, line: &str, directory: &Path) -> Result<Command> {
        let (program, arguments) = match line.strip_prefix("stackwright ") {
            Some(arguments) => (self.binary.as_str(), shell_words::split(arguments)?),
            None => ("bash", ["-o", "pipefail", "-c", line].map(String::from).to_vec()),
        };
        let mut command = Command::new(program);
        command.args(arguments).current_dir(directory).stdin(Stdio::null());
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).env("HOME", self.scratch.path());
        // The copies lie inside this project's own git repository, which is no part of them.
        command.env("GIT_CEILING_DIRECTORIES", self.scratch.path()).env("FROM", self.from).env("TO", &self.to);
        command.env("STACKWRIGHT_CATALOG", self.scratch.path().join("catalog"));
        Ok(command)
    }
}

/// Takes `runs` samples of each contender, by its index.
pub fn in_turns(contenders: usize, runs: usize, sample: impl Fn(usize) -> Result<[f64; 2]>) -> Result<Vec<Timing>> {
    let mut samples = vec![Vec::new(); contenders];
    // Round 0 warms the caches. Who goes first changes with each round.
    for round in 0..=runs {
        for index in (0..contenders).map(|index| (index + round) % contenders) {
            let sample = sample(index)?;
            samples[index].extend((round > 0).then_some(sample));
        }
    }
    Ok(samples.iter().map(|samples| summary(samples)).collect())
}

/// Puts `root` back to `files`, on the disk, and says whether it differed.
fn restore(root: &Path, files: &Files) -> Result<bool> {
    let mut differed = false;
    let known: HashSet<&str> = files.iter().filter_map(|(path, _)| path.split('/').next()).chain([".git"]).collect();
    let expected: HashSet<PathBuf> = files.iter().map(|(path, _)| root.join(path)).collect();
    let mut entries = WalkDir::new(root).min_depth(1).into_iter();
    while let Some(entry) = entries.next() {
        let (entry, mut is_extra) = (entry?, false);
        if entry.file_type().is_file() && !expected.contains(entry.path()) {
            is_extra = true;
            fs::remove_file(entry.path())?;
        } else if entry.file_name() == ".git" {
            entries.skip_current_dir();
        } else if entry.depth() == 1 && !known.contains(&*entry.file_name().to_string_lossy()) {
            is_extra = entry.file_name() != ".stackwright";
            entries.skip_current_dir();
            fs::remove_dir_all(entry.path())?;
        }
        differed |= is_extra;
    }
    for (path, text) in
        files.iter().filter(|(path, text)| !fs::read(root.join(path)).is_ok_and(|it| it == text.as_bytes()))
    {
        differed = true;
        fs::write(root.join(path), text)?;
    }
    rustix::fs::sync();
    Ok(differed)
}

fn summary(samples: &[[f64; 2]]) -> Timing {
    let [wall, cpu] = [0, 1].map(|column| {
        let mut values: Vec<f64> = samples.iter().map(|sample| sample[column]).collect();
        values.sort_by(f64::total_cmp);
        values
    });
    let median = |values: &[f64]| values[(values.len() - 1) / 2].midpoint(values[values.len() / 2]);
    Timing { wall: median(&wall), fastest: wall[0], slowest: wall[wall.len() - 1], cpu: median(&cpu) }
}

/// What the child processes that have ended so far have used, in milliseconds.
fn cpu_of_children() -> f64 {
    // SAFETY: `rusage` is plain integers, and `getrusage` only writes to it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 * 1e3 + time.tv_usec as f64 / 1e3).sum()
}
