//! A three-way merge of lines, in which the bytes of the person's own lines never change.

use similar::{Algorithm, DiffTag, DiffableStr, MergeResolution, TextMerge};

use crate::syntax::{layout, without_bom};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnConflict {
    KeepOurs,
    Mark,
}

/// `ours` with the changes from `base` to `theirs`. The error is the first line of `ours`, counted
/// from 1, that both sides changed. Line ends, a byte order mark and the last newline are no change.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Result<String, usize> {
    let (merged, conflict) = merge_all(base, ours, theirs, OnConflict::KeepOurs);
    conflict.map_or(Ok(merged), Err)
}

/// Like [`merge`], but it goes on past a conflict.
pub fn merge_all(base: &str, ours: &str, theirs: &str, on_conflict: OnConflict) -> (String, Option<usize>) {
    let (content, newline) = (without_bom(ours), layout::newline_of(ours));
    let added_newline = if content.is_empty() || content.ends_with(['\r', '\n']) { "" } else { newline };
    let ended = format!("{content}{added_newline}");
    let [base, plain, theirs] = [base, ours, theirs].map(with_plain_lines);
    let [base_lines, our_lines, their_lines] = [&base, &ended, &theirs].map(|text| text.tokenize_lines());

    let (mut merged, mut conflict) = (ours[..ours.len() - content.len()].to_owned(), None);
    for region in TextMerge::from_lines(&base, &plain, &theirs).regions() {
        let (ours, theirs) = (&our_lines[region.ours_range()], &their_lines[region.theirs_range()]);
        let their_text = || layout::with_newline(&theirs.concat(), newline);
        merged += &match region.resolution() {
            MergeResolution::Theirs => their_text(),
            MergeResolution::Conflict => interleave(&base_lines[region.base_range()], ours, theirs, newline)
                .unwrap_or_else(|| {
                    conflict.get_or_insert(region.ours_range().start + 1);
                    let (ours, theirs) = (ours.concat(), their_text());
                    match on_conflict {
                        OnConflict::KeepOurs => ours,
                        OnConflict::Mark => {
                            format!("<<<<<<< yours{newline}{ours}======={newline}{theirs}>>>>>>> starter{newline}")
                        }
                    }
                }),
            _ => ours.concat(),
        };
    }
    (merged.strip_suffix(added_newline).unwrap_or(&merged).to_owned(), conflict)
}

/// Merges changes that are only neighbours, where ours replace line for line. Otherwise each pin
/// that an upgrade has moved would conflict with whatever the starter does next to it.
fn interleave(base: &[&str], ours: &[&str], theirs: &[&str], newline: &str) -> Option<String> {
    if base.is_empty() || base.len() != ours.len() {
        return None;
    }
    let is_alike = |a: &str, b: &str| a.trim_end_matches(['\r', '\n']) == b.trim_end_matches('\n');
    let mut merged = String::new();
    for step in similar::capture_diff_slices(Algorithm::Myers, base, theirs) {
        let (tag, old, new) = step.as_tag_tuple();
        if tag == DiffTag::Equal {
            merged += &ours[old].concat();
        } else if old.into_iter().all(|line| is_alike(ours[line], base[line])) {
            merged += &layout::with_newline(&theirs[new].concat(), newline);
        } else {
            return None;
        }
    }
    Some(merged)
}

/// Whether two texts differ in nothing that a merge would see.
pub fn is_same(a: &str, b: &str) -> bool {
    a == b || with_plain_lines(a) == with_plain_lines(b)
}

fn with_plain_lines(text: &str) -> String {
    let lines = without_bom(text).tokenize_lines();
    lines.into_iter().flat_map(|line| [line.trim_end_matches(['\r', '\n']), "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::merge;

    #[test]
    fn our_lines_keep_their_bytes_and_theirs_follow_the_first() {
        let merged = merge("a\nb\nc\nd\n", "\u{feff}A\r\nb\nc\r\nd", "a\nb\nc\nd\ne\n");
        assert_eq!(merged.as_deref(), Ok("\u{feff}A\r\nb\nc\r\nd\r\ne"));
    }

    #[test]
    fn changes_to_neighbouring_lines_merge() {
        assert_eq!(merge("a\nb\n", "A\r\nb\r\n", "a\nB\nc\n").as_deref(), Ok("A\r\nB\r\nc\r\n"));
    }

    #[test]
    fn a_conflict_names_our_line() {
        assert_eq!(merge("a\nb\nc\n", "0\na\nb\nours\n", "a\nb\ntheirs\n"), Err(4));
    }
}
