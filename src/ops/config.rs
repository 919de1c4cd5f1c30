//! `config`: a module's effective configuration, and where each value comes from.

use indexmap::IndexMap;
use serde::Serialize;

use crate::config::{Member, Scope, Value};
use crate::error::{Error, Result};
use crate::repo::Repo;
use crate::stack::Stack;

pub struct Effective {
    /// The file that holds the module's block, and its line.
    pub file: String,
    pub line: usize,
    pub base: String,
    /// By environment, then by key.
    pub environments: IndexMap<String, IndexMap<String, Setting>>,
}

#[derive(Serialize)]
pub struct Setting {
    #[serde(skip)]
    pub json: serde_json::Value,
    /// As HCL on one line.
    #[serde(skip)]
    pub text: String,
    pub inherited: bool,
    pub known: bool,
    pub file: String,
    pub line: usize,
}

/// The key under which an environment that is unknown as a whole is shown.
pub const EVERY_KEY: &str = "*";

pub fn run(repo: &Repo, name: &str, only: Option<&str>) -> Result<Effective> {
    let stack = Stack::read(repo)?;
    let first = stack.module(name)?;
    // As in `list`, a block that repeats it in an override or `.tofu` file is the one in effect.
    let module = stack.modules.iter().rfind(|module| module.name() == name).unwrap_or(first);
    let scope = Scope::of(&module.call).guarded();
    let written = stack.configuration(module, &scope)?;
    if let Some(unknown) = only.filter(|only| written.written.get(only).is_none()) {
        return Err(Error::unknown(&format!("environment of {name}"), unknown, written.environments()));
    }

    let mut environments = IndexMap::new();
    for environment in written.environments().filter(|it| only.is_none_or(|only| only == *it)) {
        let scope = if environment == Value::WORKSPACE { scope.clone() } else { scope.in_workspace(environment) };
        let configuration = stack.configuration(module, &scope)?;
        let Some((own, effective)) = configuration.written.get(environment).zip(configuration.effective(environment))
        else {
            continue;
        };
        let is_own =
            |member: &Member| own.get(&member.key).is_some_and(|it| std::ptr::eq(it.site.node, member.value.site.node));
        let settings = match effective.as_map() {
            Some(map) => {
                map.members.iter().map(|it| (it.key.to_string(), Setting::new(&it.value, !is_own(it)))).collect()
            }
            None => {
                let unknown = effective.children().find(|part| !part.is_known()).unwrap_or(&effective);
                IndexMap::from([(EVERY_KEY.to_owned(), Setting::new(unknown, false))])
            }
        };
        environments.insert(environment.to_owned(), settings);
    }
    let (file, line) = (module.call.file.path.clone(), module.call.line());
    Ok(Effective { file, line, base: written.base.into_owned(), environments })
}

impl Setting {
    fn new(value: &Value, inherited: bool) -> Self {
        Self {
            json: value.masked(),
            text: value.to_string(),
            inherited,
            known: value.reveal().is_ok(),
            file: value.site.file.path.clone(),
            line: value.site.file.line(&value.site.node.span),
        }
    }
}
