//! Starters: their questions, the files they render, and the record of both in a repository.

pub mod answer;
pub mod changes;
pub mod form;
pub mod kubestack;
pub mod lists;
pub mod lock;
mod merge;
pub mod question;
pub mod render;
mod sandbox;
pub mod services;
pub mod settings;
pub mod source;
pub mod starter;
pub mod tables;
mod templates;
pub mod tree;
pub mod update;
