//! What is asked of each cloud, and what the result is called.

use super::*;
use crate::support::clouds::cluster;

#[test]
fn every_cluster_is_fetched_with_its_clouds_tool() {
    let project = fleet(&["eks", "gke", "aks", "scw", "kind"], &["shop"]);
    let report = run(&mut kubeconfig(&project, "--env ops --json")).ok().json();
    assert_eq!(report["kubeconfigs"].as_array().unwrap().len(), 5);
    let calls = "\
aws eks update-kubeconfig --name=shop-ops-eu-west-1 --region=eu-west-1 --profile=acme-ops --kubeconfig=FILE
gcloud container clusters get-credentials shop-ops-europe-west1 --region=europe-west1 --project=acme
az group show --query=location --output=tsv --resource-group=platform
az aks get-credentials --resource-group=platform --name=shop-ops-westeurope --file=FILE
scw k8s cluster list --output=json name=shop-ops-fr-par region=fr-par project-id=1234
scw k8s kubeconfig get 0a region=fr-par
kind get kubeconfig --name=shop-ops-localhost
";
    assert_eq!(fs::read_to_string(project.outside("calls")).unwrap(), calls);
}

#[test]
fn file_cluster_user_and_context_share_a_name_that_tells_the_cluster() {
    let project = fleet(&["eks", "gke"], &["shop"]);
    let stored = stored(&mut kubeconfig(&project, "gke_shop --env ops"));
    let (name, file) = (stored["context"].as_str().unwrap(), read(path(&stored)));
    assert!(name.starts_with("gke_shop-ops.example.com-"), "{name}");
    assert_eq!(Vec::from_iter(tree(&project.outside("home/.kube")).into_keys()), [format!("stackwright/{name}.yaml")]);
    let places = "/current-context /clusters/0/name /users/0/name /contexts/0/name /contexts/0/context/user /contexts/0/context/cluster";
    for place in places.split(' ') {
        assert_eq!(file.pointer(place).unwrap(), name, "{place}");
    }
    assert_eq!(file["users"][0]["user"]["token"], TOKEN);
}

#[test]
fn environments_accounts_and_repositories_do_not_collide() {
    let (project, twin) = (eks(), eks());
    run(&mut kubeconfig(&project, "--env ops --merge")).ok();
    run(&mut kubeconfig(&project, "--env apps --merge")).ok();
    run(kubeconfig(&project, "--env ops --merge").env("ACCOUNT", "two")).ok();
    run(kubeconfig(&twin, "--env ops --merge").env("ACCOUNT", "three").env("HOME", project.outside("home"))).ok();
    assert_eq!(tree(&project.outside("home/.kube/stackwright")).len(), 4);
    let merged = read(project.outside("home/.kube/config"));
    assert_eq!(["clusters", "users", "contexts"].map(|key| merged[key].as_array().unwrap().len()), [4; 3]);
}

#[test]
fn one_failed_fetch_writes_nothing_and_quotes_nothing() {
    let project = fleet(&["eks", "gke"], &["shop"]);
    for flags in ["--env ops --merge", "--env ops --json"] {
        refuses(&project, kubeconfig(&project, flags).env("FAIL", "gcloud"), "gcloud failed for gke_shop in ops")
            .says("gcloud container clusters describe shop-ops-europe-west1");
    }
}

#[test]
fn a_missing_tool_comes_with_the_way_to_install_it() {
    let project = eks();
    refuses(&project, kubeconfig(&project, "--env ops").env("PATH", project.outside("home")), "aws is not on PATH");
}

#[test]
fn a_value_never_becomes_an_option_and_an_unknown_one_is_named() {
    let project = eks();
    for (prefix, message) in [("\"--help\"", "is not a name"), ("data.a.b.c", "do not tell the name_prefix")] {
        project.write("main.tf", cluster("gke", "shop").replace("\"shop\"", prefix));
        refuses(&project, &mut kubeconfig(&project, "--env ops"), message);
    }
    assert!(!project.outside("calls").exists());
}

#[test]
fn a_wrong_or_missing_name_is_refused_with_the_choices() {
    let project = eks();
    refuses(&project, &mut kubeconfig(&project, ""), "add --env apps or --env ops");
    refuses(&project, &mut kubeconfig(&project, "--env opps"), "did you mean");
    refuses(&project, &mut kubeconfig(&project, "eks_shp --env ops"), "did you mean eks_shop");
}

#[test]
fn a_cluster_without_the_environment_is_left_out_with_a_note() {
    let project = eks();
    project.write("other.tf", cluster("gke", "shop").replace("ops =", "test ="));
    assert_eq!(run(&mut kubeconfig(&project, "--env ops --json")).ok().ids("notes"), ["missing-environment"]);
}
