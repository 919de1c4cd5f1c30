//! How a patch follows a value to where it is written, shown with the one that renames `taint`.

use super::{pool, stack};

const RENAMED: &str = "{ apps = { «taint→taints» = [] }, ops = {} }";
const KEPT: &str = "{ apps = { taint = [] }, ops = {} }";
const VARIABLE: (&str, &str) = ("variables.tf", "variable \"pool\" {}\n");

/// `files`, with `MAP` standing for `map`.
fn with_map(configuration: &str, pin: &str, files: &[(&str, &str)], map: &str) -> crate::support::example::Example {
    let example = stack(&[("main.tf", &pool(pin, &configuration.replace("MAP", map)))]);
    files.iter().fold(example, |example, (path, text)| example.and(path, &text.replace("MAP", map)))
}

#[test]
fn a_value_is_patched_where_it_is_written() {
    for (configuration, files) in [
        ("MAP", &[][..]),
        ("{ \"apps\" : { \"«taint→taints»\" : [] } }", &[]),
        ("{ apps = { «taint→taints» = [] }, ops = { «taint→taints» = null }, loc = {} }", &[]),
        ("{ apps = { «taint→taints» = data.a.b.c } }", &[]),
        ("{ apps = { other = { taint = \"a\" }, «taint→taints» = [] } }", &[]),
        ("local.pool", &[("locals.tf", "locals {\n  pool = MAP\n}\n")]),
        ("local.a.b", &[("locals.tf", "locals {\n  a = { b = local.c, other = { taint = 1 } }\n  c = MAP\n}\n")]),
        ("\"${local.pools[\"a\"]}\"", &[("locals.tf", "locals {\n  pools = { a = MAP }\n}\n")]),
        ("merge(local.pool, { loc = {} })", &[("locals.tf", "locals {\n  pool = MAP\n}\n")]),
        ("{ apps = merge(local.a, { b = 1 }) }", &[("locals.tf", "locals {\n  a = { «taint→taints» = [] }\n}\n")]),
        ("var.pool", &[("variables.tf", "variable \"pool\" {\n  default = MAP\n}\n")]),
        ("var.pool", &[VARIABLE, ("terraform.tfvars", "pool = MAP\n")]),
        ("var.pool[\"a\"]", &[VARIABLE, ("config.auto.tfvars", "pool = { a = MAP }\n")]),
        ("var.pool", &[VARIABLE, ("prod.tfvars", "pool = MAP\n"), ("env/test.tfvars", "pool = MAP\n")]),
        (
            "var.pool",
            &[
                ("variables.tf", "variable \"pool\" {\n  default = MAP\n}\n"),
                ("terraform.tfvars", "pool = MAP\n"),
                ("a.auto.tfvars", "pool = MAP\n"),
            ],
        ),
        ("{}", &[("override.tf", "module \"pool\" {\n  configuration = MAP\n}\n")]),
        ("MAP", &[("override.tf", "module \"pool\" {\n  source = \"FW//google/cluster/node-pool?ref=PIN\"\n}\n")]),
        (
            "var.pool",
            &[
                ("variables.tf", "variable \"pool\" {\n  default = MAP\n}\n"),
                ("override.tf", "variable \"pool\" {\n  description = \"ours\"\n}\n"),
            ],
        ),
    ] {
        with_map(configuration, "PIN", files, RENAMED).upgrades();
    }
}

#[test]
fn a_tofu_file_and_the_tf_file_that_it_hides_are_both_patched() {
    let main = pool("PIN", RENAMED);
    stack(&[("main.tf", &main), ("main.tofu", &main)]).upgrades();
}

#[test]
fn the_base_environment_may_have_any_name() {
    for (base, key) in [("\"default\"", "default"), ("terraform.workspace", "(terraform.workspace)")] {
        let arguments = format!("{{ {key} = {{ «taint→taints» = [] }} }}\n\nconfiguration_base_key = {base}");
        stack(&[("main.tf", &pool("PIN", &arguments))]).upgrades();
    }
}

#[test]
fn a_value_is_followed_out_of_a_local_module_to_each_caller() {
    let call = |name| format!("module \"{name}\" {{\n  source = \"./pool\"\n  pool   = {RENAMED}\n}}\n");
    let inner = pool("PIN", "var.pool");
    stack(&[("a.tf", &call("a")), ("b.tf", &call("b")), ("pool/main.tf", &inner), ("pool/variables.tf", VARIABLE.1)])
        .upgrades();
}

#[test]
fn a_value_that_two_pools_share_is_patched_once() {
    let second = pool("PIN", "local.pool").replace("\"pool\"", "\"second\"");
    with_map("local.pool", "PIN", &[("second.tf", &second), ("locals.tf", "locals {\n  pool = MAP\n}\n")], RENAMED)
        .upgrades();
}

#[test]
fn a_value_out_of_reach_is_a_gate_that_spells_out_the_edit() {
    let typed = "variable \"pool\" {\n  type    = map(object({ taint = optional(list(any)) }))\n  default = MAP\n}\n";
    let shared = "locals {\n  pool = MAP\n}\noutput \"taint\" {\n  value = local.pool.apps.taint\n}\n";
    for (configuration, files, reason) in [
        ("data.a.b.c", &[][..], "cannot be known"),
        ("yamldecode(file(\"pool.yaml\"))", &[], "cannot be known"),
        ("{ for name in [\"apps\"] : name => { taint = [] } }", &[], "cannot be known"),
        ("{ apps = merge({ taint = [] }, data.a.b.c) }", &[], "cannot be known"),
        ("var.pool", &[VARIABLE], "cannot be known"),
        ("local.a", &[("locals.tf", "locals {\n  a = local.b\n  b = local.a\n}\n")], "cannot be known"),
        ("{ apps = { (lower(\"TAINT\")) = [] } }", &[], "is computed"),
        ("{ apps = { taint = [] }, ops = { taints = [] } }", &[], "are set"),
        ("{ apps = merge({ taint = [1] }, { taint = [2] }) }", &[], "a merge"),
        ("var.pool", &[("variables.tf", typed)], "type is in the way"),
        ("local.pool", &[("locals.tf", shared)], "shared with output taint"),
        ("var.pool", &[VARIABLE, ("a.auto.tfvars.json", r#"{"pool": {"apps": {"taint": []}}}"#)], "JSON"),
        ("var.pool", &[VARIABLE, ("a.auto.tfvars", "pool = MAP\n"), (".gitignore", "*.tfvars\n")], "ignored by git"),
    ] {
        let held = with_map(configuration, "MID", files, KEPT).in_git().gives("upgrade", 3);
        held.says("gate[gke-pool-taints]").says("Rename configuration.*.taint to taints").says(reason);
        with_map(configuration, "«MID→NEW»", files, KEPT).in_git().gives("upgrade --accept gke-pool-taints", 0);
    }
}

#[test]
fn a_tracked_file_is_patched_even_if_gitignore_matches_it() {
    let example = with_map("var.pool", "PIN", &[VARIABLE, ("a.auto.tfvars", "pool = MAP\n")], RENAMED);
    example.in_git().and(".gitignore", "*.tfvars\n").upgrades();
}

#[test]
fn moving_a_pin_needs_no_evaluation() {
    let cluster = "module \"eks\" {\n  source        = \"FW//aws/cluster?ref=PIN\"\n  configuration = data.a.b.c\n}\n";
    stack(&[("main.tf", cluster)]).upgrades();
}

#[test]
fn a_key_in_a_map_that_is_not_picked_today_is_a_gate() {
    let variables =
        ("variables.tf", "variable \"gpu\" {\n  default = false\n}\nvariable \"pick\" {\n  default = \"a\"\n}\n");
    for configuration in [
        "{ apps = var.gpu ? { taint = [1] } : { taint = [2] } }",
        "{ apps = merge({ name = \"a\" }, var.gpu ? { taint = [1] } : {}) }",
        "{ apps = local.pools[var.pick] }",
    ] {
        let locals = ("locals.tf", "locals {\n  pools = { a = {}, b = { taint = [1] } }\n}\n");
        stack(&[variables, locals, ("main.tf", &pool("MID", configuration))])
            .gives("upgrade", 3)
            .says("gate[gke-pool-taints]");
    }

    let without_the_key = "{ apps = merge({ name = \"a\" }, var.gpu ? { labels = {} } : {}) }";
    stack(&[variables, ("main.tf", &pool("«MID→NEW»", without_the_key))]).upgrades();
}

#[test]
fn a_rename_that_another_reader_would_notice_is_a_gate() {
    for reader in [
        "module \"w\" {\n  source = \"./w\"\n  count  = can(var.p.taint) ? 1 : 0\n}\n",
        "module \"w\" {\n  source = \"./w\"\n  size   = length(var.p.taint)\n}\n",
        "module \"w\" {\n  source = \"../unread\"\n  pool   = var.p\n}\n",
        "locals {\n  unused = var.p.taint\n}\n",
        "variable \"q\" {\n  validation {\n    condition = length(var.p.taint) > 0\n  }\n}\n",
    ] {
        let files = [
            ("main.tf", &*pool("MID", "{ apps = var.p }")),
            ("variables.tf", "variable \"p\" {\n  default = { taint = [1] }\n}\n"),
            ("w/main.tf", "variable \"size\" {}\n"),
            ("reader.tf", reader),
        ];
        stack(&files).gives("upgrade", 3).says("is shared with");
    }
}
