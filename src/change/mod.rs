//! Changes to a repository: drafted in memory, shown as a diff, and written all or nothing.
//!
//! This is the only code that writes to a repository.

mod diff;
mod draft;
mod plan;
mod removal;
mod writer;

pub use diff::hunks;
pub use draft::{Draft, Edit};
pub use plan::{Action, Change, Plan};
pub use removal::Removal;
pub use writer::{FirstCommit, GitState, Recovery, Undo, Writer, require_vacant, state_directory};
