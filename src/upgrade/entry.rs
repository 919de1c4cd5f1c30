//! What a release file holds: patches, notes, gates, stops and provider bounds.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer};

use super::condition::Condition;
use super::selector::{Modules, Pattern, Selector, Selectors};
use crate::syntax::constraint::Constraint;
use crate::syntax::version::Version;
use crate::syntax::{Dialect, Document, literal, template, toml};

/// A note, a gate, a stop or a hold.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Notice {
    pub id: String,
    #[serde(default)]
    pub module: Modules,
    pub when: Option<Condition>,
    /// Lines of CI files that it concerns, instead of the modules.
    pub pipelines: Option<Pattern>,
    /// A template, like `script`.
    pub text: String,
    pub script: Option<String>,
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
    /// A local module needs the declaration too, as it does when a patch makes it use the provider.
    #[serde(default)]
    pub(super) declare: bool,
}

impl ProviderBound {
    pub fn source(&self) -> String {
        self.source.clone().unwrap_or_else(|| format!("hashicorp/{}", self.name))
    }
}

/// The versions of Terraform that a release works with.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TerraformBound {
    #[serde(default)]
    pub module: Modules,
    pub version: Constraint,
}

/// The lowest version of a service that works with a release.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ServiceFloor {
    pub name: String,
    pub version: Version,
    /// Whether moving to it never changes what runs in a cluster.
    #[serde(default)]
    pub harmless: bool,
}

#[derive(Clone, Debug)]
pub struct Patch {
    pub id: String,
    pub why: String,
    pub module: Modules,
    pub when: Option<Condition>,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub enum Action {
    /// Makes each operation at its path into the module's arguments, in turn.
    Keys(Vec<(Selector, Operation)>),
    /// Makes it in the top-level blocks at `address`, a template.
    Blocks {
        address: String,
        at: Vec<Selector>,
        op: Operation,
    },
    /// Adds the blocks of `template` to `file`, which is a template too.
    Add {
        file: String,
        template: String,
        complete: bool,
    },
    Delete {
        file: String,
    },
    Convert,
}

#[derive(Clone, Debug)]
pub enum Operation {
    /// Gives a key another name, or with several keys, moves it down into an object.
    Rename {
        to: Selector,
    },
    Remove,
    /// Copies a map's keys into each map at `to` that lacks them, and removes it.
    Spread {
        to: Selector,
    },
    /// Turns a list into a map, keyed by the value that each item has for `by`.
    Key {
        by: String,
    },
    Set(NewValue),
    /// Writes the value only in place of `from`.
    Replace {
        from: serde_json::Value,
        new: NewValue,
    },
    /// Writes the value where none is in effect.
    Preserve(NewValue),
}

#[derive(Clone, Debug)]
pub enum NewValue {
    Literal(serde_json::Value),
    /// A template of HCL.
    Expression(String),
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
    block: Option<String>,
    at: Option<Selectors>,
    to: Option<Selector>,
    names: Option<IndexMap<Selector, Selector>>,
    by: Option<String>,
    from: Option<serde_json::Value>,
    value: Option<serde_json::Value>,
    expression: Option<String>,
    file: Option<String>,
    template: Option<String>,
    complete: Option<bool>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum OperationName {
    Rename,
    Remove,
    Spread,
    Key,
    Set,
    Replace,
    Preserve,
    Add,
    Delete,
    Convert,
}

impl OperationName {
    fn takes(self) -> &'static str {
        match self {
            Self::Rename => "`at` and `to`, or `names`",
            Self::Spread => "`at` and `to`",
            Self::Replace => "`at`, `from`, and one of `value` and `expression`",
            Self::Key => "`at` and `by`",
            Self::Remove => "`at`, `block` or both",
            Self::Set | Self::Preserve => "`at`, one of `value` and `expression`, and perhaps `block`",
            Self::Add => "`file`, `template` and perhaps `complete`",
            Self::Delete => "`file`",
            Self::Convert => "no other key",
        }
    }
}

impl WrittenPatch {
    /// Takes out the keys that the operation needs, so that any left over can be refused.
    fn take_action(&mut self) -> Option<Action> {
        let mut new =
            || self.value.take().map(NewValue::Literal).or_else(|| self.expression.take().map(NewValue::Expression));
        let op = match self.op {
            OperationName::Set => Operation::Set(new()?),
            OperationName::Replace => Operation::Replace { new: new()?, from: self.from.take()? },
            OperationName::Preserve => Operation::Preserve(new()?),
            OperationName::Remove => Operation::Remove,
            OperationName::Spread => Operation::Spread { to: self.to.take()? },
            OperationName::Key => Operation::Key { by: self.by.take()? },
            OperationName::Rename => {
                let rename = |to: Selector| to.up_to_wildcard().is_none().then_some(Operation::Rename { to });
                match self.names.take() {
                    Some(names) => {
                        return names
                            .into_iter()
                            .map(|(at, to)| Some((at, rename(to)?)))
                            .collect::<Option<_>>()
                            .map(Action::Keys);
                    }
                    None => rename(self.to.take()?)?,
                }
            }
            OperationName::Add => {
                let complete = self.complete.take().unwrap_or_default();
                return Some(Action::Add { file: self.file.take()?, template: self.template.take()?, complete });
            }
            OperationName::Delete => return Some(Action::Delete { file: self.file.take()? }),
            OperationName::Convert => return Some(Action::Convert),
        };
        let at = self.at.take().map(|at| at.0);
        match (self.block.take(), &op) {
            (None, _) => Some(Action::Keys(at?.into_iter().map(|at| (at, op.clone())).collect())),
            (Some(address), Operation::Remove) => Some(Action::Blocks { address, at: at.unwrap_or_default(), op }),
            (Some(address), Operation::Set(_) | Operation::Preserve(_)) => {
                Some(Action::Blocks { address, at: at?, op })
            }
            (Some(_), _) => None,
        }
    }
}

impl<'de> Deserialize<'de> for Patch {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        toml::checked_table::<WrittenPatch, _, _>(deserializer)
    }
}

impl TryFrom<WrittenPatch> for Patch {
    type Error = String;

    fn try_from(mut written: WrittenPatch) -> Result<Self, String> {
        if let Some(expression) = written.expression.as_ref().filter(|it| !template::has_markup(it)) {
            Document::parse(Dialect::Hcl, literal::entry("x", expression.trim())).map_err(|(error, _)| {
                format!("the expression of patch {} is not HCL: {}", written.id, error.message)
            })?;
        }
        match (written.take_action(), written) {
            (
                Some(action),
                WrittenPatch {
                    id,
                    why,
                    module,
                    when,
                    block: None,
                    at: None,
                    to: None,
                    names: None,
                    by: None,
                    from: None,
                    value: None,
                    expression: None,
                    file: None,
                    template: None,
                    complete: None,
                    op: _,
                },
            ) => Ok(Self { id, why, module, when, action }),
            (_, written) => Err(format!("the operation of patch {} takes {}", written.id, written.op.takes())),
        }
    }
}
