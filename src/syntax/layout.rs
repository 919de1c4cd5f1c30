//! Whitespace in HCL: lines, indentation, and the columns that `tofu fmt` aligns.

use std::collections::HashSet;

use super::Span;

/// One level of indentation in text that we generate.
pub const INDENT: &str = "  ";

/// The line end of the first line of `text`.
pub fn newline_of(text: &str) -> &'static str {
    match text.find('\n') {
        Some(end) if text[..end].ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// `text` with every line ending in `newline`.
pub fn with_newline(text: &str, newline: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', newline)
}

pub fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Moves every line but the first from one margin and unit of indentation to another.
/// Heredocs and block comments stay as they are.
pub fn reindent(text: &str, (old_margin, old_unit): (&str, &str), (margin, unit): (&str, &str)) -> String {
    let mut result = String::with_capacity(text.len());
    for (index, line) in lines(text).enumerate() {
        let mut line = &text[line.span];
        if index > 0 && !line.trim().is_empty() {
            line = line.strip_prefix(old_margin).unwrap_or(line);
            result.push_str(margin);
            while let Some(rest) = line.strip_prefix(old_unit) {
                result.push_str(unit);
                line = rest;
            }
        }
        result.push_str(line);
    }
    result
}

/// Aligns equals signs and trailing comments as `tofu fmt` does.
pub fn align(text: &str) -> String {
    Column::ALL.into_iter().fold(text.to_owned(), |text, column| {
        let gaps = column.misaligned(&text).concat();
        close_gaps(text, &gaps)
    })
}

/// Aligns what an edit knocked out of line. A group that was crooked in `before` stays so.
pub fn realign(before: &str, after: String) -> String {
    Column::ALL.into_iter().fold(after, |text, column| {
        let groups = column.misaligned(&text);
        if groups.is_empty() {
            return text;
        }
        let crooked: HashSet<&str> =
            column.misaligned(before).iter().flatten().map(|gap| &before[gap.landmark.clone()]).collect();
        let was_straight = |group: &Vec<Gap>| !group.iter().any(|gap| crooked.contains(&text[gap.landmark.clone()]));
        let gaps: Vec<Gap> = groups.into_iter().filter(was_straight).flatten().collect();
        close_gaps(text, &gaps)
    })
}

fn close_gaps(text: String, gaps: &[Gap]) -> String {
    if gaps.is_empty() {
        return text;
    }
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for gap in gaps {
        result.push_str(&text[copied..gap.span.start]);
        result.extend(std::iter::repeat_n(' ', gap.wanted));
        copied = gap.span.end;
    }
    result + &text[copied..]
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Equals,
    Comment,
}

/// The spaces in front of an aligned cell.
#[derive(Clone)]
struct Gap {
    span: Span,
    wanted: usize,
    /// Text by which the line is recognised after its value has changed.
    landmark: Span,
}

impl Column {
    /// In this order, since moving an equals sign moves the comment after it.
    const ALL: [Self; 2] = [Self::Equals, Self::Comment];

    /// The runs of consecutive lines whose cells are not in one column.
    fn misaligned(self, text: &str) -> Vec<Vec<Gap>> {
        if self == Self::Comment && !text.contains('#') && !text.contains("//") {
            return Vec::new();
        }
        let mut groups = Vec::new();
        let mut run: Vec<(usize, Gap)> = Vec::new();
        let cells = lines(text).flat_map(|line| {
            let stands_alone = (self == Self::Equals && line.continues).then_some(None);
            stands_alone.clone().into_iter().chain([self.cell(text, &line)]).chain(stands_alone)
        });
        for cell in cells.chain([None]) {
            if let Some(cell) = cell {
                run.push(cell);
                continue;
            }
            let widest = run.iter().map(|(width, _)| *width).max().unwrap_or(0);
            run.iter_mut().for_each(|(width, gap)| gap.wanted = widest - *width + 1);
            if run.iter().any(|(_, gap)| gap.span.len() != gap.wanted) {
                groups.push(run.iter().map(|(_, gap)| gap.clone()).collect());
            }
            run.clear();
        }
        groups
    }

    /// The width of what precedes this column on `line`, and the gap between them.
    fn cell(self, text: &str, line: &Line) -> Option<(usize, Gap)> {
        let at = if self == Self::Equals { line.equals } else { line.comment }?;
        let lead = text[line.span.start..at].trim_end_matches([' ', '\t']);
        let span = line.span.start + lead.len()..at;
        let landmark = match self {
            Self::Equals => line.span.start..at,
            Self::Comment => span.start..line.span.end,
        };
        Some((super::without_bom(lead).chars().count(), Gap { span, wanted: 1, landmark }))
    }
}

/// A line as the formatter sees it: a heredoc or a block comment belongs to the line that opens it.
struct Line {
    span: Span,
    /// The first `=`.
    equals: Option<usize>,
    /// Whether the value after it goes on past this line, which takes the `=` out of the column.
    continues: bool,
    /// A `#` or `//` comment that follows code.
    comment: Option<usize>,
    /// How many more brackets it opens than it closes.
    opens: i32,
}

fn lines(text: &str) -> impl Iterator<Item = Line> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let line = (start < text.len()).then(|| scan_line(text, start))?;
        start = line.span.end;
        Some(line)
    })
}

fn scan_line(text: &str, start: usize) -> Line {
    let bytes = text.as_bytes();
    let (mut equals, mut comment, mut open_brackets, mut opens) = (None, None, 0, 0);
    let mut at = start;
    while at < bytes.len() {
        at = match (bytes[at], bytes.get(at + 1)) {
            (b'\n', _) => {
                at += 1;
                break;
            }
            (b'#', _) | (b'/', Some(b'/')) => {
                comment = (!super::without_bom(&text[start..at]).trim().is_empty()).then_some(at);
                end_of_line(text, at)
            }
            (b'/', Some(b'*')) => skip_inline_trivia(text, at),
            (b'"', _) => {
                let end = skip_string(bytes, at);
                open_brackets += i32::from(bytes[at..end].contains(&b'\n'));
                end
            }
            (b'<', Some(b'<')) => skip_heredoc(text, at),
            (b'=' | b'!' | b'<' | b'>', Some(b'=')) | (b'=', Some(b'>')) => at + 2,
            (b'=', _) if equals.is_none() => {
                (equals, open_brackets) = (Some(at), 0);
                at + 1
            }
            (byte, _) => {
                let step =
                    i32::from(matches!(byte, b'{' | b'[' | b'(')) - i32::from(matches!(byte, b'}' | b']' | b')'));
                (open_brackets, opens) = (open_brackets + step, opens + step);
                at + 1
            }
        };
    }
    Line { span: start..at, equals, continues: open_brackets != 0, comment, opens }
}

/// `text` cut between top-level blocks, into pieces of at least `size` bytes.
pub fn pieces(text: &str, size: usize) -> Vec<&str> {
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0);
    for line in lines(text) {
        depth += line.opens;
        if depth == 0 && line.opens < 0 && line.span.end - start >= size {
            pieces.push(&text[start..line.span.end]);
            start = line.span.end;
        }
    }
    pieces.push(&text[start..]);
    pieces
}

/// Whether a `#` or `//` comment follows the code on the first line of `text`.
pub fn ends_in_comment(text: &str) -> bool {
    scan_line(text, 0).comment.is_some()
}

/// The position of the next `\n`, or the end.
pub fn end_of_line(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length)
}

/// Skips spaces, tabs and `/* */` comments.
pub fn skip_inline_trivia(text: &str, at: usize) -> usize {
    let mut rest = text[at..].trim_start_matches([' ', '\t']);
    while let Some(comment) = rest.strip_prefix("/*") {
        rest = comment.split_once("*/").map_or("", |(_, after)| after).trim_start_matches([' ', '\t']);
    }
    text.len() - rest.len()
}

/// Skips the string that opens at `at`, with the strings inside its interpolations.
fn skip_string(bytes: &[u8], mut at: usize) -> usize {
    // Open quotes and braces; most strings never need it.
    let mut nested: Vec<u8> = Vec::new();
    at += 1;
    while at < bytes.len() {
        let in_string = nested.last().is_none_or(|open| *open == b'"');
        match (in_string, &bytes[at..]) {
            (true, [b'\\', ..] | [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..]) => at += 1,
            (true, [b'$' | b'%', b'{', ..]) => {
                nested.push(b'{');
                at += 1;
            }
            (true, [b'"', ..]) if nested.is_empty() => return at + 1,
            (true, [b'"', ..]) | (false, [b'}', ..]) => drop(nested.pop()),
            (false, [open @ (b'"' | b'{'), ..]) => nested.push(*open),
            _ => {}
        }
        at += 1;
    }
    bytes.len()
}

/// Skips to the end of the line that closes the heredoc at `at`.
fn skip_heredoc(text: &str, at: usize) -> usize {
    let mut end = end_of_line(text, at);
    let delimiter = text[at + 2..end].trim_start_matches('-').trim();
    while end < text.len() {
        let start = end + 1;
        end = end_of_line(text, start);
        if text[start..end].trim() == delimiter {
            break;
        }
    }
    end
}
