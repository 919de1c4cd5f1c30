//! A repository from the EKS starter, and the same grown to three clouds.

use super::Project;

pub const EKS: &str = "eks_acme_eu-west-1";

#[track_caller]
pub fn eks(release: &str) -> Project {
    let project = Project::new();
    project
        .run(&format!("new eks . --base-domain example.com --name-prefix acme --region eu-west-1 --release {release}"))
        .ok();
    project
}

/// Grows it to two clusters on each cloud, each with a pool and a service, and adds an extension
/// and an environment. Returns the new clusters.
#[track_caller]
pub fn grow(project: &Project) -> [&'static str; 5] {
    for line in [
        "cluster gke acme europe-west1 acme-infra",
        "cluster aks acme westeurope rg",
        "node-pool eks eks_acme_eu-west-1 extra",
        "node-pool gke gke_acme_europe-west1 extra",
        "node-pool aks aks_acme_westeurope extra --aks-availability-zones 1,2",
        "service nginx",
        "cluster eks acme us-east-2 --like eks_acme_eu-west-1",
        "cluster gke acme us-central1 acme-infra --like gke_acme_europe-west1",
        "cluster aks two westeurope rg --like aks_acme_westeurope",
        "extension share",
        "env stage",
    ] {
        project.run(&format!("add {line}")).ok();
    }
    ["aks_acme_westeurope", "gke_acme_europe-west1", "eks_acme_us-east-2", "aks_two_westeurope", "gke_acme_us-central1"]
}
