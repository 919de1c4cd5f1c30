//! Comparing with a live cluster, and keeping secrets on the way to and from it.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use walkdir::WalkDir;

use super::*;

const VALUES: [&str; 3] = ["first-s3cr3t", "second-s3cr3t", "inline-s3cr3t"];
const REFERENCE: &str = "'ref+file://password.txt'";

#[test]
fn a_live_cluster_is_compared_without_changing_it_or_showing_a_secret() {
    let sandbox = sandbox();
    secrets_reach_the_cluster_and_nothing_else(&sandbox);
    a_server_that_died_is_started_again_with_its_data(&sandbox);
    a_change_may_bring_its_own_namespace_and_crd(&sandbox);
    a_cluster_that_terraform_manages_shows_removed_fields_and_deletions(&sandbox);
    a_sensitive_value_that_only_the_cluster_still_holds_is_masked(&sandbox);
    destroy(&sandbox);
}

#[track_caller]
fn assert_no_secret(text: &str, place: &str) {
    for value in VALUES {
        assert!(!text.contains(value) && !text.contains(&BASE64_STANDARD.encode(value)), "{value} in {place}:\n{text}");
    }
}

#[track_caller]
fn discreetly(sandbox: &Sandbox, line: &str) -> Run {
    let run = sandbox.run(line);
    assert_no_secret(&format!("{}{}", run.stdout, run.stderr), line);
    run
}

fn secrets_reach_the_cluster_and_nothing_else(sandbox: &Sandbox) {
    let secret =
        |data: &str| object("v1 Secret", "default/login", &format!("stringData: {{password: {REFERENCE}{data}}}"));
    let settings = config_map("default/settings", &format!("password: {REFERENCE}"));
    sandbox.write("password.txt", VALUES[0]);
    service(sandbox, "login", &[&secret(&format!(", extra: {}", VALUES[2])), &settings]);
    discreetly(sandbox, APPLY).ok();
    assert_eq!(kubectl(sandbox, "get configmap settings -o jsonpath={.data.password}"), VALUES[0]);
    discreetly(sandbox, DIFF).ok();

    // The old value is now known only to the cluster.
    sandbox.write("password.txt", VALUES[1]);
    service(sandbox, "login", &[&secret(""), &settings]);
    discreetly(sandbox, DIFF).exits(1).says("_/Secret/default/login").says("_/ConfigMap/default/settings");

    // The server quotes both of these, and logs the first.
    let mistyped = config_map("default/mistyped", &format!("a: [{REFERENCE}]"));
    let invalid = object("v1 Service", "default/invalid", &format!("spec: {{type: {REFERENCE}}}"));
    service(sandbox, "broken", &[&mistyped, &invalid]);
    let run =
        discreetly(sandbox, &format!("{APPLY} --json")).exits(2).says("expected string").says("Unsupported value");
    assert_eq!(["applied", "failed"].map(|list| names(&run, list)), [["login"], ["broken"]]);
    let data = kubectl(sandbox, "get secret login -o jsonpath={.data}");
    assert_eq!(data, format!(r#"{{"password":"{}"}}"#, BASE64_STANDARD.encode(VALUES[1])));
    remove_service(sandbox, "broken");

    let places = [sandbox.path(".stackwright"), sandbox.outside("cache"), sandbox.outside("home")];
    let entries = places.iter().flat_map(|it| WalkDir::new(it).into_iter().filter_entry(|it| it.file_name() != "etcd"));
    for file in entries.flatten().filter(|entry| entry.file_type().is_file()) {
        assert_no_secret(&String::from_utf8_lossy(&fs::read(file.path()).unwrap()), &file.path().to_string_lossy());
    }
}

fn a_server_that_died_is_started_again_with_its_data(sandbox: &Sandbox) {
    kubectl(sandbox, "create configmap survivor");
    let (id, _) = sandbox.calls("kube-apiserver").pop().unwrap();
    // SAFETY: `kill` takes no pointers, and this is the server that has just answered.
    unsafe { libc::kill(id, libc::SIGKILL) };
    eventually(|| sandbox.running("kube-apiserver") == 0);
    sandbox.run("local apply").ok().says("Starting etcd and kube-apiserver");
    assert!(exists(sandbox, "configmap survivor"));
}

fn a_change_may_bring_its_own_namespace_and_crd(sandbox: &Sandbox) {
    let widget = object("example.com/v1 Widget", "fresh/one", "");
    service(
        sandbox,
        "login",
        &[&namespace("fresh"), &crd("example.com", ""), &widget, &config_map("default/settings", "a: b")],
    );
    let state = || kubectl(sandbox, "get namespaces,crds,configmaps,secrets -o json");
    let before = state();
    sandbox.write(".gitignore", "password.txt\n");
    let run = sandbox.run(DIFF).exits(1).says("_/Namespace/_/fresh").says("example.com/Widget/fresh/one");
    run.says("_/Secret/default/login").never_says("survivor").never_says("resourceVersion").never_says("refused");
    assert_eq!(state(), before);
    remove_service(sandbox, "login");
}

fn a_cluster_that_terraform_manages_shows_removed_fields_and_deletions(sandbox: &Sandbox) {
    let maps = [config_map("managed/map", "stays: a, goes: b"), config_map("managed/dropped", "a: b")];
    service(sandbox, "managed", &[&namespace("managed"), &maps[0], &maps[1], &deployment("managed/web", "a")]);
    sandbox.commit();
    kubectl(sandbox, "apply -f modules/managed/objects.yaml");
    // Any other text makes it the kubeconfig of some cluster, whose record is not at hand.
    fs::write(sandbox.outside("remote"), sandbox.read(KUBECONFIG) + "# remote\n").unwrap();
    let diff = "diff --env ops --kubeconfig ../remote";
    sandbox.run(diff).ok();

    service(
        sandbox,
        "managed",
        &[&namespace("managed"), &config_map("managed/map", "stays: a"), &deployment("managed/web", "b")],
    );
    let run = sandbox.run(diff).exits(1).says("- goes: b").says("_/ConfigMap/managed/dropped");
    run.says("field is immutable").says("+ app: b").never_says("login");
}

fn a_sensitive_value_that_only_the_cluster_still_holds_is_masked(sandbox: &Sandbox) {
    let variables =
        format!("variable \"a\" {{\nsensitive = true\ndefault = \"{}\"\n}}\nvariable \"b\" {{}}\n", VALUES[0]);
    sandbox.write("variables.tf", variables).write(".gitignore", "*.tfvars\n");
    sandbox.write("own.auto.tfvars", format!("b = \"{}\"\n", VALUES[1]));
    service(sandbox, "former", &[&config_map("default/former", &format!("a: {}, b: {}", VALUES[0], VALUES[1]))]);
    kubectl(sandbox, "apply -f modules/former/objects.yaml");

    service(sandbox, "former", &[&config_map("default/former", "c: d")]);
    discreetly(sandbox, DIFF).exits(1).says("- a: (secret) - b: (secret) + c: d");
}
