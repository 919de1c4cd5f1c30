//! Paths into a module's arguments, such as `configuration.*.disk_size`, and patterns of modules.

use std::fmt;

use regex_lite::Regex;
use serde::Deserialize;

use crate::config::{Map, Member, Value};

const WILDCARD: &str = "*";

/// Keys from the arguments inwards. `*` stands for each key of a map, or each object in a list.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(try_from = "String")]
pub struct Selector(pub Vec<String>);

/// One place that a selector leads to.
pub struct Hit<'a, 'r> {
    /// The selector with each wildcard replaced by a key, as far as it could be followed.
    pub path: Selector,
    pub found: Found<'a, 'r>,
}

pub enum Found<'a, 'r> {
    Member(&'a Member<'r>),
    /// `parent` lacks the key at `depth`.
    Missing {
        parent: &'a Map<'r>,
        depth: usize,
    },
    /// On the way is a value that is not a map.
    NotAMap,
    /// The key before `depth` has a value that cannot be known.
    Unknown {
        value: &'a Value<'r>,
        depth: usize,
    },
}

impl Selector {
    pub fn of<'a>(keys: impl IntoIterator<Item = &'a str>) -> Self {
        Self(keys.into_iter().map(str::to_owned).collect())
    }

    /// Every place that this leads to. A wildcard over nothing leads nowhere.
    pub fn hits<'a, 'r>(&self, arguments: &'a Map<'r>) -> Vec<Hit<'a, 'r>> {
        let mut hits = Vec::new();
        self.clone().descend(arguments, 0, &mut hits);
        hits
    }

    fn descend<'a, 'r>(mut self, map: &'a Map<'r>, depth: usize, hits: &mut Vec<Hit<'a, 'r>>) {
        if self.0[depth] == WILDCARD {
            for member in &map.members {
                self.0[depth] = member.key.to_string();
                self.clone().enter(member, depth, hits);
            }
        } else if let Some(member) = map.member(&self.0[depth]) {
            self.enter(member, depth, hits);
        } else if !self.has_wildcard_after(depth) {
            hits.push(Hit { path: self, found: Found::Missing { parent: map, depth } });
        }
    }

    fn enter<'a, 'r>(self, member: &'a Member<'r>, depth: usize, hits: &mut Vec<Hit<'a, 'r>>) {
        let found = match member.value.as_map() {
            _ if depth + 1 == self.0.len() => Found::Member(member),
            Some(map) => return self.descend(map, depth + 1, hits),
            None if let Some(items) = member.value.as_list().filter(|_| depth + 2 < self.0.len()) => {
                return self.enter_items(items, depth + 1, hits);
            }
            None if !member.value.is_known() => Found::Unknown { value: &member.value, depth: depth + 1 },
            None if self.has_wildcard_after(depth) => return,
            None => Found::NotAMap,
        };
        hits.push(Hit { path: self, found });
    }

    fn enter_items<'a, 'r>(&self, items: &'a [Value<'r>], depth: usize, hits: &mut Vec<Hit<'a, 'r>>) {
        for (position, value) in items.iter().enumerate() {
            let mut path = self.clone();
            path.0[depth] = position.to_string();
            match value.as_map() {
                _ if self.0[depth] != WILDCARD && path != *self => {}
                Some(map) => path.descend(map, depth + 1, hits),
                None if !value.is_known() => hits.push(Hit { path, found: Found::Unknown { value, depth: depth + 1 } }),
                None => {}
            }
        }
    }

    fn has_wildcard_after(&self, depth: usize) -> bool {
        self.0[depth + 1..].iter().any(|key| key == WILDCARD)
    }

    /// The value at a path without wildcards.
    pub fn value<'a, 'r>(&self, arguments: &'a Map<'r>) -> Option<&'a Value<'r>> {
        let (first, rest) = self.0.split_first()?;
        rest.iter().try_fold(arguments.get(first)?, |value, key| {
            value.get(key).or_else(|| value.as_list()?.get(key.parse::<usize>().ok()?))
        })
    }

    /// This selector up to its last wildcard, if it has one.
    pub fn up_to_wildcard(&self) -> Option<Self> {
        let last = self.0.iter().rposition(|key| key == WILDCARD)?;
        Some(Self(self.0[..=last].to_vec()))
    }

    /// This selector, with its wildcards fixed to the keys of `path` for as long as the two agree.
    pub fn within(&self, path: &Self) -> Self {
        let agreed = self.0.iter().zip(&path.0).take_while(|(own, key)| *own == WILDCARD || own == key).count();
        Self([&path.0[..agreed], &self.0[agreed..]].concat())
    }

    /// This path with `sibling` in place of its last key.
    pub fn beside(&self, sibling: &Self) -> Self {
        Self([&self.0[..self.0.len() - 1], &sibling.0].concat())
    }

    /// Whether one of the two leads into the other.
    pub fn overlaps(&self, path: &Self) -> bool {
        self.0.iter().zip(&path.0).all(|(own, key)| own == WILDCARD || own == key)
    }
}

impl TryFrom<String> for Selector {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_key = |key: &str| key == WILDCARD || !key.is_empty() && !key.contains(['*', ' ']);
        match text.split('.').all(is_key) {
            true => Ok(Self::of(text.split('.'))),
            false => Err(format!("{text:?} is not a path such as \"configuration.*.disk_size\"")),
        }
    }
}

/// One path or several. They are read as text first, so that a mistake in one keeps its message.
#[derive(Deserialize)]
#[serde(try_from = "OneOrMany<String>")]
pub struct Selectors(pub Vec<Selector>);

impl TryFrom<OneOrMany<String>> for Selectors {
    type Error = String;

    fn try_from(texts: OneOrMany<String>) -> Result<Self, String> {
        Vec::from(texts).into_iter().map(Selector::try_from).collect::<Result<_, _>>().map(Self)
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("."))
    }
}

/// Which of a framework's modules an entry concerns: paths after `//`, in which `*` stands for one
/// directory. None means all.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "OneOrMany<String>")]
pub struct Modules(Vec<String>);

impl Modules {
    pub fn contains(&self, path: &str) -> bool {
        let fits = |pattern: &String| {
            let mut parts = path.split('/');
            pattern.split('/').all(|own| parts.next().is_some_and(|part| own == WILDCARD || own == part))
                && parts.next().is_none()
        };
        self.0.is_empty() || self.0.iter().any(fits)
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string, or a list of strings")]
pub enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl<T> From<OneOrMany<T>> for Vec<T> {
    fn from(items: OneOrMany<T>) -> Self {
        match items {
            OneOrMany::One(item) => vec![item],
            OneOrMany::Many(items) => items,
        }
    }
}

impl From<OneOrMany<String>> for Modules {
    fn from(paths: OneOrMany<String>) -> Self {
        Self(paths.into())
    }
}

/// A regular expression.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(Regex);

impl Pattern {
    pub fn is_match(&self, text: &str) -> bool {
        self.0.is_match(text)
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Regex::new(&text).map(Self).map_err(|error| format!("{text:?} is not a regular expression: {error}"))
    }
}
