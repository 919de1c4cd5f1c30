//! What speaks Kubernetes' own formats.

pub mod diff;
pub mod render;
pub mod secrets;
