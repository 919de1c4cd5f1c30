//! `when`: whether an entry concerns a module. What cannot be known is a third answer.

use serde::{Deserialize, Deserializer};

use super::bounds;
use super::selector::{Found, Pattern, Selector};
use super::subject::Subject;
use crate::config::{Data, Member, Value};
use crate::syntax::toml;
use crate::syntax::version::Version;

/// Ordered so that `max` is "or" and `min` is "and".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        if self == Self::Maybe { self } else { (self == Self::No).into() }
    }
}

#[derive(Clone, Debug)]
pub enum Condition {
    /// Holds if the test does at any place that the selector leads to.
    At(Selector, Test),
    /// A path from the root module exists.
    PathExists(String),
    /// The module's pin, where this run starts, is before this version.
    PinnedBefore(Version),
    /// The condition holds in one of these top-level blocks beside the module.
    InBlock(String, Box<Condition>),
    /// The provider with this name may be installed in a version below this one.
    ProviderBelow(String, Version),
    /// Whether an environment writes `null` for a key that is not `null` in the base.
    NullOverride(bool),
    /// All hold for one and the same key of a wildcard, such as one environment.
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
}

#[derive(Clone, Debug)]
pub enum Test {
    /// Whether there is a value other than `null`.
    Present(bool),
    /// Whether the value equals this one, or with `false`, does not.
    Equals(serde_json::Value, bool),
    Matches(Pattern),
    /// Whether the expression, as it is written, matches.
    Written(Pattern),
}

impl Condition {
    /// Whether this holds for `subject`, with its wildcards fixed by `within`.
    pub fn holds(&self, subject: &Subject, within: &Selector) -> Truth {
        let any = |truths: &mut dyn Iterator<Item = Truth>| truths.max().unwrap_or(Truth::No);
        match self {
            Self::At(selector, test) => {
                any(&mut selector.within(within).hits(subject.effective()).iter().map(|hit| match hit.found {
                    Found::Member(member) => test.on(Some(member)),
                    Found::Missing { .. } | Found::NotAMap => test.on(None),
                    Found::Unknown { value, depth } if value.may_hold(&hit.path.0[depth..]) => Truth::Maybe,
                    // Where it stands for several maps, some may lack the keys on the way.
                    Found::Unknown { depth, .. } if hit.path.0[depth..].len() > 1 => test.on(None).min(Truth::Maybe),
                    Found::Unknown { .. } => test.on(None),
                }))
            }
            Self::PinnedBefore(version) => {
                let pinned = subject.call.source().and_then(|source| Version::parse(source.reference?));
                pinned.is_some_and(|pinned| pinned < *version).into()
            }
            Self::PathExists(path) => subject.path(path).exists().into(),
            Self::InBlock(address, condition) => {
                let blocks = subject.blocks(address).into_iter();
                any(&mut blocks.map(|block| condition.holds(&subject.of_block(block), &Selector::default())))
            }
            Self::ProviderBelow(name, version) => bounds::may_be_below(&subject.scope, name, version),
            Self::NullOverride(wanted) => {
                if *wanted {
                    null_override(subject)
                } else {
                    !null_override(subject)
                }
            }
            Self::Any(conditions) => any(&mut conditions.iter().map(|it| it.holds(subject, within))),
            Self::Not(condition) => !condition.holds(subject, within),
            Self::All(conditions) => {
                let all = |within: &Selector| {
                    conditions.iter().map(|it| it.holds(subject, within)).min().unwrap_or(Truth::Yes)
                };
                match self.first_wildcard(within) {
                    Some(each) => any(&mut each.hits(subject.effective()).iter().map(|hit| all(&hit.path))),
                    None => all(within),
                }
            }
        }
    }

    /// Whether this looks at the argument called `name`.
    pub fn tests(&self, name: &str) -> bool {
        match self {
            Self::At(selector, _) => selector.overlaps(&Selector::of([name])),
            Self::All(conditions) | Self::Any(conditions) => conditions.iter().any(|it| it.tests(name)),
            Self::Not(condition) => condition.tests(name),
            Self::PathExists(_)
            | Self::PinnedBefore(_)
            | Self::InBlock(..)
            | Self::ProviderBelow(..)
            | Self::NullOverride(_) => false,
        }
    }

    fn first_wildcard(&self, within: &Selector) -> Option<Selector> {
        match self {
            Self::At(selector, _) => selector.within(within).up_to_wildcard(),
            Self::All(conditions) | Self::Any(conditions) => conditions.iter().find_map(|it| it.first_wildcard(within)),
            Self::Not(condition) => condition.first_wildcard(within),
            Self::PathExists(_)
            | Self::PinnedBefore(_)
            | Self::InBlock(..)
            | Self::ProviderBelow(..)
            | Self::NullOverride(_) => None,
        }
    }
}

fn null_override(subject: &Subject) -> Truth {
    let configuration = match subject.inheritance.map(|inheritance| inheritance.read(&subject.written)) {
        Some(Ok(configuration)) => configuration,
        Some(Err(Some(_))) => return Truth::Maybe,
        _ => return Truth::No,
    };
    let base = configuration.written.get(&configuration.base).and_then(Value::as_map);
    let environments = configuration.written.members.iter().filter_map(|environment| environment.value.as_map());
    let mut nulls = environments.flat_map(|keys| &keys.members).filter(|member| member.value.is_null());
    nulls.any(|member| !base.and_then(|base| base.get(&member.key)).is_some_and(Value::is_null)).into()
}

impl Test {
    fn on(&self, member: Option<&Member>) -> Truth {
        let value = member.map(|member| &member.value);
        match (self, value) {
            (Self::Written(pattern), _) => {
                let written = member.and_then(|member| member.written);
                written.is_some_and(|it| pattern.is_match(it.file.source(&it.entry.value.span))).into()
            }
            (Self::Present(_), Some(value)) if !value.is_known() && value.children().any(Value::is_null) => {
                Truth::Maybe
            }
            // Somebody wrote an expression for it, so it is there, whatever it comes to.
            (Self::Present(wanted), _) => (value.is_some_and(|value| !value.is_null()) == *wanted).into(),
            (_, Some(value)) if !value.is_known() => Truth::Maybe,
            (Self::Equals(expected, wanted), _) => {
                (value.is_some_and(|value| equals(value, expected)) == *wanted).into()
            }
            (Self::Matches(pattern), _) => {
                let texts = value.into_iter().flat_map(|value| value.as_list().unwrap_or(std::slice::from_ref(value)));
                let matches = |item: &Value| {
                    item.as_text().map_or(if item.is_known() { Truth::No } else { Truth::Maybe }, |it| {
                        pattern.is_match(it).into()
                    })
                };
                texts.map(matches).max().unwrap_or(Truth::No)
            }
        }
    }
}

/// Equality after Terraform's conversions, by which `"true"` and `"1"` are `true`.
pub fn equals(value: &Value, expected: &serde_json::Value) -> bool {
    use serde_json::Value as Json;
    match (expected, &value.data) {
        (Json::Null, _) => value.is_null(),
        (Json::Bool(true), _) => matches!(value.as_text(), Some("true" | "1")),
        (Json::Bool(false), _) => matches!(value.as_text(), Some("false" | "0")),
        (Json::Number(number), _) => value.as_text().and_then(|text| text.parse().ok()) == number.as_f64(),
        (Json::String(text), _) => value.as_text() == Some(text),
        (Json::Array(expected), Data::List(items)) => {
            items.len() == expected.len() && items.iter().zip(expected).all(|(item, expected)| equals(item, expected))
        }
        (Json::Object(expected), Data::Map(map)) => {
            map.members.len() == expected.len()
                && expected.iter().all(|(key, it)| map.get(key).is_some_and(|value| equals(value, it)))
        }
        _ => false,
    }
}

/// A condition as TOML has it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    at: Option<Selector>,
    equals: Option<serde_json::Value>,
    not_equals: Option<serde_json::Value>,
    present: Option<bool>,
    absent: Option<bool>,
    matches: Option<Pattern>,
    written: Option<Pattern>,
    block: Option<String>,
    provider: Option<String>,
    below: Option<Version>,
    path_exists: Option<String>,
    pinned_before: Option<Version>,
    null_override: Option<bool>,
    all: Option<Vec<Condition>>,
    any: Option<Vec<Condition>>,
    not: Option<Box<Condition>>,
}

impl<'de> Deserialize<'de> for Condition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        toml::checked_table::<Written, _, _>(deserializer)
    }
}

impl TryFrom<Written> for Condition {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let tests = [
            written.equals.map(|value| Test::Equals(value, true)),
            written.not_equals.map(|value| Test::Equals(value, false)),
            written.present.map(Test::Present),
            written.absent.map(|absent| Test::Present(!absent)),
            written.matches.map(Test::Matches),
            written.written.map(Test::Written),
        ];
        let others = [
            written.path_exists.map(Self::PathExists),
            written.pinned_before.map(Self::PinnedBefore),
            written.provider.zip(written.below).map(|(name, version)| Self::ProviderBelow(name, version)),
            written.null_override.map(Self::NullOverride),
            written.all.map(Self::All),
            written.any.map(Self::Any),
            written.not.map(Self::Not),
        ];
        let (mut tests, mut others) = (tests.into_iter().flatten(), others.into_iter().flatten());
        let condition = match (written.at, tests.next(), others.next(), tests.count() + others.count()) {
            (Some(at), Some(test), None, 0) => Self::At(at, test),
            (None, None, Some(condition), 0) => condition,
            _ => {
                return Err(
                    "a condition is `at` with one of equals, not_equals, present, absent, matches and written, \
                            or `provider` with `below`, or one of path_exists, pinned_before, null_override, all, any and not"
                        .to_owned(),
                );
            }
        };
        Ok(match written.block {
            Some(address) => Self::InBlock(address, Box::new(condition)),
            None => condition,
        })
    }
}
