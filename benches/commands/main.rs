//! Times whole commands on generated repositories, beside other ways to do the job.
//!
//! `cargo bench` runs everything. Arguments choose: `cargo bench -- upgrade 500 runs=21` names a
//! job, a size and the number of runs, and the name of a shape works the same way. `render` needs
//! kustomize on `PATH`; any other peer takes part where it is there.

mod catalog;
mod fleet;
mod jobs;
mod measure;
mod shapes;
mod starters;

use std::error::Error;
use std::process::ExitCode;

use self::fleet::RELEASE;
use self::jobs::JOBS;
use self::measure::Timing;
use self::shapes::SHAPES;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const RUNS: usize = 9;

const SIZES: &[usize] = &[1, 50, 500, 5000];

/// The words of the command line.
struct Choice {
    words: Vec<String>,
    runs: usize,
}

impl Choice {
    fn read() -> Result<Self> {
        let jobs = job_names().into_iter().map(str::to_owned);
        let known: Vec<String> = jobs.chain(SHAPES.iter().map(|shape| shape.name.to_owned())).collect();
        let mut choice = Self { words: Vec::new(), runs: RUNS };
        for word in std::env::args().skip(1).filter(|word| word != "--bench") {
            match word.strip_prefix("runs=").map(str::parse) {
                Some(Ok(runs @ 1..)) => choice.runs = runs,
                None if known.contains(&word) || matches!(word.parse::<usize>(), Ok(1..)) => choice.words.push(word),
                _ => return Err(format!("{word:?} is not a size, runs=N, or one of {}", known.join(", ")).into()),
            }
        }
        Ok(choice)
    }

    /// Those of `all` that are named, or all of them if none is.
    fn among<'a, T>(&self, all: &'a [T], name: impl Fn(&T) -> &str) -> Vec<&'a T> {
        let named: Vec<&T> = all.iter().filter(|it| self.words.iter().any(|word| word == name(it))).collect();
        if named.is_empty() { all.iter().collect() } else { named }
    }

    fn sizes(&self, all: &[usize]) -> Vec<usize> {
        let named: Vec<usize> = self.words.iter().filter_map(|word| word.parse().ok()).collect();
        if named.is_empty() { all.to_vec() } else { named }
    }
}

fn main() -> ExitCode {
    // `cargo test --all-targets` runs this too, on a debug build and without the flag.
    if !std::env::args().any(|word| word == "--bench") {
        return ExitCode::SUCCESS;
    }
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result<()> {
    let choice = Choice::read()?;
    let bench = measure::Bench::new(RELEASE)?;
    println!("Medians of {} runs, in milliseconds. A ratio below 1 means that stackwright is quicker.\n", choice.runs);
    println!("| Job | Shape | Clusters | Files | Tool | Wall | Range | CPU | Wall ratio | CPU ratio |");
    println!("| --- | --- | ---: | ---: | --- | ---: | ---: | ---: | ---: | ---: |");
    let names = job_names();
    let chosen = choice.among(&names, |name| name);
    for job in JOBS.iter().filter(|job| chosen.contains(&&job.name)) {
        for shape in choice.among(SHAPES, |shape| shape.name) {
            for clusters in choice.sizes(SIZES).into_iter().filter(|size| *size <= job.largest) {
                let files = (shape.files)(clusters);
                let peers: Vec<_> = job.peers.iter().filter(|peer| bench.has(peer.program)).collect();
                let timings = bench.compare(job, &peers, &files, choice.runs)?;
                let tools = ["stackwright"].into_iter().chain(peers.iter().map(|peer| peer.name));
                for (index, (tool, timing)) in tools.zip(&timings).enumerate() {
                    let figures = figures(timing, (index > 0).then(|| &timings[0]));
                    println!("| {} | {} | {clusters} | {} | {tool} | {figures} |", job.name, shape.name, files.len());
                }
            }
        }
    }
    for job in starters::JOBS.iter().filter(|job| chosen.contains(job)) {
        let tools = starters::tools(&bench);
        for size in choice.sizes(starters::SIZES) {
            let timings = starters::compare(&bench, job, &tools, size, choice.runs)?;
            for (index, (tool, timing)) in tools.iter().zip(&timings).enumerate() {
                let figures = figures(timing, (index > 0).then(|| &timings[0]));
                println!("| {job} | template | | {size} | {} | {figures} |", tool.name);
            }
        }
    }
    Ok(())
}

fn job_names() -> Vec<&'static str> {
    JOBS.iter().map(|job| job.name).chain(starters::JOBS.iter().copied()).collect()
}

/// The cells for `timing`, and on a peer's row how `ours` compares.
fn figures(timing: &Timing, ours: Option<&Timing>) -> String {
    let Timing { wall, fastest, slowest, cpu } = timing;
    let ratios = ours.map_or("|".to_owned(), |ours| format!("{:.3} | {:.3}", ours.wall / wall, ours.cpu / cpu));
    format!("{wall:.1} | {fastest:.1}-{slowest:.1} | {cpu:.1} | {ratios}")
}
