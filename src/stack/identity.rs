//! What a cluster is called in its cloud.

use super::{Cloud, Module, Stack};
use crate::config::{Scope, Value};
use crate::error::Result;

/// A cluster in one environment. A part is `None` where the files do not tell it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    pub cloud: Option<Cloud>,
    pub environment: String,
    pub name_prefix: Option<String>,
    /// AKS takes it from the resource group, so only Azure knows it.
    pub region: Option<String>,
    pub base_domain: Option<String>,
    pub project_id: Option<String>,
    pub resource_group: Option<String>,
}

impl Identity {
    /// `<name_prefix>-<environment>-<region>`, as Kubestack names the cluster.
    pub fn name(&self) -> Option<String> {
        Some(format!("{}-{}-{}", self.name_prefix.as_ref()?, self.environment, self.region.as_ref()?))
    }
}

impl<'r> Stack<'r> {
    /// The identity of `cluster` in `environment`, without values that are secret.
    pub fn identity(&self, cluster: &Module<'r>, environment: &str) -> Result<Identity> {
        let scope = Scope::of(&cluster.call).guarded().in_workspace(environment);
        let effective = self.configuration(cluster, &scope)?.effective(environment);
        let plain =
            |value: &Value| value.as_text().filter(|text| !value.sensitive && !text.is_empty()).map(str::to_owned);
        let key = |name: &str| effective.as_ref().and_then(|keys| plain(keys.get(name)?));
        let region = match cluster.cloud {
            Some(Cloud::Eks) => {
                let provider = cluster.call.directory.provider(self.repo, "aws", cluster.call.provider_alias("aws"));
                provider.and_then(|block| plain(&scope.evaluate(block.with(block.node.body.get("region")?))))
            }
            Some(Cloud::Kind) => Some("localhost".to_owned()),
            _ => key("region"),
        };
        Ok(Identity {
            cloud: cluster.cloud,
            environment: environment.to_owned(),
            name_prefix: key("name_prefix"),
            region,
            base_domain: key("base_domain"),
            project_id: key("project_id"),
            resource_group: key("resource_group"),
        })
    }
}
