//! A service, its releases, and the choice among them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use super::{Limit, Tool};
use crate::error::{Error, Result};
use crate::syntax::constraint::Constraint;
use crate::syntax::toml;
use crate::syntax::version::Version;

pub struct Service {
    pub name: String,
    pub description: String,
    /// Where its default variant puts its objects.
    pub namespace: Option<String>,
    /// Newest first, and never empty.
    releases: Vec<Release>,
}

#[derive(Clone)]
pub struct Release {
    /// Spelt as the registry has it, without `v`.
    pub version: Version,
    /// An index gives only the version, so needs and variants are assumed from an older release.
    pub is_from_index: bool,
    series: Arc<Series>,
}

/// What a run of releases has in common.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Series {
    terraform: Constraint,
    provider: Constraint,
    variants: Vec<String>,
    versions: Vec<Version>,
}

/// Reads the format of `catalog.toml`.
pub(super) fn parse(path: &str, text: &str) -> Result<BTreeMap<String, Service>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Entry {
        description: String,
        namespace: Option<String>,
        series: Vec<Series>,
    }

    let entries: BTreeMap<String, Entry> = toml::parse(path, text)?;
    let services = entries.into_iter().map(|(name, Entry { description, namespace, series })| {
        let mut releases = Vec::new();
        for series in series.into_iter().map(Arc::new) {
            releases.extend(series.versions.iter().map(|version| Release {
                version: version.clone(),
                is_from_index: false,
                series: Arc::clone(&series),
            }));
        }
        releases.sort_by(|a, b| b.version.cmp(&a.version));
        (name.clone(), Service { name, description, namespace, releases })
    });
    Ok(services.collect())
}

impl Service {
    /// A service that only an index knows. It is taken to need what `model` needs.
    pub(super) fn unlisted(name: &str, version: &Version, model: &Release) -> Self {
        let series = Series { variants: Vec::new(), ..Series::clone(&model.series) };
        Self {
            name: name.to_owned(),
            description: String::new(),
            namespace: None,
            releases: vec![Release::from_index(version, Arc::new(series))],
        }
    }

    /// Adds a release from an index, unless it is known or older than the first module.
    pub(super) fn admit(&mut self, version: &Version) -> bool {
        let position = self.releases.partition_point(|release| release.version > *version);
        let model = match self.releases.get(position) {
            Some(older) => Some(older).filter(|older| older.version != *version),
            None => self.releases.last().filter(|oldest| oldest.is_from_index),
        };
        let Some(model) = model else { return false };
        self.releases.insert(position, Release::from_index(version, Arc::clone(&model.series)));
        true
    }

    /// Newest first.
    pub fn releases(&self) -> &[Release] {
        &self.releases
    }

    /// The releases that may be chosen unasked, newest first.
    pub fn stable(&self) -> impl DoubleEndedIterator<Item = &Release> {
        self.releases.iter().filter(|release| !release.version.is_prerelease())
    }

    /// The newest release that is not a pre-release.
    pub fn latest(&self) -> Option<&Release> {
        self.stable().next()
    }

    pub fn get(&self, version: &Version) -> Option<&Release> {
        let found = self.releases.binary_search_by(|release| version.cmp(&release.version));
        found.ok().map(|position| &self.releases[position])
    }

    /// The release that a person typed, with or without `v`. Without `-kbst.N`, it is the last
    /// packaging of that version.
    pub fn release(&self, typed: &str) -> Result<&Release> {
        let found = Version::parse(typed).and_then(|version| {
            if typed.contains("-kbst.") {
                self.get(&version)
            } else {
                self.releases.iter().find(|release| release.version.packages_same_as(&version))
            }
        });
        found.ok_or_else(|| {
            let name = &self.name;
            Error::new(format!("{name} has no release {typed:?}")).help(format!(
                "stackwright catalog show {name} lists them, and stackwright catalog refresh looks for newer ones"
            ))
        })
    }

    /// The newest stable release that is `wanted` and within all `limits`, or failing that within
    /// the firm ones.
    pub fn pick(&self, limits: &[Limit], wanted: impl Fn(&Release) -> bool) -> Option<&Release> {
        let newest_within = |counts: fn(&&Limit) -> bool| {
            let fits = |release| limits.iter().filter(counts).all(|limit| limit.admits(release));
            self.stable().find(|release| wanted(release) && fits(release))
        };
        newest_within(|_| true).or_else(|| newest_within(|limit| limit.is_firm))
    }
}

impl Release {
    fn from_index(version: &Version, series: Arc<Series>) -> Self {
        Self { version: version.clone(), is_from_index: true, series }
    }

    pub fn needs(&self, tool: Tool) -> &Constraint {
        match tool {
            Tool::Terraform => &self.series.terraform,
            Tool::Provider => &self.series.provider,
        }
    }

    /// Whether no version of `tool` serves both this release and `other`.
    pub fn excludes(&self, other: &Self, tool: Tool) -> bool {
        self.needs(tool).intersection(other.needs(tool)).is_none()
    }

    /// The default comes first. Empty for a service that only an index knows.
    pub fn variants(&self) -> &[String] {
        &self.series.variants
    }

    /// Whether `variant` exists, as far as that is known.
    pub fn offers(&self, variant: &str) -> bool {
        self.variants().is_empty() || self.variants().iter().any(|name| name == variant)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Catalog;

    #[test]
    fn every_embedded_service_has_a_stable_release_for_current_terraform() {
        let current = Version::parse("1.5.7").unwrap();
        for service in Catalog::embedded().unwrap().services() {
            let latest = service.latest().unwrap();
            assert!(latest.needs(Tool::Terraform).admits(&current), "{}", service.name);
            assert!(service.releases().is_sorted_by(|a, b| a.version > b.version), "{}", service.name);
            assert!(service.releases().iter().all(|release| !release.variants().is_empty()));
        }
    }
}
