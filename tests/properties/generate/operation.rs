//! One use of an edit primitive, at some place in whatever file it is given.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use stackwright::change::Edit;
use stackwright::syntax::ast::{Body, Entry};
use stackwright::syntax::{Document, Splice};

use super::document::{LONG_VALUES, SHORT_VALUES};

/// The key that an operation adds, or renames to.
pub const NEW_KEY: &str = "a_newly_written_key";

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Append(&'static str),
    InsertAfter(&'static str),
    Replace(&'static str),
    Rename,
    Remove,
}

pub fn value() -> impl Strategy<Value = &'static str> {
    prop_oneof![select(SHORT_VALUES), select(LONG_VALUES)]
}

pub fn operation() -> impl Strategy<Value = Operation> {
    // Nothing may follow a heredoc on its line, so one can only stand in a new entry.
    let replacement = value().prop_filter("a heredoc", |value| !value.starts_with("<<"));
    prop_oneof![
        value().prop_map(Operation::Append),
        value().prop_map(Operation::InsertAfter),
        replacement.prop_map(Operation::Replace),
        Just(Operation::Rename),
        Just(Operation::Remove),
    ]
}

/// `body`, and every block and object in it, in the order written.
pub fn bodies(body: &Body) -> Vec<&Body> {
    let objects = body.entries.iter().filter_map(|entry| entry.value.as_object());
    let mut inner: Vec<&Body> = objects.chain(body.blocks.iter().map(|block| &block.body)).collect();
    inner.sort_by_key(|body| body.span.start);
    [body].into_iter().chain(inner.into_iter().flat_map(bodies)).collect()
}

pub fn body_at(document: &Document, place: Index) -> &Body {
    place.get::<&Body>(&bodies(&document.body))
}

pub fn entry_at(document: &Document, place: Index) -> (&Body, &Entry) {
    let entries = bodies(&document.body).into_iter().flat_map(|body| body.entries.iter().map(move |it| (body, it)));
    *place.get(&entries.collect::<Vec<_>>())
}

/// `text` after the splices that `edit` asks for, as a command would write it.
pub fn edited(text: &str, edit: impl FnOnce(&Document) -> Vec<Splice>) -> String {
    let (mut draft, file) = super::draft(text);
    let splices = edit(&file);
    draft.edit(Edit::all(&file, splices.clone())).unwrap_or_else(|error| panic!("{error}\n{splices:?}\n{text}"));
    draft.repo().get(file.id).unwrap().text.clone()
}

impl Operation {
    pub fn splices(self, document: &Document, place: Index) -> Vec<Splice> {
        let (body, entry) = entry_at(document, place);
        match self {
            Self::Append(value) => document.append(body_at(document, place), &[format!("{NEW_KEY} = {value}")]),
            Self::InsertAfter(value) => document.insert_after(body, entry, &format!("{NEW_KEY} = {value}")),
            Self::Replace(value) => vec![document.replace(&entry.value, value)],
            Self::Rename => vec![document.rename(entry, NEW_KEY)],
            Self::Remove => document.remove([entry.span()]),
        }
    }

    pub fn apply(self, text: &str, place: Index) -> String {
        edited(text, |document| self.splices(document, place))
    }
}
