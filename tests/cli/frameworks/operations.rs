//! Each operation of a patch.

use super::{MOVES, STAYS, acme, cluster, inheriting, patch};
use crate::support::example::Example;

const SPREAD: &str = "op = \"spread\"\nat = \"defaults\"\nto = \"groups.*\"";
const KEY: &str = "op = \"key\"\nat = \"disks\"\nby = \"name\"";

fn patched(keys: &str, arguments: &str) -> Example {
    acme(&patch(keys)).and("main.tf", &cluster(MOVES, arguments))
}

fn unpatched(keys: &str, arguments: &str) -> Example {
    acme(&patch(keys)).and("main.tf", &cluster(STAYS, arguments))
}

#[test]
fn rename_takes_one_path_several_or_a_table() {
    patched("op = \"rename\"\nat = \"a\"\nto = \"b\"", "\n«a→b» = 1 # stays\n").upgrades();
    patched("op = \"rename\"\nat = [\"x.a\", \"y.*.a\"]\nto = \"b\"", "\nx = { «a→b» = 1 }\ny = [{ «a→b» = 2 }]\n")
        .upgrades();
    patched("op = \"rename\"\nnames = { a = \"b\", c = \"d\" }", "\n«a→b» = 1\n«c→d» = 2\n").upgrades();
}

#[test]
fn a_dotted_rename_moves_the_value_into_an_object() {
    patched("op = 'rename'\nat = 'x.a'\nto = 'b.c'", "\nx = { «a = 1→b = { c = 1 }» }\n").upgrades();
    patched("op = \"rename\"\nat = \"a\"\nto = \"b.c\"", "\nb = {\n  d = 2\n«}\na = 1→  c = 1\n}»\n").upgrades();
}

#[test]
fn a_rename_onto_a_key_that_is_set_is_a_gate() {
    unpatched("op = \"rename\"\nat = \"a\"\nto = \"b\"", "a = 1\nb = 2\n")
        .gives("upgrade", 3)
        .says("both a and b are set");
}

#[test]
fn remove_set_and_replace_edit_only_what_they_name() {
    patched("op = \"remove\"\nat = \"a\"", "\n«a = 1\n→»b = 2\n").upgrades();
    patched("op = \"set\"\nat = [\"a\", \"b\"]\nvalue = \"${x}\"", "\na = «1→\"$${x}\"\nb = \"$${x}\"»\n").upgrades();
    patched("op = \"set\"\nat = \"a\"\nexpression = \"local.{{ module }}\"", "\na = «1→local.main»\n").upgrades();
    let mapping = "op = \"set\"\nat = \"x.*\"\nvalue = 3\nwhen = { at = \"x.*\", equals = 1 }";
    patched(mapping, "\nx = { a = «1→3», b = 2 }\n").upgrades();
    let replace = "op = \"replace\"\nat = [\"a\", \"b\", \"c\"]\nfrom = {}\nexpression = \"null\"";
    patched(replace, "\na = «{}→null»\nb = { on = true }\n").upgrades();
}

#[test]
fn preserve_writes_into_the_base_or_without_inheritance_into_each_map() {
    let preserve = patch("op = \"preserve\"\nat = \"configuration.*.b\"\nvalue = 2");
    let configuration = |ops: &str| {
        let environment = |name, added| format!("  {name} = {{\n    a = 1\n{added}  }}\n");
        let body = environment("apps", "«→    b = 2\n»") + &environment("ops", ops);
        cluster(MOVES, &format!("\nconfiguration = {{\n{body}}}\n"))
    };
    inheriting(&preserve).and("main.tf", &configuration("")).upgrades();
    acme(&preserve).and("main.tf", &configuration("«→    b = 2\n»")).upgrades();
    acme(&preserve).and("main.tf", &configuration("    b = 7\n")).upgrades();
}

#[test]
fn spread_copies_what_a_map_lacks_with_its_comments() {
    let arguments = "
«defaults = {
  # why
  a = each.value
  b = 2
}
→»groups = {
  one = {
    b = 3
«→    # why
    a = each.value
»  }
}
";
    patched(SPREAD, arguments).upgrades();
}

#[test]
fn spread_copies_a_reference_into_locals_and_a_constant_into_tfvars() {
    patched(SPREAD, "\n«defaults = {\n  a = aws_vpc.a.id\n}\n→»groups = local.groups\n")
        .and(
            "locals.tf",
            "locals {\n  groups = {\n    one = {\n      b = 3\n«→      a = aws_vpc.a.id\n»    }\n  }\n}\n",
        )
        .upgrades();
    patched(SPREAD, "\n«defaults = {\n  a = [1]\n}\n→»groups = var.groups\n")
        .and("variables.tf", "variable \"groups\" {}\n")
        .and("terraform.tfvars", "groups = {\n  one = {\n    b = 3\n«→    a = [1]\n»  }\n}\n")
        .upgrades();
}

#[test]
fn spread_copies_no_expression_to_where_it_cannot_be_used() {
    let tfvars = [("variables.tf", "variable \"g\" {}\n"), ("terraform.tfvars", "g = { one = {} }\n")];
    let default = [("variables.tf", "variable \"g\" {\n  default = { one = {} }\n}\n")];
    let locals = [("locals.tf", "locals {\n  g = { one = {} }\n}\n")];
    let caller = [
        ("variables.tf", "variable \"g\" {}\n"),
        ("live/main.tf", "module \"a\" {\n  source = \"../\"\n  g      = { one = {} }\n}\n"),
    ];
    for (value, groups, files) in [
        ("aws_vpc.a.id", "var.g", &tfvars[..]),
        ("lower(\"A\")", "var.g", &tfvars),
        ("aws_vpc.a.id", "var.g", &default),
        ("each.key", "local.g", &locals),
        ("aws_vpc.a.id", "var.g", &caller),
    ] {
        let example = unpatched(SPREAD, &format!("defaults = {{ a = {value} }}\ngroups = {groups}\n"));
        let example = files.iter().fold(example, |example, (path, text)| example.and(path, text));
        example.gives("upgrade", 3).says("a is an expression that cannot be used at");
    }
}

#[test]
fn spread_keeps_a_secret_in_its_file() {
    unpatched(SPREAD, "defaults = var.d\ngroups = { one = {} }\n")
        .and("variables.tf", "variable \"d\" {\n  sensitive = true\n}\n")
        .and("terraform.tfvars", "d = { token = \"hunter2\" }\n")
        .gives("upgrade", 3)
        .never_says("hunter2");
}

#[test]
fn key_makes_a_map_that_keeps_the_order_of_the_list() {
    for disks in [
        "«[→{ a = »{ name = \"a\" }, «→b = »{ name = \"b\" }«]→ }»",
        "«[→{ \"0\" = »{ name = \"b\" }, «→\"1\" = »{ name = \"a\" }«]→ }»",
        "«[→{ \"0\" = »{ name = \"a\" }, «→\"1\" = »{ name = \"a\" }«]→ }»",
        "«[→{»\n  # first\n  «→a = »{\n    name = \"a\"\n  },\n«]→}»",
        "«[{\n  name = \"a\"\n}]→{\n  a = {\n    name = \"a\"\n  }\n}»",
        "«[]→{}»",
        "{ a = { name = \"a\" } }",
    ] {
        patched(KEY, &format!("\ndisks = {disks}\n")).upgrades();
    }
    unpatched(KEY, "disks = data.a.b.disks\n").gives("upgrade", 3).says("If disks is a list, make it a map.");
}

#[test]
fn add_writes_the_blocks_that_are_missing_and_completes_others() {
    let add = r#"op = "add"
file = "{{ module }}_outputs.tf"
complete = true
template = """
output "a" {
  value     = 0
  sensitive = true
}

output "b" {
  value = {{ arguments.size }}
}""""#;
    patched(add, "size = 3\n")
        .and("outputs.tf", "output \"a\" {\n  «value = 1→value     = 1\n  sensitive = true»\n}\n")
        .and("main_outputs.tf", "«→output \"b\" {\n  value = 3\n}\n»")
        .upgrades();
}

#[test]
fn delete_removes_a_file_beside_the_module() {
    let project = patched("op = \"delete\"\nfile = \"old.tf\"", "").and("old.tf", "locals {}\n").project;
    let mut expected = project.tree();
    expected.remove("old.tf");
    expected.insert("main.tf".to_owned(), project.read("main.tf").replace("v1", "v2").into());
    project.run("upgrade").ok();
    project.assert_tree(&expected);
}

#[test]
fn block_turns_an_operation_to_the_blocks_beside_the_module() {
    for (keys, body) in [
        ("op = \"set\"\nat = \"a\"\nvalue = 2", "  a = «1→2»\n"),
        ("op = \"preserve\"\nat = [\"a\", \"b\"]\nvalue = 2", "  a = 1\n«→  b = 2\n»"),
        ("op = \"remove\"\nat = \"features\"", "  a = 1\n«  features {}\n→»"),
    ] {
        let providers = format!("provider \"aws\" {{\n{body}}}\n\nprovider \"tls\" {{\n  a = 1\n}}\n");
        patched(&format!("block = \"provider.aws\"\n{keys}"), "").and("providers.tf", &providers).upgrades();
    }
}

#[test]
fn convert_follows_a_key_table() {
    let configuration = "\nconfiguration = {\n  apps = {\n    «zones = \"a,b\"→areas = [\"a\", \"b\"]»\n  }\n}\n";
    inheriting(&patch("op = \"convert\""))
        .and("acme/keys/cluster.toml", "module = \"cluster\"\n[keys]\nzones = { to = \"areas\", type = \"list\" }\n")
        .and("main.tf", &cluster(MOVES, configuration))
        .upgrades();
}

#[test]
fn module_limits_a_patch_to_some_paths() {
    for (module, argument) in
        [("\"\"", "a"), ("\"*/*\"", "a"), ("\"*\"", "«a→b»"), ("[\"pool\", \"cluster\"]", "«a→b»")]
    {
        patched(&format!("module = {module}\nop = \"rename\"\nat = \"a\"\nto = \"b\""), &format!("\n{argument} = 1\n"))
            .upgrades();
    }
}
