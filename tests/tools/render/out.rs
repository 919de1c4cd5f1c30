//! `render --out`.

use super::CONFIG_MAP;
use crate::support::rendering::{cluster, service, stack};
use crate::support::tree;

const DEPLOYMENT: &str = "out/one/nginx/deployment.apps_web_web.yaml";
const EXTRA: &str = "out/one/nginx/configmap_web_extra.yaml";

#[test]
fn each_object_has_a_file_and_only_stale_ones_of_ours_are_deleted() {
    let project = stack(&[r#"additional_resources = ["extra.yaml"]"#], &[]);
    project.write("extra.yaml", CONFIG_MAP).write("two.tf", cluster("two") + &service("two", "nginx", &[], &[]));
    let before = project.tree();
    project.rendering("render --env ops --out out --dry-run").ok().says("+kind: Deployment");
    project.assert_tree(&before);
    project.rendering("render --env ops --out out").ok();
    assert_eq!(tree(&project.path("out")).len(), 5);
    project.write(DEPLOYMENT, project.read(DEPLOYMENT).replace('\n', "\r\n"));
    project.rendering("render --env ops --out out").ok().says("Nothing to change.");

    project.write("out/one/nginx/copy.yaml", project.read(EXTRA)).write("out/README.md", "mine");
    project.write("nginx.tf", service("one", "nginx", &[], &[]));
    let full = project.tree();
    assert_eq!(project.rendering("render --env ops --out out -c one").ok().stdout, format!("deleted  {EXTRA}\n"));
    project.run("undo").ok();
    project.assert_tree(&full);

    project.write("two.tf", "");
    project.rendering("render --env ops --out out").ok();
    assert!(!project.path("out/two").exists() && project.path("out/one/nginx/copy.yaml").exists());
}

#[test]
fn a_file_of_someone_else_is_not_overwritten() {
    let project = stack(&[], &[]);
    let before = project.write(DEPLOYMENT, "mine").tree();
    project.rendering("render --env ops --out out").exits(2).says("`render` did not write it");
    project.assert_tree(&before);
}

#[test]
fn awkward_names_stay_apart_and_inside_a_directory_beside_the_repository() {
    let project = stack(&[r#"resources = ["roles.yaml"]"#], &[]);
    let names = ["a:b", "a-b", "A-b", "../../x", &"n".repeat(253)];
    let roles = names.map(|name| format!("{{apiVersion: x/v1, kind: Role, metadata: {{name: '{name}'}}}}\n"));
    let before = project.write("roles.yaml", roles.join("---\n")).tree();
    project.rendering("render --env ops --out ../new/out").ok();
    project.rendering("render --env ops --out ../new/out").ok().says("Nothing to change.");
    project.assert_tree(&before);
    let written = tree(&project.outside("new/out/one/nginx"));
    assert_eq!(written.len(), names.len());
    assert!(written.keys().all(|name| *name == name.to_lowercase() && !name.contains([':', '/'])));
}
