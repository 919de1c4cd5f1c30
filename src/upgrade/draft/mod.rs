//! Drafts a release file from two versions of a Terraform module, for its author to review.

mod interface;
mod renames;

use std::fmt::Write as _;

use serde_json::Value as Json;
use toml_edit::Value as Toml;

use self::interface::{Input, Interface};
use crate::error::{Error, Result};
use crate::repo::Repo;
use crate::syntax::{literal, template};

/// Directories that hold Terraform, and no module that anybody calls.
const NOT_MODULES: [&str; 4] = ["example", "examples", "test", "tests"];

const HEADER: &str =
    "# Drafted from two versions of a module. Review each GUESS, then save this as releases/VERSION.toml.\n";

pub fn release_file(old: &Repo, new: &Repo) -> Result<String> {
    if let Some(empty) = [old, new].into_iter().find(|repo| repo.directories().next().is_none()) {
        return Err(Error::new(format!("{} holds no Terraform files", empty.root().display()))
            .help("give the directory of a module"));
    }
    let mut text = HEADER.to_owned();
    for directory in old.directories().filter(|it| !it.path.split('/').any(|name| NOT_MODULES.contains(&name))) {
        let mut file = Entries { text: &mut text, module: &directory.path };
        match new.directory(&directory.path) {
            Some(successor) => file.compare(&Interface::read(old, directory), &Interface::read(new, successor)),
            None => {
                let keys = [("refuse", true.into()), ("text", "This module no longer exists.".into())];
                file.entry("gate", "module-removed", "the module is gone. If it has moved, say where.", keys);
            }
        }
    }
    Ok(text)
}

/// Writes the entries of one module.
struct Entries<'a> {
    text: &'a mut String,
    module: &'a str,
}

impl Entries<'_> {
    fn compare(&mut self, old: &Interface, new: &Interface) {
        let gone: Vec<&Input> = old.inputs.iter().filter(|input| new.input(input.name).is_none()).collect();
        let added: Vec<&Input> = new.inputs.iter().filter(|input| old.input(input.name).is_none()).collect();
        let renames = renames::guess(&gone, &added);

        for rename in &renames {
            let (from, to) = (rename.old.name, rename.new.name);
            let keys = [
                ("why", format!("{from} is now called {to}.").into()),
                ("op", "rename".into()),
                ("at", from.into()),
                ("to", to.into()),
            ];
            self.entry("patch", &format!("rename-{from}"), &format!("a rename, going by {}.", rename.evidence), keys);
        }
        for input in gone.iter().filter(|input| renames.iter().all(|rename| rename.old.name != input.name)) {
            let name = input.name;
            let keys =
                [("why", format!("{name} no longer exists.").into()), ("op", "remove".into()), ("at", name.into())];
            self.entry(
                "patch",
                &format!("remove-{name}"),
                "it has no successor. If losing it destroys something, add a gate.",
                keys,
            );
        }
        for input in &new.inputs {
            let renamed = renames.iter().find(|rename| rename.new.name == input.name).map(|rename| rename.old);
            self.defaults(renamed.or(old.input(input.name)), input);
        }
        for output in old.outputs.iter().filter(|output| !new.outputs.contains(output)) {
            let keys = [("text", format!("The output {output} no longer exists.").into())];
            self.entry("note", &format!("output-{output}"), "the output has no successor.", keys);
        }
        for provider in new.providers.iter().filter(|provider| !old.providers.contains(provider)) {
            let keys = [
                ("name", provider.name),
                ("source", provider.source),
                ("module", self.module),
                ("version", provider.version),
            ];
            self.table(
                "provider",
                None,
                keys.into_iter()
                    .filter(|(key, value)| *key == "module" || !value.is_empty())
                    .map(|(key, value)| (key, value.into())),
            );
        }
    }

    fn defaults(&mut self, old: Option<&Input>, new: &Input) {
        let name = new.name;
        let is_secret = new.is_sensitive || old.is_some_and(|old| old.is_sensitive);
        let was = |default: Option<&Json>| match default.filter(|_| !is_secret) {
            Some(default) => format!(" It used to default to {}.", verbatim(literal::value(default))),
            None => String::new(),
        };
        // A gate sees the arguments before any patch has renamed them.
        let old_name = old.map_or(name, |old| old.name);
        match (old.map(|old| old.default.as_ref()), &new.default) {
            (before @ (None | Some(Some(_))), None) => {
                let text = format!("{name} is now required: set {old_name}.{}", was(before.flatten()));
                self.gate_if_unset(&format!("require-{name}"), old_name, "nobody but the user knows the value.", text);
            }
            (Some(Some(before)), Some(after)) if before == after => {}
            (Some(Some(before)), Some(_)) if is_secret || before.is_null() && !new.takes_null => {
                let text = format!("The default of {name} has changed: set {old_name}.{}", was(Some(before)));
                let guess = "the old default cannot be written down, since it is sensitive or null is not taken.";
                self.gate_if_unset(&format!("default-{name}"), old_name, guess, text);
            }
            (Some(Some(before)), Some(after)) => {
                let why = format!("The default of {name} has changed, so the old one is written down.");
                let expression = || ("expression", verbatim(literal::value(before)).into());
                let value = toml(before).map_or_else(expression, |value| ("value", value));
                let guess = format!("the old default still means what it did. The new one is {after}.");
                let keys = [("why", why.into()), ("op", "preserve".into()), ("at", name.into()), value];
                self.entry("patch", &format!("keep-{name}"), &guess, keys);
            }
            _ => {}
        }
    }

    fn gate_if_unset(&mut self, id: &str, input: &str, guess: &str, text: String) {
        let when = toml_edit::InlineTable::from_iter([("at", Toml::from(input)), ("absent", true.into())]);
        self.entry("gate", id, guess, [("when", when.into()), ("text", text.into())]);
    }

    fn entry(&mut self, kind: &str, id: &str, guess: &str, keys: impl IntoIterator<Item = (&'static str, Toml)>) {
        let id = format!("{}-{id}", self.module).trim_start_matches('-').replace(['_', '/'], "-");
        self.table(kind, Some(guess), [("id", id.into()), ("module", self.module.into())].into_iter().chain(keys));
    }

    fn table(&mut self, kind: &str, guess: Option<&str>, keys: impl Iterator<Item = (&'static str, Toml)>) {
        let guess = guess.map(|guess| format!("# GUESS: {guess}\n")).unwrap_or_default();
        let _ = write!(self.text, "\n{guess}[[{kind}]]\n{}", toml_edit::Table::from_iter(keys));
    }
}

/// A template that renders as `text`.
fn verbatim(text: String) -> String {
    if template::has_markup(&text) { text.replace('{', "{{ '{' }}") } else { text }
}

/// `value` as TOML, which has no `null`.
fn toml(value: &Json) -> Option<Toml> {
    Some(match value {
        Json::Null => return None,
        Json::Bool(value) => (*value).into(),
        Json::Number(number) => number.as_i64().map(Toml::from).or(number.as_f64().map(Toml::from))?,
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().map(toml).collect::<Option<Toml>>()?,
        Json::Object(members) => {
            members.iter().map(|(key, member)| Some((key, toml(member)?))).collect::<Option<Toml>>()?
        }
    })
}
