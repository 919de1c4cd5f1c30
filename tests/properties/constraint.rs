//! Version constraints against the set of versions that each admits.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use stackwright::syntax::constraint::Constraint;
use stackwright::syntax::version::Version;

use crate::generate::seeded;

type Numbers = [u64; 3];

/// Each clause's operator, and the numbers that it writes.
type Clauses = Vec<(&'static str, Vec<u64>)>;

fn clauses() -> impl Strategy<Value = Clauses> {
    vec((select(&["", "=", "!=", ">", ">=", "<", "<=", "~>"]), vec(0..3u64, 1..=3)), 1..=3)
}

fn dotted(numbers: &[u64]) -> String {
    numbers.iter().map(u64::to_string).collect::<Vec<_>>().join(".")
}

fn parsed(clauses: &Clauses) -> Constraint {
    let clauses: Vec<String> = clauses.iter().map(|(operator, it)| format!("{operator}{}", dotted(it))).collect();
    Constraint::parse(&clauses.join(",")).unwrap()
}

fn version(numbers: Numbers) -> Version {
    Version::parse(&dotted(&numbers)).unwrap()
}

/// Every version that a clause can name, and one more on each side of it.
fn versions(test: impl Fn(Numbers) -> bool) -> BTreeSet<Numbers> {
    (0..64).map(|n| [n / 16, n / 4 % 4, n % 4]).filter(|numbers| test(*numbers)).collect()
}

fn admitted(constraint: &Constraint) -> BTreeSet<Numbers> {
    versions(|numbers| constraint.admits(&version(numbers)))
}

fn model(clauses: &Clauses) -> BTreeSet<Numbers> {
    versions(|found| {
        clauses.iter().all(|(operator, written)| {
            let named: Numbers = std::array::from_fn(|index| written.get(index).copied().unwrap_or(0));
            let fixed = (written.len() - 1).max(1);
            match *operator {
                "!=" => found != named,
                ">" => found > named,
                ">=" => found >= named,
                "<" => found < named,
                "<=" => found <= named,
                "~>" => found >= named && found[..fixed] == named[..fixed],
                _ => found == named,
            }
        })
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn admits_what_every_clause_admits(clauses in clauses()) {
        prop_assert_eq!(admitted(&parsed(&clauses)), model(&clauses));
    }

    #[test]
    fn its_text_reads_back(clauses in clauses()) {
        let constraint = parsed(&clauses);
        prop_assert_eq!(Constraint::parse(&constraint.to_string()), Some(constraint));
    }

    #[test]
    fn an_intersection_admits_what_both_admit(a in clauses(), b in clauses()) {
        let both = parsed(&a).intersection(&parsed(&b)).map(|it| admitted(&it)).unwrap_or_default();
        prop_assert_eq!(both, &model(&a) & &model(&b));
    }

    #[test]
    fn one_that_lies_within_a_range_admits_nothing_outside_it(inner in clauses(), mut range in clauses()) {
        range.iter_mut().filter(|clause| clause.0 == "!=").for_each(|clause| clause.0 = ">=");
        prop_assert!(!parsed(&inner).lies_within(&parsed(&range)) || model(&inner).is_subset(&model(&range)));
    }

    #[test]
    fn a_moved_constraint_admits_its_target(clauses in clauses(), target in [0..4u64, 0..4u64, 0..4u64]) {
        let moved = parsed(&clauses).moved_to(&version(target));
        let written = Constraint::parse(&moved.to_string());
        prop_assert!(written.is_some_and(|it| it.admits(&version(target))), "{:?}", moved.to_string());
    }
}
