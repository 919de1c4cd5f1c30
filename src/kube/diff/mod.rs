//! Compares two sets of objects by id, without noise and without showing a secret.

mod handover;
mod noise;

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

pub use self::handover::Handovers;
use self::noise::without_noise;
use super::secrets::Secrets;
use crate::change::{Action, hunks};
use crate::error::Result;
use crate::vendor::object::{Id, Object};

#[derive(Default)]
pub struct Report {
    /// By cluster, and then by id.
    pub changes: Vec<Change>,
}

#[derive(Serialize)]
pub struct Change {
    pub cluster: String,
    pub id: Id,
    pub action: Action,
    /// The hunks of a unified diff, masked.
    #[serde(rename = "diff")]
    pub text: String,
}

impl Report {
    /// Adds what differs in `cluster`, apart from the `ignored` labels and annotations.
    pub fn compare<'a>(
        &mut self,
        cluster: &str,
        before: impl IntoIterator<Item = &'a Object>,
        after: impl IntoIterator<Item = &'a Object>,
        secrets: &Secrets,
        ignored: &[String],
    ) -> Result<()> {
        let mut pairs: BTreeMap<Id, [Option<&Object>; 2]> = BTreeMap::new();
        before.into_iter().for_each(|object| pairs.entry(object.id()).or_default()[0] = Some(object));
        after.into_iter().for_each(|object| pairs.entry(object.id()).or_default()[1] = Some(object));
        for pair in pairs.into_values().filter(|[before, after]| before != after) {
            let clear = pair.map(|object| object.map(|object| without_noise(object, ignored)));
            let mut masked = clear.each_ref().map(|object| object.as_ref().map(|object| secrets.mask(object)));
            let (id, action) = match (&clear, &mut masked) {
                ([Some(old), Some(new)], [Some(before), Some(after)]) if old != new => {
                    mark_hidden_changes([&old.0, &new.0], [&mut before.0, &mut after.0]);
                    (after.id(), Action::Modify)
                }
                (_, [None, Some(after)]) => (after.id(), Action::Create),
                (_, [Some(before), None]) => (before.id(), Action::Delete),
                _ => continue,
            };
            let [before, after] = masked.each_ref().map(Object::write);
            self.changes.push(Change { cluster: cluster.to_owned(), id, action, text: hunks(&before?, &after?) });
        }
        Ok(())
    }

    /// What would be deleted, with those first that take more with them.
    pub fn deletions(&self) -> Vec<&Change> {
        let mut deletions: Vec<&Change> = self.changes.iter().filter(|it| it.action == Action::Delete).collect();
        deletions.sort_by_key(|change| change.danger().unwrap_or(DANGERS.len()));
        deletions
    }
}

/// A group, a kind, and what goes with an object of it.
const DANGERS: [(&str, &str, &str); 4] = [
    ("apiextensions.k8s.io", "CustomResourceDefinition", "and every object of its kind"),
    ("", "Namespace", "and everything in it"),
    ("", "PersistentVolumeClaim", "and perhaps its data"),
    ("", "PersistentVolume", "and perhaps its data"),
];

impl Change {
    fn danger(&self) -> Option<usize> {
        DANGERS.iter().position(|(group, kind, _)| *group == self.id.group && *kind == self.id.kind)
    }

    /// What else is lost when this object is deleted.
    pub fn takes_along(&self) -> Option<&'static str> {
        self.danger().map(|position| DANGERS[position].2)
    }
}

/// Tells apart the values that differ in `clear` and look the same once masked.
fn mark_hidden_changes(clear: [&Value; 2], masked: [&mut Value; 2]) {
    match masked {
        _ if clear[0] == clear[1] => {}
        [Value::Object(before), Value::Object(after)] => {
            for (key, before) in before {
                if let Some(after) = after.get_mut(key) {
                    mark_hidden_changes(clear.map(|value| &value[key]), [before, after]);
                }
            }
        }
        [Value::Array(before), Value::Array(after)] => {
            for (index, pair) in before.iter_mut().zip(after).enumerate() {
                mark_hidden_changes(clear.map(|value| &value[index]), pair.into());
            }
        }
        [Value::String(before), Value::String(after)] if before == after => {
            before.push_str(" before");
            after.push_str(" after");
        }
        _ => {}
    }
}
