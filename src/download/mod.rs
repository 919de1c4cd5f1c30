//! Reading what lies outside a repository: URLs, files, and the cache that keeps them.

pub mod archive;
mod cache;
mod git;
mod http;
mod location;
mod program;

use std::io::{self, Read};
use std::time::Duration;

pub use cache::Cache;
pub use git::{Fetched, GitSource};
pub use location::Location;
pub use program::{Invocation, Program};

use crate::error::{Error, Result};

const MAX_MEBIBYTES: u64 = 256;
const MAX_BYTES: u64 = MAX_MEBIBYTES << 20;
const DEFAULT_STALL_LIMIT: Duration = Duration::from_secs(60);

/// How long a connection or a program may go without progress: `STACKWRIGHT_TIMEOUT` seconds, or a minute.
pub fn stall_limit() -> Result<Duration> {
    let Some(setting) = std::env::var_os("STACKWRIGHT_TIMEOUT").filter(|text| !text.is_empty()) else {
        return Ok(DEFAULT_STALL_LIMIT);
    };
    let setting = setting.to_string_lossy();
    match setting.parse::<f64>() {
        Ok(seconds) if (0.001..=86_400.0).contains(&seconds) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err(Error::new(format!("STACKWRIGHT_TIMEOUT is `{setting}`, which is not a time limit"))
            .help("set it to a number of seconds above 0 and up to 86400, or unset it")),
    }
}

/// Reads to the end, refusing a source that announces or delivers more than the size limit.
fn read_limited(source: impl Read, announced: Option<u64>) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is over the limit of {MAX_MEBIBYTES} MiB"));
    if announced.is_some_and(|length| length > MAX_BYTES) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    if source.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(too_large());
    }
    Ok(bytes)
}
