//! `remove`.

use super::{assert_holds, clusters_tf};
use crate::support::Project;
use crate::support::grown::{EKS, eks};
use crate::support::samples::{NEW, module};

const AKS: &str = "aks_acme_westeurope";

fn two_clouds(release: &str) -> Project {
    let project = eks(release);
    project.run("add cluster aks acme westeurope rg").ok();
    project
}

#[test]
fn a_cluster_needs_yes_after_the_destroy_commands_of_each_workspace() {
    for (release, program) in [(NEW, "terraform"), ("next", "tofu")] {
        let project = two_clouds(release);
        project.run("add service nginx").ok();
        let destroy = format!("{program} destroy -target=module.{AKS} -target=module.{AKS}_service_nginx");
        let commands = ["ops", "apps"].map(|it| format!("{program} workspace select {it} && {destroy}"));

        project.refuses(&format!("remove {AKS}"), "needs --yes").says(&commands.join(" "));
        project.run(&format!("remove {AKS} --dry-run")).ok().says(&commands[0]);
        let run = project.run(&format!("remove {AKS} --yes --json")).ok();

        assert_eq!(run.json()["destroy"], serde_json::json!(commands));
        assert!(project.tree().keys().all(|path| !path.starts_with("aks")));
    }
}

#[test]
fn the_destroy_commands_run_in_the_directory_of_the_stack() {
    let project = clusters_tf("my infra/");
    project.run("add cluster aks acme westeurope rg").ok();

    project.refuses("remove eks_zero", "Run first: terraform -chdir='my infra' workspace select stage &&");
}

#[test]
fn the_image_and_the_bounds_follow_the_cloud_that_is_left() {
    let project = two_clouds(NEW);

    project.run(&format!("remove {EKS} --yes")).ok();

    assert_eq!(project.read("Dockerfile"), format!("FROM kubestack/framework:{NEW}-aks\n"));
    assert!(!project.read("versions.tf").contains("aws"));
    assert_holds(&project, "versions.tf", &["kbst/kustomization", "hashicorp/azurerm"]);
}

#[test]
fn providers_and_bounds_stay_for_whatever_else_uses_them() {
    let bucket = format!("resource \"aws_s3_bucket\" \"a\" {{\n  provider = aws.{EKS}\n}}\n");
    for (cluster, user, provider) in [
        (EKS, bucket.as_str(), "aws"),
        (AKS, "resource \"azurerm_dns_zone\" \"a\" {}\n", "azurerm"),
        (AKS, "module \"a\" {\n  source = \"acme/network/azurerm\"\n}\n", "azurerm"),
    ] {
        let project = two_clouds(NEW);
        project.write("own.tf", user);

        project.run(&format!("remove {cluster} --yes")).ok();

        let providers = project.read(&format!("{cluster}_providers.tf"));
        assert!(
            providers.starts_with(&format!("provider \"{provider}\"")) && !providers.contains("kube"),
            "{providers}"
        );
        assert_holds(&project, "versions.tf", &[&format!("hashicorp/{provider}")]);
    }
}

#[test]
fn a_bound_that_a_person_changed_stays() {
    let project = two_clouds(NEW);
    project.write("versions.tf", project.read("versions.tf").replace(">= 4.0, < 5.0", "~> 4.20"));

    project.run(&format!("remove {AKS} --yes")).ok();

    assert!(project.read("versions.tf").contains("~> 4.20") && !project.read("versions.tf").contains("azuread"));
}

#[test]
fn takes_the_extension_locals_of_a_cluster_and_no_module_that_only_shares_its_name() {
    let project = two_clouds(NEW);
    let locals = |more: &str| format!("locals {{\n  share = 1\n{more}}}\n");
    project.write("extensions.tf", locals(&format!("\n  share_{AKS} = module.{AKS}.current_config\n")));
    project.write("own.tf", format!("module \"{AKS}_dns\" {{\n  source = \"./dns\"\n}}\n")).write("dns/main.tf", "");

    project.run(&format!("remove {AKS} --yes")).ok();

    assert_eq!(project.read("extensions.tf"), locals(""));
    assert!(project.path("own.tf").exists() && !project.path(&format!("{AKS}_providers.tf")).exists());
}

#[test]
fn refuses_while_a_resource_relies_on_the_default_provider_of_the_cluster() {
    let project = clusters_tf("");
    project.run("add cluster aks acme westeurope rg").ok();
    project.write("own.tf", "resource \"kustomization_resource\" \"a\" {}\n");

    project.refuses("remove eks_zero --yes", "own.tf:1 may use the kustomization provider of eks_zero");
}

#[test]
fn manifests_on_another_cluster_do_not_go_with_one_that_they_only_read() {
    let project = two_clouds(NEW);
    let arguments = format!("providers = {{ kustomization = kustomization.{EKS} }}\nconfiguration = module.{AKS}.a");
    project.write("own.tf", module("own", "common/custom-manifests", NEW, &arguments));

    project.refuses(&format!("remove {AKS} --yes"), &format!("module.{AKS} at own.tf:5"));
}

#[test]
fn a_local_that_reaches_two_clusters_stops_the_removal_of_either() {
    let project = two_clouds(NEW);
    project.run("add service nginx").ok();
    project.write("own.tf", format!("locals {{\n  all = [module.{EKS}.kubeconfig, module.{AKS}.kubeconfig]\n}}\n"));
    for (index, cluster) in [EKS, AKS].into_iter().enumerate() {
        let (path, own) = (format!("{cluster}_providers.tf"), format!("= module.{cluster}.kubeconfig"));
        project.write(&path, project.read(&path).replace(&own, &format!("= local.all[{index}]")));
    }

    for cluster in [EKS, AKS] {
        project.refuses(&format!("remove {cluster} --yes"), &format!("module.{cluster} at own.tf:2"));
    }
}

#[test]
fn a_pool_does_not_go_with_a_cluster_that_it_waits_for_or_borrows_from() {
    let pool = |argument: &str| {
        let arguments = format!("{argument}\ncluster_name = module.{EKS}.current_metadata.name");
        module("pool", "aws/cluster/node-pool", NEW, &arguments)
    };
    for argument in [format!("depends_on = [module.{AKS}]"), format!("configuration = module.{AKS}.current_config")] {
        let project = two_clouds(NEW);
        project.write("own.tf", pool(&argument));

        project.refuses(&format!("remove {AKS} --yes"), &format!("module.{AKS} at own.tf"));
    }
}

#[test]
fn a_module_of_ones_own_goes_along_only_if_it_is_manifests_for_that_cluster() {
    let manifests = "module \"a\" {\n  source = \"kbst.xyz/catalog/custom-manifests/kustomization\"\n}\n";
    let with = |inside: &str, more: &str| {
        let project = two_clouds(NEW);
        let providers = format!("providers = {{ kustomization = kustomization.{AKS}{more} }}");
        project.write("own.tf", format!("module \"shop\" {{\n  source = \"./shop\"\n  {providers}\n}}\n"));
        project.write("shop/main.tf", format!("{manifests}{inside}"));
        project
    };
    let remove = format!("remove {AKS} --yes");

    with("resource \"azurerm_mssql_database\" \"a\" {}\n", "").refuses(&remove, "at own.tf:3");
    with("", &format!(", kustomization.spare = kustomization.{EKS}")).refuses(&remove, "at own.tf:3");
    with("", "").run(&remove).ok().says("-target=module.shop");
}

#[test]
fn a_service_that_is_named_for_a_cluster_and_runs_elsewhere_stays() {
    let project = two_clouds(NEW);
    project.run(&format!("add service nginx -c {AKS}")).ok();
    let path = format!("{AKS}_service_nginx.tf");
    let service = project.read(&path).replace(&format!("kustomization.{AKS}"), "kustomization.office");
    let text = service + "provider \"kustomization\" {\n  alias = \"office\"\n  kubeconfig_path = \"office\"\n}\n";
    project.write(&path, &text);

    project.run(&format!("remove {AKS} --yes")).ok().never_says("nginx");

    assert_eq!(project.read(&path), text);
}
