//! Lowers the tree of `hcl-edit` to ours, which is smaller and can be shared between threads.

use hcl::edit::expr::{BinaryOperator, Expression, ObjectKey, Traversal, TraversalOperator};
use hcl::edit::structure::{self, Structure};
use hcl::edit::template::{Directive, Element, Strip, Template};
use hcl::edit::{Span as Spanned, parser};

use super::ast::{Block, Body, BodyKind, Entry, Expr, ExprKind};
use super::{Span, SyntaxError, layout, span_of, without_bom};
use crate::parallel;

/// The tree of `hcl-edit` is many times the size of its text, so a large file is parsed in pieces,
/// on all cores.
const LARGE_BYTES: usize = 64 << 10;
const PIECE_BYTES: usize = 1 << 10;

pub fn parse(text: &str) -> Result<Body, SyntaxError> {
    let content = without_bom(text);
    let parse_piece = |piece: &&str| {
        let offset = span_of(text, piece).start;
        let body = parser::parse_body(piece).map_err(|error| SyntaxError {
            message: error.message().to_owned(),
            offset: offset + error.location().offset(),
        })?;
        Ok(Lowering { text, position: Position::Shifted(offset) }.body(&body, BodyKind::File, span_of(text, content)))
    };
    let pieces =
        (content.len() > LARGE_BYTES).then(|| parallel::try_map(&layout::pieces(content, PIECE_BYTES), parse_piece));
    let joined = pieces.and_then(Result::ok).into_iter().flatten().reduce(|mut file, piece| {
        file.entries.extend(piece.entries);
        file.blocks.extend(piece.blocks);
        file
    });
    // Only the whole file shows whether an error is real, or comes from a cut.
    joined.map_or_else(|| parse_piece(&content), Ok)
}

/// The template that a JSON string holds. Escapes hide its inner positions, so all share `span`.
pub fn parse_template(template: &str, span: Span) -> Option<ExprKind> {
    let lowering = Lowering { text: template, position: Position::Fixed(span) };
    Some(lowering.template(&parser::parse_template(template).ok()?))
}

enum Position {
    Shifted(usize),
    Fixed(Span),
}

struct Lowering<'a> {
    text: &'a str,
    position: Position,
}

impl Lowering<'_> {
    fn span(&self, node: &impl Spanned) -> Span {
        match &self.position {
            Position::Shifted(by) => node.span().map_or(0..0, |span| span.start + by..span.end + by),
            Position::Fixed(span) => span.clone(),
        }
    }

    fn string(&self, node: &impl Spanned, text: &str) -> Expr {
        Expr { span: self.span(node), kind: ExprKind::String(text.to_owned()) }
    }

    fn body(&self, body: &structure::Body, kind: BodyKind, span: Span) -> Body {
        let mut entries = Vec::with_capacity(body.attributes().count());
        let mut blocks = Vec::with_capacity(body.len() - entries.capacity());
        for structure in body {
            match structure {
                Structure::Attribute(attribute) => entries.push(Entry {
                    key: self.string(&attribute.key, attribute.key.as_str()),
                    value: self.expr(&attribute.value),
                }),
                Structure::Block(block) => blocks.push(self.block(block)),
            }
        }
        Body { kind, span, entries, blocks }
    }

    fn block(&self, block: &structure::Block) -> Block {
        let span = self.span(block);
        let head = block.labels.last().map_or_else(|| self.span(&block.ident), |label| self.span(label));
        let brace = layout::skip_inline_trivia(self.text, head.end);
        Block {
            kind: block.ident.as_str().to_owned(),
            labels: block.labels.iter().map(|label| label.as_str().to_owned()).collect(),
            body: self.body(&block.body, BodyKind::Block, brace..span.end),
            span,
        }
    }

    fn all<'e>(&self, exprs: impl IntoIterator<Item = &'e Expression>) -> Vec<Expr> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn expr(&self, expr: &Expression) -> Expr {
        let span = self.span(expr);
        let kind = match expr {
            Expression::Null(_) => ExprKind::Null,
            Expression::Bool(value) => ExprKind::Bool(*value.value()),
            Expression::Number(value) => ExprKind::Number(value.value().to_string()),
            Expression::String(value) => ExprKind::String(value.value().clone()),
            Expression::Array(items) => ExprKind::List(self.all(items)),
            Expression::Object(object) => {
                let entries = object.iter().map(|(key, value)| Entry {
                    key: match key {
                        ObjectKey::Ident(name) => self.string(name, name.as_str()),
                        ObjectKey::Expression(key) => self.expr(key),
                    },
                    value: self.expr(value.expr()),
                });
                let (kind, span) = (BodyKind::Object, span.clone());
                ExprKind::Object(Box::new(Body { kind, span, entries: entries.collect(), blocks: Vec::new() }))
            }
            Expression::StringTemplate(template) => self.template(template),
            Expression::HeredocTemplate(heredoc) => self.template(&heredoc.template),
            Expression::Parenthesis(inner) => ExprKind::Group(Box::new(self.expr(inner.inner()))),
            Expression::Variable(name) => ExprKind::Reference { root: name.as_str().to_owned(), steps: Vec::new() },
            Expression::Traversal(traversal) => self.traversal(traversal, &span),
            Expression::Conditional(it) => {
                ExprKind::Conditional(Box::new([&it.cond_expr, &it.true_expr, &it.false_expr].map(|it| self.expr(it))))
            }
            Expression::FuncCall(call) if call.name.is_namespaced() || call.args.expand_final() => {
                ExprKind::Other(self.all(call.args.iter()))
            }
            Expression::FuncCall(call) => {
                ExprKind::Call { name: call.name.name.as_str().to_owned(), arguments: self.all(call.args.iter()) }
            }
            Expression::UnaryOp(operation) => ExprKind::Other(self.all([&operation.expr])),
            Expression::BinaryOp(operation) => {
                let sides = [&operation.lhs_expr, &operation.rhs_expr].map(|side| self.expr(side));
                match operation.operator.value() {
                    BinaryOperator::Eq => ExprKind::Equality { negated: false, sides: Box::new(sides) },
                    BinaryOperator::NotEq => ExprKind::Equality { negated: true, sides: Box::new(sides) },
                    _ => ExprKind::Other(sides.into()),
                }
            }
            Expression::ForExpr(it) => {
                let parts = [&it.intro.collection_expr, &it.value_expr].into_iter().chain(&it.key_expr);
                ExprKind::Other(self.all(parts.chain(it.cond.as_ref().map(|cond| &cond.expr))))
            }
        };
        Expr { span, kind }
    }

    fn traversal(&self, traversal: &Traversal, span: &Span) -> ExprKind {
        let mut steps = Vec::with_capacity(traversal.operators.len());
        let mut after_splat: Option<Vec<Expr>> = None;
        for operator in &traversal.operators {
            let step = match operator.value() {
                TraversalOperator::GetAttr(name) => self.string(operator, name.as_str()),
                TraversalOperator::Index(index) => self.expr(index),
                TraversalOperator::LegacyIndex(index) => {
                    Expr { span: self.span(operator), kind: ExprKind::Number(index.value().to_string()) }
                }
                TraversalOperator::AttrSplat(_) | TraversalOperator::FullSplat(_) => {
                    after_splat.get_or_insert_default();
                    continue;
                }
            };
            after_splat.as_mut().unwrap_or(&mut steps).push(step);
        }
        let kind = match &traversal.expr {
            Expression::Variable(root) => ExprKind::Reference { root: root.as_str().to_owned(), steps },
            base => ExprKind::Index { base: Box::new(self.expr(base)), steps },
        };
        match after_splat {
            None => kind,
            Some(rest) => ExprKind::Other(std::iter::once(Expr { span: span.clone(), kind }).chain(rest).collect()),
        }
    }

    fn template(&self, template: &Template) -> ExprKind {
        if let Some(Element::Interpolation(only)) = template.as_single_element() {
            return ExprKind::Group(Box::new(self.expr(&only.expr)));
        }
        let mut parts = Vec::new();
        self.template_parts(template, &mut parts);
        let plain = template.iter().all(|element| match element {
            Element::Literal(_) => true,
            Element::Interpolation(interpolation) => interpolation.strip == Strip::None,
            Element::Directive(_) => false,
        });
        if plain { ExprKind::Template(parts) } else { ExprKind::Other(parts) }
    }

    fn template_parts(&self, template: &Template, parts: &mut Vec<Expr>) {
        for element in template.iter() {
            match element {
                Element::Literal(text) => parts.push(self.string(text, text.value())),
                Element::Interpolation(interpolation) => parts.push(self.expr(&interpolation.expr)),
                Element::Directive(directive) => match &**directive {
                    Directive::If(it) => {
                        parts.push(self.expr(&it.if_expr.cond_expr));
                        self.template_parts(&it.if_expr.template, parts);
                        if let Some(otherwise) = &it.else_expr {
                            self.template_parts(&otherwise.template, parts);
                        }
                    }
                    Directive::For(it) => {
                        parts.push(self.expr(&it.for_expr.collection_expr));
                        self.template_parts(&it.for_expr.template, parts);
                    }
                },
            }
        }
    }
}
