//! Credentials for a cluster: fetched or read, named so that they never collide, and stored.

mod access;
mod document;
mod fetch;
mod pick;
mod store;

pub use access::Access;
pub use document::Kubeconfig;
pub use fetch::fetch;
pub use pick::{is_of, pick};
pub use store::{Action, Change, Store};

use crate::stack::Identity;

/// A cluster in one environment.
pub struct Target {
    pub module: String,
    pub identity: Identity,
    /// The AWS profile or Azure subscription of its provider, if the files tell it.
    pub account: Option<String>,
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} in {}", self.module, self.identity.environment)
    }
}
