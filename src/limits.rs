//! The sizes past which input is refused.

/// Bytes in one source file.
pub const FILE_BYTES: u64 = 16 << 20;

/// Files under the root, not counting directories that are skipped.
pub const FILES: usize = 200_000;

/// Bytes in all the files of a starter.
pub const TREE_BYTES: u64 = 256 << 20;

/// Levels of nesting, in an expression or a chain of references.
pub const NESTING: usize = 64;

/// Calls on all the ways by which one local module is reached.
pub const CALLS: usize = 100_000;
