//! What is known about each cloud: defaults for a new cluster, limits, regions and zones.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Cloud;
use crate::embedded;
use crate::error::{Error, Result};
use crate::syntax::toml;
use crate::upgrade::{Framework, Release};

pub type Clouds = IndexMap<Cloud, CloudFacts>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CloudFacts {
    /// What stands between a cluster's name and the base domain.
    pub dns_label: String,
    /// The first release that has the cloud's module, and the last.
    first_release: Option<String>,
    last_release: Option<String>,
    pub defaults: Option<Nodes>,
    /// The variable from which the image takes a pipeline's credentials.
    pub credentials: Option<String>,
    pub keys: Option<Keys>,
    pub pool_name_length: Option<usize>,
    #[serde(default)]
    pub pools_need_cluster_zones: bool,
    pub name_limit: Limit,
    pub dns_name_limit: Limit,
    /// For the resource group that Azure creates for the nodes.
    pub node_group_limit: Option<Limit>,
    /// The module names a service account after this many characters of the cluster's name.
    pub service_account_length: Option<usize>,
    #[serde(default)]
    pub least_nodes: u32,
    #[serde(default)]
    pub least_zones: usize,
    pub regions: Vec<String>,
    #[serde(default)]
    zones: Vec<String>,
    #[serde(default)]
    other_zones: IndexMap<String, Vec<String>>,
}

/// Where a cluster's module has the settings of its default pool, and a pool's module its name.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keys {
    pub machine_type: String,
    pub min: String,
    pub max: String,
    pub zones: String,
    pub pool_name: String,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Nodes {
    pub machine_type: String,
    pub min: u32,
    pub max: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limit {
    pub length: usize,
    pub why: String,
}

pub fn load() -> Result<Clouds> {
    const PATH: &str = "frameworks/kubestack/clouds.toml";
    toml::parse(PATH, embedded::text(PATH).unwrap_or_default())
}

pub fn of(cloud: Cloud) -> Result<CloudFacts> {
    load()?.swap_remove(&cloud).ok_or_else(|| Error::bug(format!("nothing is known of {}", cloud.short_name())))
}

/// How the image's tag ends: each cloud has an image of its own, and one without a suffix serves all.
pub fn image_suffix(clouds: impl IntoIterator<Item = Cloud>) -> String {
    let clouds = BTreeSet::from_iter(clouds);
    clouds.first().filter(|_| clouds.len() == 1).map(|only| format!("-{}", only.short_name())).unwrap_or_default()
}

impl CloudFacts {
    /// Checks that `release` has a module for `cloud`. The help is `remedy`, followed by a release that has.
    pub fn check_release(&self, cloud: Cloud, framework: &Framework, release: &Release, remedy: &str) -> Result<()> {
        let [first, last] = [&self.first_release, &self.last_release].map(|name| framework.find(name.as_deref()?));
        let too_old = first.filter(|first| release.version < first.version);
        let Some(nearest) = too_old.or(last.filter(|last| release.version > last.version)) else { return Ok(()) };
        Err(Error::new(format!("Kubestack {} has no module for {}", release.version, cloud.directory()))
            .help(format!("{remedy} {}", nearest.version)))
    }

    /// The zones of `region`. For an unknown region, those that most regions have.
    pub fn default_zones(&self, region: &str) -> Vec<String> {
        let zones = self.other_zones.get(region).unwrap_or(&self.zones);
        zones.iter().map(|zone| zone.replace('*', region)).collect()
    }

    pub fn zones_start_with_region(&self) -> bool {
        self.zones.iter().any(|zone| zone.starts_with('*'))
    }
}
