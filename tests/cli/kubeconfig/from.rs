//! `--from`.

use serde_json::json;

use super::*;

/// A kubeconfig with a context for each of `names`, whose servers count from 0.
fn with_contexts(names: &[&str]) -> Value {
    let list = |entry: &dyn Fn(usize, &str) -> Value| -> Value {
        names.iter().enumerate().map(|(index, name)| entry(index, name)).collect()
    };
    json!({
        "clusters": list(&|index, name| json!({ "name": name, "cluster": { "server": format!("10.0.0.{index}") } })),
        "users": [{ "name": "me", "user": { "token": TOKEN } }],
        "contexts": list(&|_, name| json!({ "name": name, "context": { "cluster": name, "user": "me" } })),
    })
}

fn from(project: &Project, text: impl ToString, arguments: &str) -> Command {
    fs::write(project.outside("given"), text.to_string()).unwrap();
    kubeconfig(project, &format!("--env ops --from ../given {arguments}"))
}

fn server(stored: &Value) -> Value {
    read(path(stored))["clusters"][0]["cluster"]["server"].take()
}

#[test]
fn each_cluster_gets_the_context_that_is_named_for_it() {
    let project = fleet(&["eks", "gke", "aks", "scw", "kind"], &["shop"]);
    let given = with_contexts(&[
        "arn:aws:eks:eu-west-1:1:cluster/shop-ops-eu-west-1",
        "gke_acme_europe-west1_shop-ops-europe-west1",
        "shop-ops-westeurope",
        "admin@shop-ops-fr-par",
        "kind-shop-ops-localhost",
        "gke_other_europe-west1_shop-ops-europe-west1",
        "workshop-ops-eu-west-1",
        "shop-apps-westeurope",
    ]);
    let report = run(&mut from(&project, given, "--json")).ok().json();
    let servers: Vec<Value> = report["kubeconfigs"].as_array().unwrap().iter().map(server).collect();
    assert_eq!(servers, [0, 1, 2, 3, 4].map(|index| format!("https://10.0.0.{index}")));
    assert!(!project.outside("calls").exists());
}

#[test]
fn an_unclear_choice_is_refused_until_a_context_is_named() {
    let project = eks();
    let accounts = with_contexts(&["1/shop-ops-eu-west-1", "2/shop-ops-eu-west-1"]);
    refuses(&project, &mut from(&project, accounts, ""), "several contexts");
    refuses(&project, &mut from(&project, with_contexts(&["a", "b"]), ""), "it has a, b");
    assert_eq!(server(&stored(&mut from(&project, with_contexts(&["a", "b"]), "--context b"))), "https://10.0.0.1");
}

#[test]
fn an_only_context_is_taken_unless_it_is_anothers() {
    let project = fleet(&["eks"], &["shop", "blog"]);
    let production = with_contexts(&["shop-apps-eu-west-1"]);
    refuses(&project, &mut from(&project, production, "eks_shop"), "is for eks_shop in apps, not for eks_shop in ops");
    refuses(&project, &mut from(&project, with_contexts(&["default"]), ""), "no context in ../given is named for");
    run(&mut from(&project, with_contexts(&["default"]), "eks_shop")).ok();
}

#[test]
fn relative_paths_keep_working() {
    let (project, mut given) = (eks(), with_contexts(&["a"]));
    given["clusters"][0]["cluster"]["certificate-authority"] = "ca.pem".into();
    given["users"][0]["user"] = json!({ "client-key": "/keys/a", "exec": { "command": "aws" } });
    fs::write(project.outside("ca.pem"), "authority").unwrap();
    let file = read(path(&stored(&mut from(&project, given, ""))));
    let authority = Path::new(file["clusters"][0]["cluster"]["certificate-authority"].as_str().unwrap());
    assert!(authority.is_absolute());
    assert_eq!(fs::read_to_string(authority).unwrap(), "authority");
    assert_eq!(file["users"][0]["user"]["client-key"], "/keys/a");
    assert_eq!(file["users"][0]["user"]["exec"]["command"], "aws");
}

#[test]
fn a_broken_file_is_refused_without_quoting_it() {
    let (project, mut userless) = (eks(), with_contexts(&["a"]));
    userless["users"] = Value::Null;
    for (text, message) in [
        (format!("a: 1\ntoken: \"{TOKEN}\" x\n"), "given:2"),
        (TOKEN.to_owned(), "is not a kubeconfig"),
        (format!("users: {TOKEN}"), "users is not a list"),
        (String::new(), "holds no context"),
        (userless.to_string(), "has no user"),
    ] {
        refuses(&project, &mut from(&project, text, ""), message);
    }
}
