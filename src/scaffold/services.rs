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
    /// Custom kinds that are defined elsewhere, and have no namespace.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cluster_scoped: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub template: bool,
    /// The services that must be ready before this one is applied.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<String>,
}

#[derive(Clone, Copy)]
pub enum Origin {
    Channel,
    Helm,
    Manifest,
}

impl Origin {
    pub fn name(self) -> &'static str {
        match self {
            Self::Channel => "channel",
            Self::Helm => "helm",
            Self::Manifest => "manifest",
        }
    }
}

impl ServiceSettings {
    /// The kind of origin and its location, unless the service is from the catalog.
    pub fn origin(&self) -> Option<(Origin, &str)> {
        let origins =
            [(Origin::Channel, &self.channel), (Origin::Helm, &self.helm), (Origin::Manifest, &self.manifest)];
        origins.into_iter().find_map(|(kind, location)| Some((kind, location.as_deref()?)))
    }

    pub fn locations_mut(&mut self) -> impl Iterator<Item = &mut String> {
        [&mut self.channel, &mut self.helm, &mut self.manifest, &mut self.repo].into_iter().flatten()
    }

    /// These settings with whatever `given` sets. A new origin replaces the old one whole.
    pub fn with(&self, given: &Self) -> Self {
        let origin = if given.origin().is_some() { given } else { self };
        let list = |new: &Vec<String>, old: &Vec<String>| if new.is_empty() { old.clone() } else { new.clone() };
        Self {
            repo: given.repo.clone().or(origin.repo.clone()),
            namespace: given.namespace.clone().or(self.namespace.clone()),
            kube_version: given.kube_version.clone().or(self.kube_version.clone()),
            api_versions: list(&given.api_versions, &self.api_versions),
            cluster_scoped: list(&given.cluster_scoped, &self.cluster_scoped),
            template: given.template || self.template,
            after: self.after.clone(),
            ..origin.clone()
        }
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
