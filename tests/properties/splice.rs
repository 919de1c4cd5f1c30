//! Splices against the plain way to make them: one at a time, from the back.

use proptest::collection::vec;
use proptest::prelude::*;
use stackwright::syntax::Splice;
use stackwright::syntax::splice::apply;

use crate::generate::seeded;

/// A text, and splices in order that do not touch each other.
fn text_and_splices() -> impl Strategy<Value = (String, Vec<Splice>)> {
    vec(("[aé\r\n]{1,3}", "[bß\n]{0,3}", "[c€]{0,3}"), 0..6).prop_map(|pieces| {
        let mut text = String::new();
        let splices = pieces.into_iter().map(|(kept, old, new)| {
            text += &(kept + &old);
            Splice::replace(text.len() - old.len()..text.len(), new)
        });
        let splices = splices.collect();
        (text + "end", splices)
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn order_and_repeats_do_not_matter((text, splices) in text_and_splices(), turn in 0..6usize) {
        let mut expected = text.clone();
        for splice in splices.iter().rev() {
            expected.replace_range(splice.span.clone(), &splice.text);
        }
        let mixed: Vec<Splice> = splices.iter().rev().cycle().skip(turn).take(splices.len() * 2).cloned().collect();
        prop_assert_eq!(apply(&text, &mixed), Ok(expected));
    }

    #[test]
    fn deletions_remove_their_union(spans in vec((0..20usize, 0..6usize), 0..6)) {
        let text = "abcdefghijklmnopqrstuvwxyz";
        let splices: Vec<Splice> = spans.iter().map(|(start, length)| Splice::delete(*start..start + length)).collect();
        let kept = text.char_indices().filter(|(at, _)| !splices.iter().any(|splice| splice.span.contains(at)));
        prop_assert_eq!(apply(text, &splices), Ok(kept.map(|(_, letter)| letter).collect()));
    }

    #[test]
    fn a_replacement_is_refused_exactly_where_another_splice_claims_its_bytes(
        starts in [0..8usize, 0..8usize], lengths in [1..4usize, 1..4usize], other in "y?",
    ) {
        let [a, b] = [0, 1].map(|index| starts[index]..starts[index] + lengths[index]);
        let overlap = a.start < b.end && b.start < a.end;
        prop_assert_eq!(apply("0123456789ab", &[Splice::replace(a, "x"), Splice::replace(b, other)]).is_err(), overlap);
    }
}
