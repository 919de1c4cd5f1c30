//! Scaffolds a Terraform repository for Kubernetes clusters and keeps it upgradeable.
//!
//! Data flows one way: read, plan, check, write, report. Each module uses only those listed
//! after it.

pub mod cli;

pub mod ops;

pub mod kube;

pub mod vendor;

pub mod scaffold;

pub mod stack;

pub mod upgrade;

pub mod catalog;

pub mod download;

pub mod config;

pub mod change;

pub mod repo;

pub mod syntax;

pub mod embedded;
pub mod error;
pub mod limits;
pub mod note;
pub mod parallel;
pub mod system;
