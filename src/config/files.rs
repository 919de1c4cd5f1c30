//! The Terraform functions that read and decode files. Only a rendering scope calls them.

use std::collections::HashSet;

use hcl::eval::{Context, Evaluate as _, FuncDef, ParamType};
use serde_json::Value as Json;

use super::{Data, Map, Member, Scope, Value, text};
use crate::repo::{self, paths};
use crate::syntax::yaml;

/// The result of `name`, at the place of `call`. It is sensitive if git ignores the file.
pub fn call<'r>(scope: &Scope<'r>, name: &str, arguments: &[Value<'r>], call: &Value<'r>) -> Option<Value<'r>> {
    let log = scope.secret_log.as_ref()?;
    let [first, rest @ ..] = arguments else { return None };
    let (first, repo, root) = (first.as_text()?, scope.repo, &scope.root_directory().path);
    let read = || repo::read_text(&repo.root().join(root), first).ok();
    let result = match (name, rest) {
        ("jsondecode", []) => return Some(lift(serde_json::from_str(first).ok()?, call)),
        ("yamldecode", []) => return Some(lift(yaml::parse(name, first).ok()?.pop()?, call)),
        ("fileexists", []) => return Some(call.with(Data::Bool(repo.root().join(root).join(first).is_file()))),
        ("file", []) => read()?,
        ("templatefile", [variables]) => {
            let source = read()?;
            let filled = template(&source, &variables.reveal().ok()?)?;
            if call.sensitive {
                // A template can disguise a secret, so every line that depends on one is secret.
                let without = template(&source, &variables.masked()).unwrap_or_default();
                let plain: HashSet<&str> = without.lines().collect();
                filled
                    .lines()
                    .filter(|line| !plain.contains(line))
                    .for_each(|line| log.add(line.trim_end_matches(',')));
            }
            filled
        }
        _ => return None,
    };
    let is_ignored = paths::resolve(root, first).is_some_and(|path| repo.is_ignored_path(&path));
    if is_ignored {
        log.add(&result);
    }
    Some(Value { sensitive: call.sensitive || is_ignored, ..call.with(Data::String(result.into())) })
}

fn lift<'r>(json: Json, call: &Value<'r>) -> Value<'r> {
    call.with(match json {
        Json::Null => Data::Null,
        Json::Bool(value) => Data::Bool(value),
        Json::Number(number) => Data::Number(number.to_string().into()),
        Json::String(text) => Data::String(text.into()),
        Json::Array(items) => Data::List(items.into_iter().map(|item| lift(item, call)).collect()),
        Json::Object(members) => {
            let member =
                |(key, value): (String, Json)| Member { key: key.into(), value: lift(value, call), written: None };
            Data::Map(Map { members: members.into_iter().map(member).collect(), body: None })
        }
    })
}

fn template(source: &str, variables: &Json) -> Option<String> {
    let mut context = Context::new();
    // Terraform loops over a map in the order of its keys.
    let mut variables = variables.clone();
    variables.sort_all_objects();
    for (name, value) in variables.as_object()? {
        context.declare_var(hcl::Identifier::new(name.as_str()).ok()?, hcl::to_value(value).ok()?);
    }
    // The library takes plain functions, which cannot capture a name.
    macro_rules! declare {
        ($($name:ident)*) => {$(
            let function = FuncDef::builder().variadic_param(ParamType::Any).build(|it| apply(stringify!($name), &it));
            context.declare_func(stringify!($name), function);
        )*};
    }
    declare!(tostring lower upper trimspace chomp trimprefix trimsuffix join replace indent format);
    declare!(jsonencode yamlencode base64encode base64decode sha256);
    source.parse::<hcl::Template>().ok()?.evaluate(&context).ok()
}

fn apply(name: &str, arguments: &[hcl::Value]) -> Result<hcl::Value, String> {
    let arguments: Option<Vec<Json>> = arguments.iter().map(|it| serde_json::to_value(it).ok()).collect();
    arguments.and_then(|it| text::call(name, &it)).map(hcl::Value::from).ok_or_else(|| format!("{name} failed"))
}
