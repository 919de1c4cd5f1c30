//! What else depends on the set of environments: people's own lookups and types, and pipelines.

use crate::config::{Data, Scope};
use crate::error::{Error, Result};
use crate::note::{Note, abridged};
use crate::repo::{self, Located, Repo};
use crate::syntax::ast::{Body, Expr, ExprKind};
use crate::upgrade;

/// Names the lookups by `terraform.workspace` that find nothing in `environment`.
pub fn lookups_that_fail(repo: &Repo, environment: &str) -> Option<Note> {
    let is_workspace = |step: &Expr| step.as_reference() == Some(("terraform", "workspace"));
    let failing = failing(repo, environment, "terraform.workspace", &is_workspace);
    let text = format!(
        "A map of your own is read by workspace and has no key {environment}, so Terraform fails there. Add the key \
         for {}.",
        positions(&failing)
    );
    (!failing.is_empty()).then(|| Note::new("missing-key", text))
}

/// Refuses if something still reads the values of `environment`, which is gone.
pub fn refuse_dangling(repo: &Repo, environment: &str) -> Result<()> {
    let failing = failing(repo, environment, environment, &|step| step.as_str() == Some(environment));
    let Some(first) = failing.first() else { return Ok(()) };
    Err(Error::new(format!("the values of {environment} are still referred to at {}", positions(&failing)))
        .at(repo.place(first.file, &first.node.span))
        .help("remove those references first"))
}

/// Refuses if a variable's type demands `environment` beside `base`.
pub fn refuse_in_types(repo: &Repo, environment: &str, base: &str) -> Result<()> {
    for variable in repo.directories().flat_map(|directory| directory.blocks(repo, "variable")) {
        let mut listed = None;
        let mut visit = |expr: &Expr| {
            let attributes = expr.as_object().filter(|body| body.entry(base).is_some());
            listed = listed.take().or(attributes.and_then(|body| Some(body.entry(environment)?.span())));
        };
        variable.node.body.get("type").into_iter().for_each(|declared| declared.walk(&mut visit));
        if let Some(span) = listed {
            return Err(Error::new(format!("the type of the variable {} lists {environment}", variable.node.label()))
                .at(repo.place(variable.file, &span))
                .help("take it out of the type first, or declare the variable as a map"));
        }
    }
    Ok(())
}

/// The references that take a step of interest and lead nowhere in `workspace`. Only files that
/// hold `text` can have one.
fn failing<'r>(
    repo: &'r Repo,
    workspace: &str,
    text: &str,
    is_of_interest: &dyn Fn(&Expr) -> bool,
) -> Vec<Located<'r, Expr>> {
    let mut failing = Vec::new();
    for directory in repo.directories() {
        let scope = Scope::all(repo, directory).swap_remove(0).in_workspace(workspace);
        for file in directory.files(repo).filter(|file| file.text.contains(text)) {
            let references = unguarded_references(&file.body).into_iter();
            let references = references.filter(|it| it.children().into_iter().any(is_of_interest));
            let located = references.map(|node| Located { file, node });
            failing.extend(located.filter(|it| scope.evaluate(*it).data == Data::Invalid));
        }
    }
    failing
}

/// The references in `body`, but for those whose failure `try`, `can` or a condition may catch.
fn unguarded_references(body: &Body) -> Vec<&Expr> {
    let (mut references, mut guarded) = (Vec::new(), 0..0);
    body.walk(&mut |expr| match &expr.kind {
        _ if guarded.contains(&expr.span.start) => {}
        ExprKind::Call { name, .. } if name == "try" || name == "can" => guarded = expr.span.clone(),
        ExprKind::Conditional(parts) => guarded = parts[1].span.start..expr.span.end,
        ExprKind::Reference { .. } => references.push(expr),
        _ => {}
    });
    references
}

fn positions(references: &[Located<Expr>]) -> String {
    abridged(&references.iter().map(|it| it.file.position(&it.node.span)).collect::<Vec<_>>())
}

/// Names the pipelines that know one of `others` and not `environment`.
pub fn pipelines_without(repo: &Repo, environment: &str, others: &[String]) -> Option<Note> {
    pipelines(repo, &format!("Other environments are named, and {environment} is not"), |text| {
        !mentions(text, environment) && others.iter().any(|other| mentions(text, other))
    })
}

pub fn pipelines_with(repo: &Repo, environment: &str) -> Option<Note> {
    pipelines(repo, &format!("The environment {environment} is still named"), |text| mentions(text, environment))
}

fn pipelines(repo: &Repo, finding: &str, is_concerned: impl Fn(&str) -> bool) -> Option<Note> {
    let concerned = upgrade::pipelines(repo).filter(|path| match repo.file(path) {
        Some(edited) => is_concerned(&edited.text),
        None => repo::read_bytes(repo.root(), path).is_ok_and(|bytes| is_concerned(&String::from_utf8_lossy(&bytes))),
    });
    let paths: Vec<&str> = concerned.collect();
    let text = format!("{finding}, in {}. Edit each of these pipelines by hand.", paths.join(", "));
    (!paths.is_empty()).then(|| Note::new("pipeline-environments", text))
}

/// Whether `word` stands in `text`, as `ops` does in `apply-ops` and not in `devops`.
fn mentions(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric) && !text[at + word.len()..].starts_with(char::is_alphanumeric)
    })
}
