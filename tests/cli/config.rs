//! `config`.

use serde_json::{Value, json};

use crate::support::Project;
use crate::support::example::project;
use crate::support::samples::{OLD, configuration, module};

/// A cluster called `main` with this expression as its configuration, beside `files`.
fn cluster(configuration: &str, files: &[(&str, &str)]) -> Project {
    let main = module("main", "aws/cluster", OLD, &format!("configuration = {configuration}"));
    project(&[&[("main.tf", &*main)], files].concat())
}

fn environments(project: &Project) -> Value {
    project.run("config main --json").ok().json()["environments"].take()
}

fn four_environments() -> Project {
    let configuration = r#"{
  apps = {
    base_domain = var.base_domain
    name        = "shop-${terraform.workspace}"
    zones       = "eu-west-1a,eu-west-1b,eu-west-1c,eu-west-1d"
    min_size    = 3
    vpc         = data.aws_vpc.main.id
  }
  stage = { min_size = 2 }
  ops   = { min_size = 1, spot = true }
  loc   = {}
}"#;
    let variables = ("variables.tf", "variable \"base_domain\" {}\n");
    cluster(configuration, &[variables, ("config.auto.tfvars", "base_domain = \"example.com\"\n")])
}

#[test]
fn shows_environments_side_by_side_without_repeating_the_base() {
    let expected = r#"main (main.tf:1)

KEY          apps                          stage           ops           loc           LINE
base_domain  "example.com"                 ^               ^             ^             config.auto.tfvars:1
name         "shop-apps"                   ^ "shop-stage"  ^ "shop-ops"  ^ "shop-loc"  7
zones        "eu-west-1a,eu-west-1b,eu-w…  ^               ^             ^             8
min_size     3                             2               1             ^             9, 12, 13
vpc          ? data.aws_vpc.main.id        ^               ^             ^             10
spot         -                             -               true          -             13

^ inherited from apps   ? known only to Terraform   … whole with --env or --json
"#;
    assert_eq!(four_environments().run("config main").ok().stdout, expected);
}

#[test]
fn one_environment_shows_every_value_whole() {
    let expected = r#"main (main.tf:1)

KEY          stage                                            LINE
base_domain  ^ "example.com"                                  config.auto.tfvars:1
name         ^ "shop-stage"                                   7
zones        ^ "eu-west-1a,eu-west-1b,eu-west-1c,eu-west-1d"  8
min_size     2                                                12
vpc          ^ ? data.aws_vpc.main.id                         10

^ inherited from apps   ? known only to Terraform
"#;
    assert_eq!(four_environments().run("config main --env stage").ok().stdout, expected);
}

#[test]
fn json_has_whole_values_and_their_sources() {
    let result = four_environments().run("config main --json").ok().json();
    let ops = json!({
        "base_domain": "example.com",
        "name": "shop-ops",
        "zones": "eu-west-1a,eu-west-1b,eu-west-1c,eu-west-1d",
        "min_size": 1,
        "vpc": "${data.aws_vpc.main.id}",
        "spot": true,
    });
    assert_eq!(result["environments"]["ops"], ops);
    assert_eq!(
        result["sources"]["ops"]["vpc"],
        json!({ "inherited": true, "known": false, "file": "main.tf", "line": 10 })
    );
}

#[test]
fn null_inherits_and_anything_else_replaces_whole() {
    let apps = ["a = 1", "b = \"x\"", "c = { k = 1 }", "d = \"3\""];
    let main = module("main", "aws/cluster", OLD, &configuration(&apps, &["a = null", "b = \"\"", "c = { l = 2 }"]));
    let effective = environments(&project(&[("main.tf", &main)]));
    assert_eq!(effective["ops"], json!({ "a": 1, "b": "", "c": { "l": 2 }, "d": "3" }));
}

#[test]
fn the_base_environment_may_have_any_name() {
    let named = cluster("{ ops = {}, default = { a = 1 } }\nconfiguration_base_key = \"default\"", &[]);
    assert_eq!(environments(&named), json!({ "ops": { "a": 1 }, "default": { "a": 1 } }));

    let computed = cluster("{ (terraform.workspace) = { a = 1 } }\nconfiguration_base_key = terraform.workspace", &[]);
    assert_eq!(environments(&computed), json!({ "(terraform.workspace)": { "a": 1 } }));
}

#[test]
fn a_value_is_followed_as_terraform_would() {
    let variable = ("variables.tf", "variable \"x\" {\n  type    = string\n  default = \"default\"\n}\n");
    let (plain, auto) = (("terraform.tfvars", "x = \"plain\"\n"), ("a.auto.tfvars", "x = \"auto\"\n"));
    let locals = ("locals.tf", "locals {\n  m = { k = \"local\", l = [\"first\"] }\n}\n");
    for (expression, files, value) in [
        ("var.x", &[variable][..], "default"),
        ("var.x", &[variable, ("prod.tfvars", "x = \"on request\"\n")], "default"),
        ("var.x", &[variable, plain], "plain"),
        ("var.x", &[variable, plain, ("terraform.tfvars.json", r#"{"x": "json"}"#)], "json"),
        ("var.x", &[variable, plain, auto], "auto"),
        ("var.x", &[variable, auto, ("b.auto.tfvars.json", r#"{"x": "${last}"}"#)], "${last}"),
        ("var.x", &[variable, ("override.tf", "variable \"x\" {\n  default = \"override\"\n}\n")], "override"),
        ("var.x", &[variable, ("override.tf", "variable \"x\" {\n  description = \"ours\"\n}\n")], "default"),
        ("var.x", &[("variables.tf", "variable \"x\" {}\n")], "${var.x}"),
        ("local.m.k", &[locals], "local"),
        ("local.m.l.0", &[locals], "first"),
        ("\"${local.m[\"k\"]}\"", &[locals], "local"),
        ("merge(local.m, { k = \"merged\" }).k", &[locals], "merged"),
        ("lookup(local.m, \"none\", \"fallback\")", &[locals], "fallback"),
        ("local.m.k", &[locals, ("a_override.tf", "locals {\n  m = { k = \"override\" }\n}\n")], "override"),
        ("local.j", &[("locals.tf.json", r#"{"locals": {"j": "${var.x}!"}}"#), variable], "default!"),
        ("terraform.workspace == \"apps\" ? \"yes\" : \"no\"", &[], "yes"),
        ("local.a", &[("locals.tf", "locals {\n  a = local.a\n}\n")], "${local.a}"),
        ("file(\"x\")", &[], "${file(\"x\")}"),
    ] {
        let project = cluster(&format!("{{ apps = {{ key = {expression} }} }}"), files);
        assert_eq!(environments(&project)["apps"]["key"], value, "{expression} with {files:?}");
    }
}

#[test]
fn reads_the_clusters_tf_layout_from_another_directory() {
    let project = project(&[
        ("stack/clusters.tf", &module("main", "aws/cluster", OLD, "configuration = var.clusters[\"main\"]")),
        ("stack/variables.tf", "variable \"clusters\" {\n  type = map(map(map(string)))\n}\n"),
        ("stack/terraform.tfvars", "clusters = {\n  main = { apps = { a = \"\" }, ops = {}, loc = {} }\n}\n"),
    ]);
    let result = project.run("config main -p stack --json").ok().json();
    assert_eq!(result["environments"], json!({ "apps": { "a": "" }, "ops": { "a": "" }, "loc": { "a": "" } }));
    assert_eq!(result["sources"]["loc"]["a"]["file"], "terraform.tfvars");
}

#[test]
fn the_block_in_effect_is_shown() {
    let repeated = module("main", "aws/cluster", OLD, "configuration = { apps = { a = 2 } }");
    let overriding = "module \"main\" {\n  configuration = { apps = { a = 2 } }\n}\n";
    for file in [("main.tofu", &*repeated), ("a_override.tf", &repeated), ("a_override.tf", overriding)] {
        assert_eq!(environments(&cluster("{ apps = { a = 1, b = 1 } }", &[file])), json!({ "apps": { "a": 2 } }));
    }
}

#[test]
fn follows_a_value_into_a_local_module() {
    let project = project(&[
        ("main.tf", "module \"outer\" {\n  source = \"./eks\"\n  size   = 5\n}\n"),
        ("eks/main.tf", &module("main", "aws/cluster", OLD, &configuration(&["size = var.size"], &[]))),
        ("eks/variables.tf", "variable \"size\" {\n  default = 1\n}\n"),
    ]);
    assert_eq!(environments(&project)["ops"], json!({ "size": 5 }));
}

#[test]
fn an_environment_that_cannot_be_known_is_shown_as_such() {
    let project = cluster("{ apps = { a = 1 }, ops = data.a.b.c }", &[]);
    assert_eq!(environments(&project), json!({ "apps": { "a": 1 }, "ops": { "*": "${data.a.b.c}" } }));
    project.run("config main").ok().says("a 1 ? 4");
}

#[test]
fn secrets_are_masked() {
    let sensitive = ("variables.tf", "variable \"x\" {\n  sensitive = true\n  default   = \"hunter2\"\n}\n");
    let plain = ("variables.tf", "variable \"x\" {}\n");
    let ignored = [plain, ("a.auto.tfvars", "x = \"hunter2\"\n"), (".gitignore", "*.tfvars\n")];
    for (expression, files) in [
        ("var.x", &[sensitive][..]),
        ("\"token ${var.x}\"", &[sensitive]),
        ("[{ a = upper(var.x) }]", &[sensitive]),
        ("base64encode(var.x)", &[sensitive]),
        ("var.x == \"hunter2\" ? \"hunter2\" : \"\"", &[sensitive]),
        ("var.x", &[sensitive, ("override.tf", "variable \"x\" {\n  default = \"hunter2\"\n}\n")]),
        ("var.x", &ignored),
        ("split(\"-\", var.x)", &ignored),
        ("sensitive(\"hunter2\")", &[]),
        ("{ secret_generator = [{ name = \"a\", literals = [\"K=hunter2\"] }] }", &[]),
        ("[for a in [1] : { secret_generator = [{ literals = [\"K=hunter2\"] }] }]", &[]),
    ] {
        let project = cluster(&format!("{{ apps = {{ key = {expression} }}, ops = {{}} }}"), files);
        project.commit();
        for line in ["config main --env ops", "config main --json"] {
            project.run(line).ok().says("(secret)").never_says("hunter2").never_says("HUNTER2");
        }
    }
}

#[test]
fn a_mistake_names_its_cause() {
    let known = cluster("{ apps = {}, ops = {} }", &[("vpc.tf", "module \"vpc\" {\n  source = \"./vpc\"\n}\n")]);
    known.refuses("config mian", "main");
    known.refuses("config ''", "module");
    known.refuses("config main --env opps", "ops");
    known.refuses("config vpc", "has no configuration by environment");
    cluster("data.a.b.c", &[]).refuses("config main", "cannot be known").says("main.tf:4");

    let main = module("main", "aws/cluster", OLD, &configuration(&[], &[]));
    project(&[("a/main.tf", &main), ("b/main.tf", &main)]).refuses("config main", "a/main.tf:1, b/main.tf:1");
}

/// Each result is what OpenTofu made of Kubestack's `common/configuration`, without the nulls.
#[test]
fn an_object_merges_by_key_where_a_map_is_taken_whole() {
    for (key, base, own, merged) in [
        ("default_node_pool", r#"{"a": true, "b": true}"#, r#"{"a": false, "c": null}"#, r#"{"a": false, "b": true}"#),
        ("metadata_options", r#"{"a": "x", "b": ""}"#, r#"{"c": "", "b": ""}"#, r#"{"a": "x", "b": ""}"#),
        (
            "router_advertise_config",
            r#"{"a": ["y"]}"#,
            r#"{"b": {"c": ""}, "c": ""}"#,
            r#"{"a": ["y"], "b": {"c": ""}}"#,
        ),
        ("labels", r#"{"a": "x"}"#, r#"{"b": ""}"#, r#"{"b": ""}"#),
    ] {
        let map = format!("configuration = {{ apps = {{ {key} = {base} }}, ops = {{ {key} = {own} }} }}");
        let module = crate::support::samples::module("m", "aws/cluster", "e70912c", &map);

        let result = Project::with([("main.tf", module)]).run("config m --json").ok().json();

        assert_eq!(result["environments"]["ops"][key], serde_json::from_str::<serde_json::Value>(merged).unwrap());
    }
}
