//! Lowers Terraform's JSON syntax to the same tree as HCL.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::ast::{Block, Body, BodyKind, Entry, Expr, ExprKind};
use super::{SyntaxError, hcl, span_of, without_bom};
use crate::limits;

/// A `.tf.json` file: its members are blocks, and its strings are templates.
pub fn parse_configuration(text: &str) -> Result<Body, SyntaxError> {
    let mut body = Lowering { text, templates: true }.file()?;
    nest_blocks(&mut body, |kind| match kind {
        "resource" | "data" => Some(2),
        "module" | "variable" | "output" | "provider" | "check" => Some(1),
        _ => Some(0),
    });
    Ok(body)
}

/// A `.tfvars.json` file: plain values.
pub fn parse_values(text: &str) -> Result<Body, SyntaxError> {
    Lowering { text, templates: false }.file()
}

/// Turns into blocks the entries for which `label_count` has an answer.
fn nest_blocks(body: &mut Body, label_count: fn(&str) -> Option<usize>) {
    for entry in std::mem::take(&mut body.entries) {
        let kind = entry.name().unwrap_or_default().to_owned();
        match label_count(&kind) {
            Some(count) => collect_blocks(&kind, &[], count, entry.value, &mut body.blocks),
            None => body.entries.push(entry),
        }
    }
}

fn collect_blocks(kind: &str, labels: &[String], missing: usize, value: Expr, blocks: &mut Vec<Block>) {
    match value.kind {
        ExprKind::List(items) => {
            for item in items {
                collect_blocks(kind, labels, missing, item, blocks);
            }
        }
        ExprKind::Object(body) if missing > 0 => {
            for entry in body.entries {
                let labels = [labels, &[entry.name().unwrap_or_default().to_owned()]].concat();
                collect_blocks(kind, &labels, missing - 1, entry.value, blocks);
            }
        }
        ExprKind::Object(mut body) => {
            body.entries.retain(|entry| entry.name() != Some("//"));
            if kind == "terraform" {
                nest_blocks(&mut body, |kind| (kind == "required_providers").then_some(0));
            }
            blocks.push(Block { kind: kind.to_owned(), labels: labels.to_vec(), span: value.span, body: *body });
        }
        _ => {}
    }
}

struct Lowering<'a> {
    text: &'a str,
    templates: bool,
}

impl<'a> Lowering<'a> {
    fn file(&self) -> Result<Body, SyntaxError> {
        match self.expr(self.read(without_bom(self.text))?, 0)?.kind {
            ExprKind::Object(body) => Ok(Body { kind: BodyKind::File, ..*body }),
            _ => Err(SyntaxError { message: "expected a JSON object".to_owned(), offset: 0 }),
        }
    }

    fn read<T: Deserialize<'a>>(&self, part: &'a str) -> Result<T, SyntaxError> {
        serde_json::from_str(part).map_err(|error| {
            let lines_before = part.split_inclusive('\n').take(error.line().saturating_sub(1));
            let within = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
            SyntaxError { message: error.to_string(), offset: span_of(self.text, part).start + within }
        })
    }

    fn expr(&self, raw: &'a RawValue, depth: usize) -> Result<Expr, SyntaxError> {
        let source = raw.get();
        let span = span_of(self.text, source);
        if depth > limits::NESTING {
            let message = format!("nested deeper than the limit of {} levels", limits::NESTING);
            return Err(SyntaxError { message, offset: span.start });
        }
        let inner = |raw| self.expr(raw, depth + 1);
        let kind = match source.as_bytes().first() {
            Some(b'{') => {
                let members = self.read::<Members>(source)?.0.into_iter();
                let entries = members.map(|(key, value)| Ok(Entry { key: inner(key)?, value: inner(value)? }));
                let entries = entries.collect::<Result<_, _>>()?;
                ExprKind::Object(Box::new(Body {
                    kind: BodyKind::Object,
                    span: span.clone(),
                    entries,
                    blocks: Vec::new(),
                }))
            }
            Some(b'[') => {
                ExprKind::List(self.read::<Vec<_>>(source)?.into_iter().map(inner).collect::<Result<_, _>>()?)
            }
            Some(b'"') => {
                let text: String = self.read(source)?;
                let is_template = self.templates && (text.contains("${") || text.contains("%{"));
                let template = is_template.then(|| hcl::parse_template(&text, span.clone())).flatten();
                template.unwrap_or(ExprKind::String(text))
            }
            Some(b'n') => ExprKind::Null,
            Some(b't' | b'f') => ExprKind::Bool(source == "true"),
            _ => ExprKind::Number(source.to_owned()),
        };
        Ok(Expr { span, kind })
    }
}

/// An object's members as slices of the input, in order. Terraform allows repeated keys.
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
