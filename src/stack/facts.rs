//! What is known about each cloud: defaults for a new cluster, limits, regions and zones.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Cloud;
use crate::embedded;
use crate::error::Result;
use crate::syntax::toml;

pub type Clouds = IndexMap<Cloud, CloudFacts>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CloudFacts {
    /// What stands between a cluster's name and the base domain.
    pub dns_label: String,
    pub defaults: Option<Nodes>,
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

#[derive(Deserialize, Serialize)]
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

impl CloudFacts {
    /// The zones of `region`. For an unknown region, those that most regions have.
    pub fn default_zones(&self, region: &str) -> Vec<String> {
        let zones = self.other_zones.get(region).unwrap_or(&self.zones);
        zones.iter().map(|zone| zone.replace('*', region)).collect()
    }

    pub fn zones_start_with_region(&self) -> bool {
        self.zones.iter().any(|zone| zone.starts_with('*'))
    }
}
