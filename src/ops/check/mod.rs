//! `check`: finds what Terraform finds late or never.

mod keys;
mod pins;
mod services;
mod wiring;

use serde::Serialize;

use crate::change::Draft;
use crate::error::{Error, Place, Result};
use crate::repo::{Located, Repo};
use crate::scaffold::settings::Settings;
use crate::stack::{self, Kind, Stack};
use crate::syntax::ast::Expr;
use crate::upgrade::Pins;

/// The kinds of finding, by the ids that people see and switch off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    UnknownKey,
    RetiredKey,
    MissingKey,
    MissingEnvironment,
    MixedReleases,
    ImageMismatch,
    BranchPin,
    PrereleasePin,
    IncompatibleService,
    ServiceDependsOn,
    SecretReference,
    DuplicateCluster,
    MissingProvider,
}

impl Rule {
    const IDS: [(Self, &str); 13] = [
        (Self::UnknownKey, "unknown-key"),
        (Self::RetiredKey, "retired-key"),
        (Self::MissingKey, "missing-key"),
        (Self::MissingEnvironment, "missing-environment"),
        (Self::MixedReleases, "mixed-releases"),
        (Self::ImageMismatch, "image-mismatch"),
        (Self::BranchPin, "branch-pin"),
        (Self::PrereleasePin, "prerelease-pin"),
        (Self::IncompatibleService, "incompatible-service"),
        (Self::ServiceDependsOn, "service-depends-on"),
        (Self::SecretReference, "secret-reference"),
        (Self::DuplicateCluster, "duplicate-cluster"),
        (Self::MissingProvider, "missing-provider"),
    ];

    pub fn id(self) -> &'static str {
        Self::IDS[self as usize].1
    }

    fn finding(self, place: Place, text: impl Into<String>, fix: impl Into<String>) -> Finding {
        Finding { id: self.id(), file: place.file.clone(), line: place.line, text: text.into(), fix: fix.into(), place }
    }
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Finding {
    pub id: &'static str,
    pub file: String,
    pub line: usize,
    pub text: String,
    pub fix: String,
    #[serde(skip)]
    pub place: Place,
}

/// Everything that is wrong in `repo` and not switched off, by file and line.
pub fn run(repo: &Repo) -> Result<Vec<Finding>> {
    let ignored = Settings::read(repo.root())?.check.ignore;
    let ids = Rule::IDS.map(|(_, id)| id);
    if let Some(unknown) = ignored.iter().find(|id| !ids.contains(&id.as_str())) {
        return Err(Error::unknown("finding that stackwright.toml could ignore", unknown, ids));
    }

    // Finding the images loads their files, though nothing is edited.
    let mut draft = Draft::new(repo.clone());
    let pins = Pins::find(&mut draft, stack::kubestack()?)?;
    let stack = Stack::read(draft.repo())?;
    if pins.is_empty() && stack.modules.iter().all(|module| module.kind == Kind::Custom) {
        return Err(stack.empty());
    }

    let mut findings = keys::check(&stack)?;
    findings.extend(pins::check(&stack, &pins)?);
    findings.extend(services::check(&stack)?);
    findings.extend(wiring::check(&stack));
    findings.retain(|finding| !ignored.iter().any(|id| id == finding.id));
    findings.sort_by(|a, b| (&a.file, a.line, a.id, &a.text).cmp(&(&b.file, b.line, b.id, &b.text)));
    findings.dedup();
    Ok(findings)
}

fn place_of(repo: &Repo, expr: Located<Expr>) -> Place {
    repo.place(expr.file, &expr.node.span)
}
