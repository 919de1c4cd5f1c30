//! What speaks Kubernetes' own formats.

pub mod cluster;
pub mod diff;
pub mod kubeconfig;
pub mod local;
pub mod render;
pub mod secrets;
