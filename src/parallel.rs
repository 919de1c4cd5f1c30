//! Spreads work over the cores, but only when there is enough of it to pay for the threads.

use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

const WORTH_THREADS: usize = 96;

/// The HCL parser recurses, and the deepest input that it allows overflows a default stack.
const STACK_BYTES: usize = 16 << 20;

static POOL: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok());

/// Maps `items` in order.
pub fn map<'a, T: Sync, U: Send>(items: &'a [T], each: impl Fn(&'a T) -> U + Sync + Send) -> Vec<U> {
    match (items.len() >= WORTH_THREADS).then(|| POOL.as_ref()).flatten() {
        Some(pool) => pool.install(|| items.par_iter().map(each).collect()),
        None => items.iter().map(each).collect(),
    }
}

/// Like [`map`]. Of several errors it returns the first in order, so that runs agree.
pub fn try_map<'a, T: Sync, U: Send, E: Send>(
    items: &'a [T],
    each: impl Fn(&'a T) -> Result<U, E> + Sync + Send,
) -> Result<Vec<U>, E> {
    map(items, each).into_iter().collect()
}
