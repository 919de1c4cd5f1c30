use crate::support::Project;
use crate::support::samples::{NEW, OLD, configuration, module, source};

const CLUSTER: &str = "eks_shop_eu-west-1_cluster.tf";
const SERVICE: &str = "eks_shop_eu-west-1_service_nginx.tf";
const NEXT: &str = "e70912c9678842452798826a9ae7d97bc7bb1f30";

fn scaffolded() -> Project {
    let project = Project::new();
    project
        .run("new eks . --base-domain example.com --name-prefix shop --region eu-west-1 --service nginx --no-git")
        .ok();
    project
}

fn replace(project: &Project, path: &str, old: &str, new: &str) {
    let text = project.read(path);
    assert!(text.contains(old), "no {old:?} in {text}");
    project.write(path, text.replacen(old, new, 1));
}

/// Each finding as `id file`.
fn findings(project: &Project) -> Vec<String> {
    let before = project.tree();
    let run = project.run("check --json");
    project.assert_tree(&before);
    let found: Vec<String> = run.json()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{} {}", it["id"].as_str().unwrap(), it["file"].as_str().unwrap()))
        .collect();
    run.exits(i32::from(!found.is_empty()));
    found
}

#[test]
fn is_silent_on_every_starter() {
    for (starter, answers) in [
        ("eks", "--region eu-west-1"),
        ("gke", "--region europe-west1 --project-id my-project"),
        ("aks", "--region westeurope --resource-group group"),
        (
            "multi-cloud",
            "--project-id my-project --resource-group group --set eks_region=eu-west-1 --set gke_region=europe-west1 --set aks_region=westeurope",
        ),
        ("kind", ""),
    ] {
        for (release, ci) in [(OLD, "gitlab"), (NEW, "github"), ("next", "github")]
            .into_iter()
            .filter(|it| (starter, it.0) != ("kind", "next"))
        {
            let project = Project::new();
            let flags = format!(
                "--base-domain example.com --name-prefix shop --release {release} --ci {ci} --service nginx --no-git"
            );
            project.run(&format!("new {starter} . {answers} {flags}")).ok();
            let run = project.run("check").ok();
            assert_eq!(run.stdout + &run.stderr, "", "{starter} {release}");
        }
    }
}

#[test]
fn finds_each_planted_fault_and_nothing_else() {
    let faults = [
        (
            "unknown-key",
            CLUSTER,
            "name_prefix ",
            "cluster_versoin = \"1.30\"\nname_prefix ",
            "did you mean cluster_version?",
        ),
        ("unknown-key", SERVICE, "apps = {}", "apps = { labels = {} }", "did you mean common_labels?"),
        ("missing-key", CLUSTER, "= \"shop\"", "= \"\"", "name_prefix, which is empty in apps, ops"),
        ("missing-key", CLUSTER, "cluster_max_size", "# cluster_max_size", "cluster_max_size, which is not set"),
        ("missing-environment", SERVICE, "ops  = {}", "", "has no environment ops"),
        ("image-mismatch", "Dockerfile", NEW, OLD, "the image is at v0.18.1-beta.0"),
        ("image-mismatch", "Dockerfile", "-eks", "-gke", "end the tag in -eks"),
        ("branch-pin", CLUSTER, NEW, "master", "pinned to master"),
        ("branch-pin", "Dockerfile", NEW, "latest", "pinned to latest-eks"),
        (
            "branch-pin",
            ".github/workflows/deploy.yml",
            "\njobs:",
            "\nx:\n  - uses: acme/setup@main\njobs:",
            "follows the branch main",
        ),
        (
            "prerelease-pin",
            ".github/workflows/deploy.yml",
            "\njobs:",
            "\nx:\n  TOOL: v0.12.0-alpha4\njobs:",
            "v0.12.0-alpha4",
        ),
        ("prerelease-pin", SERVICE, "1.10.1-kbst.0", "9.0.0-rc1-kbst.0", "pre-release 9.0.0-rc1-kbst.0"),
        ("incompatible-service", SERVICE, "1.10.1-kbst.0", "1.1.3-kbst.1", "runs on Terraform 1.5.7"),
        ("incompatible-service", SERVICE, "1.10.1-kbst.0", "0.30.0-kbst.0", "not a release that Terraform can load"),
        ("service-depends-on", SERVICE, "  source ", "  depends_on = [module.other]\n  source ", "depends_on"),
        ("secret-reference", SERVICE, "apps = {}", "apps = { namespace = \"ref+vault://a/b#/c\" }", "as text"),
        (
            "missing-provider",
            SERVICE,
            "kustomization.eks_shop_eu-west-1",
            "kustomization.eks_shop_eu-west-2",
            "did you mean kustomization.eks_shop_eu-west-1?",
        ),
    ];
    for (id, path, old, new, said) in faults {
        let project = scaffolded();
        replace(&project, path, old, new);

        assert_eq!(findings(&project), [format!("{id} {path}")], "{new}");
        project.run("check").exits(1).says(&format!("warning[{id}]")).says(said).says("help:");
    }
}

#[test]
fn shows_the_line_and_the_fix() {
    let project = Project::with([(
        "a.tf",
        module(
            "p",
            "azurerm/cluster/node-pool",
            NEW,
            &configuration(&["node_pool_name = \"p\"", "vm_sise = \"big\""], &[]),
        ),
    )]);

    assert_eq!(
        project.run("check").exits(1).stdout,
        "warning[unknown-key]: p ignores the key vm_sise\n --> a.tf:7:7\n  |\n7 |       vm_sise = \"big\"\n  |       ^^^^^^^\n  |\n  = help: did you mean vm_size?\n\n1 finding\n"
    );
}

#[test]
fn tells_a_retired_key_from_one_that_comes_later() {
    for (release, key, id, said) in [
        (NEW, "taint", "retired-key", "did you mean taints?"),
        (OLD, "taints", "unknown-key", "a later release reads it"),
    ] {
        let keys = configuration(&["name = \"p\"", &format!("{key} = []")], &[]);
        let project = Project::with([("a.tf", module("p", "google/cluster/node-pool", release, &keys))]);

        assert_eq!(findings(&project), [format!("{id} a.tf")]);
        project.run("check").says(said);
    }
}

#[test]
fn follows_the_typed_keys_at_next() {
    let project = scaffolded();
    project.run("upgrade --to next --pins-only").ok();
    assert!(project.read(CLUSTER).contains(NEXT));

    project
        .run("check")
        .exits(1)
        .says("write it as default_node_pool.min_size")
        .says("needs default_node_pool.max_size");

    replace(&project, CLUSTER, "name_prefix ", "default_node_pool = { min_sise = 1 }\nname_prefix ");
    project.run("check").says("did you mean min_size?");
}

#[test]
fn finds_mixed_releases_only_within_one_stack() {
    let metadata =
        |name, release| format!("module \"{name}\" {{\n  source = \"{}\"\n}}\n", source("common/metadata", release));

    let together = Project::with([("a.tf", metadata("a", OLD)), ("b.tf", metadata("b", NEW))]);
    let apart = Project::with([("a/main.tf", metadata("a", OLD)), ("b/main.tf", metadata("b", NEW))]);

    assert_eq!(findings(&together), ["mixed-releases a.tf"]);
    assert_eq!(findings(&apart), [""; 0]);
}

#[test]
fn finds_two_clusters_with_one_name() {
    let project = scaffolded();
    project.write("twin.tf", project.read(CLUSTER));
    assert_eq!(findings(&project), ["duplicate-cluster twin.tf"]);

    replace(&project, "twin.tf", "module \"eks_shop_eu-west-1\"", "module \"twin\"");
    project.run("check").exits(1).says("in apps, twin gets the same name as eks_shop_eu-west-1");

    project.write("other.tf", "provider \"aws\" {\n  alias  = \"other\"\n  region = \"us-east-1\"\n}\n");
    replace(&project, "twin.tf", "aws.eks_shop_eu-west-1", "aws.other");
    assert_eq!(findings(&project), [""; 0]);
}

#[test]
fn finds_a_secret_reference_in_a_manifest_without_showing_secrets() {
    let project = scaffolded();
    let generator = "secret_generator = [{ name = \"s\", literals = [\"a=hunter2\", \"b=ref+file://b\"] }]";
    replace(
        &project,
        SERVICE,
        "apps = {}",
        &format!("apps = {{\n{generator}\nadditional_resources = [\"${{path.root}}/extra\"]\n}}"),
    );
    project.write("extra/secret.yaml", "stringData: {a: hunter2, b: ref+file://b}\n");
    project.write("unused/secret.yaml", "b: ref+file://b\n");

    assert_eq!(
        findings(&project),
        [format!("secret-reference {SERVICE}"), "secret-reference extra/secret.yaml".to_owned()]
    );
    project.run("check").never_says("hunter2");
}

#[test]
fn a_value_that_cannot_be_known_is_no_finding() {
    let project = scaffolded();
    replace(&project, CLUSTER, "= \"shop\"", "= data.external.name.result");
    replace(&project, SERVICE, "apps = {}", "apps = module.shared.values");

    assert_eq!(findings(&project), [""; 0]);
}

#[test]
fn a_finding_can_be_switched_off() {
    let project = scaffolded();
    replace(&project, CLUSTER, NEW, "master");
    let settings = project.read("stackwright.toml");

    project.write(
        "stackwright.toml",
        format!("\u{feff}{settings}\n[check]\nignore = [\"branch-pin\"]").replace('\n', "\r\n"),
    );
    project.run("check").ok();

    project.write("stackwright.toml", format!("{settings}\n[check]\nignore = [\"branch-pins\"]\n"));
    project.refuses("check", "did you mean branch-pin?");

    project.write("stackwright.toml", "format = 2\nfuture = true\n");
    project.refuses("check", "install a newer stackwright");
}

#[test]
fn refuses_a_path_with_nothing_to_check() {
    Project::with([("main.tf", "locals {}\n")]).refuses("check", "holds no Kubestack module");
}

#[test]
fn aks_node_counts_are_required_at_next_while_autoscaling_is_on() {
    let project = Project::new();
    let flags = "--base-domain example.com --name-prefix shop --region eastus --resource-group group";
    project.run(&format!("new aks . {flags} --release next --no-git")).ok();
    project.run("add node-pool aks aks_shop_eastus extra").ok();

    for path in ["aks_shop_eastus_cluster.tf", "aks_shop_eastus_node_pool_extra.tf"] {
        let whole = project.read(path);
        for (switch, is_found) in [("null", true), ("true", true), ("false", false), ("data.a.b.c", false)] {
            project.write(path, &whole);
            replace(&project, path, "min_count", &format!("enable_auto_scaling = {switch}\n# min_count"));

            assert_eq!(findings(&project), Vec::from_iter(is_found.then(|| format!("missing-key {path}"))), "{switch}");
        }
    }
}
