//! `upgrade --to next`: the conversion to typed configuration.

mod inheritance;
mod modules;
mod notices;
mod random;
mod refusals;
mod repository;
mod sample;
