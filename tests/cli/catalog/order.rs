//! `--after`.

use super::{NGINX, service, two_clusters};
use crate::support::Project;

/// nginx after cert-manager, and that after sealed-secrets.
fn chain() -> Project {
    let project = two_clusters();
    project.run("catalog add sealed-secrets").ok();
    project.run("catalog add cert-manager --after sealed-secrets").ok();
    project.run("catalog add nginx --after cert-manager").ok();
    project
}

#[test]
fn the_order_is_recorded_as_a_list_and_never_as_depends_on() {
    let project = chain();
    let commented = project.read("stackwright.toml").replace("[\"cert-manager\"]", "[\"cert-manager\"] # TLS");
    project.write("stackwright.toml", commented).run("catalog add nginx --after sealed-secrets cert-manager").ok();

    assert_eq!(
        project.read("stackwright.toml"),
        "format = 1\n\n[services.cert-manager]\nafter = [\"sealed-secrets\"]\n\n\
         [services.nginx]\nafter = [\"cert-manager\", \"sealed-secrets\"] # TLS\n"
    );
    assert_eq!(project.read("a_service_nginx.tf"), service("a", "nginx", NGINX));
}

#[test]
fn the_applies_of_a_first_rollout_are_printed_stage_by_stage() {
    let run = chain().run("catalog add flux --after cert-manager -c b --json").ok();

    let text = run.json()["notes"].as_array().unwrap().last().unwrap()["text"].to_string();
    let stages = "terraform apply -target=module.b_service_sealed-secrets\\n  \
                  terraform apply -target=module.b_service_cert-manager\\n  terraform apply\"";
    assert!(text.ends_with(stages), "{text}");
}

#[test]
fn a_cycle_or_a_service_that_is_not_there_is_refused() {
    let project = chain();

    project.refuses(
        "catalog add sealed-secrets --after nginx",
        "sealed-secrets after nginx after cert-manager after sealed-secrets",
    );
    project.refuses("catalog add flux --after flux", "flux after flux");
    project.refuses("catalog add flux --after argo-cd", "argo-cd, which is not installed in a");
}

#[test]
fn a_service_stays_while_one_in_its_cluster_follows_it() {
    let project = chain();
    project.refuses("catalog remove cert-manager", "nginx follows cert-manager");
    project.refuses("remove a_service_cert-manager", "nginx follows cert-manager");

    project.run("catalog remove nginx -c a").ok();
    project.run("catalog remove cert-manager -c a").ok();
    for name in ["nginx", "cert-manager", "sealed-secrets"] {
        project.run(&format!("catalog remove {name}")).ok();
    }

    project.assert_tree(&two_clusters().tree());
}

#[test]
fn a_namespace_is_created_by_one_service_which_stays_while_another_lives_there() {
    let project = chain();
    project.write("web.yaml", "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n");

    project.run("catalog add web --manifest web.yaml -n ingress-nginx").ok().says("since nginx does");

    assert!(!project.read("modules/web/manifests/upstream.yaml").contains("kind: Namespace"));
    project.refuses("catalog remove nginx", "web lives in ingress-nginx");
}
