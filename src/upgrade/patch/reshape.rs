//! Operations that change the shape of a value: defaults into each entry, a list into a map.

use super::Unreachable;
use super::propose::{Effect, Proposer, unknown, written};
use crate::config::{Member, Value, Written};
use crate::repo::{Located, paths};
use crate::syntax::ast::{Body, Expr, ExprKind};
use crate::syntax::{Splice, literal};
use crate::upgrade::selector::{Found, Hit, Selector};

impl<'a, 'r> Proposer<'a, 'r> {
    /// Copies each key of the map at `hit` into every map at `to` that lacks it, then removes it.
    pub(super) fn spread(&mut self, hit: &Hit<'a, 'r>, to: &Selector) -> Result<(), Unreachable> {
        let Found::Member(Member { value, .. }) = hit.found else { return Ok(()) };
        if !value.is_known() {
            return Err(unknown(value));
        }
        let defaults = value.as_map().map_or(&[][..], |map| &map.members);
        for target in to.hits(&self.subject.written).iter().filter(|_| !defaults.is_empty()) {
            let map = match target.found {
                Found::Member(Member { value, .. }) | Found::Unknown { value, .. } => {
                    value.as_map().ok_or_else(|| unknown(value))?
                }
                _ => continue,
            };
            let body = map.body.ok_or_else(|| format!("there is no object to write {} into", target.path))?;
            let mut items = Vec::new();
            for default in defaults.iter().filter(|default| map.member(&default.key).is_none()) {
                items.push(self.copy(default, body)?);
                let [from, path] =
                    [&hit.path, &target.path].map(|path| Selector([&path.0[..], &[default.key.to_string()]].concat()));
                self.proposal.effects.push((path, Effect::Moved(from)));
            }
            if !items.is_empty() {
                self.edit(body.file, body.file.append(body.node, &items))?;
            }
        }
        self.remove(hit)
    }

    /// The entry of `member`, with its comments, for writing into `destination`.
    fn copy(&self, member: &Member, destination: Located<Body>) -> Result<String, Unreachable> {
        let Written { file, body, entry } = written(member)?;
        // A reference in it stays a reference, so only a secret that is written right there would spread.
        if file.id != destination.file.id && (member.value.sensitive || self.subject.call.repo.is_ignored(file)) {
            return Err(format!("{} is sensitive or in a git-ignored file, and must not be copied", member.key));
        }
        if !means_the_same(Located { file, node: &entry.value }, destination) {
            let place = destination.file.position(&destination.node.span);
            return Err(format!("{} is an expression that cannot be used at {place}", member.key));
        }
        let span = if file.is_crowded(body) { entry.span() } else { file.with_comments(body, entry) };
        Ok(file.portable(&span).trim_end_matches(',').to_owned())
    }

    /// Turns the list at `hit` into a map, keyed by each item's `by`. Terraform walks a map in the order
    /// of its keys, so where those repeat or would reorder the items, it is keyed by position.
    pub(super) fn key(&mut self, hit: &Hit<'a, 'r>, by: &str) -> Result<(), Unreachable> {
        let Found::Member(Member { value, .. }) = hit.found else { return Ok(()) };
        let (Some(items), file) = (value.as_list(), value.site.file) else {
            return if value.is_known() { Ok(()) } else { Err(unknown(value)) };
        };
        let exprs = match &value.site.node.kind {
            ExprKind::List(exprs) if exprs.len() == items.len() => exprs,
            _ => return Err(unknown(value)),
        };
        let names: Vec<&str> =
            items.iter().filter_map(|item| item.get(by).filter(|it| !it.sensitive).and_then(Value::as_text)).collect();
        let keep_order = names.len() == items.len() && names.is_sorted_by(|a, b| a < b);
        let width = items.len().saturating_sub(1).to_string().len();

        let span = &value.site.node.span;
        let is_inline = !exprs.is_empty() && !file.source(span).contains('\n');
        let is_hugged = exprs.first().is_some_and(|first| first.span.start == span.start + 1) && !is_inline;
        let keyed = exprs.iter().enumerate().map(|(position, expr)| {
            (literal::key(&if keep_order { names[position].to_owned() } else { format!("{position:0width$}") }), expr)
        });
        let splices = if is_hugged {
            // In `[{`, the item's lines are not indented for the list, so they are written anew.
            let entries = keyed.map(|(key, expr)| format!("{key} = {}", file.portable(&expr.span)));
            vec![file.replace(value.site.node, &literal::braces(entries))]
        } else {
            let (open, close) = if is_inline { ("{ ", " }") } else { ("{", "}") };
            let brackets =
                [Splice::replace(span.start..span.start + 1, open), Splice::replace(span.end - 1..span.end, close)];
            keyed.map(|(key, expr)| Splice::insert(expr.span.start, format!("{key} = "))).chain(brackets).collect()
        };
        self.proposal.effects.push((hit.path.clone(), Effect::Written));
        self.edit(file, splices)
    }
}

/// Whether `expr` could be written into `destination`. Variables files and defaults take only constants,
/// names belong to a directory, and `each` and `count` to one block.
fn means_the_same(expr: Located<Expr>, destination: Located<Body>) -> bool {
    let (mut is_constant, mut is_bound) = (true, false);
    expr.node.walk(&mut |part| {
        is_constant &= !matches!(part.kind, ExprKind::Reference { .. } | ExprKind::Call { .. });
        is_bound |= matches!(&part.kind, ExprKind::Reference { root, .. } if root == "each" || root == "count");
    });
    let around = destination.file.body.blocks.iter().find(|block| block.span.contains(&destination.node.span.start));
    is_constant
        || around.is_some_and(|block| {
            let is_same_block = expr.file.id == destination.file.id && block.span.contains(&expr.node.span.start);
            let is_same_directory = paths::parent(&expr.file.path) == paths::parent(&destination.file.path);
            is_same_block || block.kind != "variable" && is_same_directory && !is_bound
        })
}
