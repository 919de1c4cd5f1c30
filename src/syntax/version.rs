//! Versions as people tag them: an optional `v`, a pre-release, and a packaging revision.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A version that keeps its spelling.
///
/// Unlike in SemVer, a final `-kbst.N` is a packaging revision and not a pre-release, and runs of
/// digits compare as numbers, so `rc10` follows `rc2`.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Version {
    spelling: Arc<str>,
    numbers: [u64; 3],
    /// How many of the numbers are written.
    precision: usize,
    maturity: Maturity,
    revision: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Maturity {
    Prerelease(Vec<Run>),
    Release,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Run {
    Digits(u64),
    Letters(String),
}

impl Version {
    pub fn parse(spelling: &str) -> Option<Self> {
        let bare = spelling.strip_prefix('v').unwrap_or(spelling);
        let (upstream, revision) = match bare.rsplit_once("-kbst.") {
            Some((upstream, revision)) => (upstream, Some(revision.parse().ok()?)),
            None => (bare, None),
        };
        let (core, suffix) = upstream.split_at(upstream.find(['-', '+']).unwrap_or(upstream.len()));
        let precision = core.split('.').count();
        let parsed =
            semver::Version::parse(&format!("{core}{}{suffix}", ".0".repeat(3usize.checked_sub(precision)?))).ok()?;
        let runs = parsed.pre.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let runs = runs.map(String::from_utf8_lossy).filter(|run| run != ".").map(|run| match run.parse() {
            Ok(number) => Run::Digits(number),
            Err(_) => Run::Letters(run.trim_matches('.').to_owned()),
        });
        Some(Self {
            spelling: spelling.into(),
            numbers: [parsed.major, parsed.minor, parsed.patch],
            precision,
            maturity: if parsed.pre.is_empty() { Maturity::Release } else { Maturity::Prerelease(runs.collect()) },
            revision,
        })
    }

    /// The release with these numbers, spelt with the first `precision` of them.
    pub fn from_numbers(mut numbers: [u64; 3], precision: usize) -> Self {
        numbers[precision..].fill(0);
        let written: Vec<String> = numbers[..precision].iter().map(u64::to_string).collect();
        Self { spelling: written.join(".").into(), numbers, precision, maturity: Maturity::Release, revision: None }
    }

    /// A name that sorts after every tagged version.
    pub fn untagged(name: &str) -> Self {
        Self { spelling: name.into(), ..Self::from_numbers([u64::MAX; 3], 3) }
    }

    pub fn as_str(&self) -> &str {
        &self.spelling
    }

    /// The spelling without a leading `v`.
    pub fn bare(&self) -> &str {
        self.spelling.strip_prefix('v').unwrap_or(&self.spelling)
    }

    /// This version, with a leading `v` only if `model` has one.
    pub fn spelt_like(&self, model: &str) -> String {
        format!("{}{}", if model.starts_with('v') { "v" } else { "" }, self.bare())
    }

    pub fn numbers(&self) -> [u64; 3] {
        self.numbers
    }

    pub fn precision(&self) -> usize {
        self.precision
    }

    pub fn is_prerelease(&self) -> bool {
        self.maturity != Maturity::Release
    }

    /// Whether the two differ at most in their packaging revision.
    pub fn packages_same_as(&self, other: &Self) -> bool {
        (self.numbers, &self.maturity) == (other.numbers, &other.maturity)
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.numbers, &self.maturity, self.revision).cmp(&(other.numbers, &other.maturity, other.revision))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Version {}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.spelling)
    }
}

impl TryFrom<String> for Version {
    type Error = String;

    fn try_from(spelling: String) -> Result<Self, String> {
        Self::parse(&spelling).ok_or_else(|| format!("{spelling:?} is not a version such as 1.2.3"))
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}
