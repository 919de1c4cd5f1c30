//! `add cluster`.

use super::{assert_holds, clusters_tf};
use crate::support::Project;
use crate::support::grown::{EKS, eks};
use crate::support::samples::{NEW, configuration, module};

const GKE: &str = "add cluster gke acme europe-west1 acme-infra";

#[test]
fn writes_the_files_that_new_would() {
    for release in [NEW, "next"] {
        let (project, multi) = (eks(release), Project::new());
        let names = "--base-domain example.com --name-prefix acme --project-id acme-infra --resource-group rg";
        multi.run(&format!("new multi-cloud . {names} --release {release}")).ok();

        project.run(GKE).ok().says("KBST_AUTH_GCLOUD");
        project.run("add cluster aks acme westeurope rg").ok();

        let is_shared =
            |path: &String| path.ends_with("_cluster.tf") || path.ends_with("_providers.tf") || path == "Dockerfile";
        for path in multi.tree().into_keys().filter(is_shared) {
            assert_eq!(project.read(&path), multi.read(&path));
        }
        assert_holds(&project, "versions.tf", &["hashicorp/google", "hashicorp/azurerm", "hashicorp/azuread"]);
        assert_holds(&project, "scripts/container.sh", &["KBST_AUTH_GCLOUD"]);
    }
}

#[test]
fn follows_a_stack_in_a_subdirectory_with_the_clusters_tf_layout() {
    let project = clusters_tf("infra/");
    let before = project.tree();

    project.run(GKE).ok();

    assert_holds(
        &project,
        "infra/gke_acme_europe-west1_cluster.tf",
        &[
            "git::https://github.com/kbst/terraform-kubestack//google/cluster?ref=v0.19.2-beta.0&depth=1",
            r#"configuration_base_key = "prod""#,
            r#"prod = { base_domain = "old.example.com""#,
            "stage = {}",
        ],
    );
    assert_holds(&project, "infra/versions.tf", &["kbst/kustomization", "hashicorp/google"]);
    assert_eq!(project.read("Dockerfile"), format!("FROM kubestack/framework:{NEW}\n"));
    project.run("undo").ok();
    project.assert_tree(&before);
}

#[test]
fn copies_no_base_domain_out_of_an_ignored_file() {
    let project = clusters_tf("");
    project.write(".gitignore", "*.tfvars\n").commit();

    project.refuses(GKE, "give --base-domain").never_says("old.example.com");
    project.run(&format!("{GKE} --base-domain new.example.com")).ok();

    assert_holds(&project, "gke_acme_europe-west1_cluster.tf", &[r#"base_domain = "new.example.com""#]);
}

#[test]
fn follows_line_ends_and_a_base_that_is_the_workspace() {
    let arguments = "configuration_base_key = terraform.workspace\n\
                     configuration = { (terraform.workspace) = { base_domain = local.domain } }";
    let project = Project::with([("main.tf", module("a", "aws/cluster", NEW, arguments).replace('\n', "\r\n"))]);

    project.run(GKE).ok();

    let path = "gke_acme_europe-west1_cluster.tf";
    assert_holds(&project, path, &["= terraform.workspace", "(terraform.workspace) = { base_domain = local.domain"]);
    assert!(!project.read(path).replace("\r\n", "").contains('\n'));
}

#[test]
fn refuses_a_name_that_is_taken_in_the_files_or_in_the_cloud() {
    let project = eks(NEW);
    project.refuses("add cluster eks acme eu-west-1", &format!("a module is already called {EKS}"));
    project.write("own.tf", "provider \"aws\" {\n  alias = \"eks_b_eu-west-1\"\n}\n");
    project.refuses("add cluster eks b eu-west-1", "own.tf:1");

    clusters_tf("").refuses("add cluster eks old eu-west-1", "the same name in its cloud as eks_zero");
}

#[test]
fn refuses_where_the_stack_or_its_release_is_unclear() {
    let cluster = |release| module("a", "aws/cluster", release, &configuration(&["base_domain = \"a.io\""], &[]));

    Project::with([("main.tf", "")]).refuses(GKE, "holds no Kubestack module");
    Project::with([("a/main.tf", cluster(NEW)), ("b/main.tf", cluster(NEW))]).refuses(GKE, "give --path");
    Project::with([("main.tf", cluster("v0.17.1-beta.0"))]).refuses(GKE, "run stackwright upgrade first");
    Project::with([("main.tf", cluster("master"))]).refuses(GKE, "no known release (master)");
    let caller = "module \"m\" {\n  source = \"./m\"\n}\n".to_owned();
    Project::with([("main.tf", caller), ("m/main.tf", cluster(NEW))]).refuses(GKE, "belong in the root module");
}

#[test]
fn scaleway_needs_next_and_a_second_cluster_gets_its_own_provider() {
    eks(NEW).refuses("add cluster scaleway acme fr-par", "upgrade --to next");
    let project = eks("next");
    let fresh = project.tree();

    project.run("add cluster scaleway acme fr-par").ok();
    project.run("add cluster scw acme nl-ams --scw-node-type PRO2-S --scw-zones nl-ams-2").ok();
    project.run("add node-pool scw scw_acme_nl-ams extra --scw-disk-size 40").ok();

    assert_holds(&project, "scw_acme_fr-par_providers.tf", &[r#"provider "scaleway" { region = "fr-par""#]);
    assert_holds(&project, "scw_acme_nl-ams_providers.tf", &[r#"{ alias = "scw_acme_nl-ams" region = "nl-ams""#]);
    assert_holds(&project, "scw_acme_nl-ams_cluster.tf", &["scaleway = scaleway.scw_acme_nl-ams", r#"["nl-ams-2"]"#]);
    assert_holds(
        &project,
        "scw_acme_nl-ams_node_pool_extra.tf",
        &[
            "scaleway = scaleway.scw_acme_nl-ams",
            r#"zones = module.scw_acme_nl-ams.current_config["default_node_pool"]["zones"]"#,
        ],
    );
    project.run("check").ok();
    project.run("remove scw_acme_fr-par --yes").ok();
    project.run("remove scw_acme_nl-ams --yes").ok();
    project.assert_tree(&fresh);
}

#[test]
fn an_image_with_a_digest_is_named_and_left() {
    let project = eks(NEW);
    let image = format!("FROM kubestack/framework:{NEW}-eks@sha256:{}\n", "0".repeat(64));
    project.write("Dockerfile", &image);

    project.run(GKE).ok().says("The image at Dockerfile:1 is left as it is");

    assert_eq!(project.read("Dockerfile"), image);
}

#[test]
fn a_dry_run_writes_nothing() {
    let project = eks(NEW);
    let before = project.tree();

    project.run(&format!("{GKE} --dry-run")).ok().says("+module \"gke_acme_europe-west1\"");
    project.run(&format!("add node-pool eks {EKS} extra --dry-run")).ok().says("+module");

    project.assert_tree(&before);
}

#[test]
fn refuses_a_gke_cluster_whose_service_account_another_has() {
    let project = eks(NEW);
    project.run("add cluster gke acme-platform europe-west1 acme-infra").ok();

    project.refuses(
        "add cluster gke acme-platform europe-west4 acme-infra",
        "would share the service account acme-platform-apps-europe-west",
    );
    project.run("add cluster gke acme-platform europe-west4 acme-other").ok();
    project.run("add cluster gke acme-platform us-east1 acme-infra").ok();
}

#[test]
fn names_the_provider_settings_that_choose_the_account_and_not_their_values() {
    let project = eks(NEW);
    project.run("add cluster eks acme eu-west-2 --dry-run").ok().never_says("provider-settings");
    let path = "eks_acme_eu-west-1_providers.tf";
    let settings = "secret_key = \"hunter2\"\n  assume_role {}\n  region =";
    project.write(path, project.read(path).replace("region =", settings));

    project.run("add cluster eks acme eu-west-2").ok().says("sets secret_key, assume_role").never_says("hunter2");
}
