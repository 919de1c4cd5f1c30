//! Values that remember where they are written, and that may be unknown.

use std::borrow::Cow;
use std::fmt;

use crate::repo::{File, Located, MASK};
use crate::syntax::ast::{Body, Entry, Expr, ExprKind};
use crate::syntax::literal;

#[derive(Clone, Debug)]
pub struct Value<'r> {
    pub data: Data<'r>,
    /// The last expression on the way to this value: for a literal, the literal itself.
    pub site: Located<'r, Expr>,
    pub sensitive: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Data<'r> {
    Null,
    Bool(bool),
    Number(Cow<'r, str>),
    String(Cow<'r, str>),
    List(Vec<Value<'r>>),
    Map(Map<'r>),
    /// Only Terraform can tell. It equals another with the same text and these same inputs.
    Unknown(Vec<Value<'r>>),
    /// Terraform would fail here, as on a key that does not exist.
    Invalid,
}

#[derive(Clone, Debug, Default)]
pub struct Map<'r> {
    pub members: Vec<Member<'r>>,
    /// The braces in which a new key belongs.
    pub body: Option<Located<'r, Body>>,
}

#[derive(Clone, Debug)]
pub struct Member<'r> {
    pub key: Cow<'r, str>,
    pub value: Value<'r>,
    pub written: Option<Written<'r>>,
}

/// The entry that sets a key.
#[derive(Clone, Copy, Debug)]
pub struct Written<'r> {
    pub file: &'r File,
    pub body: &'r Body,
    pub entry: &'r Entry,
}

impl<'r> Map<'r> {
    pub fn member(&self, key: &str) -> Option<&Member<'r>> {
        self.members.iter().find(|member| member.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Value<'r>> {
        self.member(key).map(|member| &member.value)
    }

    /// Adds `member`, or replaces the one with its key.
    pub fn insert(&mut self, member: Member<'r>) {
        match self.members.iter_mut().find(|known| known.key == member.key) {
            Some(known) => *known = member,
            None => self.members.push(member),
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(|member| &*member.key)
    }
}

impl PartialEq for Map<'_> {
    fn eq(&self, other: &Self) -> bool {
        let matches = |(member, beside): (&Member, &Member)| match member.key == beside.key {
            true => member.value == beside.value,
            false => other.get(&member.key).is_some_and(|value| *value == member.value),
        };
        self.members.len() == other.members.len() && self.members.iter().zip(&other.members).all(matches)
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        let is_opaque = matches!(self.data, Data::Unknown(_) | Data::Invalid);
        // Whitespace does not count, since moving a value indents it anew.
        self.data == other.data
            && (!is_opaque || self.source().split_whitespace().eq(other.source().split_whitespace()))
    }
}

impl<'r> Value<'r> {
    /// The text at [`Self::site`].
    pub fn source(&self) -> &'r str {
        self.site.file.source(&self.site.node.span)
    }

    /// `path:line` of [`Self::site`].
    pub fn position(&self) -> String {
        self.site.file.position(&self.site.node.span)
    }

    /// Another value from the same place.
    pub fn with(&self, data: Data<'r>) -> Self {
        Self { data, site: self.site, sensitive: self.sensitive }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null)
    }

    /// Whether the value is known, though what it holds may not be.
    pub fn is_known(&self) -> bool {
        !matches!(self.data, Data::Unknown(_) | Data::Invalid)
    }

    /// The values directly inside, or for an unknown one, those that it is made from.
    pub fn children(&self) -> impl Iterator<Item = &Value<'r>> {
        let (items, members): (&[Value], &[Member]) = match &self.data {
            Data::List(items) | Data::Unknown(items) => (items, &[]),
            Data::Map(map) => (&[], &map.members),
            _ => (&[], &[]),
        };
        items.iter().chain(members.iter().map(|member| &member.value))
    }

    /// The first value, from this one inwards, that passes `test`.
    pub fn find(&self, test: &impl Fn(&Value<'r>) -> bool) -> Option<&Value<'r>> {
        if test(self) { Some(self) } else { self.children().find_map(|child| child.find(test)) }
    }

    /// Whether there may be a value at `path`, in which `*` is any key, however what is unknown turns out.
    pub fn may_hold(&self, path: &[String]) -> bool {
        let Some((key, rest)) = path.split_first() else { return true };
        let any = |values: &[Self]| values.iter().any(|value| value.may_hold(path));
        match (&self.data, &self.site.node.kind) {
            (Data::Map(map), _) => {
                map.members.iter().any(|it| (key == "*" || it.key == **key) && it.value.may_hold(rest))
            }
            (Data::List(items), _) => items.iter().any(|item| item.may_hold(rest)),
            (Data::Unknown(parts), ExprKind::Conditional(_)) if !parts.is_empty() => any(&parts[1..]),
            (Data::Unknown(maps), ExprKind::Call { name, .. }) if name == "merge" && !maps.is_empty() => any(maps),
            _ => !self.is_known(),
        }
    }

    /// A string, number or bool as Terraform converts it to a string.
    pub fn as_text(&self) -> Option<&str> {
        match &self.data {
            Data::String(text) | Data::Number(text) => Some(text),
            Data::Bool(value) => Some(if *value { "true" } else { "false" }),
            _ => None,
        }
    }

    /// Like [`Self::as_text`], with a name for `terraform.workspace`, which people use as a key.
    pub fn as_key(&self) -> Option<Cow<'r, str>> {
        match &self.data {
            Data::String(text) | Data::Number(text) => Some(text.clone()),
            Data::Unknown(_) if self.site.node.as_reference() == Some(("terraform", "workspace")) => {
                Some(Self::WORKSPACE.into())
            }
            _ => self.as_text().map(|text| text.to_owned().into()),
        }
    }

    /// The key that is written as `(terraform.workspace)`.
    pub const WORKSPACE: &'static str = "(terraform.workspace)";

    pub fn as_list(&self) -> Option<&[Value<'r>]> {
        match &self.data {
            Data::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&Map<'r>> {
        match &self.data {
            Data::Map(map) => Some(map),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Value<'r>> {
        self.as_map()?.get(key)
    }

    pub(super) fn mark_sensitive(&mut self) {
        self.sensitive = true;
        match &mut self.data {
            Data::List(items) | Data::Unknown(items) => items.iter_mut().for_each(Self::mark_sensitive),
            Data::Map(map) => map.members.iter_mut().for_each(|member| member.value.mark_sensitive()),
            _ => {}
        }
    }

    /// As JSON, with secrets in clear. The error is the first part that is not known.
    pub fn reveal(&self) -> Result<serde_json::Value, &Self> {
        match self.find(&|value| !value.is_known()) {
            Some(unknown) => Err(unknown),
            None => Ok(self.to_json(false)),
        }
    }

    /// As JSON, with secrets masked and what is unknown as `"${expression}"`.
    pub fn masked(&self) -> serde_json::Value {
        self.to_json(true)
    }

    /// Like [`Self::masked`], with secrets in clear. For comparing, never for showing.
    pub fn unmasked(&self) -> serde_json::Value {
        self.to_json(false)
    }

    /// What [`Self::unmasked`] gives for an unknown `expression`.
    pub fn opaque(expression: &str) -> serde_json::Value {
        format!("${{{}}}", expression.split_whitespace().collect::<String>()).into()
    }

    fn to_json(&self, mask: bool) -> serde_json::Value {
        match &self.data {
            _ if mask && self.sensitive => MASK.into(),
            Data::Null => serde_json::Value::Null,
            Data::Bool(value) => (*value).into(),
            Data::Number(text) => serde_json::from_str(text).unwrap_or_else(|_| (**text).into()),
            Data::String(text) => (**text).into(),
            Data::List(items) => items.iter().map(|item| item.to_json(mask)).collect(),
            Data::Map(map) => map.members.iter().map(|it| (it.key.to_string(), it.value.to_json(mask))).collect(),
            Data::Unknown(_) | Data::Invalid if mask => format!("${{{self}}}").into(),
            Data::Unknown(_) | Data::Invalid => Self::opaque(self.source()),
        }
    }
}

/// HCL on one line, with secrets masked.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match &self.data {
            _ if self.sensitive => MASK.to_owned(),
            Data::Null => "null".to_owned(),
            Data::Bool(_) | Data::Number(_) => self.as_text().unwrap_or_default().to_owned(),
            Data::String(text) => literal::string(text),
            Data::List(items) => literal::list(items.iter().map(Self::to_string)),
            Data::Map(map) if map.members.is_empty() => "{}".to_owned(),
            Data::Map(map) => {
                let members = map.members.iter().map(|it| literal::entry(&it.key, &it.value.to_string()));
                format!("{{ {} }}", members.collect::<Vec<_>>().join(", "))
            }
            Data::Unknown(_) if self.find(&|value| value.sensitive).is_some() => MASK.to_owned(),
            Data::Unknown(_) | Data::Invalid => self.source().split_whitespace().collect::<Vec<_>>().join(" "),
        };
        f.pad(&text)
    }
}
