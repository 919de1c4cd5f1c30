//! What a cluster holds, and what it would hold after an apply. Nothing in it is changed.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::Value;

use super::kinds::{Kinds, reference};
use super::{BATCH, Cluster, needs, objects_in};
use crate::error::Result;
use crate::kube::secrets::LAST_APPLIED;
use crate::note::{Note, abridged};
use crate::repo::MASK;
use crate::syntax::secret_reference;
use crate::vendor::object::{Id, Object};

#[derive(Default)]
pub struct Preview {
    pub before: Vec<Object>,
    pub after: Vec<Object>,
    pub notes: Vec<Note>,
}

impl Cluster {
    /// Compares with `rendered`. What is live, and in `earlier` or `recorded` but not in `rendered`,
    /// would be deleted.
    ///
    /// Only what exists goes through a dry run. The rest is new as it stands, so it does not matter
    /// that its Namespace or CRD is new too.
    pub fn preview(&self, rendered: &[&Object], earlier: &[&Object], recorded: BTreeSet<Id>) -> Result<Preview> {
        let kinds = self.kinds()?;
        let by_id = |objects: &[&Object]| -> BTreeMap<Id, Object> {
            objects.iter().map(|object| kinds.prepare(object)).map(|object| (object.id(), object)).collect()
        };
        let (rendered, earlier) = (by_id(rendered), by_id(earlier));
        let mut preview = Preview::default();
        let mut live = self.live(&kinds, &rendered)?;
        let mut planned = self.dry_run(&rendered, &live, &mut preview.notes)?;
        for (id, object) in &rendered {
            let Some(mut before) = live.remove(id) else {
                preview.after.push(object.clone());
                continue;
            };
            let after = planned.remove(id).unwrap_or_else(|| Object(overlaid(&before.0, &object.0)));
            // A Secret is masked as a whole.
            if !object.is_secret() {
                let kept = strings(&after.0);
                for written in earlier.get(id).into_iter().chain([object]) {
                    self.conceal(&mut before.0, &written.0, &kept);
                }
            }
            preview.before.push(before);
            preview.after.push(after);
        }

        let former = earlier.keys().cloned().chain(recorded).collect();
        for object in self.stale(&kinds, &former, &rendered.keys().cloned().collect())? {
            // The live object may hold secrets that are no longer known as such.
            let id = object.id();
            preview
                .before
                .push(earlier.get(&id).cloned().unwrap_or_else(|| reference(object.text("/apiVersion"), &id)));
        }

        let is_defined = |id| rendered.values().any(|it| it.kind() != "Namespace" && needs(id, it));
        let unknown = rendered.keys().filter(|id| !kinds.serves(id) && !is_defined(*id));
        let unknown: Vec<String> = unknown.map(Id::to_string).collect();
        if !unknown.is_empty() {
            let text = format!("Neither the cluster nor a service defines the kind of {}.", abridged(&unknown));
            preview.notes.push(Note::new("unknown-kind", text));
        }
        Ok(preview)
    }

    /// Those of `rendered` that exist, each in its rendered API version if the server has that.
    fn live(&self, kinds: &Kinds, rendered: &BTreeMap<Id, Object>) -> Result<BTreeMap<Id, Object>> {
        let mut live = self.find(kinds, rendered.keys())?;
        let other_versions = live.iter().filter_map(|object| {
            let version = rendered.get(&object.id())?.text("/apiVersion");
            (version != object.text("/apiVersion")).then(|| reference(version, &object.id()))
        });
        // A version that the same change adds to a CRD is not served yet, and the dry run says so.
        live.extend(self.get(&other_versions.collect::<Vec<_>>()).unwrap_or_default());
        Ok(live.into_iter().map(|object| (object.id(), object)).collect())
    }

    /// The server's version of each live object after an apply, unless it refuses that one. Each is
    /// tried the way it was last applied, since only that way removes the fields that are gone.
    fn dry_run(
        &self,
        rendered: &BTreeMap<Id, Object>,
        live: &BTreeMap<Id, Object>,
        notes: &mut Vec<Note>,
    ) -> Result<BTreeMap<Id, Object>> {
        let applied_by = |client: bool| -> Vec<&Object> {
            let ids = live.iter().filter(|(_, it)| is_applied_client_side(it) == client);
            ids.filter_map(|(id, _)| rendered.get(id)).collect()
        };
        let mut planned = BTreeMap::new();
        for client in [true, false] {
            for batch in applied_by(client).chunks(BATCH) {
                let dry_run = |objects: &[&Object], format: &str| {
                    let objects = objects.iter().copied();
                    let apply = if client { self.send(&["apply"], objects) } else { self.server_side(objects) };
                    apply.args(["--dry-run=server", "--output", format]).output()
                };
                let mut output = dry_run(batch, "json")?;
                if !output.status.success() {
                    let text = format!(
                        "The server refused a dry run, so some objects are shown as rendered, without its \
                         defaults. An apply may fail, or have to replace them.\n{}",
                        self.failure(&output).message
                    );
                    notes.push(Note::new("dry-run-refused", text));
                    // After one refusal kubectl prints no object at all, but it still prints names.
                    let names = dry_run(batch, "name")?.stdout;
                    output = dry_run(&accepted(batch, &String::from_utf8_lossy(&names)), "json")?;
                }
                planned.extend(objects_in(&output.stdout)?.into_iter().map(|object| (object.id(), object)));
            }
        }
        Ok(planned)
    }

    /// Masks what is live where `written` has a secret: an old value of it is in no list of secrets.
    fn conceal(&self, live: &mut Value, written: &Value, kept: &HashSet<&str>) {
        match (live, written) {
            (Value::String(live), Value::String(written)) if !kept.contains(live.as_str()) => {
                let is_secret = secret_reference::find(written).is_some() || self.secrets.scrub(written) != *written;
                if is_secret {
                    *live = format!("{MASK} before");
                }
            }
            (Value::Object(live), Value::Object(written)) => {
                for (key, value) in live {
                    written.get(key).into_iter().for_each(|written| self.conceal(value, written, kept));
                }
            }
            // Items move, so each is held against all of the same name, or all without one.
            (Value::Array(live), Value::Array(written)) => {
                for item in live {
                    let name = item["name"].clone();
                    written.iter().filter(|it| it["name"] == name).for_each(|it| self.conceal(item, it, kept));
                }
            }
            _ => {}
        }
    }
}

/// Terraform's provider applies that way. It compresses the annotation of a large object, which
/// kubectl can neither read nor replace.
fn is_applied_client_side(live: &Object) -> bool {
    let [plain, _compressed] = LAST_APPLIED;
    live.0["metadata"]["annotations"][plain].is_string()
}

/// Those of `batch` that kubectl lists in `names`. A name lacks the namespace, so of objects that
/// share one, all must be listed.
fn accepted<'a>(batch: &[&'a Object], names: &str) -> Vec<&'a Object> {
    let name_of = |object: &Object| {
        let kind = format!("{}.{}", object.kind().to_lowercase(), object.group());
        format!("{}/{}", kind.trim_end_matches('.'), object.text("/metadata/name"))
    };
    let sent: Vec<String> = batch.iter().copied().map(name_of).collect();
    let is_listed = |name: &str| {
        names.lines().filter(|line| *line == name).count() == sent.iter().filter(|other| *other == name).count()
    };
    batch.iter().zip(&sent).filter(|(_, name)| is_listed(name)).map(|(object, _)| *object).collect()
}

fn strings(value: &Value) -> HashSet<&str> {
    match value {
        Value::String(text) => HashSet::from([text.as_str()]),
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => HashSet::new(),
    }
}

/// `live` with the fields of `rendered` set: a guess at an apply, for where the server makes none.
fn overlaid(live: &Value, rendered: &Value) -> Value {
    match (live, rendered) {
        (Value::Object(fields), Value::Object(rendered)) => {
            let mut fields = fields.clone();
            fields.extend(rendered.iter().map(|(key, value)| (key.clone(), overlaid(&live[key], value))));
            fields.into()
        }
        (Value::Array(_), Value::Array(items)) => {
            let same_name = |index: usize, item: &Value| Some(&live[index]).filter(|it| it["name"] == item["name"]);
            let items = items.iter().enumerate();
            items.map(|(index, item)| overlaid(same_name(index, item).unwrap_or(&Value::Null), item)).collect()
        }
        _ => rendered.clone(),
    }
}
