//! What a release file holds: patches, notes, gates, stops and provider bounds.

use serde::Deserialize;

use super::condition::Condition;
use super::selector::{Modules, OneOrMany, Selector};
use crate::syntax::constraint::Constraint;
use crate::syntax::{Dialect, Document, literal};

/// A note, a gate or a stop.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Notice {
    pub id: String,
    #[serde(default)]
    pub module: Modules,
    pub when: Option<Condition>,
    pub text: String,
    /// For a gate: no edit can be right, so there is nothing to accept.
    #[serde(default)]
    pub refuse: bool,
}

/// The versions of a provider that a release works with.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProviderBound {
    pub name: String,
    source: Option<String>,
    #[serde(default)]
    pub(super) module: Modules,
    pub(super) when: Option<Condition>,
    pub version: Constraint,
    /// Enforced only by an upgrade that crosses this release, and not from here on.
    #[serde(default)]
    pub(super) once: bool,
}

impl ProviderBound {
    pub fn source(&self) -> String {
        self.source.clone().unwrap_or_else(|| format!("hashicorp/{}", self.name))
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "WrittenPatch")]
pub struct Patch {
    pub id: String,
    pub why: String,
    pub module: Modules,
    pub when: Option<Condition>,
    /// The operation is made at each in turn.
    pub at: Vec<Selector>,
    pub op: Operation,
}

#[derive(Clone, Debug)]
pub enum Operation {
    /// Gives a key another name, or with several keys, moves it down into an object.
    Rename {
        to: Selector,
    },
    Remove,
    Set(NewValue),
    /// Writes the value where none is in effect.
    Preserve(NewValue),
}

#[derive(Clone, Debug)]
pub struct NewValue {
    /// As HCL.
    pub expression: String,
    /// The same as data, unless it was given as an expression.
    pub value: Option<serde_json::Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenPatch {
    id: String,
    why: String,
    #[serde(default)]
    module: Modules,
    when: Option<Condition>,
    op: OperationName,
    at: OneOrMany<Selector>,
    to: Option<Selector>,
    value: Option<serde_json::Value>,
    expression: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum OperationName {
    Rename,
    Remove,
    Set,
    Preserve,
}

impl TryFrom<WrittenPatch> for Patch {
    type Error = String;

    fn try_from(written: WrittenPatch) -> Result<Self, String> {
        let WrittenPatch { id, why, module, when, op, at, to, value, expression } = written;
        let new = match (value, expression) {
            (Some(_), Some(_)) => return Err(format!("patch {id} has both `value` and `expression`")),
            (Some(value), None) => Some(NewValue { expression: literal::value(&value), value: Some(value) }),
            (None, Some(expression)) => {
                let expression = expression.trim().to_owned();
                Document::parse(Dialect::Hcl, literal::entry("x", &expression))
                    .map_err(|(error, _)| format!("the expression of patch {id} is not HCL: {}", error.message))?;
                Some(NewValue { expression, value: None })
            }
            (None, None) => None,
        };
        let op = match (op, to, new) {
            (OperationName::Rename, Some(to), None) if to.up_to_wildcard().is_none() => Operation::Rename { to },
            (OperationName::Remove, None, None) => Operation::Remove,
            (OperationName::Set, None, Some(new)) => Operation::Set(new),
            (OperationName::Preserve, None, Some(new)) => Operation::Preserve(new),
            (op, ..) => {
                let needs = match op {
                    OperationName::Rename => "`to`, the new key, and no value",
                    OperationName::Remove => "neither `to` nor a value",
                    OperationName::Set | OperationName::Preserve => "`value` or `expression`, and no `to`",
                };
                return Err(format!("patch {id} takes {needs}"));
            }
        };
        Ok(Self { id, why, module, when, at: at.into(), op })
    }
}
