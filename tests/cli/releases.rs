//! Kubestack's release data: each entry, whole jumps, and the scripts that move state.

mod cases;
mod data;
mod entries;
mod jumps;
mod manifests;
mod providers;
mod repository;
mod scripts;
