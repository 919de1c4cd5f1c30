//! `catalog list` and `catalog show`, and the samples for the other subcommands.

mod add;
mod order;
mod refresh;
mod remove;
mod update;
mod vendored;

use serde_json::json;

use crate::support::samples::{NEW, configuration, module};
use crate::support::{Project, Run};

const NGINX: &str = "1.10.1-kbst.0";

fn provider(cluster: &str) -> String {
    format!(
        "provider \"kustomization\" {{\n  alias = \"{cluster}\"\n\n  kubeconfig_raw = module.{cluster}.kubeconfig\n}}\n"
    )
}

/// A cluster with `arguments`, and its provider.
fn cluster_with(name: &str, release: &str, arguments: &str) -> String {
    format!("{}\n{}", module(name, "aws/cluster", release, arguments), provider(name))
}

fn cluster(name: &str, release: &str) -> String {
    cluster_with(name, release, &configuration(&[], &[]))
}

/// The block that `catalog add` writes for a cluster with the environments `apps` and `ops`.
fn service(cluster: &str, name: &str, version: &str) -> String {
    format!(
        r#"module "{cluster}_service_{name}" {{
  providers = {{
    kustomization = kustomization.{cluster}
  }}

  source  = "kbst.xyz/catalog/{name}/kustomization"
  version = "{version}"

  configuration = {{
    apps = {{}}
    ops  = {{}}
  }}
}}
"#
    )
}

/// The clusters `a` and `b`, without services.
fn two_clusters() -> Project {
    Project::with([("a.tf", cluster("a", NEW)), ("b.tf", cluster("b", NEW))])
}

/// Runs `line`, which must give the files of `changes` these texts and leave every other alone.
/// An empty text stands for a deleted file.
#[track_caller]
fn edits(project: &Project, line: &str, changes: &[(&str, &str)]) -> Run {
    let mut expected = project.tree();
    for (path, text) in changes {
        match *text {
            "" => expected.remove(*path),
            _ => expected.insert((*path).to_owned(), text.as_bytes().to_vec()),
        };
    }
    let run = project.run(line).ok();
    project.assert_tree(&expected);
    run
}

#[test]
fn list_shows_what_is_on_offer_and_what_is_installed() {
    let project = two_clusters();
    project.write("s.tf", service("a", "nginx", "1.7.0-kbst.0") + &service("b", "nginx", NGINX));
    project.write("t.tf", service("a", "etcd", "0.9.4-kbst.2"));

    assert_eq!(
        edits(&project, "catalog list", &[]).stdout,
        "\
NAME              NAMESPACE            NEWEST         INSTALLED                    ORIGIN   DESCRIPTION
argo-cd           argocd               2.11.3-kbst.0  -                            catalog  Keeps applications in step with their git repositories
cert-manager      cert-manager         1.15.1-kbst.0  -                            catalog  Issues and renews TLS certificates
custom-manifests  -                    0.4.0          -                            catalog  Applies your own manifests, with configuration by environment
etcd              -                    -              0.9.4-kbst.2                 catalog
flux              flux                 1.25.4-kbst.1  -                            catalog  Flux 1, which syncs a cluster from git; past its end of life
nginx             ingress-nginx        1.10.1-kbst.0  1.7.0-kbst.0, 1.10.1-kbst.0  catalog  Routes HTTP traffic to services: the ingress-nginx controller
opa-gatekeeper    gatekeeper-system    3.16.3-kbst.0  -                            catalog  Admits or rejects objects by Open Policy Agent rules
pinniped          pinniped-concierge   0.32.0-kbst.0  -                            catalog  Signs people in to clusters through an identity provider
postgresql        operator-postgresql  1.12.2-kbst.0  -                            catalog  Runs PostgreSQL databases with Zalando's operator
prometheus        operator-prometheus  0.75.1-kbst.0  -                            catalog  Runs Prometheus and Alertmanager with the Prometheus operator
sealed-secrets    kube-system          0.27.0-kbst.0  -                            catalog  Decrypts Secrets that are safe to keep in git
tektoncd          tekton-pipelines     0.61.0-kbst.0  -                            catalog  Runs CI/CD pipelines as Kubernetes resources
"
    );
}

#[test]
fn list_needs_no_stack_and_writes_nothing_anywhere() {
    let project = Project::new();

    let listing = project.run("catalog list --json").ok().json();

    assert_eq!(listing["services"].as_array().unwrap().len(), 11);
    assert_eq!(std::fs::read_dir(project.root()).unwrap().count(), 0);
    assert!(!project.outside("cache").exists());
}

#[test]
fn show_gives_the_installations_and_what_each_release_needs() {
    let project = two_clusters();
    project.write("s.tf", service("b", "custom-manifests", "0.4.0"));

    assert_eq!(
        edits(&project, "catalog show custom-manifests", &[]).stdout,
        "\
custom-manifests
About:   Applies your own manifests, with configuration by environment
Origin:  catalog
Newest:  0.4.0

CLUSTER  VERSION  WHERE
b        0.4.0    s.tf:1

Terraform >= 1.3.0; provider >= 0.9.0; variants empty:
  0.4.0

Terraform >= 0.15.0, < 1.3.0; provider >= 0.8.0; variants empty:
  0.3.0

Terraform >= 0.15.0, < 1.3.0; provider >= 0.5.0, < 0.8.0; variants empty:
  0.2.0, 0.1.0
"
    );
}

#[test]
fn show_orders_a_release_above_its_candidates() {
    let shown = Project::new().run("catalog show argo-cd --json").ok().json();

    let releases = shown["releases"].as_array().unwrap();
    let position = |version: &str| releases.iter().position(|release| release["version"] == version).unwrap();
    assert!(position("2.8.0-kbst.0") < position("2.8.0-rc7-kbst.0"));
    assert!(position("2.10.13-kbst.0") < position("2.8.0-kbst.0"));
    assert_eq!(
        releases[0],
        json!({
            "version": "2.12.0-rc3-kbst.0", "prerelease": true, "terraform": ">= 1.3.0", "provider": ">= 0.9.0",
            "variants": ["ha", "normal"], "assumed": false,
        })
    );
}

#[test]
fn a_typo_gets_a_suggestion_from_every_subcommand() {
    let project = two_clusters();
    project.write("s.tf", service("a", "cert-manager", "1.11.1-kbst.0"));

    for subcommand in ["show", "add", "remove", "update"] {
        project.refuses(&format!("catalog {subcommand} cert-manger"), "did you mean cert-manager?");
    }
}

#[test]
fn the_stack_listing_shows_the_newest_release_of_a_service() {
    let project = Project::with([("s.tf", service("a", "nginx", "1.7.0-kbst.0"))]);

    assert_eq!(project.run("list --json").ok().json()["modules"][0]["newest"], NGINX);
}
