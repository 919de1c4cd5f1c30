//! A three-way merge of lines, in which the bytes of the person's own lines never change.

use similar::{DiffableStr, MergeResolution, TextMerge};

use crate::syntax::{layout, without_bom};

/// `ours` with the changes from `base` to `theirs`. The error is the first line of `ours`, counted
/// from 1, that both sides changed. Line ends, a byte order mark and the last newline are no change.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Result<String, usize> {
    let (content, newline) = (without_bom(ours), layout::newline_of(ours));
    let added_newline = if content.is_empty() || content.ends_with(['\r', '\n']) { "" } else { newline };
    let ended = format!("{content}{added_newline}");
    let [base, plain, theirs] = [base, ours, theirs].map(with_plain_lines);
    let (our_lines, their_lines) = (ended.tokenize_lines(), theirs.tokenize_lines());

    let mut merged = ours[..ours.len() - content.len()].to_owned();
    for region in TextMerge::from_lines(&base, &plain, &theirs).regions() {
        match region.resolution() {
            MergeResolution::Conflict => return Err(region.ours_range().start + 1),
            MergeResolution::Theirs => {
                merged.push_str(&layout::with_newline(&their_lines[region.theirs_range()].concat(), newline));
            }
            _ => merged.push_str(&our_lines[region.ours_range()].concat()),
        }
    }
    Ok(merged.strip_suffix(added_newline).unwrap_or(&merged).to_owned())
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
    fn a_conflict_names_our_line() {
        assert_eq!(merge("a\nb\nc\n", "0\na\nb\nours\n", "a\nb\ntheirs\n"), Err(4));
    }
}
