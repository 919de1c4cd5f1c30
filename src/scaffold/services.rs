//! The `[services.NAME]` tables of `stackwright.toml`: where a service comes from, and what it follows.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::settings::PATH;
use crate::error::{Error, Result};

#[derive(Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct Services(pub BTreeMap<String, ServiceSettings>);

/// A service from the catalog has only `after`; a vendored one has one of the three origins.
#[derive(Clone, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServiceSettings {
    pub channel: Option<String>,
    pub helm: Option<String>,
    pub manifest: Option<String>,
    /// The repository of the chart.
    pub repo: Option<String>,
    /// For the objects that need one and name none.
    pub namespace: Option<String>,
    pub kube_version: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub api_versions: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub template: bool,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub set: BTreeMap<String, String>,
    /// The services that must be ready before this one is applied.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<String>,
}

impl ServiceSettings {
    /// The kind of origin and its location, unless the service is from the catalog.
    pub fn origin(&self) -> Option<(&'static str, &str)> {
        let origins = [("channel", &self.channel), ("helm", &self.helm), ("manifest", &self.manifest)];
        origins.into_iter().find_map(|(kind, location)| Some((kind, location.as_deref()?)))
    }
}

impl Services {
    /// The services that `name` directly follows.
    pub fn after(&self, name: &str) -> &[String] {
        self.0.get(name).map_or(&[], |service| &service.after)
    }

    /// `names`, each after those that it follows, even through a service that is not among them.
    pub fn order<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Result<Vec<&'n str>> {
        let names: BTreeSet<&str> = names.into_iter().collect();
        let mut placed = IndexSet::new();
        for name in &names {
            // The way down from `name`. It is a stack of our own, so a long chain overflows nothing.
            let mut way = IndexSet::from([*name]);
            while let Some(&current) = way.last() {
                let Some(next) = self.after(current).iter().find(|it| !placed.contains(it.as_str())) else {
                    placed.extend(way.pop());
                    continue;
                };
                if let (start, false) = way.insert_full(next) {
                    let cycle: Vec<&str> = way[start..].iter().copied().chain([next.as_str()]).collect();
                    return Err(Error::new(format!("services wait for each other: {}", cycle.join(" after ")))
                        .help(format!("drop one of these from --after, or from `after` in {PATH}")));
                }
            }
        }
        Ok(placed.into_iter().filter_map(|name| names.get(name).copied()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::toml;

    fn services(text: &str) -> Services {
        toml::parse(PATH, text).unwrap()
    }

    #[test]
    fn a_service_follows_what_it_names_even_through_an_absent_one() {
        let services = services("a.after = ['b']\nb.after = ['d', 'e']\ne.after = ['d']");
        assert_eq!(services.order(["a", "c", "d", "e"]).unwrap(), ["d", "e", "a", "c"]);
    }

    #[test]
    fn a_cycle_is_spelt_out() {
        let error = services("a.after = ['b']\nb.after = ['c']\nc.after = ['b']").order(["a"]).unwrap_err();
        assert_eq!(error.message, "services wait for each other: b after c after b");
    }
}
