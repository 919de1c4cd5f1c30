//! The kinds that a cluster serves, and where it keeps an object of each.

use std::collections::HashMap;

use serde_json::json;

use super::Cluster;
use crate::error::Result;
use crate::vendor::object::{Id, Object};

/// By group and kind.
pub struct Kinds(HashMap<(String, String), Served>);

struct Served {
    api_version: String,
    is_namespaced: bool,
}

impl Cluster {
    pub(super) fn kinds(&self) -> Result<Kinds> {
        let rows = self.api_resources(&["--no-headers"])?;
        // The columns are counted from the right, since that of short names may be empty.
        let kinds = rows.lines().filter_map(|row| {
            let mut columns = row.split_whitespace().rev();
            let (kind, namespaced, api_version) = (columns.next()?, columns.next()?, columns.next()?);
            let group = api_version.split_once('/').map_or("", |(group, _)| group);
            let served = Served { api_version: api_version.to_owned(), is_namespaced: namespaced == "true" };
            Some(((group.to_owned(), kind.to_owned()), served))
        });
        Ok(Kinds(kinds.collect()))
    }

    /// An aggregated API whose pods are down fails the command, which still lists all the others.
    pub(super) fn api_resources(&self, flags: &[&str]) -> Result<String> {
        let output = self.kubectl(&["api-resources"]).args(flags).output()?;
        if output.stdout.is_empty() {
            return Err(self.failure(&output));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

impl Kinds {
    fn of(&self, id: &Id) -> Option<&Served> {
        self.0.get(&(id.group.clone(), id.kind.clone()))
    }

    pub fn serves(&self, id: &Id) -> bool {
        self.of(id).is_some()
    }

    /// `id` as the server has it: in a namespace exactly if its kind takes one.
    pub fn locate(&self, id: &Id) -> Id {
        let namespace = match self.of(id).map(|served| served.is_namespaced) {
            Some(false) => "",
            Some(true) if id.namespace.is_empty() => "default",
            _ => &id.namespace,
        };
        Id { namespace: namespace.to_owned(), ..id.clone() }
    }

    /// `object` as it is sent. A key that is sent in `stringData` has no owner, and stays when it is removed.
    pub fn prepare(&self, object: &Object) -> Object {
        let (mut object, id) = (object.without_string_data(), object.id());
        let located = self.locate(&id);
        if located != id {
            object.0["metadata"]["namespace"] = located.namespace.into();
        }
        object
    }

    /// Enough of an object for kubectl to find it, if its kind is served.
    pub fn reference(&self, id: &Id) -> Option<Object> {
        Some(reference(&self.of(id)?.api_version, &self.locate(id)))
    }
}

pub fn reference(api_version: &str, id: &Id) -> Object {
    let mut object = json!({ "apiVersion": api_version, "kind": id.kind, "metadata": { "name": id.name } });
    if !id.namespace.is_empty() {
        object["metadata"]["namespace"] = id.namespace.as_str().into();
    }
    Object(object)
}
