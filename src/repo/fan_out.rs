//! Refuses local modules that are reached in more ways than can be followed.

use super::{Directory, Repo};
use crate::error::{Error, Result};
use crate::limits;

pub fn check(repo: &Repo) -> Result<()> {
    repo.directories().try_for_each(|directory| climb(repo, directory, &mut Vec::new(), &mut 0))
}

/// Follows each chain of callers up from `directory`. A cycle ends its chain.
fn climb<'r>(repo: &'r Repo, directory: &'r Directory, chain: &mut Vec<&'r str>, calls: &mut usize) -> Result<()> {
    chain.push(&directory.path);
    for call in repo.callers(directory) {
        *calls += 1;
        let excess = if *calls > limits::CALLS {
            format!("is reached through more than the limit of {} module calls", limits::CALLS)
        } else if chain.contains(&&*call.directory.path) {
            continue;
        } else if chain.len() > limits::NESTING {
            format!("is nested deeper than the limit of {} levels of modules", limits::NESTING)
        } else {
            climb(repo, call.directory, chain, calls)?;
            continue;
        };
        return Err(Error::new(format!("./{} {excess}", chain[0]))
            .at(call.place())
            .help("flatten these modules, or give --path a directory without them"));
    }
    chain.pop();
    Ok(())
}
