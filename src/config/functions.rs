//! The Terraform functions that people build configuration with. Any other gives an unknown.

use super::{Data, Map, Value, text};

/// `value[key]`. The error is what to report instead.
pub fn index<'r>(value: Value<'r>, key: &str) -> Result<Value<'r>, Data<'r>> {
    match value.data {
        Data::Map(map) => {
            map.members.into_iter().find(|member| member.key == key).map(|it| it.value).ok_or(Data::Invalid)
        }
        Data::List(items) => key.parse().ok().and_then(|index| items.into_iter().nth(index)).ok_or(Data::Invalid),
        Data::Unknown(_) => Err(Data::Unknown(vec![value])),
        _ => Err(Data::Invalid),
    }
}

/// Functions that pass their arguments on, so that each part still knows where it is written.
pub fn rearrange<'r>(name: &str, arguments: &[Value<'r>], call: &Value<'r>) -> Option<Value<'r>> {
    match (name, arguments) {
        ("merge", _) => {
            let mut merged = Map::default();
            for argument in arguments.iter().filter(|argument| !argument.is_null()) {
                let map = argument.as_map()?;
                map.members.iter().for_each(|member| merged.insert(member.clone()));
                merged.body = map.body.or(merged.body);
            }
            Some(call.with(Data::Map(merged)))
        }
        ("concat", _) => {
            Some(call.with(Data::List(arguments.iter().map(Value::as_list).collect::<Option<Vec<_>>>()?.concat())))
        }
        ("lookup", [map, key, default @ ..]) => map.as_map()?.get(key.as_text()?).or(default.first()).cloned(),
        ("try", _) => {
            let is_valid = |argument: &&Value| argument.find(&|it| it.data == Data::Invalid).is_none();
            arguments.iter().find(is_valid).filter(|first| first.find(&|it| !it.is_known()).is_none()).cloned()
        }
        ("coalesce", _) => arguments
            .iter()
            .find(|it| !it.is_null() && it.as_text() != Some(""))
            .filter(|first| first.is_known())
            .cloned(),
        ("tomap" | "tolist" | "nonsensitive", [value]) => Some(value.clone()),
        ("sensitive", [value]) => {
            let mut value = value.clone();
            value.mark_sensitive();
            Some(value)
        }
        _ => None,
    }
}

/// Functions that make something new of their arguments.
pub fn compute<'r>(name: &str, arguments: &[Value<'r>]) -> Option<Data<'r>> {
    let string = |text: String| Data::String(text.into());
    Some(match (name, arguments) {
        ("split", [separator, text]) => {
            let parts = text.as_text()?.split(separator.as_text().filter(|it| !it.is_empty())?);
            Data::List(parts.map(|part| text.with(string(part.to_owned()))).collect())
        }
        ("compact", [list]) => {
            let items = list.as_list().filter(|items| items.iter().all(Value::is_known))?;
            Data::List(
                items.iter().filter(|item| item.as_text().is_some_and(|text| !text.is_empty())).cloned().collect(),
            )
        }
        _ => string(text::call(name, &arguments.iter().map(|it| it.reveal().ok()).collect::<Option<Vec<_>>>()?)?),
    })
}
