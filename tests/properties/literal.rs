//! Text stays text when it is written as HCL.

use proptest::prelude::*;
use stackwright::syntax::{layout, literal};

use crate::generate::document::awkward_text;
use crate::generate::{draft, seeded};

#[test]
fn a_marker_close_behind_a_dollar_sign_is_escaped() {
    assert_eq!(literal::string("${a} $ ${b} $%{c}"), r#""$${a} $ $${b} $%%{c}""#);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_string_and_a_key_read_back_as_they_were(key in awkward_text(), text in awkward_text()) {
        let entry = literal::entry(&key, &literal::string(&text));
        let (_, file) = draft(&format!("object = {{\n  {entry}\n}}\n"));
        let object = file.body.get("object").unwrap().as_object().unwrap();
        prop_assert_eq!(object.string(&key), Some(&*text), "{}", entry);
    }

    #[test]
    fn alignment_sees_where_a_string_ends(text in awkward_text()) {
        let string = literal::string(&text);
        let aligned = layout::align(&format!("a = {string}\nlong = 1\n"));
        prop_assert_eq!(aligned, format!("a    = {string}\nlong = 1\n"));
    }
}
