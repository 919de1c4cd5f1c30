//! Columns of text.

use super::output::{COLUMNS, NARROWEST, fit};

/// The margin of a last column that stands below its row.
const BELOW: usize = 4;

/// `rows` with each column as wide as its widest cell. A row without cells is a blank line. On a
/// terminal, prose in the last column wraps, below the others if they leave it no room.
pub fn table(rows: &[Vec<String>]) -> String {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }
    let margin: usize = widths.iter().rev().skip(1).map(|width| width + 2).sum();
    let is_prose = rows
        .iter()
        .filter_map(|row| row.get(widths.len().checked_sub(1)?))
        .any(|it| it.len() > NARROWEST && it.contains(' '));
    let is_below = is_prose && COLUMNS.is_some_and(|columns| margin + NARROWEST > columns);
    let margin = if is_below { BELOW } else { margin };
    let next_line = format!("\n{}", " ".repeat(margin));
    let mut text = String::new();
    for row in rows {
        let start = text.len();
        for (column, (cell, width)) in row.iter().zip(&widths).enumerate() {
            let is_last = column + 1 == widths.len();
            if is_last && is_below {
                text.truncate(start + text[start..].trim_end().len());
                text.push_str(&next_line);
            }
            text.push_str(&if is_last && is_prose {
                fit(cell, margin).replace('\n', &next_line)
            } else {
                cell.clone()
            });
            text.extend(std::iter::repeat_n(' ', width - cell.chars().count() + 2));
        }
        text.truncate(start + text[start..].trim_end().len());
        text.push('\n');
    }
    text
}
