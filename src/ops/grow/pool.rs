//! `add node-pool`.

use serde_json::json;

use super::NodeOptions;
use super::model::{self, Model};
use crate::change::Draft;
use crate::error::{Error, Result};
use crate::note::Note;
use crate::stack::facts::{self, CloudFacts, Keys};
use crate::stack::names::NewPool;
use crate::stack::{Cloud, Kind, Stack};
use crate::syntax::template::Templates;

/// What Kubestack calls the pool that each cluster has.
const DEFAULT_POOL: &str = "default";

pub struct PoolOptions {
    pub cloud: Cloud,
    pub cluster: String,
    pub name: String,
    pub nodes: NodeOptions,
    pub disk_size: Option<u32>,
    pub disk_type: Option<String>,
    pub image_type: Option<String>,
}

pub fn add_pool(draft: &mut Draft, options: PoolOptions) -> Result<Vec<Note>> {
    let PoolOptions { cloud, cluster, name, nodes, disk_size, disk_type, image_type } = options;
    let repo = draft.repo().clone();
    let stack = Stack::read(&repo)?;
    let cluster = stack.cluster(&cluster)?;
    if cluster.cloud != Some(cloud) {
        let actual = cluster.cloud.map_or("another cloud", Cloud::short_name);
        return Err(Error::new(format!("{} is on {actual}, not on {}", cluster.name(), cloud.short_name()))
            .at(cluster.call.place())
            .help("name the cluster's own cloud, or another cluster"));
    }
    let facts = facts::of(cloud)?;
    let (defaults, keys) = facts.defaults.as_ref().zip(facts.keys.as_ref()).ok_or_else(|| {
        Error::new(format!("{} has no node pools", cloud.short_name())).help("name a cluster in a cloud")
    })?;
    let model = Model::of(&stack, cluster)?;
    model.require_single()?;

    let pool = NewPool {
        label: format!("{}_node_pool_{name}", cluster.name()),
        name,
        module: format!("{}/cluster/node-pool", cloud.directory()),
        cluster: cluster.name().to_owned(),
        provider_alias: cluster.call.provider_alias(cloud.directory()).map(str::to_owned),
        nodes: nodes.or(defaults),
        zones: nodes.zones,
        disk_size,
        disk_type,
        image_type,
    };
    pool.check(cloud, &facts, model.identity.region.as_deref())?;
    model.require_free(&pool.label)?;
    check_beside_others(&pool, &model, &facts, keys)?;

    let template = format!("node-pool/{}.tf.tera", cloud.short_name());
    let text = Templates::embedded()?.render(&template, &json!({ "pool": pool, "form": model.form }))?;
    model.create(draft, &pool.label, &text)?;
    Ok(Vec::new())
}

fn check_beside_others(pool: &NewPool, model: &Model, facts: &CloudFacts, keys: &Keys) -> Result<()> {
    let Model { stack, cluster, .. } = model;
    let mut pools = stack.of_kind(Kind::NodePool).filter(|other| stack.is_part_of(other, cluster));
    let namesake =
        pools.find(|other| model::texts(stack, other, &keys.pool_name).is_some_and(|it| it == [&*pool.name]));
    if let Some(other) = namesake.or((pool.name == DEFAULT_POOL).then_some(cluster)) {
        return Err(Error::new(format!("{} already has a pool called {}", cluster.name(), pool.name))
            .at(other.call.place())
            .help("choose another name"));
    }

    let Some(zones) = model::texts(stack, cluster, &keys.zones).filter(|_| facts.pools_need_cluster_zones) else {
        return Ok(());
    };
    let Some(zone) = pool.zones.iter().find(|zone| !zones.contains(zone)) else { return Ok(()) };
    Err(Error::new(format!("{} has no subnet in zone {zone}", cluster.name()))
        .help(format!("choose from {}", zones.join(", "))))
}
