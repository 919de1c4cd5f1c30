//! What a variable's `object` type does to its value: it drops some keys and fills in others.

use super::{Data, Member, Scope, Value};
use crate::repo::Located;
use crate::syntax::ast::{Expr, ExprKind};

pub fn has_objects(declared: &Expr) -> bool {
    matches!(&declared.kind, ExprKind::Call { name, arguments } if name == "object" || arguments.iter().any(has_objects))
}

pub fn conform<'r>(mut value: Value<'r>, declared: Located<'r, Expr>, scope: &Scope<'r>) -> Value<'r> {
    let ExprKind::Call { name, arguments } = &declared.node.kind else { return value };
    let Some(inner) = arguments.first() else { return value };
    let conform_inner = |value| conform(value, declared.with(inner), scope);
    value.data = match (name.as_str(), value.data) {
        ("optional", Data::Null) if let Some(default) = arguments.get(1) => {
            return conform_inner(scope.evaluate(declared.with(default)));
        }
        ("optional", data) => return conform_inner(Value { data, ..value }),
        ("list" | "set", Data::List(items)) => Data::List(items.into_iter().map(conform_inner).collect()),
        ("map", Data::Map(mut map)) => {
            map.members = map.members.into_iter().map(|it| Member { value: conform_inner(it.value), ..it }).collect();
            Data::Map(map)
        }
        ("object", Data::Map(mut map)) if let Some(attributes) = inner.as_object() => {
            let members = attributes.entries.iter().filter_map(|attribute| {
                let (key, declared) = (attribute.name()?, declared.with(&attribute.value));
                let unset = Value { data: Data::Null, site: declared, sensitive: false };
                let member =
                    map.member(key).cloned().unwrap_or(Member { key: key.into(), value: unset, written: None });
                let member = Member { value: conform(member.value, declared, scope), ..member };
                (member.written.is_some() || !member.value.is_null()).then_some(member)
            });
            map.members = members.collect();
            Data::Map(map)
        }
        (_, data) => data,
    };
    value
}
