//! The command lines of `kbst`.

mod faults;

use crate::grow::assert_holds;
use crate::support::grown::{EKS, eks};
use crate::support::samples::{NEW, OLD};
use crate::support::{Project, tree};

#[test]
fn init_is_new_into_a_directory_named_for_the_cloud() {
    for (cloud, arguments, flags) in [
        (
            "eks",
            "eu-west-1 --eks-instance-type m5.large --eks-min 2",
            "eu-west-1 --set eks_machine_type=m5.large --set eks_min=2",
        ),
        (
            "gke",
            "us-east1 acme-infra --gke-max 5 --release 0.19.1",
            "us-east1 --project-id acme-infra --set gke_max=5 --release 0.19.1",
        ),
        (
            "aks",
            "eastus rg --aks-availability-zones 2,3 --gitref e70912c",
            "eastus --resource-group rg --set aks_zones=2,3 --release next",
        ),
    ] {
        let project = Project::new();
        project.run(&format!("init --environment-names=prod,ops {cloud} example.com acme {arguments} -p a")).ok();
        let names = "--base-domain example.com --name-prefix acme --environment-names prod,ops";
        project.run(&format!("new {cloud} b {names} --region {flags}")).ok();

        assert_eq!(tree(&project.path(&format!("a/kubestack-starter-{cloud}"))), tree(&project.path("b")));
    }
}

#[test]
fn each_flag_of_add_cluster_sets_its_keys() {
    let project = eks(NEW);

    for line in [
        "eks a us-east-2 --eks-instance-type m5.large --eks-min 2 --eks-max 4 --eks-availability-zones us-east-2a,us-east-2c",
        "gke a us-east1 acme-infra --gke-machine-type n2-standard-2 --gke-min 2 --gke-max 4 --gke-node-locations us-east1-b",
        "aks a eastus rg --aks-vm-size Standard_B2s --aks-min 2 --aks-max 4 --aks-availability-zones 2",
    ] {
        project.run(&format!("add c {line}")).ok();
    }

    assert_holds(
        &project,
        "eks_a_us-east-2_cluster.tf",
        &[
            r#""us-east-2a,us-east-2c" cluster_desired_capacity = 2 cluster_instance_type = "m5.large""#,
            "cluster_max_size = 4 cluster_min_size = 2",
        ],
    );
    assert_holds(
        &project,
        "gke_a_us-east1_cluster.tf",
        &[
            r#"cluster_initial_node_count = 2 cluster_machine_type = "n2-standard-2" cluster_max_node_count = 4"#,
            r#"cluster_min_node_count = 2 cluster_node_locations = "us-east1-b" name_prefix = "a" project_id = "acme-infra""#,
        ],
    );
    assert_holds(
        &project,
        "aks_a_eastus_cluster.tf",
        &[
            r#"availability_zones = "2" default_node_pool_max_count = 4 default_node_pool_min_count = 2"#,
            r#"default_node_pool_node_count = 2 default_node_pool_vm_size = "Standard_B2s""#,
        ],
    );
}

#[test]
fn each_flag_of_add_node_pool_sets_its_keys() {
    let project = eks(NEW);
    project.run("add cluster gke a us-east1 acme-infra").ok();
    project.run("add cluster aks a eastus rg").ok();

    for line in [
        "eks eks_acme_eu-west-1 p --eks-instance-type m5.large --eks-min 0 --eks-max 4 --eks-disk-size 50 \
         --eks-ami-type AL2_x86_64 --eks-availability-zones eu-west-1a",
        "gke gke_a_us-east1 p --gke-machine-type n2-standard-2 --gke-min 0 --gke-max 4 --gke-disk-size 50 \
         --gke-disk-type pd-ssd --gke-image-type COS_CONTAINERD --gke-node-locations us-east1-b",
        "aks aks_a_eastus p --aks-vm-size Standard_B2s --aks-min 0 --aks-max 4 --aks-disk-size 50",
    ] {
        project.run(&format!("add np {line}")).ok();
    }

    assert_holds(
        &project,
        "eks_acme_eu-west-1_node_pool_p.tf",
        &[
            r#"{ ami_type = "AL2_x86_64" availability_zones = "eu-west-1a" desired_capacity = 0 disk_size = 50"#,
            r#"instance_types = "m5.large" max_size = 4 min_size = 0 name = "p" }"#,
        ],
    );
    assert_holds(
        &project,
        "gke_a_us-east1_node_pool_p.tf",
        &[
            "cluster_metadata = module.gke_a_us-east1.current_metadata",
            r#"location = module.gke_a_us-east1.current_config["region"] project_id = module.gke_a_us-east1.current_config["project_id"]"#,
            r#"disk_size_gb = 50 disk_type = "pd-ssd" image_type = "COS_CONTAINERD" initial_node_count = 0"#,
            r#"machine_type = "n2-standard-2" max_node_count = 4 min_node_count = 0 name = "p" node_locations = ["us-east1-b"]"#,
        ],
    );
    assert_holds(
        &project,
        "aks_a_eastus_node_pool_p.tf",
        &[
            r#"current_metadata["name"] resource_group = module.aks_a_eastus.current_config["resource_group"]"#,
            r#"{ max_count = 4 min_count = 0 node_count = 0 node_pool_name = "p" os_disk_size_gb = 50 vm_size = "Standard_B2s" }"#,
        ],
    );
}

#[test]
fn add_service_is_catalog_add() {
    let [first, second, third] = [NEW; 3].map(eks);

    first.run("catalog add nginx").ok();
    second.run("add service nginx --release=latest").ok();
    third.run(&format!("add svc nginx -r latest -c {EKS}")).ok();

    second.assert_tree(&first.tree());
    third.assert_tree(&first.tree());
}

#[test]
fn update_is_upgrade_and_catalog_update_as_one_change() {
    let [apart, together] = [OLD; 2].map(eks);
    for project in [&apart, &together] {
        project.run("add service nginx -r 1.7.0").ok();
    }
    let before = together.tree();
    apart.run("upgrade").ok();
    apart.run("catalog update").ok();

    together.run("update --check").exits(1);
    let result = together.run("update --json").ok().json();

    assert_eq!(result["updates"][0]["service"], "nginx");
    together.assert_tree(&apart.tree());
    together.run("undo").ok();
    together.assert_tree(&before);
}

#[test]
fn update_serves_a_repository_with_only_services() {
    let service =
        "module \"a\" {\n  source  = \"kbst.xyz/catalog/nginx/kustomization\"\n  version = \"1.7.0-kbst.0\"\n}\n";
    let project = Project::with([("main.tf", service)]);

    project.run("update").ok();

    assert!(!project.read("main.tf").contains("1.7.0"));
}

#[test]
fn version_help_and_completion_need_no_repository() {
    let project = Project::new();

    for flag in ["-v", "-V", "--version"] {
        project.run(flag).ok().says(env!("CARGO_PKG_VERSION"));
    }
    for line in ["help", "-h", "help add", "add cluster eks -h", "init gke -h", "add np aks -h", "update -h"] {
        project.run(line).ok().says("Usage: stackwright");
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = project.run(&format!("completion {shell}")).ok().says("node-pool").stdout;
        assert_eq!(project.run(&format!("completions {shell}")).stdout, script);
    }
}

#[test]
fn retired_commands_answer_with_the_one_to_use() {
    let project = Project::new();

    for (line, instead) in [
        ("repository init eks -r v0.12.0 --gitref x", "new eks DIR"),
        ("repo init multi-cloud", "new multi-cloud DIR"),
        ("repository generate stack.json", "new STARTER DIR"),
        ("manifest install nginx base -o ops --skip-edit-kustomization", "catalog add nginx --variant base"),
        ("manifest update nginx --release=latest", "catalog update nginx"),
        ("manifest remove nginx", "catalog remove nginx"),
        ("manifest", "catalog --help"),
    ] {
        project.refuses(line, &format!("use stackwright {instead}"));
    }
}

#[test]
fn local_takes_its_alias_and_skip_watch() {
    let project = eks(NEW);

    project.refuses("loc apply --skip-watch -c absent", "no cluster is called \"absent\"");
    project.refuses("local apply --skip-watch --watch", "cannot be used with");
}
