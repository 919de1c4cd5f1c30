//! Good samples, damaged at random. No parser may panic on them, and what one accepts must hold together.
//! To search further: `PROPTEST_CASES=100000 cargo test --test properties fuzz`.

mod files;
mod hcl;
mod lines;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

/// What means something to one of the parsers, parted by spaces.
const TOKENS: &str = r#"" ' ` \ $ ${ $${ %{ } { [ ] ( ) , = == => : :: :// // / /* */ # << <<- EOT @ ? & * . .. ../ - -- + | ||
    > >= ~> != ! 0 00 .x v -kbst. -rc. 18446744073709551615 18446744073709551616 ref= ref+ secret git:: .git null"#;

/// Blanks, and characters whose width or case changes in bytes.
const CHARACTERS: &str = " \t\n\r\0\u{b}\u{85}\u{a0}\u{2028}\u{3000}\u{feff}\u{301}éİß€𝄞";

#[derive(Clone, Debug)]
enum Mutation {
    Insert(String),
    Delete(usize),
    FlipBit(u8),
    /// Inserts this many bytes from some place in some sample.
    Graft(Index, Index, usize),
    Truncate,
}

impl Mutation {
    fn apply(&self, text: &mut String, place: Index, samples: &[&str]) {
        let span = |text: &str, place: Index, length| {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            start..text.ceil_char_boundary(start + length)
        };
        let at = span(text, place, 0).start;
        match self {
            Self::Insert(token) => text.insert_str(at, token),
            Self::Delete(length) => text.replace_range(span(text, place, *length), ""),
            Self::FlipBit(bit) => {
                let flipped = text.as_bytes().get(at).map_or(0, |byte| byte ^ (1 << bit));
                text.replace_range(span(text, place, 1), &char::from(flipped).to_string());
            }
            Self::Graft(sample, from, length) => {
                let sample = sample.get(samples);
                text.insert_str(at, &sample[span(sample, *from, *length)]);
            }
            Self::Truncate => text.truncate(at),
        }
    }
}

/// One of `samples`, after a few mutations.
fn mutated(samples: &'static [&'static str]) -> impl Strategy<Value = String> {
    let mutation = prop_oneof![
        5 => select(Vec::from_iter(TOKENS.split_whitespace())).prop_map(|it| Mutation::Insert(it.into())),
        5 => select(Vec::from_iter(CHARACTERS.chars())).prop_map(|it| Mutation::Insert(it.into())),
        3 => (1..8usize).prop_map(Mutation::Delete),
        2 => (0..8u8).prop_map(Mutation::FlipBit),
        3 => (any::<Index>(), any::<Index>(), 1..40usize).prop_map(|(of, at, length)| Mutation::Graft(of, at, length)),
        1 => Just(Mutation::Truncate),
    ];
    (select(samples), vec((mutation, any::<Index>()), 0..5)).prop_map(move |(sample, mutations)| {
        let mut text = sample.to_owned();
        mutations.iter().for_each(|(mutation, place)| mutation.apply(&mut text, *place, samples));
        text
    })
}
