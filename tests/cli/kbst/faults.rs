//! The faults of `kbst` v0.2.1, each by the behaviour that is right.
//!
//! Those of its index, of versions and of `add service` are tested with `catalog` and `upgrade`.

use crate::grow::{assert_holds, clusters_tf};
use crate::support::grown::{EKS, eks};
use crate::support::samples::{NEW, OLD, configuration, module};
use crate::support::{Project, Run};

const GKE: &str = "add cluster gke acme europe-west1 acme-infra";
const POOL: &str = "add node-pool eks eks_acme_eu-west-1";

#[test]
fn update_moves_node_pools_and_both_dockerfiles() {
    let project = eks(OLD);
    project.run(&format!("{POOL} extra")).ok();
    project.write("Dockerfile.loc", format!("FROM kubestack/framework:{OLD}-kind\n"));

    project.run("update").ok();

    for path in ["Dockerfile", "Dockerfile.loc", "eks_acme_eu-west-1_node_pool_extra.tf"] {
        assert_holds(&project, path, &[NEW]);
    }
}

#[test]
fn update_migrates_and_reports_and_holds_services_back_at_a_gate() {
    let project = eks(OLD);
    project.run(GKE).ok();
    project.run("add service nginx -r 1.7.0").ok();

    let run = project.run("update").exits(3);

    run.says("Upgraded kubestack").says("stackwright update --accept gke-release-channel");
    assert_holds(&project, "eks_acme_eu-west-1_service_nginx.tf", &["1.7.0"]);
}

#[test]
fn no_command_reformats_a_file_that_merely_parses_as_hcl() {
    let project = eks(OLD);
    project.write(".env", "URL=a/b\n").write("own.tf", "locals {\n a=1\n}\n");

    for line in ["update", GKE, "remove gke_acme_europe-west1 --yes"] {
        project.run(line).ok();
    }

    assert_eq!([project.read(".env"), project.read("own.tf")], ["URL=a/b\n", "locals {\n a=1\n}\n"]);
}

#[test]
fn update_with_a_path_writes_there_and_not_below() {
    let [inside, outside] = [OLD; 2].map(eks);

    inside.run("update").ok();
    Run::of(outside.command("update -p project").current_dir(outside.outside(""))).ok();

    outside.assert_tree(&inside.tree());
}

#[test]
fn every_argument_is_honoured_or_rejected() {
    let project = eks(OLD);

    project.refuses("update nginx", "unexpected argument");
    project.refuses(&format!("{GKE} -n other"), "--name-prefix other contradicts the argument acme");
    project.refuses("init eks example.com acme eu-west-1 -r us-east-1", "--region us-east-1 contradicts");
    project.run(&format!("{GKE} -n acme --region europe-west1")).ok();
}

#[test]
fn remove_takes_only_exact_names() {
    let project = eks(NEW);
    project.run("add cluster eks acme eu-west-10 --eks-availability-zones eu-west-10a,eu-west-10b").ok();

    project.refuses("remove '' --yes", "no module is called");
    project.refuses("remove eks_acme --yes", "no module is called");
    project.run(&format!("remove {EKS} --yes")).ok();

    assert_holds(&project, "eks_acme_eu-west-10_providers.tf", &["provider \"aws\"", "provider \"kubernetes\""]);
}

#[test]
fn remove_deletes_blocks_even_where_they_share_a_file() {
    let project = eks(NEW);
    let mut expected = project.tree();
    project.run(GKE).ok();
    project.run("add node-pool gke gke_acme_europe-west1 extra").ok();
    let own = "# Ours\nresource \"null_resource\" \"a\" {}\n";
    let mut shared = own.to_owned();
    for path in project.tree().into_keys().filter(|path| path.starts_with("gke")) {
        shared = shared + "\n" + &project.read(&path);
        std::fs::remove_file(project.path(&path)).unwrap();
    }
    project.write("gke_acme_europe-west1_cluster.tf", shared);

    project.run("remove gke_acme_europe-west1 --yes").ok();

    expected.insert("gke_acme_europe-west1_cluster.tf".to_owned(), own.into());
    project.assert_tree(&expected);
}

#[test]
fn remove_guards_only_the_last_cluster() {
    let project = eks(NEW);
    let fresh = project.tree();
    project.run(&format!("{POOL} extra")).ok();
    project.write("own.tf", "module \"own\" {\n  source = \"acme/own/aws\"\n}\n");

    project.refuses(&format!("remove {EKS} --yes"), "is the last cluster");
    project.run(&format!("remove {EKS}_node_pool_extra")).ok().says("The next apply destroys");
    project.run("remove own").ok();

    project.assert_tree(&fresh);
}

#[test]
fn remove_lists_the_references_that_it_would_leave() {
    let project = eks(NEW);
    project.run(GKE).ok();
    let output = format!("output \"a\" {{\n  value = [module.{EKS}.current_config, local.{EKS}_kubeconfig]\n}}\n");
    project.write("own.tf", output);

    project.refuses(
        &format!("remove {EKS} --yes"),
        &format!("module.{EKS} at own.tf:2, local.{EKS}_kubeconfig at own.tf:2"),
    );
}

#[test]
fn configuration_may_be_a_variable_a_local_or_a_merge() {
    for value in [r#"var.clusters["eks_zero"]"#, "local.all", "merge(local.all, { stage = {} })"] {
        let project = clusters_tf("");
        project.write("clusters.tf", project.read("clusters.tf").replace(r#"var.clusters["eks_zero"]"#, value));
        project.write("locals.tf", "locals {\n  all = var.clusters.eks_zero\n}\n");

        project.run("add node-pool eks eks_zero extra").ok();

        assert_holds(&project, "eks_zero_node_pool_extra.tf", &["prod = { desired_capacity", "stage = {}"]);
    }
}

#[test]
fn odd_repositories_work_or_get_their_cause_named() {
    let project = clusters_tf("infra/");
    project.write("infra/clusters.tf.bak", project.read("infra/clusters.tf"));

    project.run("add node-pool eks eks_zero extra -p infra").ok();
    project.refuses("add node-pool gke eks_zero other", "eks_zero is on eks, not on gke");
    project.write("infra/clusters.tf", project.read("infra/clusters.tf").replace(&format!("?ref={NEW}&depth=1"), ""));
    project.refuses("add node-pool eks eks_zero other", "(no ?ref=)");
    project.run("list").ok().says("eks_zero");
}

#[test]
fn any_valid_terraform_is_accepted_and_so_is_a_starter_without_a_base_domain() {
    let cluster = module("eks_zero", "aws/cluster", NEW, &configuration(&["base_domain = \"\""], &[]));
    let others = "terraform {\n  cloud {}\n}\nprovider \"aws\" {\n  region = var.region\n}\n\
                  moved {\n  from = a.b\n  to = a.c\n}\nimport {\n  to = a.c\n  id = \"c\"\n}\n";
    let project = Project::with([("main.tf", cluster.as_str()), ("others.tf", others)]);

    for line in [GKE, "add node-pool eks eks_zero extra", "remove gke_acme_europe-west1 --yes"] {
        project.run(line).ok();
    }
}

#[test]
fn a_syntax_error_stops_every_command_with_file_and_line() {
    let project = eks(NEW);
    project.write("own.tf", "locals {\n  a = = 1\n}\n");

    for line in ["list", "update", GKE, &format!("{POOL} extra"), "add service nginx", "remove a"] {
        project.refuses(line, "own.tf:2");
    }
}

#[test]
fn list_tells_modules_by_their_source() {
    let project = clusters_tf("");
    project.write("aks.tf", module("aks_zero", "azurerm/cluster", NEW, ""));
    project.write("dns.tf", module("dns", "aws/cluster/elb-dns", NEW, "metadata_fqdn = module.eks_zero.a"));

    project.run("list -a").ok().says("cluster aks_zero").says("cluster eks_zero").says("framework dns");
}

#[test]
fn only_the_suffix_of_the_frameworks_tag_changes_and_each_dockerfile_keeps_its_text() {
    let project = eks(NEW);
    let dockerfile = |suffix| format!("FROM golang:1-eks AS a\r\nFROM kubestack/framework:{NEW}{suffix} AS b\r\n");
    let others = [("app.Dockerfile", "FROM alpine\n".to_owned()), ("Dockerfile.loc", dockerfile("-kind"))];
    project.write("Dockerfile", dockerfile("-eks"));
    for (path, text) in &others {
        project.write(path, text);
    }

    project.run(GKE).ok();

    assert_eq!(project.read("Dockerfile"), dockerfile(""));
    assert!(others.iter().all(|(path, text)| project.read(path) == *text));
}

#[test]
fn add_never_overwrites_a_file() {
    let project = eks(NEW);
    project.write("gke_acme_europe-west1_providers.tf", "# Ours\n").write(&format!("{EKS}_node_pool_extra.tf"), "");

    project.refuses(GKE, "gke_acme_europe-west1_providers.tf already exists");
    project.refuses(&format!("{POOL} extra"), "already exists");
}

#[test]
fn new_modules_have_the_release_of_the_repository_or_the_one_asked_for() {
    let project = Project::new();
    project.run(&format!("init eks example.com acme eu-west-1 --release {OLD}")).ok();

    project.run(&format!("{GKE} -p kubestack-starter-eks")).ok();

    for path in ["Dockerfile", "eks_acme_eu-west-1_cluster.tf", "gke_acme_europe-west1_cluster.tf"] {
        assert_holds(&project, &format!("kubestack-starter-eks/{path}"), &[OLD]);
    }
}

#[test]
fn the_azurerm_provider_is_declared_once_and_kept_while_needed() {
    let project = eks(NEW);
    let declared = || project.tool("grep -r --include=*.tf -h ^provider .").stdout.matches("azurerm").count();
    project.run("add cluster aks a westeurope rg").ok();
    project.run("add cluster aks b westeurope rg").ok();
    assert_eq!(declared(), 1);

    project.run("remove aks_a_westeurope --yes").ok();
    assert_eq!(declared(), 1);
    project.run("remove aks_b_westeurope --yes").ok();
    assert_eq!(declared(), 0);
}

#[test]
fn pool_zones_are_checked_and_have_the_modules_type() {
    let project = eks(NEW);
    project.run("add cluster aks a westeurope rg").ok();
    let aks = "add node-pool aks aks_a_westeurope extra --aks-availability-zones";

    project.refuses(&format!("{POOL} extra --eks-availability-zones us-east-1a"), "is not in region eu-west-1");
    project.refuses(&format!("{POOL} extra --eks-availability-zones eu-west-1d"), "has no subnet in zone eu-west-1d");
    project.refuses(&format!("{aks} westeurope-1"), "is not a valid zone");
    project.run(&format!("{aks} 1,3")).ok();

    assert_holds(&project, "aks_a_westeurope_node_pool_extra.tf", &[r#"availability_zones = ["1", "3"]"#]);
}

#[test]
fn names_counts_and_environments_are_checked_before_writing() {
    let project = eks(NEW);

    project.refuses("add cluster eks 'a b' eu-west-1", "is not a valid name prefix");
    project.refuses(&format!("{POOL} 'a b'"), "is not a valid pool name");
    project.refuses(&format!("{POOL} a --eks-min 5 --eks-max 4"), "from 5 to 4 nodes");
    project.refuses(&format!("{GKE} --gke-min 4"), "from 4 to 3 nodes");
    project.refuses("init eks a.io acme eu-west-1 --environment-names a,a", "named twice");
    project.refuses("init eks a.io acme eu-west-1 --environment-names a,,b", "is not a valid environment name");
}

#[test]
fn a_pool_has_the_environments_of_its_own_cluster_and_the_same_bytes_every_time() {
    let pool = || {
        let project = clusters_tf("");
        project.write("a.tf", module("aks_zero", "azurerm/cluster", NEW, &configuration(&[], &[])));
        project.run("add node-pool aks aks_zero extra").ok();
        project.read("aks_zero_node_pool_extra.tf")
    };

    let first = pool();

    assert!(first.contains("ops = {}") && !first.contains("prod"), "{first}");
    assert!((0..3).all(|_| pool() == first));
}

#[test]
fn a_failed_init_does_not_block_the_retry() {
    let project = Project::new();
    std::fs::remove_file(project.outside("home/.gitconfig")).unwrap();

    project.run("init eks example.com acme 'eu west'").exits(2);
    assert!(!project.path("kubestack-starter-eks").exists());

    project.run("init eks example.com acme eu-west-1").ok();
}

#[test]
fn everything_works_without_an_index() {
    let project = eks(OLD);

    for line in ["list", "add service nginx", "update", GKE, &format!("{POOL} extra")] {
        project.run(line).ok();
    }

    assert!(!project.outside("cache").exists());
}

#[test]
fn unknown_regions_and_machine_types_are_taken() {
    let project = eks(NEW);

    project
        .run("add cluster gke acme mars-west1 acme-infra --gke-machine-type z9-huge")
        .ok()
        .says("not a known GKE region");

    assert_holds(&project, "gke_acme_mars-west1_cluster.tf", &["z9-huge", "cluster_min_master_version = null"]);
}

#[test]
fn add_service_reaches_500_clusters_in_one_change() {
    let cluster = |index| {
        let provider = format!("provider \"kustomization\" {{\n  alias = \"c{index}\"\n}}\n");
        module(&format!("c{index}"), "aws/cluster", NEW, &configuration(&[], &[])) + &provider
    };
    let project = Project::with([("main.tf", (0..500).map(cluster).collect::<String>())]);

    project.run("add service nginx").ok();
    assert_eq!(project.tree().len(), 501);
    project.run("undo").ok();
    assert_eq!(project.tree().len(), 1);
}
