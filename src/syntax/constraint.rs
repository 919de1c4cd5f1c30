//! Terraform's version constraints, such as `~> 5.0` and `>= 4.0, < 6.0`.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::version::Version;

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Constraint(Vec<Clause>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Clause {
    /// One of [`OPERATORS`].
    operator: &'static str,
    version: Version,
}

/// Longest first. No operator means `=`.
const OPERATORS: [&str; 8] = [">=", "<=", "~>", "!=", ">", "<", "=", ""];

/// A cut in the line of versions: just below one, or just above it.
type Cut = (Version, Side);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Below,
    Above,
}

impl Clause {
    fn floor(&self) -> Option<Cut> {
        match self.operator {
            ">=" | "~>" | "=" | "" => Some((self.version.clone(), Side::Below)),
            ">" => Some((self.version.clone(), Side::Above)),
            _ => None,
        }
    }

    fn ceiling(&self) -> Option<Cut> {
        match self.operator {
            "<=" | "=" | "" => Some((self.version.clone(), Side::Above)),
            "<" => Some((self.version.clone(), Side::Below)),
            "~>" => Some((successor(&self.version, self.version.precision().saturating_sub(2)), Side::Below)),
            _ => None,
        }
    }
}

/// The first version after `version` that differs in the number at `position`.
fn successor(version: &Version, position: usize) -> Version {
    let mut numbers = version.numbers();
    numbers[position] = numbers[position].saturating_add(1);
    numbers[position + 1..].fill(0);
    Version::from_numbers(numbers, version.precision())
}

impl Constraint {
    pub fn parse(text: &str) -> Option<Self> {
        let clauses = text.split(',').map(str::trim).map(|clause| {
            let operator = OPERATORS.into_iter().find(|operator| clause.starts_with(operator))?;
            Some(Clause { operator, version: Version::parse(clause[operator.len()..].trim())? })
        });
        clauses.collect::<Option<_>>().map(Self)
    }

    fn floor(&self) -> Option<Cut> {
        self.0.iter().filter_map(Clause::floor).max()
    }

    fn ceiling(&self) -> Option<Cut> {
        self.0.iter().filter_map(Clause::ceiling).min()
    }

    /// The version at which the admitted range starts.
    pub fn lowest(&self) -> Option<Version> {
        self.floor().map(|(version, _)| version)
    }

    pub fn has_ceiling(&self) -> bool {
        self.ceiling().is_some()
    }

    pub fn admits(&self, version: &Version) -> bool {
        let excluded = self.0.iter().any(|clause| clause.operator == "!=" && clause.version == *version);
        !excluded && Self(vec![Clause { operator: "=", version: version.clone() }]).lies_within(self)
    }

    /// Whether every version that this admits is in the range of `bound`.
    pub fn lies_within(&self, bound: &Self) -> bool {
        self.floor() >= bound.floor()
            && bound.ceiling().is_none_or(|limit| self.ceiling().is_some_and(|ceiling| ceiling <= limit))
    }

    /// Whether every version that this admits comes after those of `bound`.
    pub fn lies_above(&self, bound: &Self) -> bool {
        bound.ceiling().is_some_and(|limit| self.floor() >= Some(limit))
    }

    /// What both admit, in as few clauses as that takes, unless that is nothing.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let both = Self([&self.0[..], &other.0].concat());
        let (floor, ceiling) = (both.floor(), both.ceiling());
        if floor.is_some() && ceiling.is_some() && floor >= ceiling {
            return None;
        }
        let clause = |(version, side): Cut, [below, above]: [&'static str; 2]| Clause {
            operator: if side == Side::Below { below } else { above },
            version,
        };
        let ends = [floor.map(|cut| clause(cut, [">=", ">"])), ceiling.map(|cut| clause(cut, ["<", "<="]))];
        let exclusions = both.0.into_iter().filter(|clause| clause.operator == "!=");
        Some(Self(ends.into_iter().flatten().chain(exclusions).collect()))
    }

    /// The same shape of constraint around `target`: each clause keeps its operator and precision.
    pub fn moved_to(&self, target: &Version) -> Self {
        let clauses = self.0.iter().filter_map(|clause| {
            let rounded = Version::from_numbers(target.numbers(), clause.version.precision());
            let (operator, version) = match clause.operator {
                "!=" if clause.version <= *target => return None,
                "!=" | "<" | "<=" if Self(vec![clause.clone()]).admits(target) => return Some(clause.clone()),
                "<" => ("<", successor(&rounded, 0)),
                // `~> 20.0` says "any 20", and so becomes "any 21".
                "~>" if clause.version.precision() == 2
                    && clause.version.numbers()[1] == 0
                    && !target.is_prerelease() =>
                {
                    ("~>", Version::from_numbers([target.numbers()[0], 0, 0], 2))
                }
                "~>" | ">=" if !target.is_prerelease() => (clause.operator, rounded),
                operator => (
                    if operator == ">" { ">=" } else { operator },
                    Version::parse(&target.spelt_like(clause.version.as_str()))?,
                ),
            };
            Some(Clause { operator, version })
        });
        let clauses: Vec<Clause> = clauses.collect();
        Self(if clauses.is_empty() { vec![Clause { operator: ">=", version: target.clone() }] } else { clauses })
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clauses = self.0.iter().map(|clause| format!("{} {}", clause.operator, clause.version).trim().to_owned());
        f.write_str(&clauses.collect::<Vec<_>>().join(", "))
    }
}

impl TryFrom<String> for Constraint {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or_else(|| format!("{text:?} is not a version constraint such as \">= 5.0, < 7.0\""))
    }
}

impl From<Constraint> for String {
    fn from(constraint: Constraint) -> Self {
        constraint.to_string()
    }
}
