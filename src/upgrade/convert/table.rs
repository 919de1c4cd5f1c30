//! A key table: the keys that a module takes, and how they change.

use indexmap::IndexMap;
use serde::Deserialize;

use crate::syntax::version::Version;
use crate::upgrade::condition::Condition;
use crate::upgrade::selector::{Pattern, Selector};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    /// The path after `//`.
    pub module: String,
    /// Whether a written `null` used to reach the module, instead of its default.
    #[serde(default)]
    pub(super) passes_null: bool,
    /// The path of the module that this one belongs to.
    pub(super) parent: Option<String>,
    #[serde(default)]
    pub(super) remove_arguments: Vec<String>,
    #[serde(default)]
    pub(super) add_arguments: IndexMap<String, String>,
    #[serde(default)]
    pub drop_environments: Vec<String>,
    /// By their names before the conversion.
    #[serde(default)]
    pub keys: IndexMap<String, Key>,
    #[serde(default, rename = "derive")]
    pub(super) derivations: Vec<Derivation>,
    #[serde(default, rename = "refuse")]
    pub(super) refusals: Vec<Refusal>,
    #[serde(default)]
    pub(super) outputs: IndexMap<String, Output>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Key {
    pub(super) to: Option<Selector>,
    #[serde(rename = "type")]
    pub kind: KeyType,
    pub aliases: Vec<String>,
    pub(super) default: Option<serde_json::Value>,
    pub(super) write: bool,
    pub(super) fallback: Option<String>,
    pub(super) parent_overlay: Option<Selector>,
    pub required: bool,
    pub required_before: bool,
    /// The key that makes this one required afterwards, unless it is `false`.
    pub required_while: Option<String>,
    pub(super) sort: bool,
    pub(super) clearable: bool,
    pub drop: bool,
    pub(super) drop_when: Option<Condition>,
    pub new: bool,
    pub since: Option<Version>,
    pub until: Option<Version>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum KeyType {
    #[default]
    String,
    Number,
    Bool,
    Any,
    /// Like `Any`, for a map or an object.
    Object,
    List,
    CompactList,
    OptionalList,
    Map,
}

/// A value for a key that gets none otherwise.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Derivation {
    pub key: String,
    pub when: Option<Condition>,
    pub value: Option<serde_json::Value>,
    pub from: Option<String>,
    #[serde(default)]
    pub cases: Vec<(Pattern, serde_json::Value)>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Refusal {
    pub key: String,
    pub when: Condition,
    pub text: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Output {
    pub is_configuration: bool,
    pub sensitive: bool,
    pub wrap: Option<String>,
}

impl Output {
    pub fn wrapped(&self, reference: &str) -> Option<String> {
        self.wrap.as_ref().map(|wrap| wrap.replace("{reference}", reference))
    }
}

impl Key {
    /// Whether an empty string becomes an empty list, and nothing else is written in its place.
    pub(super) fn is_compacted(&self) -> bool {
        matches!(self.kind, KeyType::CompactList | KeyType::OptionalList) && self.fallback.is_none()
    }

    /// Whether `version`, a release before the conversion, reads it.
    pub fn is_read_at(&self, version: &Version) -> bool {
        !self.new
            && self.since.as_ref().is_none_or(|since| since <= version)
            && self.until.as_ref().is_none_or(|until| version < until)
    }

    /// Whether Terraform can fail without it after the conversion.
    pub fn may_be_required(&self) -> bool {
        self.required || self.required_while.is_some()
    }

    /// Whether an empty value is what used to be the default, and so passes for a required one.
    pub fn may_be_empty(&self) -> bool {
        self.write && self.default.as_ref().is_some_and(super::target::is_empty)
    }

    /// Whether the release just before the conversion reads it.
    pub(super) fn is_read_before(&self) -> bool {
        !self.new && self.until.is_none()
    }
}

impl Table {
    /// The key that is called `name` before the conversion, by its own name or an alias.
    pub fn key(&self, name: &str) -> Option<(&str, &Key)> {
        let by_alias = || self.keys.iter().find(|(_, key)| key.aliases.iter().any(|alias| alias == name));
        self.keys.get_key_value(name).or_else(by_alias).map(|(name, key)| (name.as_str(), key))
    }

    /// `reference`, which reads the output called `name`, with the repair that it needs after the conversion.
    pub fn read_output(&self, name: &str, reference: &str) -> String {
        self.outputs.get(name).and_then(|output| output.wrapped(reference)).unwrap_or_else(|| reference.to_owned())
    }

    /// Where the key called `name` is after the conversion.
    pub fn path(&self, name: &str) -> Vec<String> {
        let (name, to) = self.key(name).map_or((name, None), |(name, key)| (name, key.to.as_ref()));
        to.map_or_else(|| name.split('.').map(str::to_owned).collect(), |to| to.0.clone())
    }
}
