//! Starters: their questions, the files they render, and the record of both in a repository.

pub mod answer;
pub mod form;
pub mod kubestack;
pub mod lock;
mod merge;
pub mod question;
pub mod services;
pub mod settings;
pub mod starter;
pub mod tables;
mod templates;
pub mod update;
