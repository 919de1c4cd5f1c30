use serde_json::json;

use super::{NGINX, cluster, cluster_with, edits, provider, service, two_clusters};
use crate::support::Project;
use crate::support::samples::{NEW, configuration, module};

const FILE: &str = "a_service_nginx.tf";
const PLAIN_CONFIGURATION: &str = "  configuration = {\n    apps = {}\n    ops  = {}\n  }\n";

fn one_cluster(release: &str) -> Project {
    Project::with([("a.tf", cluster("a", release))])
}

fn nginx() -> String {
    service("a", "nginx", NGINX)
}

#[test]
fn writes_one_file_for_each_cluster() {
    let files = [(FILE, &*nginx()), ("b_service_nginx.tf", &*service("b", "nginx", NGINX))];

    let run = edits(&two_clusters(), "catalog add nginx", &files);

    assert_eq!(run.stdout, "created  a_service_nginx.tf\ncreated  b_service_nginx.tf\n");
}

#[test]
fn reaches_only_the_clusters_that_are_named() {
    let project = two_clusters();
    project.write("c.tf", cluster("c", NEW));

    let files = [(FILE, &*nginx()), ("c_service_nginx.tf", &*service("c", "nginx", NGINX))];
    edits(&project, "catalog add -c a nginx --cluster-name c -c a", &files);
}

#[test]
fn refuses_an_unknown_cluster_even_beside_a_known_one() {
    two_clusters().refuses("catalog add nginx -c a -c zed", "no cluster is called \"zed\"");
}

#[test]
fn asks_for_no_name_without_a_terminal() {
    two_clusters().refuses("catalog add", "needs the NAME of a service");
}

#[test]
fn refuses_a_directory_without_clusters() {
    Project::new().refuses("catalog add nginx", "holds no Kubestack cluster");
}

#[test]
fn copies_the_environments_and_base_of_each_cluster() {
    let arguments = "configuration_base_key = \"prod\"\nconfiguration = var.clusters[\"a\"]";
    let project = Project::with([
        ("stack/a.tf", cluster_with("a", NEW, arguments) + "variable \"clusters\" {}\n"),
        ("stack/config.auto.tfvars", "clusters = { a = { ops = {}, prod = {}, \"qa ${\"1\"}\" = {} } }\n".into()),
        ("stack/b.tf", cluster("b", NEW)),
    ]);
    let own = "  configuration_base_key = \"prod\"\n  configuration = {\n    ops    = {}\n    prod   = {}\n    \"qa 1\" = {}\n  }\n";

    let files = [
        ("stack/a_service_nginx.tf", &*nginx().replace(PLAIN_CONFIGURATION, own)),
        ("stack/b_service_nginx.tf", &*service("b", "nginx", NGINX)),
    ];
    edits(&project, "catalog add nginx", &files);
}

#[test]
fn copies_a_base_that_is_the_workspace() {
    let own =
        "  configuration_base_key = terraform.workspace\n  configuration = {\n    (terraform.workspace) = {}\n  }\n";
    let project = Project::with([("a.tf", cluster_with("a", NEW, own))]);

    edits(&project, "catalog add nginx", &[(FILE, &nginx().replace(PLAIN_CONFIGURATION, own))]);
}

#[test]
fn refuses_environments_that_only_terraform_knows() {
    let project = two_clusters();
    project.write("c.tf", cluster_with("c", NEW, "configuration = data.x.y.z"));

    project.refuses("catalog add nginx", "the environments of c cannot be known");
}

#[test]
fn follows_the_line_ends_of_each_cluster_file() {
    let project = two_clusters();
    project.write("a.tf", format!("\u{feff}{}", cluster("a", NEW).replace('\n', "\r\n").trim_end()));

    let files = [(FILE, &*nginx().replace('\n', "\r\n")), ("b_service_nginx.tf", &*service("b", "nginx", NGINX))];
    edits(&project, "catalog add nginx", &files);
}

#[test]
fn uses_the_provider_that_reaches_the_cluster() {
    let aliased = Project::with([("a.tf", cluster("a", NEW).replace("alias = \"a\"", "alias = \"main\""))]);
    edits(&aliased, "catalog add nginx", &[(FILE, &nginx().replace("kustomization.a", "kustomization.main"))]);

    let default = Project::with([("a.tf", cluster("a", NEW).replace("alias = \"a\"", ""))]);
    let without_map = nginx().replace("  providers = {\n    kustomization = kustomization.a\n  }\n\n", "");
    edits(&default, "catalog add nginx", &[(FILE, &without_map)]);
}

#[test]
fn refuses_a_cluster_without_a_provider() {
    let project = Project::with([("a.tf", module("a", "aws/cluster", NEW, &configuration(&[], &[])))]);

    project.refuses("catalog add nginx", "no kustomization provider").says("kubeconfig_raw = module.a.kubeconfig");
}

#[test]
fn refuses_a_block_that_is_many_clusters() {
    let arguments = format!("count = 2\n{}", configuration(&[], &[]));

    Project::with([("a.tf", cluster_with("a", NEW, &arguments))]).refuses("catalog add nginx", "is not one cluster");
}

#[test]
fn skips_a_cluster_that_has_the_service_under_any_name() {
    let project = two_clusters();
    project.write("ingress.tf", service("a", "nginx", "1.7.0-kbst.0").replace("a_service_nginx", "web"));

    let run = edits(&project, "catalog add nginx --json", &[("b_service_nginx.tf", &service("b", "nginx", NGINX))]);

    assert_eq!(run.json()["changes"], json!([{ "path": "b_service_nginx.tf", "action": "create" }]));
    assert_eq!(run.ids("notes"), ["service-exists"]);
    edits(&project, "catalog add nginx", &[]).says("Nothing to change.").says("web (ingress.tf:1)");
}

#[test]
fn never_overwrites_a_file_or_repeats_a_module_name() {
    two_clusters()
        .write("b_service_nginx.tf", "# mine\n")
        .refuses("catalog add nginx", "b_service_nginx.tf already exists");

    let project = two_clusters();
    project.write("own.tf", "module \"b_service_nginx\" {\n  source = \"./web\"\n}\n");
    project.refuses("catalog add nginx", "another module is already called b_service_nginx");
}

#[test]
fn picks_the_newest_release_that_the_framework_release_can_load() {
    let cases = [
        ("v0.18.0-beta.0", NGINX),
        ("v0.17.1-beta.0", "1.3.1-kbst.0"),
        ("v0.16.2-beta.0", "1.1.3-kbst.1"),
        ("master", NGINX),
    ];
    for (release, version) in cases {
        edits(&one_cluster(release), "catalog add nginx", &[(FILE, &service("a", "nginx", version))]);
    }
    one_cluster("v0.12.2-beta.0").refuses("catalog add nginx", "run stackwright upgrade first");
}

#[test]
fn picks_a_release_that_works_with_the_provider_in_use() {
    let bound = "terraform {\n  required_providers {\n    kustomization = { version = \"< 0.7.0\" }\n  }\n}\n";
    let lock = "provider \"registry.terraform.io/kbst/kustomization\" {\n  version = \"0.6.0\"\n}\n";
    let neighbour = service("a", "cert-manager", "1.3.1-kbst.1");

    for (path, text) in [("versions.tf", bound), (".terraform.lock.hcl", lock), ("s.tf", &neighbour)] {
        let project = one_cluster("v0.17.1-beta.0");
        project.write(path, text);
        edits(&project, "catalog add nginx", &[(FILE, &service("a", "nginx", "1.1.3-kbst.0"))]);
    }
}

#[test]
fn tells_when_the_lock_file_must_move() {
    let project = one_cluster(NEW);
    project.write(".terraform.lock.hcl", "provider \"x/kbst/kustomization\" {\n  version = \"0.8.1\"\n}\n");

    edits(&project, "catalog add nginx", &[(FILE, &nginx())]).says("holds 0.8.1").says("terraform init -upgrade");
}

#[test]
fn picks_a_pre_release_only_when_asked() {
    let file = "a_service_argo-cd.tf";
    edits(&one_cluster(NEW), "catalog add argo-cd -r latest", &[(file, &service("a", "argo-cd", "2.11.3-kbst.0"))]);

    let candidate = service("a", "argo-cd", "2.12.0-rc3-kbst.0");
    edits(&one_cluster(NEW), "catalog add argo-cd -r 2.12.0-rc3-kbst.0", &[(file, &candidate)]).says("pre-release");
}

#[test]
fn takes_a_release_in_any_spelling() {
    for typed in ["1.3.1-kbst.1", "v1.3.1-kbst.1", "1.3.1"] {
        let expected = service("a", "nginx", "1.3.1-kbst.1");
        edits(&one_cluster(NEW), &format!("catalog add nginx --release {typed}"), &[(FILE, &expected)]);
    }
}

#[test]
fn refuses_a_release_that_is_unknown_or_cannot_load() {
    let project = one_cluster(NEW);

    project.refuses("catalog add nginx -r 9.9.9", "nginx has no release \"9.9.9\"");
    project.refuses("catalog add nginx -r 1.3.1-kbst.0", "needs Terraform >= 1.1.9, < 1.3.0").says(NGINX);
}

#[test]
fn writes_the_variant_into_the_base_environment() {
    let expected =
        nginx().replace("apps = {}\n    ops  =", "apps = {\n      variant = \"default-ingress\"\n    }\n    ops =");

    edits(&one_cluster(NEW), "catalog add nginx --variant default-ingress", &[(FILE, &expected)]);
}

#[test]
fn refuses_a_variant_that_the_release_lacks() {
    let project = one_cluster(NEW);

    project.refuses("catalog add nginx --variant default-ingres", "did you mean default-ingress?");
    project.refuses("catalog add nginx --variant default-ingress-kind", "--release 1.7.0-kbst.0");
}

#[test]
fn counts_a_cluster_with_an_override_once() {
    let project = Project::with([
        ("a.tf", module("a", "aws/cluster", NEW, &configuration(&[], &[]))),
        ("override.tf", module("a", "aws/cluster", NEW, "")),
        ("providers.tf", provider("a")),
    ]);

    edits(&project, "catalog add nginx", &[(FILE, &nginx())]);
}

#[test]
fn a_dry_run_prints_a_diff_that_gives_the_same_files() {
    let (previewed, written) = (two_clusters(), two_clusters());
    let diff = edits(&previewed, "catalog add nginx --dry-run", &[]).stdout;
    std::fs::write(previewed.outside("add.diff"), diff).unwrap();

    previewed.tool("git apply ../add.diff");
    written.run("catalog add nginx").ok();

    previewed.assert_tree(&written.tree());
}

#[test]
fn is_taken_back_by_remove_and_by_undo() {
    for way_back in ["catalog remove nginx", "undo"] {
        let project = two_clusters();
        let before = project.tree();

        project.run("catalog add nginx").ok();
        project.run(way_back).ok();

        project.assert_tree(&before);
    }
}
