//! Runs a starter's templates, which can loop for ever, within limits of time and memory.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde::Serialize;

use crate::download::stall_limit;
use crate::error::{Error, Result};
use crate::syntax::template::{Templates, Values, has_markup};

const GLANCE: Duration = Duration::from_millis(20);
const MEMORY_MEBIBYTES: u64 = 512;
const STACK_BYTES: usize = 16 << 20;

pub struct Sandbox(Arc<Templates>);

impl Sandbox {
    pub fn new(templates: Templates) -> Self {
        Self(Arc::new(templates))
    }

    /// Renders a text of `starter.toml`, which errors call `name`.
    pub fn render_text(&self, name: String, text: String, values: &impl Serialize) -> Result<String> {
        if !has_markup(&text) {
            return Ok(text);
        }
        let values = Values::of(values)?;
        self.run(move |templates| templates.render_as(&name, &text, &values))
    }

    /// Tera cannot be interrupted, so a job past a limit is left behind, and ends with the process.
    pub fn run<T: Send + 'static>(&self, job: impl FnOnce(&Templates) -> Result<T> + Send + 'static) -> Result<T> {
        let (templates, (sender, receiver)) = (Arc::clone(&self.0), mpsc::channel());
        let (start, patience, mut baseline) = (Instant::now(), stall_limit()?, None);
        thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || drop(sender.send(job(&templates))))
            .map_err(|error| Error::io("run", "the templates", error))?;
        let limit = loop {
            match receiver.recv_timeout(GLANCE) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Disconnected) => return Err(Error::bug("the template engine failed")),
                Err(_) if start.elapsed() > patience => break format!("{} s", patience.as_secs_f64()),
                Err(_) => {
                    let used = resident_mebibytes().unwrap_or_default();
                    if used > *baseline.get_or_insert(used) + MEMORY_MEBIBYTES {
                        break format!("{MEMORY_MEBIBYTES} MiB of memory");
                    }
                }
            }
        };
        Err(Error::new(format!("the starter's templates ran past the limit of {limit}"))
            .help("look for a runaway loop"))
    }
}

/// Only Linux tells.
fn resident_mebibytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    Some(status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse::<u64>().ok()? >> 10)
}
