//! Each kind of `when`.

use super::{STAYS, cluster, inheriting};

const ARGUMENTS: &str = r#"
size    = "3"
zones   = ["eu-a", "us-b"]
name    = local.name
nothing = null
unknown = data.a.b.c
pools   = { one = { spot = true, gpu = false }, two = { spot = false, gpu = true } }

configuration = {
  apps = { disk = 20, dns = "a" }
  ops  = { dns = null, small = true }
}
"#;

const BESIDE: &str = r#"
locals {
  name = "x"
}
provider "aws" {
  region = "eu"
}
terraform {
  required_providers {
    aws = { version = "~> 4.0" }
  }
}
"#;

/// Each condition that holds, or may, with one like it that does not.
const CASES: [(&str, &str); 18] = [
    ("at = 'size', equals = 3", "at = 'size', equals = 4"),
    ("at = 'other', not_equals = 3", "at = 'size', not_equals = 3"),
    ("at = 'size', present = true", "at = 'nothing', present = true"),
    ("at = 'nothing', absent = true", "at = 'unknown', absent = true"),
    ("at = 'unknown', equals = 1", "at = 'other', equals = 1"),
    ("at = 'zones', matches = '^us'", "at = 'zones', matches = '^ap'"),
    (r"at = 'name', written = 'local\.'", "at = 'name', written = 'x'"),
    ("at = 'pools.*.gpu', equals = true", "at = 'other.*.gpu', absent = true"),
    ("at = 'configuration.ops.disk', equals = 20", "at = 'configuration.*.disk', absent = true"),
    ("path_exists = 'beside.tf'", "path_exists = 'manifests'"),
    ("pinned_before = 'v1.1.0'", "pinned_before = 'v1.0.0'"),
    ("provider = 'aws', below = '5.0'", "provider = 'aws', below = '4.0'"),
    ("block = 'provider.aws', at = 'region', equals = 'eu'", "block = 'provider.tls', at = 'region', equals = 'eu'"),
    ("null_override = true", "null_override = false"),
    (
        "all = [{ at = 'pools.*.spot', equals = true }, { at = 'pools.*.gpu', equals = false }]",
        "all = [{ at = 'pools.*.spot', equals = true }, { at = 'pools.*.gpu', equals = true }]",
    ),
    (
        "all = [{ at = 'configuration.*.small', equals = true }, { at = 'configuration.*.disk', equals = 20 }]",
        "all = [{ at = 'size', equals = 3 }, { at = 'size', equals = 4 }]",
    ),
    ("any = [{ at = 'size', equals = 4 }, { at = 'size', equals = 3 }]", "any = [{ at = 'size', equals = 4 }]"),
    ("not = { at = 'size', equals = 4 }", "not = { at = 'size', equals = 3 }"),
];

#[test]
fn a_note_is_shown_only_where_its_condition_holds() {
    let note = |when: &str| format!("[[note]]\nid = '''{when} '''\ntext = 'a'\nwhen = {{ {when} }}\n");
    let release: String = CASES.iter().map(|(holds, fails)| note(holds) + &note(fails)).collect();
    let project = inheriting(&release).and("main.tf", &cluster(STAYS, ARGUMENTS)).and("beside.tf", BESIDE).project;
    assert_eq!(project.run("upgrade --json").ok().ids("notes"), CASES.map(|(holds, _)| format!("{holds} ")));
}

#[test]
fn a_condition_that_cannot_be_known_makes_a_patch_a_gate() {
    inheriting(&super::patch("op = 'remove'\nat = 'size'\nwhen = { at = 'unknown', equals = 1 }"))
        .and("main.tf", &cluster(STAYS, ARGUMENTS))
        .gives("upgrade", 3)
        .says("Make this edit by hand: Remove size.");
}
