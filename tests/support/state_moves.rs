//! The state of three clusters before v0.15.0, and where the printed script must leave it.

use super::Project;
use super::samples::{configuration, module};

const OBJECTS: &str = "module.cluster.module.cluster_services.kustomization_resource.current";

/// What `terraform init` leaves once the files are at v0.15.0.
pub const INSTALLED_MODULES: (&str, &str) =
    (".terraform/modules/modules.json", r#"{"Modules":[{"Key":"eks_custom_manifests","Source":"./m","Dir":"m"}]}"#);

/// Each object's old ID, its group and its new ID.
const IDS: [(&str, &str, &str); 8] = [
    ("~G_v1_Namespace|~X|web", "p0", "_/Namespace/_/web"),
    (
        "apiextensions.k8s.io_v1beta1_CustomResourceDefinition|~X|a.example.com",
        "p0",
        "apiextensions.k8s.io/CustomResourceDefinition/_/a.example.com",
    ),
    ("example.com_v1_NamespaceQuota|web|q", "p0", "example.com/NamespaceQuota/web/q"),
    ("apps_v1_Deployment|web|Namespace", "p1", "apps/Deployment/web/Namespace"),
    ("~G_v1_Service|web|app", "p1", "_/Service/web/app"),
    (
        "rbac.authorization.k8s.io_v1_ClusterRole|~X|system:it's_a $HOME *",
        "p1",
        "rbac.authorization.k8s.io/ClusterRole/_/system:it's_a $HOME *",
    ),
    (
        "admissionregistration.k8s.io_v1_ValidatingWebhookConfiguration|~X|v",
        "p2",
        "admissionregistration.k8s.io/ValidatingWebhookConfiguration/_/v",
    ),
    // A state that a newer provider has written.
    (
        "admissionregistration.k8s.io/MutatingWebhookConfiguration/_/m",
        "p2",
        "admissionregistration.k8s.io/MutatingWebhookConfiguration/_/m",
    ),
];

/// `eks`, `eks_2`, which has no ingress in `ops`, and `gke`.
pub fn clusters(release: &str) -> Project {
    let cluster = |name, path, ops| module(name, path, release, &configuration(&[], ops));
    Project::with([
        ("eks.tf", cluster("eks", "aws/cluster", &[])),
        ("eks_2.tf", cluster("eks_2", "aws/cluster", &["disable_default_ingress = true"])),
        ("gke.tf", cluster("gke", "google/cluster", &[])),
    ])
}

/// The addresses in the state before the script of v0.15.0 and, sorted, after it.
pub fn addresses() -> (Vec<String>, Vec<String>) {
    let mut moves = Vec::new();
    // The last is a cluster in a local module.
    for cluster in ["module.eks", "module.eks_2", "module.platform[\"eu\"].module.gke"] {
        for (old, group, new) in IDS {
            let to = format!("{cluster}_custom_manifests.kustomization_resource.{group}[\"{new}\"]");
            moves.push((format!("{cluster}.{OBJECTS}[\"{old}\"]"), Some(to)));
        }
        moves.push((format!("{cluster}.module.cluster.kubernetes_service.current[0]"), None));
    }
    for (cluster, dns) in [("eks", "eks_dns_zone"), ("eks_2", "eks_2_dns_zone[0]")] {
        for record in ["aws_route53_record.host", "aws_route53_record.wildcard"] {
            moves
                .push((format!("module.{cluster}.module.cluster.{record}[0]"), Some(format!("module.{dns}.{record}"))));
        }
    }
    let own = |id: &str| format!("kustomization_resource.own[\"{id}\"]");
    moves.push((own("~G_v1_Secret|web|tls"), Some(own("_/Secret/web/tls"))));
    for stays in [
        "module.eks.module.cluster.aws_route53_zone.current[0]",
        "module.not_eks.module.cluster.kubernetes_service.current[0]",
        "null_resource.own[\"a_b_c|d|e\"]",
    ] {
        moves.push((stays.to_owned(), Some(stays.to_owned())));
    }
    let mut after: Vec<String> = moves.iter().filter_map(|(_, to)| to.clone()).collect();
    after.sort();
    (moves.into_iter().map(|(from, _)| from).collect(), after)
}

/// The script of the gate or stop `id`, which is ahead of `project`.
pub fn script(project: &Project, id: &str) -> String {
    let report = project.run("upgrade --json --dry-run").json();
    let gate = report["gates"].as_array().unwrap().iter().find(|gate| gate["id"] == id);
    gate.unwrap_or_else(|| panic!("no {id} in {report}"))["script"].as_str().unwrap().to_owned()
}
