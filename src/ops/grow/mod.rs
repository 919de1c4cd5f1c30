//! Clusters and node pools that come and go after the first day.

pub(super) mod image;
pub(super) mod providers;
