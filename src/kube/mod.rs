//! What speaks Kubernetes' own formats.

pub mod diff;
pub mod kubeconfig;
pub mod render;
pub mod secrets;
