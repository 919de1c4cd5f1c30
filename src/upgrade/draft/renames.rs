//! Pairs inputs that went with inputs that came. A wrong pair is worse than a missing one.

use std::collections::BTreeSet;

use super::interface::Input;

/// The least that a pair must score, and by how much it must beat any rival for either input.
const CONVINCING: f64 = 1.2;
const MARGIN: f64 = 0.15;

/// From here on, a likeness is named as evidence.
const TELLING: f64 = 0.5;

pub struct Rename<'a, 'r> {
    pub old: &'a Input<'r>,
    pub new: &'a Input<'r>,
    /// What speaks for it, in words.
    pub evidence: String,
}

pub fn guess<'a, 'r>(gone: &[&'a Input<'r>], added: &[&'a Input<'r>]) -> Vec<Rename<'a, 'r>> {
    let scores: Vec<Vec<f64>> = gone.iter().map(|old| added.iter().map(|new| score(old, new)).collect()).collect();
    let mut renames = Vec::new();
    for (row, old) in gone.iter().enumerate() {
        let Some((column, best)) = scores[row].iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)) else { continue };
        let rivals = scores[row].iter().chain(scores.iter().map(|scores| &scores[column]));
        // The pair itself is in both its row and its column.
        if *best >= CONVINCING && rivals.filter(|rival| **rival > best - MARGIN).count() == 2 {
            let telling =
                likeness(old, added[column]).into_iter().filter(|(_, alike)| *alike >= TELLING).map(|(what, _)| what);
            renames.push(Rename { old, new: added[column], evidence: telling.collect::<Vec<_>>().join(", ") });
        }
    }
    renames
}

fn score(old: &Input, new: &Input) -> f64 {
    let same = |alike: bool| if alike { 0.1 } else { 0.0 };
    let shape = same(old.declared_type == new.declared_type) + same(old.default == new.default);
    likeness(old, new).iter().map(|(_, alike)| alike).sum::<f64>() + shape
}

/// Three signs, each from 0 to 1.
fn likeness(old: &Input, new: &Input) -> [(&'static str, f64); 3] {
    [
        ("its name", overlap(&words(old.name), &words(new.name))),
        ("its description", overlap(&words(old.description), &words(new.description))),
        ("where it is used", overlap(&old.uses, &new.uses)),
    ]
}

fn words(text: &str) -> BTreeSet<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// The share of their items that two sets have in common.
fn overlap(a: &BTreeSet<String>, b: &BTreeSet<String>) -> f64 {
    a.intersection(b).count() as f64 / a.union(b).count().max(1) as f64
}
