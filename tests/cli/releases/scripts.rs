//! The scripts that gates print, run against a stand-in for Terraform.

use crate::support::state_moves::{INSTALLED_MODULES, addresses, clusters, script};
use crate::support::{Project, Run};

/// A directory with a state of these addresses.
fn workspace(addresses: &[impl AsRef<str>]) -> Project {
    let state: String = addresses.iter().map(|it| format!("{}\n", it.as_ref())).collect();
    Project::with([("state", &*state), INSTALLED_MODULES])
}

fn run(workspace: &Project, script: &str) -> Run {
    let path = format!("{}/tests/cli/releases:{}", env!("CARGO_MANIFEST_DIR"), std::env::var("PATH").unwrap());
    Run::of(workspace.write("script", script).program("bash").arg("script").env("PATH", path))
}

fn state(workspace: &Project) -> Vec<String> {
    let mut addresses: Vec<String> = workspace.read("state").lines().map(str::to_owned).collect();
    addresses.sort();
    addresses
}

#[test]
fn v0_15_moves_each_object_once_and_a_second_run_moves_nothing() {
    let script = script(&clusters("v0.14.1-beta.0"), "manifests-move");
    let (before, after) = addresses();
    let workspace = workspace(&before);
    for _ in 0..2 {
        run(&workspace, &script).ok();
        assert_eq!(state(&workspace), after);
    }
}

#[test]
fn v0_15_stops_at_a_failure_and_finishes_when_run_again() {
    let script = script(&clusters("v0.14.1-beta.0"), "manifests-move");
    let (before, after) = addresses();
    for failing in ["kustomization_resource.own", "Deployment", "aws_route53_record"] {
        let workspace = workspace(&before);
        run(workspace.write("fail-at", failing), &script).exits(1);
        run(&workspace, &script).ok();
        assert_eq!(state(&workspace), after);
    }
}

#[test]
fn nothing_moves_before_terraform_has_installed_the_new_release() {
    let project = clusters("v0.14.1-beta.0");
    let workspace = workspace(&addresses().0);
    let before = state(&workspace);
    workspace.write(INSTALLED_MODULES.0, "{}");
    workspace.write(
        ".terraform.lock.hcl",
        "provider \"registry.terraform.io/kbst/kustomization\" {\n  version = \"0.6.0\"\n}\n",
    );
    run(&workspace, &script(&project, "manifests-move")).exits(1).says("init -upgrade first");
    run(&workspace, &script(&clusters("v0.17.1-beta.0"), "kustomization-ids")).exits(1).says("init -upgrade first");
    assert_eq!(state(&workspace), before);
}

#[test]
fn the_stop_at_v0_15_prints_the_script_of_the_gate() {
    let project = clusters("v0.14.1-beta.0");
    let at_gate = script(&project, "manifests-move");
    project.run("upgrade --accept manifests-move --accept ingress-load-balancer").exits(3);
    assert_eq!(script(&project, "applied-v0.15.0"), at_gate);
}

#[test]
fn a_state_that_began_at_v0_15_keeps_its_old_ids_until_v0_18() {
    let project = clusters("v0.15.0-beta.0");
    let object = |id| format!("module.eks_nginx.kustomization_resource.p1[\"{id}\"]");
    let [old, new] = ["~G_v1_Service|web|app", "_/Service/web/app"].map(object);
    let workspace = workspace(&[&old]);

    run(&workspace, &script(&project, "applied-v0.15.0")).ok();
    assert_eq!(state(&workspace), [old]);
    for _ in 0..2 {
        run(&workspace, &script(&project, "kustomization-ids")).ok();
        assert_eq!(state(&workspace), [&*new]);
    }
}

#[test]
fn v0_6_forgets_the_ingress_namespace_and_imports_what_kubectl_applied() {
    let script = script(&clusters("v0.5.0-beta.0"), "manifests-import");
    let object =
        "module.gke.module.cluster.module.cluster_services.kustomization_resource.current[\"~G_v1_Namespace|~X|web\"]";
    let other = "module.not_gke.module.cluster.kubernetes_namespace.current";
    let workspace = workspace(&["module.gke.module.cluster.kubernetes_namespace.current", other]);
    workspace.write("plan", format!("  # {object} will be created\n  # null_resource.own will be created\n"));
    for _ in 0..2 {
        run(&workspace, &script).ok();
        assert_eq!(state(&workspace), [object, other]);
    }
}
