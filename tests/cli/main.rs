//! The binary, run on real directories: a tree before, a command, a tree after.

#[path = "../support/mod.rs"]
pub mod support;

mod catalog;
mod check;
mod config;
mod docs;
mod environment;
mod extension;
mod frameworks;
mod grow;
mod help;
mod hostile;
mod kbst;
mod kubeconfig;
mod limits;
mod list;
mod local;
mod new;
mod next;
mod releases;
mod render;
mod starters;
mod surroundings;
mod terminal;
mod undo;
mod upgrade;
mod writer;
