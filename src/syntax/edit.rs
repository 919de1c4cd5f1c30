//! The splices that add, rename and remove parts of an HCL document.
//!
//! New text is given with LF and two-space indentation, and is fitted to the file.

use super::ast::{Body, BodyKind, Entry, Expr};
use super::{Document, Span, Splice, layout, literal};

impl Document {
    /// Gives `entry` another key, quoted if the old one was.
    pub fn rename(&self, entry: &Entry, name: &str) -> Splice {
        let quoted = self.source(&entry.key.span).starts_with('"');
        Splice::replace(entry.key.span.clone(), if quoted { literal::string(name) } else { literal::key(name) })
    }

    /// Writes `expression` in place of `old`.
    pub fn replace(&self, old: &Expr, expression: &str) -> Splice {
        Splice::replace(old.span.clone(), self.fit(expression, self.indent_at(old.span.start)))
    }

    /// Adds `items`, each a `key = value` or a block, at the end of `body`.
    pub fn append(&self, body: &Body, items: &[String]) -> Vec<Splice> {
        if body.kind == BodyKind::File {
            return vec![self.append_to_file(items)];
        }
        let newline = self.newline();
        let indent = self.indent_inside(body);
        let close = body.span.end - 1;
        let lines: String = items.iter().map(|item| format!("{indent}{}{newline}", self.fit(item, &indent))).collect();
        if self.starts_line(close) {
            return vec![Splice::insert(self.line_start(close), lines)];
        }

        let stays_inline = body.kind == BodyKind::Object
            && items.iter().all(|item| !item.contains('\n') && !layout::ends_in_comment(item))
            && (!body.is_empty() || self.rest_of_line(body.span.end).is_none());
        if stays_inline {
            let items = items.join(", ");
            return vec![match body.entries.last() {
                Some(last) => Splice::insert(last.value.span.end, format!(", {items}")),
                None => Splice::replace(self.space_before(close), format!(" {items} ")),
            }];
        }

        let crowded = body.entries.iter().map(|entry| entry.key.span.start).filter(|start| !self.starts_line(*start));
        let breaks = crowded.map(|start| Splice::replace(self.space_before(start), format!("{newline}{indent}")));
        let tail = format!("{newline}{lines}{}", self.indent_at(body.span.start));
        breaks.chain([Splice::replace(self.space_before(close), tail)]).collect()
    }

    /// Adds `item` on a line of its own after `entry`, or at the end where lines are shared.
    pub fn insert_after(&self, body: &Body, entry: &Entry, item: &str) -> Vec<Splice> {
        let start = entry.key.span.start;
        match self.rest_of_line(entry.value.span.end) {
            Some(next) if self.starts_line(start) && self.text[..next].ends_with('\n') => {
                let indent = self.indent_at(start);
                vec![Splice::insert(next, format!("{indent}{}{}", self.fit(item, indent), self.newline()))]
            }
            _ => self.append(body, &[item.to_owned()]),
        }
    }

    /// Adds `members` at the start of a JSON object.
    pub fn prepend_json(&self, body: &Body, members: &serde_json::Map<String, serde_json::Value>) -> Splice {
        let inside = &self.text[body.span.start + 1..];
        let space = &inside[..inside.len() - inside.trim_start().len()];
        let members =
            members.iter().map(|(key, value)| format!("{space}{}: {value}", serde_json::Value::from(key.as_str())));
        let comma = if inside.trim_start().starts_with('}') { "" } else { "," };
        Splice::insert(body.span.start + 1, members.collect::<Vec<_>>().join(",") + comma)
    }

    fn append_to_file(&self, items: &[String]) -> Splice {
        let content = super::without_bom(&self.text);
        let ends = content.chars().rev().filter(|c| *c != '\r').take_while(|c| *c == '\n').count();
        let gap = if content.is_empty() { 0 } else { 2usize.saturating_sub(ends) };
        let items: Vec<&str> = items.iter().map(|item| item.trim_end()).collect();
        let last_newline = if ends > 0 || content.is_empty() { "\n" } else { "" };
        let text = format!("{}{}{last_newline}", "\n".repeat(gap), items.join("\n\n"));
        Splice::insert(self.text.len(), self.fit(&text, ""))
    }

    /// Removes the entries or blocks at `spans`, each with its line and one blank line beside it.
    /// Comments on other lines stay.
    pub fn remove(&self, spans: impl IntoIterator<Item = Span>) -> Vec<Splice> {
        let mut spans: Vec<Span> = spans.into_iter().collect();
        spans.sort_by_key(|span| span.start);
        let mut runs: Vec<Span> = Vec::new();
        for span in spans {
            match runs.last_mut() {
                Some(run) if self.source(&(run.end..span.start)).chars().all(|c| c.is_whitespace() || c == ',') => {
                    run.end = run.end.max(span.end);
                }
                _ => runs.push(span),
            }
        }
        runs.into_iter().map(|run| Splice::delete(self.widen(run))).collect()
    }

    /// `entry` with the comments that belong to it: those right above, and one after it on its line.
    pub fn with_comments(&self, body: &Body, entry: &Entry) -> Span {
        let span = entry.span();
        let previous = body.entries.iter().map(|it| it.value.span.end).chain(body.blocks.iter().map(|it| it.span.end));
        let opening = if body.kind == BodyKind::File { body.span.start } else { body.span.start + 1 };
        let previous = previous.filter(|end| *end <= span.start).max().unwrap_or(opening);
        let above = self
            .rest_of_line(previous)
            .filter(|start| *start <= span.start)
            .map_or("", |start| &self.text[start..span.start]);
        let mut lines = above.split_inclusive('\n').rev().skip_while(|line| !line.ends_with('\n'));
        let blank = lines.find(|line| line.trim().is_empty()).filter(|_| !above.contains("/*"));
        let attached = blank.map_or(above, |blank| &above[super::span_of(above, blank).end..]);
        let end = self.rest_of_line(span.end).map_or(span.end, |end| self.text[..end].trim_end().len());
        span.start - attached.trim_start().len()..end
    }

    /// Whether anything else shares a line with an entry of `body`, or with its braces.
    pub fn is_crowded(&self, body: &Body) -> bool {
        body.entries
            .iter()
            .map(|entry| entry.key.span.start)
            .chain([body.span.end - 1])
            .any(|start| !self.starts_line(start))
    }

    fn widen(&self, span: Span) -> Span {
        match self.rest_of_line(span.end) {
            Some(end) if self.starts_line(span.start) => self.with_blank_line(self.line_start(span.start)..end),
            _ => self.with_separator(span),
        }
    }

    fn with_blank_line(&self, lines: Span) -> Span {
        let (before, after) = (&self.text[..lines.start], &self.text[lines.end..]);
        let is_blank = |line: &&str| line.trim().is_empty();
        let blank_above = before.split_inclusive('\n').next_back().filter(is_blank);
        let blank_below = after.split_inclusive('\n').next().filter(is_blank);
        let is_first = super::without_bom(before).is_empty() || before.trim_end().ends_with('{');
        let is_last = after.is_empty() || after.trim_start().starts_with('}');
        let mut span = match (blank_above, blank_below) {
            (Some(above), below) if below.is_some() || is_last => lines.start - above.len()..lines.end,
            (None, Some(below)) if is_first => lines.start..lines.end + below.len(),
            _ => lines,
        };
        if span.end == self.text.len() && !self.text.ends_with('\n') {
            span.start = self.text[..span.start].trim_end_matches(['\r', '\n']).len();
        }
        span
    }

    /// An entry that shares its line, with the comma that parts it from its neighbour.
    fn with_separator(&self, span: Span) -> Span {
        let after = self.text[span.end..].trim_start_matches([' ', '\t']);
        let after_comma = after.strip_prefix(',').map(|rest| rest.trim_start_matches([' ', '\t']));
        let next = self.text.len() - after_comma.unwrap_or(after).len();
        let start = self.space_before(span.start).start;
        match self.text[..start].chars().next_back() {
            Some('{') if self.text[next..].starts_with('}') => start..next,
            Some(',') => start - 1..span.end,
            _ => span.start..next,
        }
    }

    fn space_before(&self, offset: usize) -> Span {
        self.text[..offset].trim_end_matches([' ', '\t']).len()..offset
    }

    /// Where the next line starts, if only a comma and comments follow `offset` on this one.
    pub fn rest_of_line(&self, offset: usize) -> Option<usize> {
        let mut at = layout::skip_inline_trivia(&self.text, offset);
        if self.text[at..].starts_with(',') {
            at = layout::skip_inline_trivia(&self.text, at + 1);
        }
        let end = layout::end_of_line(&self.text, at);
        let rest = self.text[at..end].trim();
        (rest.is_empty() || rest.starts_with('#') || rest.starts_with("//")).then(|| self.text.len().min(end + 1))
    }
}
