//! Deletes what was applied once and is rendered no longer.

use std::collections::{BTreeMap, BTreeSet};

use super::kinds::Kinds;
use super::{Cluster, FIELD_MANAGER, Rollout, needs, poll};
use crate::error::{Error, Result};
use crate::note::{Note, abridged};
use crate::vendor::kinds::BUILT_IN_NAMESPACES;
use crate::vendor::object::{Id, Object, Phase};

#[derive(Default)]
pub struct Pruned {
    pub deleted: Vec<Id>,
    /// Namespaces and CRDs that stay for as long as a rendered object needs them.
    pub needed: Vec<Id>,
    pub notes: Vec<Note>,
}

/// The order of deletion. A custom resource goes while its controller can still finalize it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Webhooks,
    CustomResources,
    Others,
    Crds,
    Namespaces,
}

impl Turn {
    fn of(id: &Id) -> Self {
        match id.kind.as_str() {
            "Namespace" => Self::Namespaces,
            "CustomResourceDefinition" => Self::Crds,
            _ if id.phase() == Phase::Webhooks => Self::Webhooks,
            _ if id.group.contains('.') && !id.group.ends_with(".k8s.io") => Self::CustomResources,
            _ => Self::Others,
        }
    }
}

impl Cluster {
    /// The live objects that are among `former` and not among `rendered`.
    pub(super) fn stale(&self, kinds: &Kinds, former: &BTreeSet<Id>, rendered: &BTreeSet<Id>) -> Result<Vec<Object>> {
        let located = |ids: &BTreeSet<Id>| ids.iter().map(|id| kinds.locate(id)).collect::<BTreeSet<_>>();
        // A service may label these, but they are the cluster's.
        let is_built_in = |id: &Id| id.kind == "Namespace" && BUILT_IN_NAMESPACES.contains(&id.name.as_str());
        self.find(kinds, located(former).difference(&located(rendered)).filter(|id| !is_built_in(id)))
    }
}

impl Rollout<'_> {
    /// `pruned` tells what was done, also after a failure.
    pub fn prune(&self, recorded: &BTreeSet<Id>, rendered: &BTreeSet<Id>, pruned: &mut Pruned) -> Result<()> {
        if recorded.is_subset(rendered) {
            return Ok(());
        }
        let kinds = self.cluster.kinds()?;
        let mut turns: BTreeMap<Turn, Vec<Id>> = BTreeMap::new();
        for object in self.cluster.stale(&kinds, recorded, rendered)? {
            let id = object.id();
            if let Some(dependent) = rendered.iter().find(|other| needs(other, &object)) {
                let text = format!("{id} is no longer rendered, and stays only because {dependent} needs it.");
                pruned.notes.push(Note::new("prune-needed", text));
                pruned.needed.push(id);
            } else if is_foreign(&object) {
                pruned.notes.push(Note::new("prune-foreign", format!("{id} stays: someone else manages it now.")));
            } else {
                turns.entry(Turn::of(&id)).or_default().push(id);
            }
        }
        for ids in turns.into_values() {
            if let Err(error) = self.delete(&kinds, &ids) {
                if let Ok(left) = self.cluster.find(&kinds, &ids) {
                    let left: BTreeSet<Id> = left.iter().map(Object::id).collect();
                    pruned.deleted.extend(ids.into_iter().filter(|id| !left.contains(id)));
                }
                return Err(error);
            }
            pruned.deleted.extend(ids);
        }
        Ok(())
    }

    fn delete(&self, kinds: &Kinds, ids: &[Id]) -> Result<()> {
        let listed = |ids: &[Id]| abridged(&ids.iter().map(Id::to_string).collect::<Vec<_>>());
        (self.progress)(&format!("Pruning {}", listed(ids)));
        let references: Vec<Object> = ids.iter().filter_map(|id| kinds.reference(id)).collect();
        self.cluster.run(self.cluster.send(&["delete", "--ignore-not-found", "--wait=false"], &references))?;
        let mut left = Vec::new();
        let gone = poll(self.timeout, || {
            left = self.cluster.get(&references)?.iter().map(Object::id).collect();
            if !self.has_controllers {
                left.iter().try_for_each(|id| self.finalize(kinds, id))?;
            }
            Ok(left.is_empty().then_some(()))
        })?;
        gone.ok_or_else(|| {
            Error::new(format!("not deleted within the --timeout of {} s: {}", self.timeout.as_secs(), listed(&left)))
                .help("look at the finalizers, then run the command again")
        })
    }

    /// Does the part of a deletion that is a controller's, or the object would linger for ever.
    fn finalize(&self, kinds: &Kinds, id: &Id) -> Result<()> {
        let cluster = self.cluster;
        match (Turn::of(id), kinds.reference(id)) {
            // The API server sees to these itself.
            (Turn::Crds, _) | (_, None) => Ok(()),
            (Turn::Namespaces, Some(namespace)) => {
                let resources = cluster.api_resources(&["--namespaced", "--verbs=list,delete", "--output=name"])?;
                let resources = resources.lines().collect::<Vec<_>>().join(",");
                cluster.run(cluster.kubectl(&[
                    "delete",
                    &resources,
                    "--all",
                    "--wait=false",
                    "--namespace",
                    &id.name,
                ]))?;
                let path = format!("--raw=/api/v1/namespaces/{}/finalize", id.name);
                cluster.run(cluster.send(&["replace", &path], [&namespace])).map(drop)
            }
            (_, Some(object)) => {
                let patch = ["patch", "--type=merge", r#"--patch={"metadata":{"finalizers":null}}"#];
                cluster.run(cluster.send(&patch, [&object])).map(drop)
            }
        }
    }
}

/// Whether others own fields of `object` and we own none. Of a bare Namespace we never own one, and
/// the server makes up an owner for its defaults.
fn is_foreign(object: &Object) -> bool {
    let owners = object.0["metadata"]["managedFields"].as_array().into_iter().flatten();
    let owners = owners.filter(|it| it["subresource"].is_null() && it["manager"] != "before-first-apply");
    let managers: Vec<_> = owners.map(|it| &it["manager"]).collect();
    !managers.is_empty() && managers.iter().all(|manager| *manager != FIELD_MANAGER)
}
