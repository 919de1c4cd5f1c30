//! One file for each command: a repository and options in, edits or a report out.
//!
//! An operation neither prints nor prompts, and edits only a [`Draft`](crate::change::Draft).

pub mod catalog;
pub mod check;
pub mod config;
pub mod diff;
pub mod environment;
pub mod extension;
pub mod framework;
pub mod grow;
pub mod kubeconfig;
pub mod list;
pub mod local;
pub mod new;
pub mod remove;
pub mod render;
pub mod starter;
mod terraform;
pub mod upgrade;
