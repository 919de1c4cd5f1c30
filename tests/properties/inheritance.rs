//! Inheritance by environment against a model that works on plain JSON.

use proptest::collection::btree_map;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Map, Value, json};
use stackwright::config::{Inheritance, Merge, Scope};
use stackwright::syntax::literal;

use crate::generate::{draft, seeded};

type Keys = Map<String, Value>;

/// The key that is typed as an object.
const OBJECT: &str = "a";

fn keys(value: impl Strategy<Value = Value>) -> impl Strategy<Value = Keys> {
    btree_map("[abc]", value, 0..4).prop_map(Keys::from_iter)
}

fn environment() -> impl Strategy<Value = Keys> {
    let plain = || select(vec![json!(null), json!(""), json!("x"), json!("y"), json!(0), json!(false), json!(["z"])]);
    keys(prop_oneof![plain(), keys(plain()).prop_map(Value::Object)])
}

fn model(merge: Merge, base: &Keys, own: &Keys) -> Keys {
    let is_set = |value: &Value| !value.is_null() && (merge == Merge::Replace || value != "");
    let overlay = |base: &Keys, own: &Keys| -> Keys {
        base.clone().into_iter().chain(own.clone().into_iter().filter(|(_, value)| is_set(value))).collect()
    };
    let mut effective = overlay(base, own);
    for (key, value) in own.iter().filter(|_| merge == Merge::Keys) {
        if let (Some(Value::Object(base)), Value::Object(own)) = (base.get(key), value)
            && (key == OBJECT || own.iter().all(|(key, value)| is_set(value) || base.contains_key(key)))
        {
            effective[key] = overlay(base, own).into();
        }
    }
    effective
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_environment_is_its_base_with_what_it_sets(
        [base, own, other] in [environment(), environment(), environment()],
        merge in select(&[Merge::Replace, Merge::Keys]),
        (base_name, argument) in select(&[("apps", ""), ("prod", "base_key = \"prod\"")]),
        through_a_local: bool,
    ) {
        let written = literal::value(&json!({ "other": other, base_name: base, "ops": own }));
        let value = if through_a_local { "local.written" } else { &written };
        let text = format!("locals {{\nwritten = {written}\n}}\nmodule \"m\" {{\nsource = \"a/b/c\"\n{argument}\nsettings = {value}\n}}\n");
        let (draft, _) = draft(&text);
        let call = draft.repo().calls().next().unwrap();
        let inheritance =
            Inheritance { map: "settings".into(), base_argument: Some("base_key".into()), base: "apps".into(), merge, objects: vec![OBJECT.into()] };

        let configuration = inheritance.of(&call, &Scope::of(&call)).unwrap();
        let effective = |name| configuration.effective(name).unwrap().reveal().unwrap();
        prop_assert_eq!(effective("ops"), Value::Object(model(merge, &base, &own)));
        prop_assert_eq!(effective(base_name), Value::Object(base));
    }
}
