//! The flags with which `catalog add` and `catalog update` vendor a service.

use std::path::PathBuf;

use crate::ops::catalog::Vendoring;
use crate::scaffold::services::ServiceSettings;

#[derive(clap::Args)]
#[command(next_help_heading = "Other origins")]
pub struct VendorFlags {
    /// Vendor an addon of this kops channel: a file, or an https or s3 URL
    #[arg(long, value_name = "LOCATION", group = "origin")]
    channel: Option<String>,
    /// Vendor this chart: a path, an oci URL, or a name in --repo
    #[arg(long, value_name = "CHART", group = "origin")]
    helm: Option<String>,
    /// Vendor plain YAML: a file, a directory or a URL
    #[arg(long, value_name = "PATH|URL", group = "origin")]
    manifest: Option<String>,
    /// The chart's repository
    #[arg(long, value_name = "URL")]
    repo: Option<String>,
    /// The values of the chart or template, which are copied into the module
    #[arg(long, value_name = "FILE")]
    values: Option<PathBuf>,
    /// Fill the manifests with Tera, for each cluster and environment
    #[arg(long)]
    template: bool,
    /// A value for the template; repeatable
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    set: Vec<(String, String)>,
    /// For objects that name none [default: for a chart, the service's name; else, default]
    #[arg(short, long)]
    namespace: Option<String>,
    /// The Kubernetes version to choose or render for [default: the clusters']
    #[arg(long, value_name = "VERSION")]
    kube_version: Option<String>,
    /// An API that the chart may count on; repeatable
    #[arg(long, value_name = "GROUP/VERSION", value_delimiter = ',')]
    api_versions: Vec<String>,
    /// A custom kind that has no namespace; repeatable
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    cluster_scoped: Vec<String>,
    /// Write Secrets with data, and secret values, into the repository
    #[arg(long)]
    allow_secrets: bool,
}

impl From<VendorFlags> for Vendoring {
    fn from(flags: VendorFlags) -> Self {
        let VendorFlags {
            channel,
            helm,
            manifest,
            repo,
            template,
            namespace,
            kube_version,
            api_versions,
            cluster_scoped,
            ..
        } = flags;
        let after = Vec::new();
        Self {
            settings: ServiceSettings {
                channel,
                helm,
                manifest,
                repo,
                namespace,
                kube_version,
                api_versions,
                cluster_scoped,
                template,
                after,
            },
            values: flags.values,
            set: flags.set,
            allows_secrets: flags.allow_secrets,
            overwrites: false,
        }
    }
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned())).ok_or("write it as KEY=VALUE")
}
