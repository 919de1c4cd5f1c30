//! Moves a repository from one release of a framework to another.
//!
//! The engine knows no framework. It reads one as data ([`Framework`]), finds the [`Pins`] that
//! select a release, and walks the releases in order: patches edit, notes tell, gates stop.

mod bounds;
mod compare;
mod condition;
mod convert;
mod dormant;
mod draft;
mod entry;
mod framework;
mod lint;
mod patch;
mod pins;
mod report;
mod run;
mod selector;
mod services;
mod step;
mod subject;
mod texts;
mod verify;

pub use bounds::require as require_providers;
pub use compare::{changed_blocks, read_by_functions};
pub use convert::{Key, KeyType, Table};
pub use draft::release_file as draft_release;
pub use entry::ProviderBound;
pub use framework::{Framework, Release};
pub use lint::check_templates;
pub use pins::{ImagePin, ModulePin, Pins, SkipReason, Skipped, pipelines};
pub use report::{Applied, Gate, GateKind, Report};
pub use run::{Request, all_accepted, upgrade};
