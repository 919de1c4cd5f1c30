//! What an expression refers to.

use std::collections::HashSet;

use crate::repo::{Directory, Repo};
use crate::syntax::ast::Expr;

/// Every reference in `exprs`, and in the locals that they use.
pub fn references<'r>(
    repo: &'r Repo,
    directory: &Directory,
    exprs: impl IntoIterator<Item = &'r Expr>,
) -> Vec<&'r Expr> {
    let mut found: Vec<&Expr> = Vec::new();
    let collect =
        |expr: &'r Expr, found: &mut Vec<&'r Expr>| expr.walk(&mut |it| found.extend(it.as_reference().map(|_| it)));
    exprs.into_iter().for_each(|expr| collect(expr, &mut found));
    let (mut seen, mut next) = (HashSet::new(), 0);
    while let Some(reference) = found.get(next).copied() {
        next += 1;
        if let Some(("local", name)) = reference.as_reference()
            && seen.insert(name)
            && let Some(local) = directory.local(repo, name)
        {
            collect(&local.node.value, &mut found);
        }
    }
    found
}

/// The names of the modules that `references` lead into.
pub fn modules_among<'r>(references: &[&'r Expr]) -> impl Iterator<Item = &'r str> {
    references
        .iter()
        .filter_map(|reference| reference.as_reference())
        .filter(|(root, _)| *root == "module")
        .map(|(_, name)| name)
}
