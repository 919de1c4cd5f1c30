//! The templates in a framework's data, and what they are told about a module.

use std::sync::OnceLock;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Framework, Release};
use crate::config::Scope;
use crate::error::{Error, Result};
use crate::repo::ModuleCall;
use crate::syntax::template::{self, Templates};

/// The files of a framework's `templates/`, compiled on first use.
#[derive(Default)]
pub struct Texts {
    files: Vec<(String, String)>,
    compiled: OnceLock<Result<Templates>>,
}

impl Texts {
    pub fn add(&mut self, name: &str, text: &str) {
        self.files.push((name.to_owned(), text.to_owned()));
    }

    /// Renders `text`, and asks for `values` only if it is more than plain text.
    pub fn render<T: Serialize>(&self, text: &str, values: impl FnOnce() -> T) -> Result<String> {
        if !template::has_markup(text) {
            return Ok(text.trim().to_owned());
        }
        Ok(self.compiled()?.render_text(text, &values())?.trim().to_owned())
    }

    pub fn compiled(&self) -> Result<&Templates> {
        let compiled =
            self.compiled.get_or_init(|| Templates::with(self.files.iter().map(|(name, text)| (&**name, &**text))));
        compiled.as_ref().map_err(Error::clone)
    }
}

/// What a template sees of `call` at `release`. Environments that cannot be known are left out.
pub fn describe(call: &ModuleCall, framework: &Framework, release: &Release) -> Value {
    let entries = call.blocks().flat_map(|block| block.node.body.entries.iter().map(move |entry| (block.file, entry)));
    let arguments: Map<_, _> =
        entries.filter_map(|(file, it)| Some((it.name()?.to_owned(), file.portable(&it.value.span).into()))).collect();
    let passed = call
        .argument("providers")
        .and_then(|entry| entry.node.value.as_object())
        .into_iter()
        .flat_map(|body| &body.entries);
    let providers = passed.filter_map(|entry| {
        let name = entry.name()?;
        let provider =
            entry.value.as_provider().map_or(name.to_owned(), |(provider, alias)| format!("{provider}.{alias}"));
        Some((name.to_owned(), provider.into()))
    });
    let mut described = json!({
        "module": call.name(),
        "path": call.source().map(|source| source.path),
        "directory": call.directory.path,
        "source": source_at(call, release),
        "arguments": arguments,
        "providers": providers.collect::<Map<_, _>>(),
    });
    if let Some(Ok(configuration)) = framework.inheritance.as_ref().map(|it| it.of(call, &Scope::of(call).guarded())) {
        let environments = configuration.environments().map(|name| {
            let effective = configuration.effective(name).and_then(|it| it.as_map().cloned()).unwrap_or_default();
            (name.to_owned(), effective.members.iter().map(|it| (it.key.to_string(), it.value.masked())).collect())
        });
        described["environments"] = environments.collect::<Map<_, _>>().into();
        described["base"] = (*configuration.base).into();
    }
    described
}

fn source_at(call: &ModuleCall, release: &Release) -> Option<String> {
    let (text, source) = (call.block.body.string("source")?, call.source()?);
    let mut text = text.to_owned();
    if let Some(old) = source.reference {
        text = text.replace(&format!("ref={old}"), &format!("ref={}", release.reference_like(old)));
    }
    let start = text.split('?').next()?.rfind(source.path)?;
    text.replace_range(start..start + source.path.len(), "{path}");
    Some(text)
}
