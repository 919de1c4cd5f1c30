//! Each attribute gives what kustomize builds from the matching field, written by hand in the root.

use serde_json::Value;
use stackwright::syntax::yaml;

use super::{CONFIG_MAP, field, objects};
use crate::support::rendering::{MANIFESTS, bundle, stack};

const FILES: [(&str, &str); 11] = [
    ("own/extra.yaml", CONFIG_MAP),
    ("own/dir/kustomization.yaml", "resources: [../sibling]\n"),
    ("own/sibling/kustomization.yaml", "configMapGenerator: [{name: sibling}]\n"),
    ("own/part/kustomization.yaml", "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nnameSuffix: -x\n"),
    ("own/generator.yaml", "apiVersion: builtin\nkind: ConfigMapGenerator\nmetadata: {name: made}\nliterals: [a=b]\n"),
    ("own/transformer.yaml", TRANSFORMER),
    (
        "own/patch.yaml",
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web, namespace: web}\nspec: {paused: true}\n",
    ),
    ("own/a.env", "A=1\n"),
    ("own/a.txt", "text\n"),
    ("own/bee.yaml", "apiVersion: example.com/v1\nkind: Bee\nmetadata: {name: bee}\nspec: {}\n"),
    ("own/crd.json", CRD),
];

const TRANSFORMER: &str = "{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: t}, prefix: t-, fieldSpecs: [{path: metadata/name}]}";

const CRD: &str = r#"{"example.com/v1.Bee": {"Schema": {"properties": {"apiVersion": {"type": "string"},
  "kind": {"type": "string"}, "metadata": {"type": "object"}, "spec": {"x-kubernetes-annotation": ""}}}}}"#;

#[track_caller]
fn assert_same(attributes: &str, fields: &str) {
    let project = stack(&[attributes], &[]);
    for (path, text) in FILES {
        project.write(path, text);
    }
    let before = project.tree();
    let mut ours = objects(&project, "--resolve-secrets");
    project.assert_tree(&before);

    for (path, text) in bundle(MANIFESTS) {
        project.write(&format!("bundle/{path}"), text);
    }
    let resources = if fields.contains("resources:") { "" } else { "resources: [bundle/base]\n" };
    project.write("kustomization.yaml", format!("{resources}{fields}"));
    let mut theirs = yaml::parse("stdout", &project.tool("kustomize build .").stdout).unwrap();
    ours.sort_by_key(Value::to_string);
    theirs.sort_by_key(Value::to_string);
    assert_eq!(ours, theirs, "{attributes}");
    assert_ne!(ours, yaml::parse("base", MANIFESTS).unwrap().into_iter().rev().collect::<Vec<_>>(), "no effect");
}

#[test]
fn variant_and_resources_choose_the_objects() {
    assert_same(r#"variant = "edge""#, "resources: [bundle/edge]");
    assert_same(r#"resources = ["own/extra.yaml"], additional_resources = ["own/dir"]"#, "resources: [own/extra.yaml]");
    assert_same(
        r#"additional_resources = ["${path.root}/own/extra.yaml", "own/dir"]"#,
        "resources: [bundle/base, own/extra.yaml, own/dir]",
    );
}

#[test]
fn names_labels_and_annotations_are_set() {
    assert_same(r#"namespace = "shop-${terraform.workspace}""#, "namespace: shop-ops");
    assert_same(r#"name_prefix = "a-", name_suffix = "-z", namespace = """#, "namePrefix: a-\nnameSuffix: -z");
    assert_same(r#"common_labels = { team_name = "no", tier = 1 }"#, "commonLabels: {team_name: 'no', tier: '1'}");
    assert_same(
        r#"common_annotations = { "a/b" = true, c = "é: #\n" }"#,
        "commonAnnotations: {a/b: 'true', c: \"é: #\\n\"}",
    );
}

#[test]
fn components_generators_transformers_and_crds_are_read() {
    assert_same(r#"components = ["own/part"]"#, "components: [own/part]");
    assert_same(r#"generators = ["own/generator.yaml"]"#, "generators: [own/generator.yaml]");
    assert_same(r#"transformers = ["own/transformer.yaml"]"#, "transformers: [own/transformer.yaml]");
    assert_same(&format!("transformers = [\"{TRANSFORMER}\\n\"]"), "transformers: [own/transformer.yaml]");
    assert_same(
        r#"resources = ["own/bee.yaml"], crds = ["own/crd.json"], common_annotations = { a = "b" }"#,
        "resources: [own/bee.yaml]\ncrds: [own/crd.json]\ncommonAnnotations: {a: b}",
    );
}

#[test]
fn images_replicas_and_vars_are_replaced() {
    assert_same(
        r#"images = [{ name = "nginx", new_name = "mirror/nginx", new_tag = 2, digest = "sha256:ab" }]"#,
        "images: [{name: nginx, newName: mirror/nginx, newTag: '2', digest: 'sha256:ab'}]",
    );
    assert_same(r#"replicas = [{ name = "web", count = "3" }]"#, "replicas: [{name: web, count: 3}]");
    for group in [r#"api_version = "apps/v1""#, r#"group = "apps", version = "v1""#] {
        let reference = format!(r#"{{ {group}, kind = "Deployment", name = "web", namespace = "web" }}"#);
        assert_same(
            &format!(
                r#"vars = [{{ name = "HOME_OF_WEB", obj_ref = {reference}, field_ref = {{ field_path = "kind" }} }}]"#
            ),
            "vars: [{name: HOME_OF_WEB, fieldref: {fieldPath: kind},\n  \
             objref: {apiVersion: apps/v1, kind: Deployment, name: web, namespace: web}}]",
        );
    }
}

#[test]
fn patches_reach_their_targets_and_no_others() {
    assert_same(r#"patches = [{ path = "own/patch.yaml" }]"#, "patches: [{path: own/patch.yaml}]");
    assert_same(r#"patches = [{ patch = file("own/patch.yaml") }]"#, "patches: [{path: own/patch.yaml}]");
    let patch = |name: &str, target: &str| {
        format!(r#"{{ patch = jsonencode([{{ op = "add", path = "/{name}", value = 1 }}]), target = {{ {target} }} }}"#)
    };
    let keys = ["group", "version", "kind", "name", "namespace", "label_selector", "annotation_selector"];
    let misses = keys.map(|key| patch(key, &format!("{key} = \"other\""))).join(", ");
    assert_same(
        &format!("patches = [{misses}, {}]", patch("hit", r#"group = "apps", version = "v1", name = "web""#)),
        "patches: [{patch: '- {op: add, path: /hit, value: 1}', target: {kind: Deployment}}]",
    );
}

#[test]
fn generators_take_every_source_and_option() {
    let ours = r#"name = "g", namespace = "web", behavior = "create", envs = ["own/a.env"], literals = ["b=2"],
        files = ["own/a.txt", "key=own/a.txt"], options = { labels = { l = "1" }, annotations = { a = "2" } }"#;
    let theirs = "name: g, namespace: web, behavior: create, envs: [own/a.env], literals: [b=2], \
                  files: [own/a.txt, key=own/a.txt], options: {labels: {l: '1'}, annotations: {a: '2'}}";
    assert_same(&format!("config_map_generator = [{{ {ours} }}]"), &format!("configMapGenerator: [{{{theirs}}}]"));
    assert_same(
        &format!("secret_generator = [{{ {ours}, type = \"example.com/t\" }}]"),
        &format!("secretGenerator: [{{{theirs}, type: example.com/t}}]"),
    );
    assert_same(
        r#"additional_resources = ["own/dir"]
        config_map_generator = [{ name = "sibling", behavior = "merge", options = { disable_name_suffix_hash = true } }]"#,
        "resources: [bundle/base, own/dir]\n\
         configMapGenerator: [{name: sibling, behavior: merge, options: {disableNameSuffixHash: true}}]",
    );
    assert_same(
        r#"config_map_generator = [{ name = "g" }]
        generator_options = { labels = { l = "1" }, annotations = { a = "2" }, disable_name_suffix_hash = true }"#,
        "configMapGenerator: [{name: g}]\n\
         generatorOptions: {labels: {l: '1'}, annotations: {a: '2'}, disableNameSuffixHash: true}",
    );
}

#[test]
fn an_environment_replaces_a_whole_value_and_other_keys_are_dropped() {
    let apps =
        [r#"common_annotations = { a = "1" }"#, r#"name_prefix = "p-""#, "labels = [module.one.current_metadata]"];
    let project = stack(&apps, &[r#"common_annotations = { b = "2" }"#, "name_prefix = null"]);
    let metadata = field(&objects(&project, ""), "Deployment", "/metadata");
    assert_eq!(metadata, serde_json::json!({ "annotations": { "b": "2" }, "name": "p-web", "namespace": "web" }));
    assert_eq!(project.rendering("render --env ops --json").ok().ids("notes"), ["dropped-attribute"]);
}
