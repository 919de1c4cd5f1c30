//! `add cluster --like`.

use super::{assert_holds, clusters_tf};
use crate::support::Project;
use crate::support::grown::{EKS, eks};
use crate::support::samples::NEW;

fn original(release: &str) -> Project {
    let project = eks(release);
    project.run("add cluster eks big eu-west-1 --eks-instance-type m6i.large --eks-max 20").ok();
    project.run("add node-pool eks eks_big_eu-west-1 batch --eks-availability-zones eu-west-1b,eu-west-1c").ok();
    project.run("add service nginx -c eks_big_eu-west-1 -r 1.9.6").ok();
    project
}

#[test]
fn on_the_same_cloud_it_has_the_nodes_pools_and_services_in_its_own_zones() {
    for release in [NEW, "next"] {
        let project = original(release);
        let service = project
            .read("eks_big_eu-west-1_service_nginx.tf")
            .replace("ops  = {}", "# Ours\n    ops = { namespace = \"x\" }");
        project.write("eks_big_eu-west-1_service_nginx.tf", &service);

        let run = project.run("add cluster eks big us-east-2 --like eks_big_eu-west-1 --eks-min 4 --json").ok();

        assert_eq!(run.ids("notes"), ["twin-copied"]);
        assert_holds(&project, "eks_big_us-east-2_cluster.tf", &["m6i.large", "max_size = 20", "min_size = 4"]);
        for part in ["node_pool_batch", "service_nginx"] {
            let old = project.read(&format!("eks_big_eu-west-1_{part}.tf"));
            assert_eq!(project.read(&format!("eks_big_us-east-2_{part}.tf")), old.replace("eu-west-1", "us-east-2"));
        }
    }
}

#[test]
fn on_another_cloud_it_has_only_the_services() {
    let project = original(NEW);

    let run = project.run("add cluster --like eks_big_eu-west-1 aks big westeurope rg").ok();

    run.says("Not copied, since the cloud differs: eks_big_eu-west-1_node_pool_batch.");
    assert_holds(&project, "aks_big_westeurope_service_nginx.tf", &["kustomization.aks_big_westeurope", "1.9.6"]);
    assert_holds(&project, "aks_big_westeurope_cluster.tf", &["Standard_D2_v4"]);
}

#[test]
fn copies_leave_the_default_providers_that_the_originals_use() {
    let project = clusters_tf("");
    project.run("add service nginx").ok();
    project.run("add node-pool eks eks_zero extra").ok();

    project.run("add cluster eks new us-east-2 --like eks_zero").ok();

    let service = project.read("eks_new_us-east-2_service_nginx.tf");
    assert!(
        service.contains("{\n  providers = {\n    kustomization = kustomization.eks_new_us-east-2\n  }\n\n  source"),
        "{service}"
    );
    assert_holds(&project, "eks_new_us-east-2_node_pool_extra.tf", &["aws = aws.eks_new_us-east-2"]);
    assert_holds(&project, "eks_new_us-east-2_cluster.tf", &["m5.large"]);
}

#[test]
fn tells_what_is_not_copied_and_what_still_leads_to_the_original() {
    let project = eks(NEW);
    project.run("add service nginx").ok();
    for (part, setting) in [("cluster", "cluster_max_size = 3"), ("service_nginx", "namespace = local.name")] {
        let path = format!("{EKS}_{part}.tf");
        project.write(&path, project.read(&path).replace("= {}", &format!("= {{ {setting} }}")));
    }
    project.write("own.tf", format!("locals {{\n  name = module.{EKS}.current_metadata[\"name\"]\n}}\n"));

    let run = project.run(&format!("add cluster eks two eu-west-1 --like {EKS}")).ok();

    run.says("only for it: ops.cluster_max_size.").says("or its region: eks_two_eu-west-1_service_nginx");
}

#[test]
fn refuses_a_part_that_must_not_or_cannot_be_copied() {
    let project = original(NEW);
    let line = "add cluster eks big us-east-2 --like eks_big_eu-west-1";
    project.write(".git/info/exclude", "*nginx.tf\n");
    project.refuses(line, "git ignores its file");

    let path = "eks_big_eu-west-1_node_pool_batch.tf";
    project.write(path, project.read(path).replace("module.eks_big_eu-west-1.current_metadata[\"name\"]", "\"big\""));
    project.refuses(line, "does not refer to its cluster's module");
}
