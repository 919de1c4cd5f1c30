//! A compact tree of a Terraform file, in which every node knows its bytes.
//!
//! HCL and JSON both lower to it. It is only read: edits are splices into the text.

use super::Span;

/// What a file, a block or an object holds.
#[derive(Debug, Default)]
pub struct Body {
    pub kind: BodyKind,
    /// From the opening brace to the closing one, or the whole file.
    pub span: Span,
    pub entries: Vec<Entry>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BodyKind {
    #[default]
    File,
    Block,
    Object,
}

#[derive(Debug)]
pub struct Block {
    pub kind: String,
    pub labels: Vec<String>,
    pub span: Span,
    pub body: Body,
}

/// `key = value`, in a block or an object.
#[derive(Debug)]
pub struct Entry {
    /// A string, unless the key is computed.
    pub key: Expr,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Debug)]
pub enum ExprKind {
    Null,
    Bool(bool),
    Number(String),
    String(String),
    /// A string with interpolations, or a heredoc.
    Template(Vec<Expr>),
    List(Vec<Expr>),
    Object(Box<Body>),
    /// `root.a["b"][0]`. An attribute's name is a string step.
    Reference {
        root: String,
        steps: Vec<Expr>,
    },
    /// Steps into anything but a name, as in `f(x).a`.
    Index {
        base: Box<Expr>,
        steps: Vec<Expr>,
    },
    Call {
        name: String,
        arguments: Vec<Expr>,
    },
    /// The condition and both branches.
    Conditional(Box<[Expr; 3]>),
    /// `a == b`, or `a != b` when negated.
    Equality {
        negated: bool,
        sides: Box<[Expr; 2]>,
    },
    /// `(x)`, or `"${x}"`, which is `x` too.
    Group(Box<Expr>),
    /// Anything that is never evaluated, with the expressions inside it.
    Other(Vec<Expr>),
}

impl Body {
    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.name() == Some(name))
    }

    pub fn get(&self, name: &str) -> Option<&Expr> {
        self.entry(name).map(|entry| &entry.value)
    }

    /// The value of `name`, if that is a plain string.
    pub fn string(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    pub fn blocks_of<'a>(&'a self, kind: &str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.blocks.is_empty()
    }

    /// Calls `visit` on every expression inside, outermost first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        for entry in &self.entries {
            entry.key.walk(visit);
            entry.value.walk(visit);
        }
        for block in &self.blocks {
            block.body.walk(visit);
        }
    }
}

impl Block {
    /// The first label, or nothing.
    pub fn label(&self) -> &str {
        self.labels.first().map_or("", String::as_str)
    }
}

impl Entry {
    pub fn name(&self) -> Option<&str> {
        self.key.as_str()
    }

    pub fn span(&self) -> Span {
        self.key.span.start..self.value.span.end
    }
}

impl Expr {
    /// The expression inside any parentheses.
    pub fn ungrouped(&self) -> &Expr {
        match &self.kind {
            ExprKind::Group(inner) => inner.ungrouped(),
            _ => self,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_object(&self) -> Option<&Body> {
        match &self.ungrouped().kind {
            ExprKind::Object(body) => Some(body),
            _ => None,
        }
    }

    /// `("module", "a")` for `module.a.output`.
    pub fn as_reference(&self) -> Option<(&str, &str)> {
        match &self.kind {
            ExprKind::Reference { root, steps } => Some((root, steps.first()?.as_str()?)),
            _ => None,
        }
    }

    /// `("aws", "a")` for `aws.a`, and for the `"aws.a"` of JSON and of Terraform 0.11.
    pub fn as_provider(&self) -> Option<(&str, &str)> {
        let expr = self.ungrouped();
        expr.as_reference().or_else(|| expr.as_str()?.split_once('.'))
    }

    /// The expressions directly inside this one.
    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_) => Vec::new(),
            ExprKind::Template(inner)
            | ExprKind::List(inner)
            | ExprKind::Other(inner)
            | ExprKind::Reference { steps: inner, .. }
            | ExprKind::Call { arguments: inner, .. } => inner.iter().collect(),
            ExprKind::Object(body) => body.entries.iter().flat_map(|entry| [&entry.key, &entry.value]).collect(),
            ExprKind::Index { base, steps } => std::iter::once(&**base).chain(steps).collect(),
            ExprKind::Conditional(parts) => parts.iter().collect(),
            ExprKind::Equality { sides, .. } => sides.iter().collect(),
            ExprKind::Group(inner) => vec![inner],
        }
    }

    /// Calls `visit` on this expression and every one inside it, outermost first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        for child in self.children() {
            child.walk(visit);
        }
    }
}
