//! What each environment must come to: its effective keys, converted one by one.

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::table::{Derivation, Key, KeyType, Table};
use super::values::{self, Conversion};
use crate::config::{Configuration, Data, Map, Member, Scope, Value, Written};
use crate::repo::ModuleCall;
use crate::syntax::literal;
use crate::upgrade::condition::{Condition, Truth};
use crate::upgrade::patch::Unreachable;
use crate::upgrade::selector::Selector;
use crate::upgrade::subject::Subject;

/// One environment's settings, by their new paths.
pub type Target<'r> = IndexMap<Vec<String>, Setting<'r>>;

#[derive(Clone)]
pub struct Setting<'r> {
    /// For comparing. What is not a literal stands as its text.
    pub json: Json,
    /// The HCL to write, unless the old expression stays.
    pub new_text: Option<String>,
    /// The entry that it comes from, in this environment or the base.
    pub from: Option<Written<'r>>,
    is_opaque: bool,
}

impl<'r> Setting<'r> {
    fn literal(json: Json, from: Option<Written<'r>>) -> Self {
        Self { new_text: Some(literal::value(&json)), json, from, is_opaque: false }
    }

    fn expression(text: String, from: Option<Written<'r>>) -> Self {
        Self { json: Value::opaque(&text), new_text: Some(text), from, is_opaque: true }
    }

    pub fn text(&self) -> String {
        self.new_text.clone().or_else(|| self.from.map(old_text)).unwrap_or_default()
    }
}

fn old_text(written: Written) -> String {
    written.file.portable(&written.entry.value.span)
}

/// A key, and what is wrong with it.
type Fault = (String, String);

fn fault<T>(key: &str, what: &str) -> Result<T, Fault> {
    Err((key.to_owned(), what.to_owned()))
}

pub struct Context<'a, 'r> {
    pub call: &'a ModuleCall<'r>,
    pub table: &'a Table,
    pub parent: Option<&'a str>,
    /// The parent's configuration, already converted.
    pub parent_configuration: Option<&'a Configuration<'r>>,
}

impl<'r> Context<'_, 'r> {
    /// The target of each environment that stays.
    pub fn targets(&self, configuration: &Configuration<'r>) -> Result<IndexMap<String, Target<'r>>, Unreachable> {
        let stays =
            |name: &&str| *name == configuration.base || !self.table.drop_environments.iter().any(|it| it == name);
        let mut targets = IndexMap::new();
        for name in configuration.environments().filter(stays) {
            let target = self
                .target(configuration, name)
                .map_err(|(key, what)| format!("in environment {name}, {key} {what}"))?;
            targets.insert(name.to_owned(), target);
        }

        // An environment must not pick up from the base what it had no value for.
        let base = targets.get(&*configuration.base).cloned().unwrap_or_default();
        for (name, key) in &self.table.keys {
            let Some(default) = &key.default else { continue };
            let path = self.table.path(name);
            for target in targets.values_mut().filter(|_| base.contains_key(&path)) {
                target.entry(path.clone()).or_insert_with(|| Setting::literal(default.clone(), None));
            }
        }
        Ok(targets)
    }

    fn target(&self, configuration: &Configuration<'r>, environment: &str) -> Result<Target<'r>, Fault> {
        let mut effective =
            configuration.effective(environment).and_then(|value| value.as_map().cloned()).unwrap_or_default();
        effective.members.iter_mut().for_each(|member| self.note_blanks(&mut member.value, environment));
        let subject = Subject::with_keys(*self.call, &Scope::opaque(self.call), effective);
        for refusal in &self.table.refusals {
            if holds(&refusal.when, &subject, &refusal.key)? {
                return fault(&refusal.key, &format!("stands in the way. {}", refusal.text.trim()));
            }
        }

        let base = configuration
            .written
            .get(&configuration.base)
            .and_then(Value::as_map)
            .filter(|_| environment != configuration.base);
        let mut target = Target::new();
        for (name, key) in self.table.keys.iter().filter(|(_, key)| !key.drop && key.until.is_none()) {
            let setting = self.setting(name, key, &subject, base)?;
            if let Some(setting) = self.overlaid(name, key, setting, environment)? {
                target.insert(self.table.path(name), setting);
            }
        }
        for derivation in &self.table.derivations {
            let path = self.table.path(&derivation.key);
            if !target.contains_key(&path)
                && let Some(value) = self.derive(derivation, &subject, &target)?
            {
                target.insert(path, Setting::literal(value, None));
            }
        }
        match self.table.keys.iter().find(|(name, key)| key.required && !target.contains_key(&self.table.path(name))) {
            Some((name, _)) => fault(name, "is now required, and has no value"),
            None => Ok(target),
        }
    }

    /// Gives a value that is not a literal, as its inputs, each `null` and `""` that the files show it can be.
    fn note_blanks(&self, value: &mut Value<'r>, environment: &str) {
        if !value.is_known() {
            let outcomes = Scope::all(self.call.repo, self.call.directory)
                .into_iter()
                .map(|it| it.in_workspace(environment).evaluate(value.site));
            let outcomes = outcomes.flat_map(|it| {
                if it.is_known() { vec![it] } else { it.children().filter(|it| it.is_null()).cloned().collect() }
            });
            value.data = Data::Unknown(outcomes.filter(|it| it.is_null() || it.as_text() == Some("")).collect());
        }
    }

    /// Whether a `null` means the same before and after without anything being written for it.
    fn may_stay_null(&self, name: &str, key: &Key, has_default: bool) -> bool {
        let is_scalar =
            matches!(key.kind, KeyType::String | KeyType::Number | KeyType::Bool | KeyType::Any | KeyType::Object);
        let is_written = key.write
            || key.required
            || key.fallback.is_some()
            || self.table.derivations.iter().any(|it| it.key == name);
        is_scalar && !is_written && !(has_default && self.table.passes_null) && self.table.path(name).len() <= 2
    }

    fn setting(
        &self,
        name: &str,
        key: &Key,
        subject: &Subject<'r>,
        base: Option<&Map>,
    ) -> Result<Option<Setting<'r>>, Fault> {
        let mut names =
            [name].into_iter().chain(key.aliases.iter().map(String::as_str)).filter(|_| key.is_read_before());
        let member = names.find_map(|name| subject.written.member(name));
        let has_default = key.default.as_ref().is_some_and(|default| !is_empty(default));
        let set = match member {
            Some(Member { value, key: name, .. }) if has_default && value.is_null() && self.table.passes_null => {
                return fault(
                    name,
                    "is null, which used to be passed on and would now give the default; \
                     deleting the key would too, so stay on this release unless the default is right",
                );
            }
            Some(Member { value, key: written, .. })
                if !value.is_known()
                    && value.children().any(Value::is_null)
                    && !self.may_stay_null(name, key, has_default) =>
            {
                return fault(written, "is not a literal, and can be null; write its value here");
            }
            Some(member) if member.value.is_null() => None,
            Some(_) if key.drop_when.as_ref().map_or(Ok(false), |when| holds(when, subject, name))? => return Ok(None),
            Some(member) => Some(converted(key, member, base, has_default)?),
            None => None,
        };
        let from = set.as_ref().and_then(|set| set.from);
        Ok(match (set, &key.fallback) {
            (set, Some(fallback)) if set.as_ref().is_none_or(|set| is_empty(&set.json)) => {
                Some(Setting::expression(fallback.replace("{parent}", self.parent.unwrap_or_default()), from))
            }
            (None, _) if key.write => key.default.clone().map(|default| Setting::literal(default, None)),
            (set, _) => set,
        })
    }

    /// `own`, with the parent's map merged over it if the key asks for that.
    fn overlaid(
        &self,
        name: &str,
        key: &Key,
        own: Option<Setting<'r>>,
        environment: &str,
    ) -> Result<Option<Setting<'r>>, Fault> {
        let parent = self.parent_configuration.and_then(|configuration| configuration.effective(environment));
        let overlay = key
            .parent_overlay
            .as_ref()
            .zip(parent.as_ref().and_then(Value::as_map))
            .and_then(|(path, parent)| path.value(parent));
        let Some(Json::Object(overlay)) = overlay.map(Value::unmasked).filter(|it| !is_empty(it)) else {
            return Ok(own);
        };
        let Some(mut own) = own else { return Ok(Some(Setting::literal(overlay.into(), None))) };
        let Some((members, text)) =
            values::with_members(&own.text(), &overlay).and_then(|text| Some((own.json.as_object_mut()?, text)))
        else {
            return fault(name, "is not a literal, so what it inherits from its parent cannot be merged in");
        };
        members.extend(overlay);
        Ok(Some(Setting { new_text: Some(text), ..own }))
    }

    fn derive(&self, derivation: &Derivation, subject: &Subject, target: &Target) -> Result<Option<Json>, Fault> {
        if !derivation.when.as_ref().map_or(Ok(true), |when| holds(when, subject, &derivation.key))? {
            return Ok(None);
        }
        let Some(from) = &derivation.from else { return Ok(derivation.value.clone()) };
        // Without its source, the key that is missing is the one to report.
        let Some(source) = target.get(&self.table.path(from)) else { return Ok(None) };
        let text = source.json.get(0).unwrap_or(&source.json).as_str().filter(|_| !source.is_opaque);
        match text.and_then(|text| derivation.cases.iter().find(|(pattern, _)| pattern.is_match(text))) {
            Some((_, value)) => Ok(Some(value.clone())),
            None => {
                let what = text.map_or("is not a literal".to_owned(), |text| format!("has {}", literal::string(text)));
                let name = source.from.and_then(|it| it.entry.name()).unwrap_or(from);
                fault(name, &format!("{what}, which does not tell what {} must be to stay as it is", derivation.key))
            }
        }
    }
}

fn converted<'r>(key: &Key, member: &Member<'r>, base: Option<&Map>, has_default: bool) -> Result<Setting<'r>, Fault> {
    let Member { key: name, value, written } = member;
    let may_be_empty = !value.is_known() && value.children().any(|it| it.as_text() == Some(""));
    if may_be_empty && (has_default || key.fallback.is_some()) && !key.is_compacted() {
        return fault(name, "is not a literal, and can be empty; write its value here");
    }
    if let Some(overridden) =
        base.and_then(|base| base.get(name)).filter(|it| !it.is_null() && it.unmasked() != value.unmasked())
    {
        if key.clearable && !value.is_known() || may_be_empty && !key.is_compacted() {
            return fault(name, "is not a literal; if it is empty, it would now inherit the base's value");
        }
        if key.kind == KeyType::Object && !(value.is_known() && overridden.is_known()) {
            return fault(name, "would now merge with the base's instead of replacing it, and one is not a literal");
        }
    }
    Ok(match values::convert(key, value).or_else(|what| fault(name, what))? {
        Conversion::Verbatim if has_default && value.as_text() == Some("") => {
            return fault(name, "is empty, which used to be passed on and would now give the default");
        }
        Conversion::Verbatim => {
            Setting { json: value.unmasked(), new_text: None, from: *written, is_opaque: value.reveal().is_err() }
        }
        Conversion::Literal(json) => Setting::literal(json, *written),
        Conversion::Wrapped(open, close) => {
            let old = written.map(old_text).unwrap_or_default();
            // A heredoc's last line must hold nothing but its delimiter.
            let end = if old.starts_with("<<") { "\n" } else { "" };
            Setting::expression(format!("{open}{old}{end}{close}"), *written)
        }
    })
}

fn holds(condition: &Condition, subject: &Subject, key: &str) -> Result<bool, Fault> {
    match condition.holds(subject, &Selector::default()) {
        Truth::Maybe => {
            let tested = |member: &&Member| !member.value.is_known() && condition.tests(&member.key);
            match subject.written.members.iter().find(tested).filter(|member| member.key != key) {
                Some(member) => fault(key, &format!("depends on {}, which is not a literal", member.key)),
                None => fault(key, "is not a literal, and whether it can be converted depends on its value"),
            }
        }
        truth => Ok(truth == Truth::Yes),
    }
}

pub fn is_empty(value: &Json) -> bool {
    match value {
        Json::String(text) => text.is_empty(),
        Json::Array(items) => items.is_empty(),
        Json::Object(members) => members.is_empty(),
        _ => value.is_null(),
    }
}

pub fn to_json(target: &Target) -> Json {
    let mut json = Json::Object(Default::default());
    for (path, setting) in target {
        *path.iter().fold(&mut json, |parent, key| &mut parent[key]) = setting.json.clone();
    }
    json
}

/// The first path at which `effective` means something else than `target`.
pub fn first_difference(table: &Table, target: &Json, effective: &Json) -> Option<String> {
    let mut path = Vec::new();
    differs(table, target, effective, &mut path).then(|| path.join("."))
}

/// Leaves `path` at the difference.
fn differs(table: &Table, a: &Json, b: &Json, path: &mut Vec<String>) -> bool {
    if a == b || a.is_number() && a.as_f64() == b.as_f64() {
        return false;
    }
    if let (Json::Object(first), Json::Object(second)) = (a, b) {
        return first.keys().chain(second.keys()).any(|key| {
            path.push(key.clone());
            differs(table, &a[key], &b[key], path) || path.pop().is_none()
        });
    }
    // An empty string that inherits nothing is unset, which is the same where that is the default.
    let is_default = |value: &Json| {
        table.keys.iter().any(|(name, key)| key.default.as_ref() == Some(value) && table.path(name) == *path)
    };
    !(b.is_null() && *a == "" && is_default(a))
}
