//! Where manifests come from: a checkout of the catalog, and local modules.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::{CONFIG_MAP, field, objects};
use crate::support::rendering::{MANIFESTS, bundle, cluster, service, stack};
use crate::support::samples::{configuration, source};

#[test]
fn a_checkout_is_read_at_the_tag_with_links_resolved() {
    let project = stack(&[r#"variant = "edge""#], &[]);
    for (path, text) in bundle(MANIFESTS) {
        project.write(&format!("../catalog/src/_shared/{path}"), text);
    }
    fs::create_dir(project.outside("catalog/src/nginx")).unwrap();
    for name in ["default_variant.tf", "base", "edge"] {
        symlink(format!("../_shared/{name}"), project.outside("catalog/src/nginx").join(name)).unwrap();
    }
    for line in ["init -q", "add -A", "commit -qm state"] {
        project.tool(&format!("git -C ../catalog {line}"));
    }
    project.rendering("render --env ops --catalog ../catalog").exits(2).says("has no tag nginx-v1.9.5-kbst.0");
    project.tool("git -C ../catalog tag nginx-v1.9.5-kbst.0");
    project.write("../catalog/src/_shared/base/all.yaml", CONFIG_MAP);
    assert_eq!(objects(&project, "--catalog ../catalog"), objects(&project, ""));
}

#[test]
fn local_modules_render_without_a_catalog_and_the_overlay_merges_maps() {
    let keys = configuration(
        &[r#"resources = ["${path.module}/manifests/upstream.yaml"]"#, r#"common_annotations = { a = "1" }"#],
        &["common_annotations = { b = var.b }"],
    );
    let overlay = format!("source = \"{}\"", source("kustomization/overlay", "master"));
    let custom = "source = \"kbst.xyz/catalog/custom-manifests/kustomization\"\nversion = \"0.4.0\"";
    for (source, annotations) in [(&*overlay, json!({ "a": "1", "b": "2" })), (custom, json!({ "b": "2" }))] {
        let project = stack(&[], &[]);
        fs::remove_dir_all(project.outside("mirror")).unwrap();
        let call = "source = \"./modules/chart\"\nproviders = { kustomization = kustomization.two }\nb = 2";
        project.write("nginx.tf", format!("{}module \"feature\" {{\n{call}\n}}\n", cluster("two")));
        project
            .write("modules/chart/main.tf", format!("variable \"b\" {{}}\nmodule \"it\" {{\n{source}\n{keys}\n}}\n"));
        project.write("modules/chart/manifests/upstream.yaml", CONFIG_MAP);
        assert_eq!(field(&objects(&project, "-c two"), "ConfigMap", "/metadata/annotations"), annotations);
        assert!(objects(&project, "-c one").is_empty());
        let found = &project.rendering("render --env ops --json").ok().json()["services"][0];
        assert_eq!([&found["cluster"], &found["name"], &found["module"]], ["two", "chart", "feature"]);
    }
}

#[test]
fn objects_come_in_the_order_of_applying_and_a_shared_one_is_noted() {
    let project = stack(&[r#"additional_resources = ["extra.yaml"]"#], &[]);
    project.write("extra.yaml", CONFIG_MAP);
    let kinds: Vec<_> = objects(&project, "").iter().map(|object| object["kind"].clone()).collect();
    assert_eq!(kinds, ["Namespace", "ConfigMap", "Deployment"]);
    project.write("own.tf", service("one", "custom-manifests", &[r#"resources = ["extra.yaml"]"#], &[]));
    project.rendering("render --env ops").ok().says("both hold _/ConfigMap/web/extra");
}

#[test]
fn a_directory_reads_no_file_outside_itself_as_with_terraform() {
    let project = stack(&[r#"additional_resources = ["own"]"#], &[]);
    project.write("own/kustomization.yaml", "resources: [../extra.yaml]\n").write("extra.yaml", CONFIG_MAP);
    project
        .rendering("render --env ops")
        .exits(2)
        .says("is not in or below")
        .says("nginx.tf:1")
        .never_says("stackwright-");
}

#[test]
fn a_vendored_template_renders_offline_and_only_own_references_are_filled_in() {
    let project = stack(&[], &[]);
    fs::remove_dir_all(project.outside("mirror")).unwrap();
    let data = "{% if environment %}data: {a: '{{ environment }}', b: 'ref+echo://theirs'}{% endif %}\n";
    project.write("../t.yaml", format!("{CONFIG_MAP}{data}")).write("nginx.tf", "");
    project.run("catalog add extra --manifest ../t.yaml --template").ok();
    let block = project.read("one_feature_extra.tf");
    project.write("one_feature_extra.tf", block.replace("{}", r#"{ common_annotations = { c = "ref+echo://mine" } }"#));
    let objects = objects(&project, "--resolve-secrets");
    assert_eq!(field(&objects, "ConfigMap", "/data"), json!({ "a": "ops", "b": "ref+echo://theirs" }));
    assert_eq!(field(&objects, "ConfigMap", "/metadata/annotations/c"), "mine");
}
