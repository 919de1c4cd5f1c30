//! What the modules of one stack have in common, for the templates that write another.

use serde::Serialize;

use crate::error::{Error, Result};
use crate::stack::Environments;
use crate::syntax::source::Source;
use crate::syntax::span_of;
use crate::syntax::version::Version;
use crate::upgrade::{Framework, Release};

/// The first release that the templates fit.
pub const OLDEST_RELEASE: &str = "v0.18.1-beta.0";

pub fn is_too_old(version: &Version) -> bool {
    Version::parse(OLDEST_RELEASE).is_some_and(|oldest| *version < oldest)
}

#[derive(Serialize)]
pub struct Form {
    /// What stands before a module's path in its source, and what after.
    origin: String,
    query: String,
    /// Whether modules take typed configuration.
    pub is_typed: bool,
    /// The base environment and the others, as keys in HCL.
    base: String,
    heirs: Vec<String>,
    /// The expression that names the base, unless that is the default one.
    base_key: Option<String>,
}

impl Form {
    /// With sources in their shortest spelling.
    pub fn new(framework: &Framework, release: &Release, environments: &Environments) -> Result<Self> {
        let incomplete = || Error::bug("Kubestack's data names no module or no inheritance");
        let Environments { names, base } = environments;
        Ok(Self {
            origin: format!("{}//", framework.addresses().next().ok_or_else(incomplete)?),
            query: format!("?ref={}", release.reference()),
            is_typed: framework.is_converted_at(&release.version),
            base: Environments::key(base),
            heirs: names.iter().filter(|name| *name != base).map(|name| Environments::key(name)).collect(),
            base_key: (*base != framework.inheritance_at(None).ok_or_else(incomplete)?.base)
                .then(|| Environments::expression(base)),
        })
    }

    /// With sources spelt as `source` is, but for its path.
    pub fn spelt_like(self, source: &str) -> Self {
        let path = span_of(source, Source::parse(source).path);
        Self { origin: source[..path.start].to_owned(), query: source[path.end..].to_owned(), ..self }
    }
}
