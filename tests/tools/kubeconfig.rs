//! The real `kubectl` on our kubeconfigs. `kubectl config` contacts no server.

use crate::support::Run;
use crate::support::clouds::{fleet, kubeconfig};

#[test]
fn kubectl_shows_six_contexts_for_six_clusters_and_its_edits_survive_a_rerun() {
    let project = fleet(&["eks", "gke", "aks"], &["shop", "blog"]);
    let merge = || Run::of(&mut kubeconfig(&project, "--env ops --merge --json")).ok().json();
    let kubectl = |line: &str| project.tool(&format!("kubectl config {line}")).stdout.trim().to_owned();
    let report = merge();
    let stored = report["kubeconfigs"].as_array().unwrap();
    let mut names: Vec<&str> = stored.iter().map(|it| it["context"].as_str().unwrap()).collect();
    names.sort_unstable();
    assert_eq!(names.len(), 6);
    assert_eq!(kubectl("get-contexts -o name"), names.join("\n"));
    assert_eq!(kubectl(&format!("current-context --kubeconfig {}", stored[0]["path"])), stored[0]["context"]);

    // kubectl writes the whole file anew, and the entries must still count as ours.
    kubectl(&format!("use-context {}", names[0]));
    kubectl("set-context --current --namespace on");
    kubectl(&format!("delete-context {}", names[1]));
    merge();
    assert_eq!(kubectl("get-contexts -o name"), names.join("\n"));
    let current = kubectl("view --minify -o 'jsonpath={.clusters[0].cluster.server} {.contexts[0].context.namespace}'");
    assert_eq!(current, "https://blog-ops-westeurope.one.invalid on");
}
