//! Order, waiting, failures and pruning.

use serde_json::json;

use super::*;
use crate::support::local::KIND;

const ROLLED_OUT: &str = r#"--subresource=status --type=merge
    -p '{"status": {"replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1}}'"#;

/// It would refuse every ConfigMap, since no pod answers for it.
const WEBHOOK: &str = "webhooks:
- name: check.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {namespace: shop, name: operator}}
  rules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]";

#[test]
fn a_cluster_follows_the_repository_from_its_start_to_its_end() {
    let sandbox = sandbox();
    an_operator_and_its_resource_apply_in_one_run(&sandbox);
    kind_waits_even_for_a_service_that_none_follows(&sandbox);
    what_is_no_longer_rendered_is_pruned_and_nothing_else(&sandbox);
    a_dependent_waits_for_a_rollout_and_a_killed_run_converges(&sandbox);
    watch_applies_each_change_and_survives_a_bad_one(&sandbox);
    assert!(!sandbox.outside("home/.kube/config").exists());
    destroy(&sandbox);
}

fn an_operator_and_its_resource_apply_in_one_run(sandbox: &Sandbox) {
    // A client-side apply would copy this into an annotation, which holds 256 KiB.
    let crd = crd("example.com", &"x".repeat(300 << 10));
    let webhook = object("admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration", "check", WEBHOOK);
    let widget = |name| object("example.com/v1 Widget", name, "");
    service(
        sandbox,
        "operator",
        &[&webhook, &widget("shop/own"), &deployment("shop/operator", "a"), &crd, &namespace("shop")],
    );
    // It sorts first, and does not say that it needs the other's Namespace and CRD.
    let maps = ["shop/old", "shop/taken", "shop/kept"].map(|name| config_map(name, "a: b"));
    service(sandbox, "early", &[&widget("shop/early"), &maps[0], &maps[1], &maps[2]]);

    let run = sandbox.run(&format!("{APPLY} --json")).ok().says("Applying operator: 5 objects");
    assert_eq!(names(&run, "applied"), ["early", "operator"]);
    assert_eq!(run.json()["applied"][1]["not_awaited"], json!(["apps/Deployment/shop/operator"]));
    run.says("Not waited for, since no pod runs on this engine");
    assert_eq!(kubectl(sandbox, "get widgets -n shop -o name").lines().count(), 2);
    sandbox.run(DIFF).ok();
}

fn kind_waits_even_for_a_service_that_none_follows(sandbox: &Sandbox) {
    let other = Sandbox::default();
    other.stand_in("kind", KIND);
    fs::copy(sandbox.path(KUBECONFIG), other.outside("home/kubeconfig")).unwrap();
    service(&other, "web", &[&deployment("default/web", "a")]);
    let mut run = other.spawn("local apply");
    run.until_said("Waiting for web: apps/Deployment/default/web has 0 of 1 pods updated", 1);
    kubectl(sandbox, &format!("patch deployment web {ROLLED_OUT}"));
    run.finish().ok().never_says("Not waited for");
}

fn what_is_no_longer_rendered_is_pruned_and_nothing_else(sandbox: &Sandbox) {
    kubectl(sandbox, "delete configmap taken -n shop");
    for name in ["taken", "foreign"] {
        kubectl(sandbox, &format!("create configmap {name} -n shop --from-literal=a=b"));
    }
    remove_service(sandbox, "operator");
    service(sandbox, "early", &[&config_map("shop/kept", "a: b")]);
    let run = sandbox.run(&format!("{APPLY} --json")).ok();
    let pruned = [
        "admissionregistration.k8s.io/ValidatingWebhookConfiguration/_/check",
        "example.com/Widget/shop/early",
        "example.com/Widget/shop/own",
        "_/ConfigMap/shop/old",
        "apps/Deployment/shop/operator",
        "apiextensions.k8s.io/CustomResourceDefinition/_/widgets.example.com",
    ];
    assert_eq!(run.json()["pruned"], json!(pruned));
    run.says("_/ConfigMap/shop/taken stays").says("_/Namespace/_/shop is no longer rendered, and stays");
    assert_eq!(
        kubectl(sandbox, "get configmaps -n shop -o name"),
        "configmap/foreign\nconfigmap/kept\nconfigmap/taken\n"
    );

    remove_service(sandbox, "early");
    // Only emptying the Namespace fails, which comes last.
    sandbox.stand_in("kubectl", r#"case "$*" in *" --all "*) exit 1 ;; esac; PATH=${PATH#*:} exec kubectl "$@""#);
    assert_eq!(sandbox.run(&format!("{APPLY} --json")).exits(2).json()["pruned"], json!(["_/ConfigMap/shop/kept"]));
    fs::remove_file(sandbox.outside("bin/kubectl")).unwrap();
    sandbox.run(APPLY).ok().says("pruned _/Namespace/_/shop");
    assert!(!exists(sandbox, "namespace shop") && !exists(sandbox, "configmap foreign -n shop"));
    assert!(exists(sandbox, "deployment web"));
}

fn a_dependent_waits_for_a_rollout_and_a_killed_run_converges(sandbox: &Sandbox) {
    sandbox.write("stackwright.toml", "format = 1\nservices.app.after = ['absent']\nservices.absent.after = ['db']\n");
    let db = deployment("default/db", "a");
    service(sandbox, "app", &[&config_map("default/app", "a: b")]);
    service(sandbox, "db", &[&db, &config_map("default/half", "a: b")]);
    sandbox.spawn(APPLY).until_said("Waiting for db", 1);

    service(sandbox, "db", &[&db]);
    service(sandbox, "free", &[&config_map("default/free", "a: b")]);
    let run =
        sandbox.run(&format!("{APPLY} --timeout 1s --json")).exits(2).says("not ready within the --timeout of 1 s");
    assert_eq!(["applied", "failed", "skipped"].map(|list| names(&run, list)), [["free"], ["db"], ["app"]]);
    assert!(exists(sandbox, "configmap half"));

    let mut run = sandbox.spawn(APPLY);
    run.until_said("Waiting for db", 1);
    assert!(!exists(sandbox, "configmap app"));
    kubectl(sandbox, &format!("patch deployment db {ROLLED_OUT}"));
    run.finish().ok().says("applied app 1 object").says("pruned _/ConfigMap/default/half");
    assert!(exists(sandbox, "configmap app") && !exists(sandbox, "configmap half"));
    sandbox.run(DIFF).ok();
}

fn watch_applies_each_change_and_survives_a_bad_one(sandbox: &Sandbox) {
    remove_service(sandbox, "free");
    service(sandbox, "db", &[&deployment("default/slow", "a")]);
    let mut run = sandbox.spawn(&format!("{APPLY} --watch --no-wait"));
    run.until_said("Watching", 1);
    sandbox.write("modules/app/objects.yaml", "{");
    run.until_said("Watching", 2);
    sandbox.write("modules/app/objects.yaml", config_map("default/app", "a: changed"));
    run.until_said("Watching", 3);
    assert_eq!(kubectl(sandbox, "get configmap app -o jsonpath={.data.a}"), "changed");
}
