//! Generated Terraform files and edits to them. The tool tests use these too.

pub mod document;
pub mod operation;

use std::path::Path;
use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};
use stackwright::change::Draft;
use stackwright::repo::{File, Repo};

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A repository that is only in memory, and its one file.
pub fn draft(text: &str) -> (Draft, Arc<File>) {
    let mut draft = Draft::new(Repo::empty(Path::new(env!("CARGO_TARGET_TMPDIR"))));
    draft.create("main.tf", text.to_owned()).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let file = draft.repo().file("main.tf").unwrap().clone();
    (draft, file)
}
