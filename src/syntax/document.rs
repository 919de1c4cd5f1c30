//! A file's text together with its tree, and the habits that new text must follow.

use super::ast::Body;
use super::{Span, hcl, json, layout, literal};

/// How a file's text is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Hcl,
    JsonConfiguration,
    JsonValues,
    /// Not Terraform: the tree stays empty.
    Text,
}

#[derive(Debug)]
pub struct SyntaxError {
    pub message: String,
    pub offset: usize,
}

#[derive(Debug)]
pub struct Document {
    pub dialect: Dialect,
    pub text: String,
    pub body: Body,
}

impl Document {
    /// Parses `text`. A failure hands the text back, for the excerpt.
    pub fn parse(dialect: Dialect, text: String) -> Result<Self, (SyntaxError, String)> {
        let body = match dialect {
            Dialect::Hcl => hcl::parse(&text),
            Dialect::JsonConfiguration => json::parse_configuration(&text),
            Dialect::JsonValues => json::parse_values(&text),
            Dialect::Text => Ok(Body::default()),
        };
        match body {
            Ok(body) => Ok(Self { dialect, text, body }),
            Err(error) => Err((error, text)),
        }
    }

    /// Refuses, as Terraform does, a module or a provider's alias whose name is no identifier. Both
    /// end up in references and in the names of files.
    pub fn with_valid_names(self) -> Result<Self, (SyntaxError, String)> {
        let error = self.body.blocks.iter().find_map(|block| {
            let (what, name) = match &*block.kind {
                "module" => ("a module's name", block.label()),
                "provider" => ("an alias", block.body.string("alias")?),
                _ => return None,
            };
            (!literal::is_identifier(name)).then(|| SyntaxError {
                message: format!("{what} has only letters, digits, `_` and `-`, and starts with a letter or `_`"),
                offset: block.span.start,
            })
        });
        match error {
            Some(error) => Err((error, self.text)),
            None => Ok(self),
        }
    }

    pub fn source(&self, span: &Span) -> &str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    /// The line end of the first line.
    pub fn newline(&self) -> &'static str {
        layout::newline_of(&self.text)
    }

    /// One level of indentation, as the first indented entry has it.
    fn indent_unit(&self) -> &str {
        let bodies = self.body.blocks.iter().map(|block| &block.body);
        let objects = self.body.entries.iter().filter_map(|entry| entry.value.as_object());
        let mut firsts = bodies.chain(objects).flat_map(|body| {
            let entry = body.entries.first().map(|entry| entry.key.span.start);
            entry.into_iter().chain(body.blocks.first().map(|block| block.span.start))
        });
        let unit = firsts.find_map(|offset| Some(self.indent_at(offset)).filter(|unit| !unit.is_empty()));
        unit.unwrap_or(layout::INDENT)
    }

    /// The indentation of the line that holds `offset`.
    pub fn indent_at(&self, offset: usize) -> &str {
        layout::indentation(&self.text[self.line_start(offset)..])
    }

    /// The indentation of what `body` holds.
    pub(super) fn indent_inside(&self, body: &Body) -> String {
        let entry = body.entries.first().map(|entry| entry.key.span.start);
        match entry.or(body.blocks.first().map(|block| block.span.start)) {
            Some(first) if self.starts_line(first) => self.indent_at(first).to_owned(),
            _ => format!("{}{}", self.indent_at(body.span.start), self.indent_unit()),
        }
    }

    /// Where the line that holds `offset` starts, past a byte order mark.
    pub(super) fn line_start(&self, offset: usize) -> usize {
        let first = self.text.len() - super::without_bom(&self.text).len();
        self.text[..offset].rfind('\n').map_or(first.min(offset), |newline| newline + 1)
    }

    pub(super) fn starts_line(&self, offset: usize) -> bool {
        self.text[self.line_start(offset)..offset].trim().is_empty()
    }

    /// Rewrites `text`, which is indented by two spaces and has LF, to continue a line of this
    /// file that is indented by `indent`.
    pub fn fit(&self, text: &str, indent: &str) -> String {
        let fitted = layout::reindent(text, ("", layout::INDENT), (indent, self.indent_unit()));
        layout::with_newline(&fitted, self.newline())
    }

    /// The text at `span` in the form that [`Self::fit`] takes, for moving it elsewhere.
    pub fn portable(&self, span: &Span) -> String {
        let text = layout::with_newline(self.source(span), "\n");
        layout::reindent(&text, (self.indent_at(span.start), self.indent_unit()), ("", layout::INDENT))
    }
}
