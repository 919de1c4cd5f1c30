//! What a repository allows of Terraform and the provider, and so of a service's releases.

use std::fmt;

use super::Release;
use crate::syntax::constraint::Constraint;

/// A program that a release needs in certain versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Terraform,
    Provider,
}

/// One thing in a repository that narrows the versions of a tool.
#[derive(Clone, Debug)]
pub struct Limit {
    pub tool: Tool,
    pub allowed: Constraint,
    /// Follows "but", as in `versions.tf:2 asks for ~> 1.1.0`.
    pub reason: String,
    /// What a person can do about it.
    pub remedy: &'static str,
    /// A firm limit rules a release out. Any other only steers the choice, since one more
    /// ordinary step lifts it.
    pub is_firm: bool,
}

impl Limit {
    pub fn admits(&self, release: &Release) -> bool {
        release.needs(self.tool).intersection(&self.allowed).is_some()
    }

    /// Why this does not admit `release` of `service`.
    pub fn objection(&self, service: &str, release: &Release) -> String {
        let Self { tool, reason, .. } = self;
        format!("{service} {} needs {tool} {}, but {reason}", release.version, release.needs(*tool))
    }
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Terraform => "Terraform",
            Self::Provider => "the kustomization provider",
        })
    }
}
