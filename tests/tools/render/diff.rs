//! `diff` against a git revision.

use std::fs;
use std::os::unix::fs::symlink;

use super::CONFIG_MAP;
use crate::support::rendering::{MANIFESTS, bundle, cluster, service, stack, zip};

#[test]
fn an_update_shows_what_the_new_version_changes() {
    let project = stack(&[], &[]);
    project.write("../mirror/module-nginx-v1.10.1-kbst.0.zip", zip(&bundle(&MANIFESTS.replace("1.9.5", "1.10.1"))));
    project.commit().rendering("diff --env ops").ok().says("No changes.");
    project.run("catalog update nginx -r 1.10.1-kbst.0").ok();
    let (before, index) = (project.tree(), fs::read(project.path(".git/index")).unwrap());
    let run = project.rendering("diff --env ops").exits(1).says("modify apps/Deployment/web/web in one");
    run.says("- image: nginx:1.9.5 + image: nginx:1.10.1").says("0 to create, 1 to modify, 0 to delete.");
    project.assert_tree(&before);
    assert_eq!(fs::read(project.path(".git/index")).unwrap(), index);

    project.commit().rendering("diff --env ops").ok();
    assert_eq!(
        project.rendering("diff --env ops --base HEAD~ --json").exits(1).ids("objects"),
        ["apps/Deployment/web/web"]
    );
}

#[test]
fn deletions_that_take_more_with_them_come_first() {
    let project = stack(&[r#"additional_resources = ["more.yaml"]"#], &[]);
    let more =
        [("v1", "PersistentVolumeClaim"), ("apiextensions.k8s.io/v1", "CustomResourceDefinition"), ("v1", "ConfigMap")];
    let more = more.map(|(api, kind)| format!("{{apiVersion: {api}, kind: {kind}, metadata: {{name: a}}}}\n"));
    project.write("more.yaml", more.join("---\n")).commit().write("nginx.tf", "");
    project.rendering("diff --env ops").exits(1).says("delete _/Namespace/_/web in one, and everything in it");
    let deletions = project.rendering("diff --env ops --json").ids("deletions");
    let kinds: Vec<&str> = deletions.iter().map(|id| id.split('/').nth(1).unwrap()).collect();
    assert_eq!(kinds, ["CustomResourceDefinition", "Namespace", "PersistentVolumeClaim", "ConfigMap", "Deployment"]);
}

#[test]
fn noise_is_dropped_and_a_changed_secret_is_named_without_its_value() {
    let project = stack(&[r#"resources = ["own.yaml"]"#], &[]);
    let secret = |metadata: &str, rest: &str| {
        format!("{{apiVersion: v1, kind: Secret, metadata: {{name: a, {metadata}}}, {rest}}}")
    };
    project.write("own.yaml", secret("", "stringData: {a: hunter2, b: same}")).commit();
    let noise = "uid: x, labels: {chart: v2}, annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}";
    project.write("own.yaml", secret(noise, "data: {b: c2FtZQ==, a: aHVudGVyMg==}, status: {x: 1}"));
    project.rendering("diff --env ops --ignore chart").ok();
    project.rendering("diff --env ops").exits(1).says("+ chart: v2").never_says("hunter2");
    project.rendering("render --env ops").ok().never_says("hunter2");

    project.write("own.yaml", secret("", "stringData: {a: hunter3, b: same}"));
    let run = project.rendering("diff --env ops").exits(1).never_says("hunter").never_says("aHVudGVy");
    run.says("- a: (secret) before + a: (secret) after b: (secret) kind");
}

#[test]
fn a_stack_in_a_subdirectory_keeps_its_links_and_ignored_files() {
    let project = stack(&[], &[]);
    let lines =
        [r#"additional_resources = ["../../shared"]"#, r#"secret_generator = [{ name = "g", envs = ["a.env"] }]"#];
    project.write("infra/prod/nginx.tf", service("one", "nginx", &lines, &[])).write("infra/prod/a.env", "a=b\n");
    symlink("../../one.tf", project.path("infra/prod/one.tf")).unwrap();
    project.write("shared/kustomization.yaml", "resources: [a.yaml]\n").write("shared/a.yaml", CONFIG_MAP);
    project.write(".gitignore", "*.env\n").commit().rendering("diff -p infra/prod --env ops").ok();
    project.write("shared/a.yaml", format!("{CONFIG_MAP}data: {{a: b}}\n"));
    assert_eq!(
        project.rendering("diff -p infra/prod --env ops --json").exits(1).ids("objects"),
        ["_/ConfigMap/web/extra"]
    );
}

#[test]
fn a_cluster_an_environment_or_a_stack_may_be_on_one_side_only() {
    let project = stack(&[], &[]);
    let two = cluster("two") + &service("two", "nginx", &[], &[]);
    project.commit().write("two.tf", &two);
    project.rendering("diff --env ops -c one").ok();
    project.rendering("diff --env ops -c two").exits(1).says("2 to create");
    project.rendering("diff --env ops -c three").exits(2).says("no cluster is called");
    project.rendering("diff --env loc").exits(2).says("no environment is called");
    project.commit().write("two.tf", two.replace("ops = {}", "ops = {}\nloc = {}"));
    project.rendering("diff --env loc -c two").exits(1).says("2 to create");
    project.write("two.tf", "").rendering("diff --env ops -c two").exits(1).says("2 to delete");
    project.write("sub/two.tf", &two).rendering("diff --env ops -p sub").exits(1).says("2 to create");
}

#[test]
fn objects_that_pass_to_another_module_are_deleted_and_created_unless_it_is_moved() {
    let project = stack(&[], &[]);
    project.commit().write("nginx.tf", project.read("nginx.tf").replace("one_service_nginx", "ingress"));
    let run = project.rendering("diff --env ops").exits(1).says("pass from one_service_nginx to ingress");
    run.says("delete _/Namespace/_/web in one, and everything in it").says("2 to create, 0 to modify, 2 to delete.");

    let moved = |from: &str, to: &str| format!("moved {{\nfrom = module.{from}\nto = module.{to}\n}}\n");
    project.write("moved.tf", moved("one_service_nginx", "between") + &moved("between", "ingress"));
    project.rendering("diff --env ops").ok().never_says("pass from");
}
