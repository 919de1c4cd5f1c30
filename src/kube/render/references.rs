//! Fills in `ref+` references, in memory, and only those that the user wrote.
//!
//! A reference can read any file and run any command, so one in a download stays text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value as Json, json};

use super::kustomize::Builder;
use super::overlay::{Overlay, is_remote};
use super::recorded::Recorded;
use crate::download::Program;
use crate::error::{Error, Result};
use crate::kube::secrets::{Secrets, decode, each_scalar, text_of};
use crate::repo;
use crate::syntax::{secret_reference, span_of, yaml};
use crate::vendor::object::Object;

const VALS: Program = Program { name: "vals", install: "https://github.com/helmfile/vals#installation" };

/// Every reference in `objects`, also in the base64 of a Secret.
pub fn among(objects: &mut [Object]) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for object in objects {
        each_text(object, &mut |text| {
            found.extend(in_text(text).map(str::to_owned));
            None
        });
    }
    found
}

/// Those of `found` that stand in the user's own files, and in nothing that was downloaded.
pub fn own(
    builder: &Builder,
    overlay: &Overlay,
    variant: Option<&Path>,
    found: &BTreeSet<String>,
) -> Result<BTreeSet<String>> {
    let resources = overlay.fields.get("resources").and_then(Json::as_array).into_iter().flatten();
    let remote: Json = resources.filter(|path| path.as_str().is_some_and(is_remote)).cloned().collect();
    let downloads = Overlay { fields: [("resources".to_owned(), remote)].into_iter().collect(), ..Overlay::default() };
    // Built or parsed, so that no escape or encoding can disguise a reference.
    let mut downloaded = builder.build(&downloads, variant, &Secrets::default())?;

    let (recorded, mut own) = (Recorded::read(builder.repo)?, BTreeSet::new());
    let mut search = |text: &str| own.extend(found.iter().filter(|it| text.contains(it.as_str())).cloned());
    each_scalar(&mut overlay.fields.clone().into(), &mut |it| search(it.as_str().unwrap_or_default()));
    for path in builder.repo.other_paths() {
        let Ok(text) = repo::read_text(builder.repo.root(), path) else { continue };
        if recorded.is_vendored(path) {
            // A template is no YAML, and what is made of it lies beside it.
            if path.ends_with(".yaml") {
                downloaded.extend(Object::parse(path, &text)?);
            }
        } else if !text.starts_with(super::WRITTEN_BY) {
            search(&text);
        }
    }
    Ok(&own - &among(&mut downloaded))
}

/// Asks for each value once, however many services use it.
#[derive(Default)]
pub struct Resolver(BTreeMap<String, Json>);

impl Resolver {
    /// Replaces each of `references` in `objects`, and adds its value to `secrets`.
    pub fn fill(
        &mut self,
        root: &Path,
        objects: &mut [Object],
        references: &BTreeSet<String>,
        secrets: &mut Secrets,
    ) -> Result<()> {
        for reference in references {
            if !self.0.contains_key(reference) {
                self.0.insert(reference.clone(), resolve(root, reference)?);
            }
            each_scalar(&mut self.0[reference].clone(), &mut |it| text_of(it).iter().for_each(|it| secrets.hide(it)));
        }
        for object in objects {
            let holds_only_text = object.is_secret() || object.kind() == "ConfigMap";
            each_text(object, &mut |text| {
                if references.contains(text) && !holds_only_text {
                    return Some(self.0[text].clone());
                }
                let (mut filled, mut done) = (String::new(), 0);
                for reference in in_text(text).filter(|reference| references.contains(*reference)) {
                    let (span, value) = (span_of(text, reference), &self.0[reference]);
                    filled.extend([&text[done..span.start], &text_of(value).unwrap_or_else(|| value.to_string())]);
                    done = span.end;
                }
                (done > 0).then(|| (filled + &text[done..]).into())
            });
        }
        Ok(())
    }
}

fn in_text(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let reference = secret_reference::find(text)?;
        text = &text[span_of(text, reference).end..];
        Some(reference)
    })
}

/// Offers each string to `replace`, with a Secret's `data` decoded.
fn each_text(object: &mut Object, replace: &mut impl FnMut(&str) -> Option<Json>) {
    let is_secret = object.is_secret();
    for (field, value) in object.0.as_object_mut().into_iter().flatten() {
        each_scalar(value, &mut |scalar| {
            let Some(text) = scalar.as_str() else { return };
            let replaced = match (is_secret && field == "data").then(|| decode(text)).flatten() {
                Some(decoded) => {
                    replace(&decoded).as_ref().and_then(text_of).map(|it| BASE64_STANDARD.encode(it).into())
                }
                None => replace(text),
            };
            if let Some(replaced) = replaced {
                *scalar = replaced;
            }
        });
    }
}

fn resolve(root: &Path, reference: &str) -> Result<Json> {
    let address = reference.split_once('+').map_or(reference, |(_, address)| address).trim_end_matches('+');
    let (backend, path) = address.split_once("://").unwrap_or_default();
    // The path of `echo` is the value itself.
    let shown = if backend == "echo" { "a ref+echo reference" } else { reference };
    let failed = |reason: &str, help: &str| Error::new(format!("cannot resolve {shown}: {reason}")).help(help);
    let (path, fragment) = path.split_once('#').map_or((path, None), |(path, fragment)| (path, Some(fragment)));
    let text = match backend {
        "file" if !path.contains('?') => Some(repo::read_text(root, path)?),
        "echo" if !path.contains('?') && fragment.is_none() => Some(path.to_owned()),
        "envsubst" if let Some(name) = variable(path) => {
            Some(std::env::var(name).map_err(|_| failed(&format!("{name} is not set"), "set it, and run this again"))?)
        }
        _ => None,
    };
    let value = match (text, fragment) {
        (Some(text), None) => Some(text.into()),
        (Some(text), Some(keys)) => {
            let pointer = format!("/{}", keys.trim_start_matches('/'));
            yaml::parse(path, &text)?.first().and_then(|document| document.pointer(&pointer)).cloned()
        }
        (None, _) => {
            let input = json!({ "value": reference }).to_string();
            let output = VALS.args(["eval", "-f", "-"]).directory(root).input(input).output()?;
            if !output.status.success() {
                // What it says can quote the secret.
                return Err(failed("vals failed", "give the reference to `vals get` to see why"));
            }
            let documents = yaml::parse("the output of vals", &String::from_utf8_lossy(&output.stdout))?;
            documents.first().map(|document| document["value"].clone())
        }
    };
    value.filter(|value| !value.is_null()).ok_or_else(|| failed("it has no value", "check the keys after #"))
}

/// The name in `$NAME` or `${NAME}`.
fn variable(path: &str) -> Option<&str> {
    let name = path.strip_prefix('$')?;
    let name = name.strip_prefix('{').and_then(|name| name.strip_suffix('}')).unwrap_or(name);
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_').then_some(name)
}
