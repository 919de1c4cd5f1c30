//! Turns a service's effective configuration into the kustomization that the provider would build.

use std::collections::BTreeSet;

use serde_json::{Map as Fields, Value as Json};

use super::attributes::{self, Attribute, Type};
use super::bundles::Bundle;
use super::find::Found;
use super::kustomize::Builder;
use crate::config::{Data, Map, Merge, SecretLog, Value};
use crate::error::{Error, Result};
use crate::kube::secrets::{Secrets, text_of};
use crate::note::Note;
use crate::repo::{self, Repo, paths};
use crate::stack::{Kind, Stack};
use crate::syntax::ast::ExprKind;
use crate::syntax::yaml;

/// The keys that say which object or field is meant, rather than what it holds.
pub const NAMING_KEYS: [&str; 6] = ["apiVersion", "kind", "name", "namespace", "op", "path"];

/// All that decides what kustomize builds, so that equal overlays are built once.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Overlay {
    /// The catalog's manifests and their variant, which come before the other resources.
    pub bundle: Option<(Bundle, Option<String>)>,
    pub fields: Fields<String, Json>,
    /// The files that the fields name, from the root module.
    pub files: BTreeSet<String>,
}

/// Reads the configuration of one service.
pub struct Reader<'a> {
    repo: &'a Repo,
    builder: &'a Builder<'a>,
    service: &'a str,
    /// The secret texts that went into other values.
    secret_parts: Vec<String>,
    pub overlay: Overlay,
    pub secrets: Secrets,
    pub notes: Vec<Note>,
}

impl<'a> Reader<'a> {
    pub fn new(builder: &'a Builder<'a>, service: &'a str) -> Self {
        let (overlay, secrets) = Default::default();
        Self { repo: builder.repo, builder, service, secret_parts: Vec::new(), overlay, secrets, notes: Vec::new() }
    }

    pub fn read<'r>(&mut self, stack: &Stack<'r>, found: &Found<'_, 'r>, environment: &str) -> Result<()> {
        let log = SecretLog::default();
        let keys = self.effective(stack, found, environment, &log)?;
        self.secret_parts = log.take();
        self.secret_parts.iter().for_each(|text| self.secrets.hide(text));

        let own: &[&str] = if found.module.kind == Kind::Service { &attributes::CATALOG } else { &[] };
        self.overlay.fields = self.object(&keys, attributes::KUSTOMIZATION, own, "")?;
        let given = |key: &str| keys.get(key).filter(|value| !value.is_null());
        let Some(name) = found.module.service.clone().filter(|_| given("resources").is_none()) else { return Ok(()) };

        let mut convert = |key, kind| given(key).map(|value| self.convert(value, kind, key)).transpose();
        let variant = convert("variant", Type::Text)?.as_ref().and_then(text_of);
        let additional = convert("additional_resources", attributes::PATHS)?;
        self.overlay.fields.extend(additional.map(|paths| ("resources".to_owned(), paths)));
        // Its only variant is empty, so there is nothing to download.
        if name == "custom-manifests" && variant.as_deref().is_none_or(|variant| variant == "empty") {
            return Ok(());
        }
        let version = found.module.version.as_ref().ok_or_else(|| {
            Error::new(format!("{} does not name one version of {name}", self.service))
                .at(found.module.call.place())
                .help(format!("set version to one of those that `stackwright catalog show {name}` lists"))
        })?;
        self.overlay.bundle = Some((Bundle { name, version: version.bare().to_owned() }, variant));
        Ok(())
    }

    fn effective<'r>(
        &self,
        stack: &Stack<'r>,
        found: &Found<'_, 'r>,
        environment: &str,
        log: &SecretLog,
    ) -> Result<Map<'r>> {
        let (call, mut inheritance) = (found.module.call, stack.inheritance_of(found.module)?);
        if found.module.kind != Kind::Service {
            // The overlay is younger than this rule, whichever commit or branch it is taken from.
            inheritance.merge = Merge::Keys;
        }
        let configuration = match inheritance.of(&call, &found.scope.rendering(log)) {
            Ok(configuration) => configuration,
            Err(Some(value)) => return Err(self.unusable(&value, Type::Object(&[]), &inheritance.map)),
            Err(None) => return Ok(Map::default()),
        };
        let missing = |name: &str| {
            Error::new(format!("{} has no configuration for the environment {name}", self.service))
                .at(call.place())
                .help(format!("add `{name} = {{}}` to its configuration"))
        };
        configuration.written.get(&configuration.base).ok_or_else(|| missing(&configuration.base))?;
        let effective = configuration.effective(environment).ok_or_else(|| missing(environment))?;
        effective.as_map().cloned().ok_or_else(|| self.unusable(&effective, Type::Object(&[]), environment))
    }

    fn object(&mut self, map: &Map, known: &[Attribute], others: &[&str], at: &str) -> Result<Fields<String, Json>> {
        let at = |key: &str| if at.is_empty() { key.to_owned() } else { format!("{at}.{key}") };
        for member in &map.members {
            if !others.contains(&&*member.key) && known.iter().all(|(name, _)| *name != member.key) {
                let (key, place) = (at(&member.key), member.value.position());
                let text =
                    format!("{key} ({place}) has no effect: the module does not take it, so Terraform drops it.");
                self.notes.push(Note::new("dropped-attribute", text));
            }
        }
        let mut fields = Fields::new();
        for (name, kind) in known {
            // The provider cannot tell an empty string from none.
            if let Some(value) = map.get(name).filter(|value| !value.is_null() && value.as_text() != Some("")) {
                fields.insert(attributes::field(name), self.convert(value, *kind, &at(name))?);
            }
        }
        Ok(fields)
    }

    fn convert(&mut self, value: &Value, kind: Type, at: &str) -> Result<Json> {
        let converted = match (kind, &value.data, value.as_text()) {
            (Type::Object(known), Data::Map(map), _) => Some(self.object(map, known, &[], at)?.into()),
            (Type::List(kind), Data::List(items), _) => {
                let items = items.iter().filter(|item| !item.is_null());
                Some(items.map(|item| self.convert(item, *kind, at)).collect::<Result<_>>()?)
            }
            (Type::Labels, Data::Map(map), _) => {
                let members = map.members.iter().filter(|member| !member.value.is_null());
                let pairs = members.map(|it| Ok((it.key.to_string(), self.convert(&it.value, Type::Text, at)?)));
                Some(pairs.collect::<Result<_>>()?)
            }
            (Type::Object(_) | Type::List(_) | Type::Labels, ..) | (.., None) => None,
            (_, _, Some(text)) => {
                self.guard(text, kind, at, value.sensitive);
                match kind {
                    Type::Number => text.parse::<i64>().ok().map(Json::from),
                    Type::Bool => text.parse::<bool>().ok().map(Json::from),
                    Type::Path | Type::Env => Some(self.path(value, text, kind, at)?.into()),
                    Type::KeyedPath => {
                        let (key, path) = text.split_once('=').unwrap_or((paths::file_name(text), text));
                        Some(format!("{key}={}", self.path(value, path, kind, at)?).into())
                    }
                    _ => Some(text.into()),
                }
            }
        };
        converted.ok_or_else(|| self.unusable(value, kind, at))
    }

    /// Remembers what must not be shown of a value that is written in the configuration.
    fn guard(&mut self, text: &str, kind: Type, at: &str, is_sensitive: bool) {
        match kind {
            Type::Literal => self.guard_content(text.split_once('=').map_or(text, |(_, it)| it), at, is_sensitive),
            Type::Patch if is_sensitive => {
                // Where its secret parts are known, the rest of a patch can be shown.
                let parts = self.secret_parts.clone();
                parts.iter().for_each(|part| self.hide_documents(part));
                if !parts.iter().any(|part| !part.is_empty() && text.contains(part.as_str())) {
                    self.hide_documents(text);
                }
            }
            Type::Text | Type::Number if is_sensitive => self.guard_content(text, at, true),
            _ => {}
        }
    }

    fn guard_content(&mut self, content: &str, at: &str, is_sensitive: bool) {
        if at.starts_with("secret_generator") && !at.contains("options") {
            self.secrets.withhold(content);
        } else if is_sensitive {
            self.secrets.hide(content.trim_matches(['"', '\'']));
        }
    }

    fn hide_documents(&mut self, text: &str) {
        let mut pending = yaml::parse("", text).unwrap_or_default();
        while let Some(value) = pending.pop() {
            match value {
                Json::Array(items) => pending.extend(items),
                Json::Object(members) => {
                    pending
                        .extend(members.into_iter().filter(|(key, _)| !NAMING_KEYS.contains(&&**key)).map(|it| it.1));
                }
                scalar => text_of(&scalar).iter().for_each(|text| self.secrets.hide(text)),
            }
        }
    }

    /// `text` as a build must name it: a file by its copy there, and a directory where it is.
    fn path(&mut self, value: &Value, text: &str, kind: Type, at: &str) -> Result<String> {
        if is_remote(text) || text.contains('\n') {
            return Ok(text.to_owned());
        }
        let refused = |problem: &str, help: &str| {
            Error::new(format!("{value} in {at} of {} {problem}", self.service))
                .at(self.repo.place(value.site.file, &value.site.node.span))
                .help(help)
        };
        let real = self.builder.root.join(text).canonicalize().map_err(|error| {
            refused(&format!("cannot be read: {error}"), "paths start at the root module; in another, use path.module")
        })?;
        if real.is_dir() {
            return Ok(format!("{}{}", self.builder.way_up, real.display()));
        }
        let inside = paths::relative(&self.builder.root, &real).ok_or_else(|| {
            refused("is a file outside the root module", "move it inside, or name a directory with a kustomization")
        })?;

        let is_ignored = paths::relative(self.repo.root(), &real).is_some_and(|path| self.repo.is_ignored_path(&path));
        if is_ignored || at.starts_with("secret_generator") {
            let content = String::from_utf8_lossy(&repo::read_bytes(&self.builder.root, &inside)?).into_owned();
            match kind {
                Type::Env => content.lines().for_each(|line| self.guard(line, Type::Literal, at, is_ignored)),
                Type::KeyedPath => self.guard_content(&content, at, is_ignored),
                _ => self.hide_documents(&content),
            }
        }
        self.overlay.files.insert(inside.clone());
        Ok(inside)
    }

    fn unusable(&self, value: &Value, wanted: Type, at: &str) -> Error {
        if !value.is_known() {
            return unknown(self.repo, value, self.service, at);
        }
        Error::new(format!("{at} of {} must be {}", self.service, wanted.describe()))
            .at(self.repo.place(value.site.file, &value.site.node.span))
            .help("correct the value; Terraform would refuse it too")
    }
}

/// Whether kustomize would download `path`.
pub fn is_remote(path: &str) -> bool {
    path.contains("://") || path.starts_with("github.com/") || path.starts_with("git@")
}

/// The error that names what keeps `value`, the attribute `at` of `service`, from being known.
pub fn unknown(repo: &Repo, value: &Value, service: &str, at: &str) -> Error {
    let is_outside = |it: &Value| {
        let is_source = it.site.node.as_reference().is_some_and(|(root, _)| matches!(root, "module" | "data" | "var"));
        is_source && !it.is_known() && it.children().next().is_none()
    };
    let innermost = std::iter::successors(Some(value), |it| match it.site.node.kind {
        // The names that a `for` expression binds are not the cause.
        ExprKind::Other(_) => None,
        _ => it.children().find_map(|child| child.find(&|it| !it.is_known())),
    });
    let cause = value.find(&is_outside).or(innermost.last()).unwrap_or(value);
    let (name, help) = match &cause.site.node.kind {
        ExprKind::Reference { root, .. } if root == "var" => {
            (cause.source().to_owned(), "give the variable a value in a tfvars file, or a default")
        }
        ExprKind::Reference { .. } => {
            (cause.source().to_owned(), "write the value out, or leave this cluster out with --cluster-name")
        }
        ExprKind::Call { name, .. } if name.contains("file") => {
            (cause.to_string(), "check that the file exists, and that a template is given all that it uses")
        }
        _ => (cause.to_string(), "write the value with literals, locals, variables and common text functions"),
    };
    Error::new(format!("{name} cannot be known from the files, and {at} of {service} needs it"))
        .at(repo.place(cause.site.file, &cause.site.node.span))
        .help(help)
}
