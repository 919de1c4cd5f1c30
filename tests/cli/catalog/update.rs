use serde_json::json;

use super::{NGINX, cluster, edits, service, two_clusters};
use crate::support::Project;
use crate::support::samples::NEW;

const BEHIND: &str = "1.7.0-kbst.0";

fn nginx(version: &str) -> String {
    service("a", "nginx", version)
}

/// nginx with this expression as the configuration of `ops`.
fn nginx_with(version: &str, ops: &str) -> String {
    nginx(version).replace("ops  = {}", &format!("ops  = {ops}"))
}

/// One cluster, and `services` in `s.tf`.
fn stack(release: &str, services: &str) -> Project {
    Project::with([("a.tf", &*cluster("a", release)), ("s.tf", services)])
}

/// nginx on two clusters and argo-cd on the first, all behind.
fn fleet() -> Project {
    let project = two_clusters();
    project.write("s.tf", nginx(BEHIND)).write("t.tf", service("b", "nginx", BEHIND));
    project.write("u.tf", service("a", "argo-cd", "2.8.0-rc7-kbst.0"));
    project
}

#[test]
fn moves_every_service_to_its_newest_stable_release_once() {
    let project = fleet();
    let files = [
        ("s.tf", &*nginx(NGINX)),
        ("t.tf", &*service("b", "nginx", NGINX)),
        ("u.tf", &*service("a", "argo-cd", "2.11.3-kbst.0")),
    ];

    assert_eq!(
        edits(&project, "catalog update", &files).stdout,
        "SERVICE  FROM              TO             WHERE\n\
         argo-cd  2.8.0-rc7-kbst.0  2.11.3-kbst.0  a_service_argo-cd\n\
         nginx    1.7.0-kbst.0      1.10.1-kbst.0  2 modules\n"
    );
    let again = edits(&project, "catalog update", &[]);
    assert_eq!((&*again.stdout, &*again.stderr), ("Nothing to change.\n", ""));
}

#[test]
fn moves_only_the_services_and_clusters_that_are_named() {
    let run = edits(&fleet(), "catalog update nginx -c a --json", &[("s.tf", &nginx(NGINX))]);

    let update = json!({ "module": "a_service_nginx", "service": "nginx", "from": BEHIND, "to": NGINX });
    assert_eq!(
        run.json(),
        json!({ "changes": [{ "path": "s.tf", "action": "modify" }], "notes": [], "updates": [update] })
    );
}

#[test]
fn refuses_arguments_that_match_nothing() {
    let project = fleet();

    project.refuses("catalog update nginx flux", "flux is not installed here");
    project.refuses("catalog update argo-cd -c b", "argo-cd is not installed in b");
    project.refuses("catalog update -c zed", "no cluster is called");
    project.refuses("catalog update -r 1.10.1", "--release is for one service");
    Project::new().refuses("catalog update", "holds no service and no cluster");
}

#[test]
fn check_exits_with_1_until_the_update_is_made() {
    let project = fleet();
    let before = project.tree();

    project.run("catalog update --check").exits(1).says(NGINX).never_says("@@");
    project.run("catalog update --dry-run").ok().says("+  version = \"1.10.1-kbst.0\"");
    project.assert_tree(&before);

    project.run("catalog update").ok();
    project.run("catalog update --check").ok();
}

#[test]
fn changes_only_the_version_in_a_repository_without_the_framework() {
    let file = |version: &str| {
        let text = format!(
            "\u{feff}# module \"old\" {{ version = \"{BEHIND}\" }}\n\
             module \"web\" {{\n\
             \tconfiguration = {{ apps = {{ patches = [{{ target = {{ version = \"{BEHIND}\" }} }}] }} }}\n\
             \tversion=\"= v{version}\"   # was {BEHIND}\n\
             \tsource = \"kubestack-modules/nginx/kustomization\"\n\
             }}"
        );
        text.replace('\n', "\r\n")
    };
    let json = |version: &str| {
        json!({ "module": { "web": { "source": "kbst.xyz/catalog/nginx/kustomization", "version": version } } })
            .to_string()
    };
    let project = Project::with([("deep/main.tofu", file(BEHIND)), ("main.tf.json", json(BEHIND))]);

    edits(&project, "catalog update", &[("deep/main.tofu", &file(NGINX)), ("main.tf.json", &json(NGINX))]);
}

#[test]
fn never_downgrades_unasked() {
    let services = nginx("9.0.0-kbst.0") + &service("a", "argo-cd", "2.12.0-rc1-kbst.0");
    edits(&stack(NEW, &services), "catalog update", &[]).says("stays at 9.0.0-kbst.0").says("stays at 2.12.0-rc1");

    let too_new_for_its_cluster = stack("v0.17.1-beta.0", &nginx(BEHIND));
    edits(&too_new_for_its_cluster, "catalog update", &[]).says("run stackwright upgrade");
}

#[test]
fn downgrades_when_asked() {
    edits(&stack(NEW, &nginx(NGINX)), "catalog update nginx -r v1.7.0-kbst.0", &[("s.tf", &nginx(BEHIND))]);
}

#[test]
fn stays_within_what_the_cluster_can_load() {
    let project = stack("v0.17.1-beta.0", &nginx("1.2.1-kbst.0"));

    project.refuses("catalog update nginx -r 1.10.1", "Kubestack v0.17.1-beta.0 runs on Terraform 1.2.5");
    edits(&project, "catalog update", &[("s.tf", &nginx("1.3.1-kbst.0"))]).says("no further than 1.3.1-kbst.0");
}

#[test]
fn stays_within_the_required_terraform_version() {
    let versions = "terraform {\n  required_version = \"~> 1.1.0\"\n}\n";
    let project = Project::with([("s.tf", &*nginx("1.2.1-kbst.0")), ("versions.tf", versions)]);

    edits(&project, "catalog update", &[("s.tf", &nginx("1.3.1-kbst.0"))]).says("versions.tf:2 asks for ~> 1.1.0");
}

#[test]
fn takes_services_across_terraform_1_3_only_together() {
    let flux = |version| service("a", "flux", version);
    let project = Project::with([("s.tf", nginx("1.1.3-kbst.0")), ("t.tf", flux("1.25.0-kbst.0"))]);

    edits(&project, "catalog update nginx", &[]).says("update all services together");
    edits(&project, "catalog update", &[("s.tf", &nginx(NGINX)), ("t.tf", &flux("1.25.4-kbst.1"))])
        .says("needs Terraform >= 1.3.0")
        .says("terraform state mv");
}

#[test]
fn waits_for_a_service_that_its_variant_keeps_on_old_terraform() {
    let argo = service("a", "argo-cd", "2.0.5-kbst.0").replace("apps = {}", "apps = { variant = \"ha-namespaced\" }");
    let project = Project::with([("s.tf", nginx("0.46.0-kbst.1")), ("t.tf", argo)]);

    edits(&project, "catalog update", &[("s.tf", &nginx("1.1.3-kbst.0"))])
        .says("but a_service_argo-cd (t.tf:1) needs")
        .says("has no variant \"ha-namespaced\"");
}

#[test]
fn stops_at_the_last_release_with_the_configured_variant() {
    let kind = |version| nginx_with(version, "{ variant = \"default-ingress-kind\" }");
    let project = stack(NEW, &kind("1.3.1-kbst.1"));

    project.refuses("catalog update nginx -r 1.10.1", "has no variant \"default-ingress-kind\"").says("s.tf:11");
    edits(&project, "catalog update", &[("s.tf", &kind(BEHIND))]).says("has no variant \"default-ingress-kind\"");
}

#[test]
fn moves_on_where_the_variant_remains() {
    let with_variant = |version| nginx_with(version, "{ variant = \"default-ingress\" }");

    edits(&stack(NEW, &with_variant(BEHIND)), "catalog update", &[("s.tf", &with_variant(NGINX))]);
}

#[test]
fn finds_the_variant_in_any_variables_file() {
    let project = stack(NEW, &nginx_with(BEHIND, "{ variant = var.variant }"));
    project.write("variables.tf", "variable \"variant\" {\n  default = \"base\"\n}\n");
    project.write("local.tfvars", "variant = \"default-ingress-kind\"\n");

    edits(&project, "catalog update", &[]).says("local.tfvars:1");
}

#[test]
fn drops_no_variant_that_may_be_in_use() {
    let unknown = |version| nginx_with(version, "data.x.y.z");
    let project = stack(NEW, &unknown(BEHIND));

    edits(&project, "catalog update", &[]).says("s.tf:11 may set it");
    edits(&project, "catalog update nginx -r 1.7.1", &[("s.tf", &unknown("1.7.1-kbst.0"))]);
    edits(&project, "catalog update", &[("s.tf", &unknown(NGINX))]);
}

#[test]
fn names_each_module_that_it_leaves() {
    let unpinned = service("a", "flux", "-").replace("  version = \"-\"\n", "");
    let project = stack(NEW, &[nginx("~> 1.7"), unpinned, service("a", "etcd", "0.9.4")].concat());

    edits(&project, "catalog update", &[])
        .says("nginx is left at \"~> 1.7\"")
        .says("flux has no version")
        .says("etcd is not in the catalog");
    project.refuses("catalog update flux -r 1.25.4", "write version = \"1.25.4-kbst.1\"");
}

#[test]
fn replaces_a_range_when_asked() {
    edits(&stack(NEW, &nginx("~> 1.7")), "catalog update nginx -r 1.10.1", &[("s.tf", &nginx(NGINX))]);
}
