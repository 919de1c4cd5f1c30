//! The edit primitives. Every result is parsed again on its way out of `edited`.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::Index;
use stackwright::syntax::ast::{Body, BodyKind};
use stackwright::syntax::{Document, layout};

use crate::generate::document::document;
use crate::generate::operation::{NEW_KEY, Operation, bodies, body_at, edited, entry_at, operation, value};
use crate::generate::{draft, seeded};
use crate::style::style;

/// What a file says: by path, each value without its whitespace, and `{}` for a block or an object.
fn outline(document: &Document, body: &Body, path: &str) -> BTreeMap<String, (usize, String)> {
    let mut found = BTreeMap::from([(path.to_owned(), (body.span.start, "{}".to_owned()))]);
    for entry in &body.entries {
        let path = format!("{path}{}/", entry.name().unwrap());
        match entry.value.as_object() {
            Some(object) => found.extend(outline(document, object, &path)),
            None => found.extend([(path, (entry.value.span.start, squeezed(document.source(&entry.value.span))))]),
        }
    }
    found
        .extend(body.blocks.iter().flat_map(|block| outline(document, &block.body, &format!("{path}{}/", block.kind))));
    found
}

fn meaning(text: &str) -> BTreeMap<String, String> {
    let (_, file) = draft(text);
    outline(&file, &file.body, "/").into_iter().map(|(path, (_, value))| (path, value)).collect()
}

fn path_at(document: &Document, offset: usize) -> String {
    outline(document, &document.body, "/").into_iter().find(|(_, (start, _))| *start == offset).unwrap().0
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// What `text` should say after `operation`.
fn model(text: &str, operation: Operation, place: Index) -> BTreeMap<String, String> {
    let (_, file) = draft(text);
    let (body, entry) = entry_at(&file, place);
    let new_in = |body: &Body| format!("{}{NEW_KEY}/", path_at(&file, body.span.start));
    let path = path_at(&file, entry.value.span.start);
    let mut expected = meaning(text);
    match operation {
        Operation::Append(value) => expected.extend([(new_in(body_at(&file, place)), squeezed(value))]),
        Operation::InsertAfter(value) => expected.extend([(new_in(body), squeezed(value))]),
        Operation::Remove => expected.retain(|key, _| !key.starts_with(&path)),
        Operation::Replace(value) => {
            expected.retain(|key, _| !key.starts_with(&path));
            expected.insert(path, squeezed(value));
        }
        Operation::Rename => {
            expected = expected.into_iter().map(|(key, value)| (key.replace(&path, &new_in(body)), value)).collect();
        }
    }
    expected
}

fn remove_new_key(document: &Document) -> Vec<stackwright::syntax::Splice> {
    document.remove(bodies(&document.body).iter().filter_map(|body| Some(body.entry(NEW_KEY)?.span())))
}

#[test]
fn a_value_that_grows_past_its_line_leaves_the_column() {
    let after = edited("a    = 1\nlong = 2\n", |file| vec![file.replace(file.body.get("a").unwrap(), "[\n  1,\n]")]);
    assert_eq!(after, "a = [\n  1,\n]\nlong = 2\n");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_edit_means_what_was_asked(text in document(), style in style(), operation in operation(), place: Index) {
        let text = style.apply(&text);
        prop_assert_eq!(meaning(&operation.apply(&text, place)), model(&text, operation, place), "{}", text);
    }

    #[test]
    fn other_lines_keep_their_text(text in document(), operation in operation(), place: Index) {
        let (_, file) = draft(&text);
        let touched = match (operation, body_at(&file, place), entry_at(&file, place)) {
            (Operation::Append(_), body, _) => body.span.end - 1..body.span.end - 1,
            (Operation::InsertAfter(_), _, (_, entry)) => entry.value.span.end..entry.value.span.end,
            (_, _, (_, entry)) => entry.span(),
        };
        let above = &text[..text[..touched.start].rfind('\n').unwrap_or(0)];
        let below = &text[layout::end_of_line(&text, touched.end)..];

        // Alignment may move, and a blank line may go with an entry.
        let after = squeezed(&operation.apply(&text, place));
        prop_assert!(after.starts_with(&squeezed(above)) && after.ends_with(&squeezed(below)), "{}", text);

        let spliced = stackwright::syntax::splice::apply(&text, &operation.splices(&file, place)).unwrap();
        prop_assert!(spliced.starts_with(above.trim_end()) && spliced.ends_with(below.trim_start()), "{}", text);
    }

    #[test]
    fn line_ends_tabs_and_a_bom_change_nothing_else(
        text in document(), style in style(), operation in operation(), place: Index,
    ) {
        // Behind a block, so that no edit decides how the file ends or is indented.
        let text = format!("{text}\nlast {{\n  y = 1\n  z = 2\n}}\n");
        let [clean, styled] = [text.clone(), layout::align(&style.apply(&text))].map(|text| operation.apply(&text, place));
        let expected = layout::align(&style.apply(&clean));
        prop_assert_eq!(styled.trim_end(), expected.trim_end());
    }

    #[test]
    fn an_aligned_file_stays_aligned(text in document(), operation in operation(), place: Index) {
        let after = operation.apply(&text, place);
        prop_assert_eq!(layout::align(&after), after);
    }

    #[test]
    fn removing_what_was_appended_gives_back_every_byte(
        text in document(), style in style(), value in value(), place: Index,
    ) {
        let text = style.apply(&text);
        let (_, file) = draft(&text);
        let body = body_at(&file, place);
        // Braces that an entry has pushed apart stay apart, and a heredoc leaves a last newline.
        let has_room = match body.kind {
            BodyKind::File => !value.starts_with("<<") || text.ends_with('\n'),
            _ if file.source(&body.span).contains('\n') => true,
            kind => kind == BodyKind::Object && !body.is_empty() && !value.contains('\n'),
        };
        let restored = edited(&Operation::Append(value).apply(&text, place), remove_new_key);
        prop_assert_eq!(meaning(&restored), meaning(&text));
        if has_room {
            prop_assert_eq!(restored, text);
        }
    }

    #[test]
    fn any_choice_of_entries_and_blocks_can_go_at_once(
        text in document(), style in style(), place: Index, chosen: [bool; 8],
    ) {
        let text = style.apply(&text);
        let (_, file) = draft(&text);
        let body = body_at(&file, place);
        let entries = body.entries.iter().map(|entry| (entry.name().unwrap(), entry.span()));
        let blocks = body.blocks.iter().map(|block| (&*block.kind, block.span.clone()));
        let gone: Vec<_> = entries.chain(blocks).zip(chosen).filter_map(|(item, is)| is.then_some(item)).collect();

        let mut expected = meaning(&text);
        let parent = path_at(&file, body.span.start);
        expected.retain(|path, _| !gone.iter().any(|(name, _)| path.starts_with(&format!("{parent}{name}/"))));
        let after = edited(&text, |document| document.remove(gone.iter().map(|(_, span)| span.clone())));
        prop_assert_eq!(meaning(&after), expected);
    }
}
