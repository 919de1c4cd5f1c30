//! Checks the names that the clusters get in a new environment.

use crate::error::Result;
use crate::note::{Note, abridged};
use crate::parallel;
use crate::stack::facts::{self, CloudFacts};
use crate::stack::names::{self, NewCluster};
use crate::stack::{Cloud, Module, Stack};

/// The note names the clusters whose names the files do not tell.
pub fn check(stack: &Stack, environment: &str) -> Result<Option<Note>> {
    let clouds = facts::load()?;
    let clusters: Vec<_> = stack.clusters().filter_map(|it| Some((it, clouds.get_key_value(&it.cloud?)?))).collect();
    let unchecked = parallel::try_map(&clusters, |(cluster, (cloud, facts))| -> Result<_> {
        let is_checked = check_cluster(stack, cluster, **cloud, facts, environment)
            .map_err(|error| error.at(cluster.call.place()))?;
        Ok((!is_checked).then(|| cluster.name()))
    })?;
    let unchecked: Vec<&str> = unchecked.into_iter().flatten().collect();
    let text = format!(
        "The files do not tell the name prefix or region of {}, so the length of its name in {environment} is not checked.",
        abridged(&unchecked)
    );
    Ok((!unchecked.is_empty()).then(|| Note::new("name-not-checked", text)))
}

/// Whether there was a name to check.
fn check_cluster<'r>(
    stack: &Stack<'r>,
    cluster: &Module<'r>,
    cloud: Cloud,
    facts: &CloudFacts,
    environment: &str,
) -> Result<bool> {
    let Ok(mut identity) = stack.identity(cluster, environment) else { return Ok(false) };
    // Only Azure knows where a resource group is, but a module's name usually says so too.
    let labelled = || facts.regions.iter().find(|it| cluster.name().rsplit('_').next() == Some(it)).cloned();
    identity.region = identity.region.or_else(labelled);
    let (Some(name), Some(prefix), Some(region)) = (identity.name(), identity.name_prefix, identity.region) else {
        return Ok(false);
    };
    let planned = NewCluster { resource_group: identity.resource_group, ..NewCluster::new(cloud, prefix, region) };
    planned.check_lengths(facts, &name, &identity.base_domain.unwrap_or_default())?;
    if let Some(length) = facts.service_account_length {
        // Service accounts of different projects do not meet.
        let environments = stack.environments_of(cluster)?.names;
        let identities = environments.iter().filter_map(|it| stack.identity(cluster, it).ok());
        let names = identities.filter(|it| it.project_id == identity.project_id).filter_map(|it| it.name());
        names::check_service_accounts(&names.collect::<Vec<_>>(), length)?;
    }
    Ok(true)
}
