//! Tells which context of a kubeconfig is a cluster's, by the names that the clouds' tools give.

use super::Target;
use super::document::{CLUSTER, CONTEXT, Kubeconfig};
use crate::error::{Error, Result};
use crate::note::abridged;
use crate::stack::{Cloud, Identity};

/// The one context that is named for `target`. With `or_only`, a file's only context will do.
pub fn pick<'k>(source: &'k Kubeconfig, target: &Target, or_only: bool) -> Result<&'k str> {
    let all: Vec<&str> = source.entries(CONTEXT).map(|(name, _)| name).collect();
    let named: Vec<&str> = all.iter().copied().filter(|context| is_of(source, context, &target.identity)).collect();
    let origin = &source.origin;
    let problem = match (&named[..], &all[..]) {
        ([context], _) => return Ok(context),
        (_, [context]) if or_only => return Ok(context),
        (_, []) => return Err(Error::new(format!("{origin} holds no context")).help("get the kubeconfig afresh")),
        ([], _) => format!("no context in {origin} is named for {target}; it has {}", abridged(&all)),
        _ => format!("several contexts in {origin} are named for {target}: {}", abridged(&named)),
    };
    Err(Error::new(problem).help("name one cluster, and choose its context with --from FILE --context NAME"))
}

/// Whether `context`, or the cluster entry that it refers to, carries the name of `identity`.
pub fn is_of(source: &Kubeconfig, context: &str, identity: &Identity) -> bool {
    let cluster = source.get(CONTEXT, context).and_then(|settings| settings[CLUSTER].as_str());
    [Some(context), cluster].into_iter().flatten().any(|label| names(label, identity).unwrap_or(false))
}

fn names(label: &str, identity: &Identity) -> Option<bool> {
    let cloud = identity.cloud?;
    // `arn:aws:eks:REGION:ACCOUNT:cluster/NAME` and `admin@NAME`.
    let bare = label.rsplit(['/', '@']).next()?;
    if cloud == Cloud::Aks {
        let region = bare.strip_prefix(&format!("{}-{}-", identity.name_prefix.as_ref()?, identity.environment))?;
        return Some(region.chars().all(|c| c.is_ascii_alphanumeric()));
    }
    let (before, after) = bare.split_once(&identity.name()?)?;
    Some(match (cloud, before, after) {
        (_, "", "") | (Cloud::Kind, "kind-", "") => true,
        (Cloud::Gke, _, "") => {
            let (project, _location) = before.strip_prefix("gke_")?.strip_suffix('_')?.split_once('_')?;
            identity.project_id.as_ref().is_none_or(|known| known == project)
        }
        (Cloud::Scaleway, "", id) => id.starts_with('-') && id.chars().all(|c| c == '-' || c.is_ascii_hexdigit()),
        _ => false,
    })
}
