//! Charts through Helm itself, and the vendored module through OpenTofu.

use crate::support::Project;
use crate::support::samples::{NEW, configuration, module};

const UPSTREAM: &str = "modules/web/manifests/upstream.yaml";
const ADD: &str = "catalog add web --helm chart";

fn object(kind: &str, name: &str, rest: &str) -> String {
    format!("---\napiVersion: v1\nkind: {kind}\nmetadata:\n  name: {name}\n{rest}\n")
}

/// A cluster on Kubernetes 1.31, and a chart whose one template is `template`.
fn project(template: &str) -> Project {
    let provider =
        "provider \"kustomization\" {\n  alias          = \"a\"\n  kubeconfig_raw = module.a.kubeconfig\n}\n";
    let cluster = module("a", "aws/cluster", NEW, &configuration(&["cluster_version = \"1.31\""], &[])) + provider;
    let chart = "apiVersion: v2\nname: web\nversion: 1.0.0\n";
    Project::with([("a.tf", &*cluster), ("chart/Chart.yaml", chart), ("chart/templates/all.yaml", template)])
}

#[test]
fn a_chart_comes_with_its_crds_its_namespace_and_only_its_install_hooks() {
    let hook = |name, phases| object("Pod", name, &format!("  annotations: {{helm.sh/hook: '{phases}'}}"));
    let settings = object("ConfigMap", "settings", "data: {for: '{{ .Capabilities.KubeVersion }} {{ .Values.size }}'}");
    let project = project(
        &[settings, hook("migrate", "pre-delete, post-upgrade"), hook("wipe", "pre-delete"), hook("probe", "test")]
            .concat(),
    );
    project.write(
        "chart/crds/a.yaml",
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: as.a.io\n",
    );
    project.write("mine.yaml", "size: big # why\n");

    let run = project.run(&format!("{ADD} --values mine.yaml --json")).ok().says("Pod/migrate").says("Pod/wipe");

    assert_eq!(run.ids("notes"), ["hooks-kept", "hooks-dropped"]);
    let text = project.read(UPSTREAM);
    let names: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("  name: ")).collect();
    assert_eq!(names, ["web", "as.a.io", "settings", "migrate"]);
    assert_eq!(text.matches("  namespace: web\n").count(), 2);
    assert!(text.contains("data: {for: 'v1.31.0 big'}"), "{text}");
    assert_eq!(project.read("modules/web/values.yaml"), "size: big # why\n");
}

#[test]
fn update_takes_a_new_version_and_edited_values() {
    let project = project(&object("ConfigMap", "settings", "data: {for: '{{ .Chart.Version }} {{ .Values.size }}'}"));
    project.refuses(&format!("{ADD} -r 2.0.0"), "is version 1.0.0, not 2.0.0");
    project.run(&format!("{ADD} -n kube-system")).ok();
    project.write("chart/Chart.yaml", project.read("chart/Chart.yaml").replace("1.0.0", "1.1.0"));

    project.write("modules/web/values.yaml", "size: small").run("catalog update").ok().says("web 1.0.0 1.1.0");

    assert!(project.read(UPSTREAM).contains("'1.1.0 small'") && !project.read(UPSTREAM).contains("kind: Namespace"));
    project.refuses("catalog remove web", "values.yaml");
}

#[test]
fn a_generated_password_needs_consent_and_is_not_rotated_for_nothing() {
    let project = project(&object("Secret", "db", "stringData: {a: 'generated{{ randAlphaNum 20 }}'}"));
    project.refuses(ADD, "--allow-secrets");
    project.run(&format!("{ADD} --allow-secrets --dry-run")).ok().never_says("'generated");

    project.run(&format!("{ADD} --allow-secrets")).ok().says("renders differently each time");

    let before = project.tree();
    project.run("catalog update").ok().says("Nothing to change.");
    project.assert_tree(&before);
}

#[test]
fn helms_complaints_do_not_repeat_values() {
    let project = project("{{ fail (print \"refusing \" .Values.a) }}");
    project.write("mine.yaml", "a: hunter2").refuses(&format!("{ADD} --values mine.yaml"), "refusing (secret)");
}

#[test]
fn the_module_is_formatted_and_passes_each_environment_its_resources() {
    let project = project(&object("ConfigMap", "settings", ""));
    project.run(ADD).ok();
    project.run("catalog add each --template --manifest chart/templates/all.yaml").ok();
    project.tool("tofu fmt -check -diff -recursive modules a_feature_web.tf a_feature_each.tf");

    // The catalog's module gives way to one that shows what it is passed.
    let main =
        project.read("modules/web/main.tf").replace("kbst.xyz/catalog/custom-manifests/kustomization", "./shown");
    let main = main.replace("version = \"0.4.0\"", "") + "output \"all\" { value = module.manifests.all }\n";
    let shown = r#"variable "configuration_base_key" {}
variable "configuration" { type = map(object({ resources = optional(list(string)), namespace = optional(string) })) }
output "all" { value = var.configuration[terraform.workspace] }"#;
    let variables = project.read("modules/web/variables.tf");
    let alone = Project::with([("main.tf", &*main), ("variables.tf", &variables), ("shown/main.tf", shown)]);
    alone.tool("tofu init");
    for (configuration, resources) in [
        ("{apps = {}, default = {namespace = \"x\"}}", r#"["./manifests/upstream.yaml"]"#),
        ("{apps = {additional_resources = [\"a\"]}, default = {}}", r#"["./manifests/upstream.yaml","a"]"#),
        (
            "{apps = {additional_resources = [\"a\"]}, default = {additional_resources = []}}",
            r#"["./manifests/upstream.yaml"]"#,
        ),
        ("{apps = {resources = [\"a\", \"b\"]}, default = {resources = null}}", r#"["a","b"]"#),
    ] {
        alone.write("terraform.tfvars", format!("configuration = {configuration}\n")).tool("tofu apply -auto-approve");
        assert_eq!(alone.tool("tofu output -json all").json()["resources"].to_string(), resources);
    }
}

#[test]
fn the_manuals_patches_reach_the_objects_in_either_form() {
    let manual = include_str!("../../docs/vendoring.md");
    let examples =
        |language: &str| Vec::from_iter(manual.split("```").filter_map(|block| block.strip_prefix(language)));
    let (hcl, certificate) = (examples("hcl"), examples("yaml")[0]);
    let upstream = object("ServiceAccount", "web", "") + &object("Secret", "web-tls", "");
    let arn = hcl[0].replace("aws_iam_role.web.arn", "\"arn:aws:iam::1:role/web\"");
    let tls = format!("configuration = {{{}ops = {{}}\n}}\n", hcl[1]);

    for upgrade in [None, Some("upgrade --to next --pins-only")] {
        let project = project(&upstream);
        if let Some(line) = upgrade {
            project.run(line).ok();
        }
        project.write("manifests/web-certificate.yaml", certificate).run(ADD).ok();
        let block = project.read("a_feature_web.tf");
        let start = block.split_once("configuration").unwrap().0;
        let render = |configuration| {
            project.write("a_feature_web.tf", format!("{start}{configuration}}}\n")).run("render --env ops").ok()
        };

        render(&arn).says("role-arn: arn:aws:iam::1:role/web").says("kind: Secret");
        render(&tls).says("secretName: web-tls").says("kind: ServiceAccount").never_says("kind: Secret");
    }
}
