//! The cluster from which a new module takes its release, its environments and its place.

use std::collections::BTreeSet;

use super::NodeOptions;
use crate::change::Draft;
use crate::config::{Scope, Value};
use crate::error::{Error, Result};
use crate::repo::paths;
use crate::scaffold::form::{self, Form, OLDEST_RELEASE};
use crate::stack::facts::Keys;
use crate::stack::{Environments, Identity, Module, Stack};
use crate::syntax::layout;
use crate::upgrade::Release;

pub struct Model<'s, 'r> {
    pub stack: &'s Stack<'r>,
    pub cluster: &'s Module<'r>,
    pub release: &'static Release,
    pub environments: Environments,
    pub form: Form,
    /// In the base environment.
    pub identity: Identity,
}

impl<'s, 'r> Model<'s, 'r> {
    pub fn of(stack: &'s Stack<'r>, cluster: &'s Module<'r>) -> Result<Self> {
        let (name, pin) = (cluster.name(), cluster.pin.unwrap_or("no ?ref="));
        let refusal = |text: String| Error::new(text).at(cluster.call.place());
        if cluster.version.as_ref().is_some_and(form::is_too_old) {
            return Err(refusal(format!("{name} is at {pin}, and new modules are written from {OLDEST_RELEASE} on"))
                .help("run stackwright upgrade first"));
        }
        let release = stack.release_of(cluster).filter(|release| Some(&release.version) == cluster.version.as_ref());
        let release = release.ok_or_else(|| {
            refusal(format!("{name} is pinned to no known release ({pin}), so its keys are not known"))
                .help("pin its source to a release with ?ref=")
        })?;
        let environments = stack.environments_of(cluster)?;
        let source = cluster.call.block.body.string("source").unwrap_or_default();
        let form = Form::new(stack.framework, release, &environments)?;
        // The source in a file that git ignores may hold a credential.
        let form = if stack.repo.is_ignored(cluster.call.file) { form } else { form.spelt_like(source) };
        let identity = stack.identity(cluster, &environments.base)?;
        Ok(Self { stack, cluster, release, environments, form, identity })
    }

    /// Refuses a cluster that a new module could not refer to.
    pub fn require_single(&self) -> Result<()> {
        let (name, call) = (self.cluster.name(), self.cluster.call);
        if !call.is_repeated() {
            return Ok(());
        }
        Err(Error::new(format!("{name} has count or for_each")).at(call.place()).help("write the module by hand"))
    }

    /// Refuses a label that a module beside the cluster has.
    pub fn require_free(&self, label: &str) -> Result<()> {
        let Some(other) = self.cluster.call.directory.call(self.stack.repo, label) else { return Ok(()) };
        Err(Error::new(format!("a module is already called {label}")).at(other.place()).help("choose another name"))
    }

    /// Creates `stem.tf` beside the cluster.
    pub fn create(&self, draft: &mut Draft, stem: &str, text: &str) -> Result<()> {
        let call = self.cluster.call;
        let path = paths::join(&call.directory.path, &format!("{stem}.tf"));
        draft.create(&path, layout::with_newline(&layout::align(text), call.file.newline()))
    }

    /// The settings of the cluster's default pool, as far as they are known.
    pub fn nodes(&self, keys: &Keys) -> NodeOptions {
        let text = |key| texts(self.stack, self.cluster, key).map(|items| items.join(","));
        NodeOptions {
            machine_type: text(&keys.machine_type),
            min: text(&keys.min).and_then(|text| text.parse().ok()),
            max: text(&keys.max).and_then(|text| text.parse().ok()),
            zones: texts(self.stack, self.cluster, &keys.zones).unwrap_or_default(),
        }
    }
}

/// What the base environment of `module` has for a key of the key tables, in the form of its release.
pub fn setting<'r>(stack: &Stack<'r>, module: &Module<'r>, key: &str) -> Option<Value<'r>> {
    let configuration = stack.configuration(module, &Scope::of(&module.call).guarded()).ok()?;
    let base = configuration.written.get(&configuration.base)?;
    let table = stack.framework.table(module.call.source()?.path).ok()??;
    let found = if stack.framework.is_converted_at(module.version.as_ref()?) {
        table.path(key).iter().try_fold(base, |value, step| value.get(step))
    } else {
        base.get(key).or_else(|| table.key(key)?.1.aliases.iter().find_map(|alias| base.get(alias)))
    };
    found.cloned()
}

/// A [`setting`] that is known and no secret, item by item.
pub fn texts<'r>(stack: &Stack<'r>, module: &Module<'r>, key: &str) -> Option<Vec<String>> {
    let value = setting(stack, module, key).filter(|value| value.find(&|it| it.sensitive).is_none())?;
    let items = value.as_list().unwrap_or(std::slice::from_ref(&value));
    let texts: Vec<&str> = items.iter().map(Value::as_text).collect::<Option<_>>()?;
    let items = texts.iter().flat_map(|text| text.split(',')).filter(|item| !item.is_empty());
    Some(items.map(str::to_owned).collect::<Vec<_>>()).filter(|items| !items.is_empty())
}

/// `environment.key` for everything that is written for `module`, two levels deep.
pub fn written_keys<'r>(stack: &Stack<'r>, module: &Module<'r>) -> Result<BTreeSet<String>> {
    let table = module.call.source().map(|source| stack.framework.table(source.path)).transpose()?.flatten();
    let mut keys = BTreeSet::new();
    for environment in stack.configuration(module, &Scope::of(&module.call))?.written.members {
        for member in environment.value.as_map().iter().flat_map(|map| &map.members) {
            let key = table.and_then(|table| table.key(&member.key)).map_or(&*member.key, |(name, _)| name);
            let path = format!("{}.{key}", environment.key);
            match member.value.as_map() {
                Some(inner) => keys.extend(inner.keys().map(|key| format!("{path}.{key}"))),
                None => drop(keys.insert(path)),
            }
        }
    }
    Ok(keys)
}
