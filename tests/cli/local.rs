//! How `local` starts and ends a cluster, with scripts in the place of every program.

use std::fs;
use std::os::unix::fs::PermissionsExt as _;

use crate::support::Run;
use crate::support::local::{KIND, KUBECONFIG, Sandbox, eventually};
use crate::support::samples::{NEW, configuration, module};

const KUBECTL: &str = r#"
case $1 in
  config) echo own ;;
  version) echo '{"clientVersion": {"gitVersion": "v1.34.1"}, "serverVersion": {"gitVersion": "v1.31.0-eks-1"}}' ;;
  api-resources) echo 'configmaps cm v1 true ConfigMap' ;;
  get) [ -e ~/ready ] ;;
esac"#;
const LINGER: &str = "exec sleep 600";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::default();
    for (program, script) in [("kubectl", KUBECTL), ("kind", KIND), ("etcd", LINGER), ("kube-apiserver", LINGER)] {
        sandbox.stand_in(program, script);
    }
    at_home(&sandbox, "kubeconfig", "from kind");
    sandbox
}

fn at_home(sandbox: &Sandbox, name: &str, text: &str) {
    fs::write(sandbox.outside("home").join(name), text).unwrap();
}

fn kind_verbs(sandbox: &Sandbox) -> Vec<String> {
    sandbox.calls("kind").iter().map(|(_, call)| call.split(' ').next().unwrap().to_owned()).collect()
}

fn assert_servers_end(sandbox: &Sandbox) {
    eventually(|| sandbox.running("etcd") + sandbox.running("kube-apiserver") == 0);
    assert!(!sandbox.path(".stackwright/local").exists());
}

#[test]
fn a_kind_cluster_is_made_once_and_reached_only_through_its_own_kubeconfig() {
    let sandbox = sandbox();
    let before = sandbox.tree();
    let first = Run::of(sandbox.command("local apply --json").env("KUBECONFIG", "production")).ok();
    assert_eq!((&first.json()["engine"], &first.json()["environment"]), (&"kind".into(), &"apps".into()));
    assert_eq!(first.ids("notes"), ["version-skew"]);
    sandbox.run("local apply").ok().says("export KUBECONFIG=");
    sandbox.run("local apply --engine apiserver").exits(2).says("has the engine kind").says("local destroy");

    assert_eq!(sandbox.read(KUBECONFIG), "from kind");
    let mode = |path| fs::metadata(sandbox.path(path)).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(KUBECONFIG), mode(".stackwright/local")], [0o600, 0o700]);
    for (_, call) in sandbox.calls("kubectl").iter().filter(|(_, call)| call != "version --client") {
        assert!(call.contains(KUBECONFIG) && (call.starts_with("config") || call.contains("--context own")), "{call}");
    }

    sandbox.run("local destroy").ok().says("Destroyed");
    assert_eq!(kind_verbs(&sandbox), ["get", "create", "get", "delete"]);
    let calls = sandbox.calls("kind");
    assert!(calls[1].1.contains("--name stackwright-") && calls[1].1.contains("/.stackwright/local/"));
    assert_eq!(calls[3].1, calls[1].1.replacen("create", "delete", 1));
    sandbox.run("local destroy").ok().says("There is no local cluster");
    sandbox.assert_tree(&before);
}

#[test]
fn a_kind_cluster_that_failed_half_way_is_made_anew() {
    let sandbox = sandbox();
    at_home(&sandbox, "on-create", "echo no space left >&2; exit 1");
    sandbox.run("local apply").exits(2).says("kind failed: no space left");
    at_home(&sandbox, "on-create", ":");
    sandbox.run("local apply").ok();
    assert_eq!(kind_verbs(&sandbox), ["get", "create", "get", "delete", "create"]);
}

#[test]
fn destroy_ends_a_kind_that_a_killed_run_left_at_work() {
    let sandbox = sandbox();
    at_home(&sandbox, "on-create", LINGER);
    let run = sandbox.spawn("local apply");
    eventually(|| kind_verbs(&sandbox).len() == 2);
    drop(run);
    assert_eq!(sandbox.running("kind"), 1);
    sandbox.run("local destroy").ok();
    eventually(|| sandbox.running("kind") == 0);
    assert_eq!(kind_verbs(&sandbox), ["get", "create", "delete"]);
}

#[test]
fn a_second_run_is_refused_and_destroy_ends_the_servers_of_a_killed_start() {
    let sandbox = sandbox();
    let run = sandbox.spawn("local apply --engine apiserver");
    eventually(|| sandbox.running("etcd") + sandbox.running("kube-apiserver") == 2);
    for line in ["local apply", "local destroy"] {
        sandbox.run(line).exits(2).says("another stackwright run is using the local cluster");
    }
    drop(run);
    assert_eq!(sandbox.run("local destroy --json").ok().json()["engine"], "apiserver");
    assert_servers_end(&sandbox);
}

#[test]
fn a_start_that_fails_or_hangs_leaves_nothing() {
    let sandbox = sandbox();
    let hanging = Run::of(sandbox.command("local apply --engine apiserver").env("STACKWRIGHT_TIMEOUT", "3"));
    hanging.exits(2).says("kube-apiserver was not ready after 3 s");
    assert_servers_end(&sandbox);

    sandbox.stand_in("kube-apiserver", "echo unknown flag >&2; exit 1");
    sandbox.run("local apply --engine apiserver").exits(2).says("kube-apiserver ended").says("unknown flag");
    assert_servers_end(&sandbox);
}

#[test]
fn a_port_that_was_taken_meanwhile_is_given_up_for_another() {
    let sandbox = sandbox();
    let script = "mkdir ~/tried 2>/dev/null && echo 'bind: address already in use' && exit 1\n: >~/ready\n";
    sandbox.stand_in("kube-apiserver", &format!("{script}{LINGER}"));
    sandbox.run("local apply --engine apiserver").ok();
    assert_eq!((sandbox.calls("kube-apiserver").len(), sandbox.running("kube-apiserver")), (2, 1));
    eventually(|| sandbox.running("etcd") == 1);
}

#[test]
fn a_copy_of_the_repository_cannot_end_the_servers_of_the_original() {
    let (original, copy) = (sandbox(), sandbox());
    original.stand_in("kube-apiserver", &format!(": >~/ready\n{LINGER}"));
    original.run("local apply --engine apiserver").ok();
    original.tool(&format!("cp -R .stackwright {}", copy.root().display()));
    copy.run("local destroy").ok();
    eventually(|| original.running("etcd") + original.running("kube-apiserver") == 2);

    original.write(".stackwright/local/record.json", "{");
    original.run("local destroy").exits(2).says("record.json is damaged");
    eventually(|| original.running("etcd") + original.running("kube-apiserver") == 0);
}

#[test]
fn a_missing_program_is_named_with_how_to_install_it() {
    for (program, engine) in [("kubectl", "kind"), ("kind", "kind"), ("etcd", "apiserver")] {
        let sandbox = sandbox();
        fs::remove_file(sandbox.outside("bin").join(program)).unwrap();
        let run =
            Run::of(sandbox.command(&format!("local apply --engine {engine}")).env("PATH", sandbox.outside("bin")));
        run.exits(2).says(&format!("{program} is not on PATH")).says("install it: https://");
        assert!(!sandbox.path(".stackwright/local").exists());
    }
}

#[test]
fn bad_input_starts_no_cluster() {
    let sandbox = sandbox();
    sandbox.run("local apply --timeout soon").exits(2).says("such as 90s");
    sandbox.run("local apply --env opz").exits(2).says("ops");
    sandbox.run("local apply -c mian").exits(2).says("did you mean main?");
    sandbox.write("other.tf", module("other", "aws/cluster", NEW, &configuration(&[], &[])));
    sandbox.run("local apply").exits(2).says("give --cluster-name one of main, other");
    assert_eq!(sandbox.calls("kind"), []);
}

#[test]
fn diff_takes_no_kubeconfig_that_would_leave_the_cluster_to_chance() {
    let sandbox = sandbox();
    sandbox.run("diff --env ops --kubeconfig absent").exits(2).says("cannot read absent");
    sandbox.stand_in("kubectl", "exit 1");
    sandbox.write("empty", "");
    sandbox.run("diff --env ops --kubeconfig empty").exits(2).says("not a kubeconfig with a current context");
    assert_eq!(sandbox.calls("kubectl").len(), 1);
}
