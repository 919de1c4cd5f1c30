//! `add env` and `remove --env`, wherever a map of environments is written.

mod scaffolded;

use crate::support::example::{Example, project};
use crate::support::{Project, Run};

const ADD: &str = "add env dev";
const REMOVE: &str = "remove dev --env --yes";
const MAP: &str = "{ apps = {}, ops = {}«→, dev = {}» }";

fn cluster(configuration: &str) -> String {
    format!("module \"eks\" {{\n  source = \"FW//aws/cluster?ref=NEW\"\n\n  configuration = {configuration}\n}}\n")
}

fn service(name: &str, configuration: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"CAT/nginx/kustomization\"\n\n  configuration = {configuration}\n}}\n")
}

/// Asserts the marked edits of `add env`, and that `remove --env` gives back every byte.
#[track_caller]
fn adds(files: &[(&str, &str)]) -> Run {
    let run = Example::of(files).gives(ADD, 0);
    let project = project(files);
    let before = project.tree();
    project.run(ADD).ok();
    project.run(REMOVE).ok();
    project.assert_tree(&before);
    run
}

fn with_cluster(configuration: &str, more: &str) -> Project {
    project(&[("main.tf", &format!("{}{more}", cluster(configuration)))])
}

#[test]
fn follows_the_layout_of_each_map() {
    for map in [
        MAP,
        "{\n    apps = {}\n    ops  = {} # last\n«→    dev  = {}\n»  }",
        "{\n    apps = {}\n\n    ops = {}\n«→\n    dev = {}\n»  }",
        "{\n    \"apps\" : {},\n    # more to come\n«→    dev = {}\n»  }",
    ] {
        let text = cluster(map);
        for text in [text.replace('\n', "\r\n"), format!("\u{feff}{}", text.trim_end()), text] {
            adds(&[("main.tf", &text)]);
        }
    }
}

#[test]
fn writes_once_into_a_local_that_modules_share() {
    let modules = cluster("local.shared") + &service("a", "local.shared") + &service("b", "local.all.b");
    adds(&[
        ("main.tf", &modules),
        ("locals.tf", &format!("locals {{\n  shared = {MAP}\n\n  all = {{ b = {MAP} }}\n}}\n")),
    ]);
}

#[test]
fn reaches_a_default_and_every_file_that_sets_the_variable() {
    let values = format!("settings = {MAP}\n");
    adds(&[
        ("main.tf", &cluster("var.settings")),
        ("variables.tf", &format!("variable \"settings\" {{\n  default = {MAP}\n}}\n")),
        ("config.auto.tfvars", &values),
        ("large.tfvars", &values),
        ("terraform.tfvars.json", "{\"settings\": {\n  \"apps\": {}«→,\n  \"dev\": {}»\n}}\n"),
    ]);
}

#[test]
fn leaves_an_empty_default_and_a_map_keyed_by_the_workspace() {
    adds(&[
        ("main.tf", &(cluster("var.settings") + &service("a", "{ (terraform.workspace) = {} }"))),
        ("variables.tf", "variable \"settings\" {\n  default = {}\n}\n"),
        ("config.auto.tfvars", &format!("settings = {MAP}\n")),
    ]);
}

#[test]
fn reaches_the_callers_and_the_inside_of_a_local_module() {
    let call = |name: &str| format!("module \"{name}\" {{\n  source = \"./feature\"\n\n  settings = {MAP}\n}}\n");
    let inside = format!("variable \"settings\" {{}}\n{}{}", service("a", "var.settings"), service("b", MAP));
    adds(&[("main.tf", &(cluster(MAP) + &call("one") + &call("two"))), ("feature/main.tf", &inside)]);
}

#[test]
fn edits_a_foreign_module_only_where_its_configuration_holds_the_base() {
    let foreign = |name: &str, map: &str| service(name, map).replace("CAT/nginx/kustomization", "acme/db/aws");
    adds(&[("main.tf", &(cluster(MAP) + &foreign("a", MAP) + &foreign("b", "{ size = 1 }") + &foreign("c", "f()")))]);
}

#[test]
fn completes_an_environment_that_only_some_modules_have() {
    let text = cluster("{ apps = {}, dev = { a = 1 } }") + &service("a", MAP);
    Example::of(&[("main.tf", &text)]).gives(ADD, 0);
}

#[test]
fn removes_an_environment_from_each_part_of_a_merge() {
    let example = cluster("merge({ apps = {}«, dev = { a = 1 }→» }, { «dev = {}, →»ops = {} })");
    let [_, after] = crate::support::example::sides(&example);
    let project = project(&[("main.tf", &example)]);

    project.run(REMOVE).ok();

    assert_eq!(project.read("main.tf"), after);
}

#[test]
fn a_map_that_cannot_be_known_stops_everything_until_it_is_excepted() {
    let computed = service("a", "{ for name in local.names : name => {} }");
    let example = Example::of(&[("main.tf", &cluster(MAP)), ("service.tf", &computed)]);

    let project = project(&[("main.tf", &cluster(MAP)), ("service.tf", &computed)]);
    project.refuses(ADD, "the environments of a cannot be known").says("service.tf:4").says("--except a");
    project.refuses("remove ops --env --yes", "the environments of a cannot be known");
    project.refuses("add env dev --except b", "no module or extension is called \"b\"");
    example.gives("add env dev --except a", 0);
}

#[test]
fn a_type_that_lists_the_environments_is_named() {
    let variable =
        "variable \"v\" {\n  type    = object({ apps = any, ops = any })\n  default = { apps = {}, ops = {} }\n}\n";
    let project = with_cluster("var.v", variable);

    project.refuses(ADD, "a variable's type drops the new key");
    project.refuses("remove ops --env --yes", "the type of the variable v lists ops");
}

#[test]
fn refuses_bad_names_and_repositories_without_a_stack() {
    for name in ["Dev", "a_b", "1st", "''", "'${x}'"] {
        with_cluster(MAP, "").refuses(&format!("add env {name}"), "is not a valid environment name");
    }
    with_cluster(MAP, "").refuses("remove opps --env --yes", "did you mean ops?");
    Project::with([("main.tf", "locals {}\n")]).refuses(ADD, "holds no Kubestack module");
}

#[test]
fn the_base_of_any_module_cannot_be_removed() {
    with_cluster(MAP, "").refuses("remove apps --env --yes", "apps is the base environment of eks");
    let other_base = service("a", &format!("{MAP}\n  configuration_base_key = \"ops\""));
    with_cluster(MAP, &other_base).refuses("remove ops --env --yes", "ops is the base environment of a");
}

#[test]
fn removing_needs_yes_and_first_gives_the_commands_for_each_root() {
    let project = project(&[("main.tf", &cluster(MAP)), ("other stack/main.tf", &cluster(MAP))]);

    project
        .refuses("remove ops --env", "needs --yes")
        .says("terraform workspace select ops && terraform destroy")
        .says("terraform workspace select default && terraform workspace delete ops")
        .says("terraform -chdir='other stack' destroy");
}

#[test]
fn an_environment_whose_values_are_read_elsewhere_stays() {
    let locals = |reader: &str| format!("locals {{\n  all = {MAP}\n  one = {reader}\n}}\n");

    with_cluster("local.all", &locals("local.all.ops"))
        .refuses("remove ops --env --yes", "still referred to at main.tf:8");
    with_cluster("local.all", &locals("try(local.all.ops, {})")).run("remove ops --env --yes").ok();
}

#[test]
fn names_own_lookups_and_pipelines_that_lack_the_environment() {
    let project =
        with_cluster(MAP, "locals {\n  sizes = { apps = 1 }\n  size  = local.sizes[terraform.workspace]\n}\n");
    project.write(".github/workflows/main.yml", "jobs:\n  apply-ops: {}\n");
    project.write(".github/workflows/lint.yml", "name: devops\n");

    project.run(ADD).ok().says("Add the key for main.tf:8").says("workflows/main.yml").never_says("lint.yml");
    project.run("remove ops --env --yes").ok().says("ops is still named, in .github/workflows/main.yml");
}

#[test]
fn edits_an_ignored_file_with_a_note_and_without_showing_it() {
    let project = with_cluster("var.v", "variable \"v\" {}\n");
    project.write(".gitignore", "*.tfvars\n").commit();
    project.write("own.auto.tfvars", "v = {\n  apps = { token = \"hunter2\" }\n}\n");

    project.run("add env dev --dry-run").ok().never_says("hunter2");
    project.run(ADD).ok().says("Git ignores own.auto.tfvars");

    assert!(project.read("own.auto.tfvars").contains("dev  = {}"));
}
