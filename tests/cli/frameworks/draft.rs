//! `framework draft`.

use super::{acme, block};
use crate::support::Project;
use crate::support::example::sides;

/// The draft for a module whose `files` change as they are marked.
fn draft(files: &[(&str, &str)]) -> String {
    let project = Project::new();
    for (path, text) in files {
        for (version, text) in ["old", "new"].iter().zip(sides(text)).filter(|(_, text)| !text.is_empty()) {
            project.write(&format!("{version}/{path}"), text);
        }
    }
    let before = project.tree();
    let run = project.run("framework draft old new").ok();
    project.assert_tree(&before);
    run.stdout
}

fn ids(draft: &str) -> Vec<&str> {
    draft.lines().filter_map(|line| line.strip_prefix("id = ")).map(|id| id.trim_matches('"')).collect()
}

fn caller(arguments: &str) -> String {
    block("module \"a\"", &format!("source = \"github.com/acme/platform?ref=«v1.0.0→v2.0.0»\"\n\n{arguments}"))
}

const MODULE: &str = r#"
variable "«node_size→instance_type»" {
  description = "The size of each node"
}
variable "disk" {
  default = «20→100»
}
variable "«legacy→zone»" {
  «default = false→»
}
resource "aws_instance" "this" {
  instance_type = var.«node_size→instance_type»
}
«output "ip" {
  value = 1
}→»
"#;

const DRAFT: &str = r#"# Drafted from two versions of a module. Review each GUESS, then save this as releases/VERSION.toml.

# GUESS: a rename, going by its description, where it is used.
[[patch]]
id = "rename-node-size"
module = ""
why = "node_size is now called instance_type."
op = "rename"
at = "node_size"
to = "instance_type"

# GUESS: it has no successor. If losing it destroys something, add a gate.
[[patch]]
id = "remove-legacy"
module = ""
why = "legacy no longer exists."
op = "remove"
at = "legacy"

# GUESS: the old default still means what it did. The new one is 100.
[[patch]]
id = "keep-disk"
module = ""
why = "The default of disk has changed, so the old one is written down."
op = "preserve"
at = "disk"
value = 20

# GUESS: nobody but the user knows the value.
[[gate]]
id = "require-zone"
module = ""
when = { at = "zone", absent = true }
text = "zone is now required: set zone."

# GUESS: the output has no successor.
[[note]]
id = "output-ip"
module = ""
text = "The output ip no longer exists."
"#;

#[test]
fn a_draft_marks_each_guess_and_upgrades_a_caller() {
    let draft = draft(&[("main.tf", MODULE)]);
    assert_eq!(draft, DRAFT);
    let arguments =
        "«node_size→instance_type» = \"large\"\n\n«legacy = true\nzone   = \"a\"→zone = \"a\"\ndisk = 20»\n";
    acme(&draft).and("main.tf", &caller(arguments)).upgrades();
    let gated = acme(&draft).and("main.tf", &caller("")).project.run("upgrade --json").exits(3);
    assert_eq!(gated.ids("gates"), ["require-zone"]);
}

#[test]
fn an_unchanged_module_has_no_entries() {
    assert_eq!(draft(&[("main.tf", &sides(MODULE)[0])]).lines().count(), 1);
}

#[test]
fn inputs_that_are_equally_alike_are_not_paired() {
    let input = |name| format!("variable \"{name}\" {{\n  description = \"A size\"\n  default = 1\n}}\n");
    let module = format!("«{}→{}{}»", input("node_size"), input("node_size_min"), input("node_size_max"));
    assert_eq!(ids(&draft(&[("main.tf", &module)])), ["remove-node-size"]);
}

#[test]
fn a_renamed_input_that_is_now_required_gates_only_those_who_did_not_set_it() {
    let module = "variable \"«cluster_name→name»\" {\n  description = \"The name\"\n  «default = \"a\"→»\n}\n";
    let draft = draft(&[("main.tf", module)]);
    assert_eq!(ids(&draft), ["rename-cluster-name", "require-name"]);
    acme(&draft).and("main.tf", &caller("«cluster_name→name» = \"b\"\n")).upgrades();
}

#[test]
fn a_default_that_cannot_be_written_down_is_a_gate() {
    let module = r#"
variable "token" {
  default = «"hunter2"→"hunter3"»
  «sensitive = true→»
}
variable "size" {
  default  = «null→3»
  nullable = «true→false»
}
"#;
    let draft = draft(&[("main.tf", module)]);
    assert_eq!(ids(&draft), ["default-token", "default-size"]);
    assert!(!draft.contains("hunter"), "{draft}");
}

#[test]
fn a_default_stays_text() {
    let module = r#"
variable "a" {
  default = «["{{ x }} $${y}", null]→[]»
}
variable "b" {
  «default = "{% if"→»
}
"#;
    acme(&draft(&[("main.tf", module)]))
        .and("main.tf", &caller("c = 1\n«→a = [\"{{ x }} $${y}\", null]\n»"))
        .gives("upgrade --accept require-b", 0);
}

#[test]
fn submodules_and_providers_are_compared_and_examples_are_not() {
    let versions = "terraform {\n  required_providers {\n    aws = { version = \">= «5→6».0\" }\n  }\n}\n";
    let draft = draft(&[
        ("versions.tf", versions),
        ("modules/auth/main.tf", "«variable \"a\" {}\n→»"),
        ("modules/pool/main.tf", "variable \"a\" {\n  default = «1→2»\n}\n"),
        ("examples/one/main.tf", "«variable \"a\" {}\n→»"),
    ]);
    assert_eq!(ids(&draft), ["modules-auth-module-removed", "modules-pool-keep-a"]);
    acme(&draft).and("main.tf", &caller("a = 1\n")).and("versions.tf", versions).upgrades();
}

#[test]
fn a_directory_without_a_module_is_refused() {
    let project = Project::with([("old/main.tf", "variable \"a\" {}\n"), ("new/README.md", "")]);
    project.refuses("framework draft old new", "holds no Terraform files");
    project.refuses("framework draft gone old", "gone");
}
