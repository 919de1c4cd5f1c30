//! Checks against real programs. `tests/tools/run` installs them; a missing one fails its test.

#[path = "../support/mod.rs"]
pub mod support;

mod extension;
mod format;
mod kubeconfig;
mod local;
mod recipe;
mod render;
mod starters;

mod state_moves;
mod vendor;
