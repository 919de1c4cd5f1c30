//! Clusters and node pools that come and go after the first day.

mod cluster;
pub(super) mod image;
mod model;
mod pool;
pub(super) mod providers;
mod twin;

pub use cluster::{ClusterOptions, add_cluster};
pub use pool::{PoolOptions, add_pool};

use crate::stack::facts::Nodes;

/// What a person has asked of the nodes. The rest has defaults.
#[derive(Default)]
pub struct NodeOptions {
    pub machine_type: Option<String>,
    pub min: Option<u32>,
    pub max: Option<u32>,
    pub zones: Vec<String>,
}

impl NodeOptions {
    fn or(&self, defaults: &Nodes) -> Nodes {
        Nodes {
            machine_type: self.machine_type.as_ref().unwrap_or(&defaults.machine_type).clone(),
            min: self.min.unwrap_or(defaults.min),
            max: self.max.unwrap_or(defaults.max),
        }
    }
}
