//! Configuration keys against the key tables. Terraform ignores a key that it does not know.

use std::collections::HashMap;

use super::{Finding, Rule, place_of};
use crate::config::{Configuration, Map, Member, Scope, Value};
use crate::error::{Result, suggest};
use crate::note::abridged;
use crate::parallel;
use crate::stack::{Kind, Module, Stack};
use crate::syntax::version::Version;
use crate::upgrade::{Key, Table};

/// The table that all catalog modules share.
const SERVICE_TABLE: &str = "service";

pub fn check(stack: &Stack) -> Result<Vec<Finding>> {
    let mut schemas: HashMap<(&str, Option<&str>), Option<Schema>> = HashMap::new();
    let mut checked = Vec::new();
    for module in stack.modules.iter().filter(|module| module.kind != Kind::Custom && !module.is_inside_vendored) {
        let key = match module.kind {
            Kind::Service => (SERVICE_TABLE, None),
            _ => (module.call.source().map_or("", |source| source.path), module.pin),
        };
        if let std::collections::hash_map::Entry::Vacant(vacant) = schemas.entry(key) {
            vacant.insert(Schema::of(stack, module, key.0)?);
        }
        checked.push((module, key));
    }
    let findings = parallel::map(&checked, |(module, key)| {
        let Some(schema) = &schemas[key] else { return Vec::new() };
        let scopes = Scope::all(stack.repo, module.call.directory);
        let configurations = scopes.iter().filter_map(|scope| stack.configuration(module, scope).ok());
        configurations.flat_map(|configuration| Check { stack, module, schema }.all(&configuration)).collect()
    });
    Ok(findings.into_iter().flatten().collect())
}

/// The keys that one module takes at one release.
struct Schema<'t> {
    table: &'t Table,
    version: Version,
    is_converted: bool,
    /// Each path, with its key and whether it must be set.
    paths: Vec<(Vec<String>, &'t Key, bool)>,
}

impl Schema<'static> {
    fn of(stack: &Stack, module: &Module, path: &str) -> Result<Option<Self>> {
        let version = if module.is_framework() {
            module.version.clone()
        } else {
            Some(stack.framework.newest()?.version.clone())
        };
        // A release that came after this stackwright may have keys that it cannot know.
        let version = version.filter(|version| stack.framework.find(version.as_str()).is_some());
        let Some((table, version)) = stack.framework.table(path)?.filter(|table| !table.keys.is_empty()).zip(version)
        else {
            return Ok(None);
        };
        let is_converted = stack.framework.is_converted_at(&version);
        let mut paths = Vec::new();
        for (name, key) in &table.keys {
            if is_converted && !key.drop && key.until.is_none() {
                paths.push((table.path(name), key, key.may_be_required()));
            } else if !is_converted && key.is_read_at(&version) {
                paths.extend(
                    [name]
                        .into_iter()
                        .chain(&key.aliases)
                        .map(|it| (vec![it.clone()], key, key.required_before && it == name)),
                );
            }
        }
        Ok(Some(Self { table, version, is_converted, paths }))
    }
}

struct Check<'a, 'r> {
    stack: &'a Stack<'r>,
    module: &'a Module<'r>,
    schema: &'a Schema<'a>,
}

impl Check<'_, '_> {
    fn all(&self, configuration: &Configuration) -> Vec<Finding> {
        // Another module reads these, with keys of its own.
        let is_ours =
            |name: &str| name == configuration.base || !self.schema.table.drop_environments.iter().any(|it| it == name);
        let mut findings = Vec::new();
        let mut environments = Vec::new();
        for environment in configuration.written.members.iter().filter(|environment| is_ours(&environment.key)) {
            if let Some(written) = environment.value.as_map() {
                self.unknown(written, &[], &mut findings);
            }
            environments.extend(configuration.effective(&environment.key).map(|effective| (environment, effective)));
        }
        // A base that is no workspace is not told from one that is, so it must be whole too.
        for (path, key, _) in self.schema.paths.iter().filter(|(.., required)| *required) {
            findings.extend(self.missing(path, key, &environments));
        }
        findings
    }

    fn unknown(&self, written: &Map, parent: &[String], findings: &mut Vec<Finding>) {
        let below = || {
            self.schema.paths.iter().filter_map(|(path, ..)| path.strip_prefix(parent).filter(|rest| !rest.is_empty()))
        };
        for member in &written.members {
            let rest = below().find(|rest| rest[0] == member.key);
            match (rest, member.value.as_map(), member.written) {
                (Some([key, _, ..]), Some(inner), _) => {
                    self.unknown(inner, &[parent, std::slice::from_ref(key)].concat(), findings)
                }
                (None, _, Some(at)) => {
                    let (rule, text, fix) = self.explain(&member.key, parent.is_empty(), below().map(|rest| &*rest[0]));
                    findings.push(rule.finding(self.stack.repo.place(at.file, &at.entry.key.span), text, fix));
                }
                _ => {}
            }
        }
    }

    fn explain<'k>(&self, name: &str, is_top: bool, known: impl Iterator<Item = &'k str>) -> (Rule, String, String) {
        let Schema { table, version, is_converted, .. } = self.schema;
        let ignored = format!("{} ignores the key {name}", self.module.name());
        let closest = suggest(name, known).map(|closest| format!("did you mean {closest}?"));
        match table.key(name).filter(|_| is_top).map(|(_, key)| key) {
            Some(Key { until: Some(until), .. }) if until <= version => {
                (Rule::RetiredKey, format!("{ignored} since {until}"), closest.unwrap_or("remove it".to_owned()))
            }
            Some(key) if *is_converted => {
                let fix = if key.drop {
                    "remove it".to_owned()
                } else {
                    format!("write it as {}", table.path(name).join("."))
                };
                (Rule::RetiredKey, format!("{ignored} at {version}"), fix)
            }
            Some(_) => (
                Rule::UnknownKey,
                format!("{ignored} at {version}"),
                "a later release reads it: run stackwright upgrade".to_owned(),
            ),
            None => (Rule::UnknownKey, ignored, closest.unwrap_or("remove it".to_owned())),
        }
    }

    fn missing(&self, path: &[String], key: &Key, environments: &[(&Member, Value)]) -> Option<Finding> {
        let aliases = key.aliases.iter().filter(|_| !self.schema.is_converted).map(std::slice::from_ref);
        let paths: Vec<&[String]> = [path].into_iter().chain(aliases).collect();
        let switch = key.required_while.as_ref().map(|name| self.schema.table.path(name));
        let is_needed = |effective: &Value| {
            let switch = switch.as_ref().and_then(|path| at(effective, path));
            switch.is_none_or(|value| value.is_known() && value.as_text() != Some("false"))
        };
        let needing = environments.iter().filter(|(_, effective)| is_needed(effective));
        let lacking = needing.filter_map(|(environment, effective)| {
            let found = paths.iter().find_map(|path| at(effective, path));
            let is_empty = |value: &Value| value.as_text() == Some("") || value.as_list().is_some_and(<[_]>::is_empty);
            // A key that only has to be there may be null.
            let lacks = found
                .is_none_or(|value| value.is_null() && key.may_be_required() || is_empty(value) && !key.may_be_empty());
            lacks.then_some((*environment, found))
        });
        let lacking: Vec<(&Member, Option<&Value>)> = lacking.collect();
        let (environment, found) = lacking.first()?;
        let place = match (found, environment.written) {
            (Some(value), _) => place_of(self.stack.repo, value.site),
            (None, Some(at)) => self.stack.repo.place(at.file, &at.entry.key.span),
            (None, None) => self.module.call.place(),
        };
        let names: Vec<&str> = lacking.iter().map(|(environment, _)| &*environment.key).collect();
        let state = if found.is_some() { "is empty" } else { "is not set" };
        let text = format!("{} needs {}, which {state} in {}", self.module.name(), path.join("."), abridged(&names));
        Some(Rule::MissingKey.finding(
            place,
            text,
            "give it a value; what the base environment sets, the others inherit",
        ))
    }
}

/// The value at `path`, or the unknown one on the way there.
fn at<'a, 'r>(value: &'a Value<'r>, path: &[String]) -> Option<&'a Value<'r>> {
    path.iter().try_fold(value, |value, key| if value.is_known() { value.get(key) } else { Some(value) })
}
