//! Where files go, and what `--merge` keeps.

use std::os::unix::fs::{PermissionsExt as _, symlink};

use serde_json::json;

use super::*;

const FOREIGN: &str = "\
kind: Config
current-context: work
x-team: {on: 'yes'}
clusters: [{name: work, cluster: {server: 'https://work.invalid'}, x-note: 1}]
users: [{name: '0123', user: {token: '0644'}}]
contexts: [{name: work, context: {cluster: work, user: '0123'}}]
";

fn mode(path: impl AsRef<Path>) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn merging_keeps_foreign_entries_unknown_keys_the_current_context_and_a_link() {
    let project = eks();
    let (link, real) = (project.outside("home/.kube/config"), project.outside("home/real"));
    project.write("../home/real", FOREIGN);
    fs::create_dir(project.outside("home/.kube")).unwrap();
    symlink("../real", &link).unwrap();
    let before = read(&real);

    let stored = stored(&mut kubeconfig(&project, "--env ops --merge"));
    let mut after = read(&real);
    for key in ["clusters", "users", "contexts"] {
        assert_eq!(after[key].as_array_mut().unwrap().pop().unwrap()["name"], stored["context"]);
    }
    assert_eq!(after, before);
    assert!(link.is_symlink());
    assert_eq!([mode(&real), mode(path(&stored)), mode(link.with_file_name("stackwright"))], [0o600, 0o600, 0o700]);
    assert_eq!(tree(&project.outside("home/.kube")).len(), 2);
}

#[test]
fn a_rerun_renews_its_own_entry_and_keeps_the_namespace() {
    let project = eks();
    let config = project.outside("home/.kube/config");
    run(&mut kubeconfig(&project, "--env ops --merge")).ok();
    run(&mut kubeconfig(&project, "--env ops --merge")).ok().says("Up to date");
    let mut expected = read(&config);
    expected["contexts"][0]["context"]["namespace"] = "shop".into();
    fs::write(&config, expected.to_string()).unwrap();

    run(kubeconfig(&project, "--env ops --merge").env("TOKEN", "renewed")).ok();
    expected["users"][0]["user"]["token"] = "renewed".into();
    assert_eq!(read(&config), expected);
}

#[test]
fn a_foreign_entry_or_file_of_the_same_name_is_never_replaced() {
    let project = eks();
    let planned = stored(&mut kubeconfig(&project, "--env ops --dry-run"));
    project.write("../home/.kube/config", json!({ "users": [{ "name": planned["context"], "user": {} }] }).to_string());
    refuses(&project, &mut kubeconfig(&project, "--env ops --merge"), "that stackwright did not write");
    project.write(path(&planned), FOREIGN);
    refuses(&project, &mut kubeconfig(&project, "--env ops"), "exists, and stackwright did not write it");
}

#[test]
fn of_the_files_in_kubeconfig_the_holder_or_the_first_that_exists_is_written() {
    let project = eks();
    project.write("../a", FOREIGN).write("../b", FOREIGN);
    let merged_into =
        |list| stored(kubeconfig(&project, "--env ops --merge").env("KUBECONFIG", list))["merged_into"].take();
    assert_eq!(merged_into("../none::../b:../a"), "../b");
    assert_eq!(merged_into("../a:../b"), "../b");
    assert_eq!(project.read("../a"), FOREIGN);
    assert!(!project.outside("none").exists() && !project.outside("home/.kube/config").exists());
}

#[test]
fn a_broken_or_locked_config_stops_everything() {
    let project = eks();
    project.write("../home/.kube/config", format!("token: [{TOKEN}"));
    refuses(&project, &mut kubeconfig(&project, "--env ops --merge"), "is not valid YAML");
    project.write("../home/.kube/config", FOREIGN).write("../home/.kube/config.lock", "");
    refuses(&project, &mut kubeconfig(&project, "--env ops --merge"), "another program is editing");
}

#[test]
fn nothing_is_written_into_the_repository_or_its_work_tree() {
    let project = eks();
    project.write("stack/main.tf", project.read("main.tf")).commit();
    symlink(project.path("new"), project.outside("link")).unwrap();
    for out in ["stack", "new/deep", "../link", "../project"] {
        refuses(
            &project,
            &mut kubeconfig(&project, &format!("-p stack --env ops --out {out}")),
            "inside the repository",
        );
    }
    let merge = "-p stack --env ops --merge";
    refuses(&project, kubeconfig(&project, merge).env("KUBECONFIG", "config"), "inside the repository");
    run(&mut kubeconfig(&project, "-p stack --env ops --out ../elsewhere")).ok();
    assert_eq!(tree(&project.outside("elsewhere")).len(), 1);
}

#[test]
fn a_dry_run_tells_what_a_run_does_and_writes_nothing() {
    let project = eks();
    let planned = run(&mut kubeconfig(&project, "--env ops --merge --json --dry-run")).ok().json();
    assert!(!project.outside("home/.kube").exists());
    assert_eq!(planned["changes"].as_array().unwrap().len(), 2);
    assert_eq!(run(&mut kubeconfig(&project, "--env ops --merge --json")).ok().json(), planned);
}
