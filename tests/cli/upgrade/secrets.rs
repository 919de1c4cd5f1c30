//! No output of an upgrade shows a secret.

use super::{PLAIN, pool, stack};
use crate::support::example::{Example, project};

#[track_caller]
fn never_shows_the_secret(example: &Example) {
    for line in ["upgrade --dry-run", "upgrade --dry-run --json", "upgrade --check"] {
        example.project.run(line).never_says("hunter2");
    }
}

#[test]
fn a_diff_masks_the_secrets_beside_an_edit() {
    let sensitive = "variable \"token\" {\n  sensitive = true\n}\nvariable \"pool\" {}\n";
    let values = "token = \"hunter2\"\npool = { apps = { «taint→taints» = [] } }\n";
    let default = format!("variable \"token\" {{\n  sensitive = true\n  default   = \"hunter2\"\n}}\n{PLAIN}");
    let default_only = format!("variable \"token\" {{\n  default = \"hunter2\"\n}}\n{PLAIN}");
    let generator =
        format!("locals {{\n  a = {{ secret_generator = [{{ literals = [\"K=hunter2\"] }}] }}\n}}\n{PLAIN}");
    let marked = format!("locals {{\n  a = sensitive(\"hunter2\")\n}}\n{PLAIN}");
    let ignored = format!("locals {{\n  token = \"hunter2\"\n}}\n{PLAIN}");
    let reader = pool("PIN", "var.pool");
    let overridden = "variable \"token\" {\n  type = string\n}\n";
    for files in [
        &[("main.tf", &*reader), ("variables.tf", sensitive), ("terraform.tfvars", values)][..],
        &[("main.tf", &reader), ("variables.tf", sensitive), ("override.tf", overridden), ("a.tfvars", values)],
        &[("main.tf", &default)],
        &[("main.tf", &default_only), ("override.tf", "variable \"token\" {\n  sensitive = true\n}\n")],
        &[("main.tf", &generator)],
        &[("main.tf", &marked)],
        &[("mine.tf", &ignored), (".gitignore", "mine.tf\n")],
        &[("mine.tf", &format!("# token: hunter2\n{PLAIN}")), (".gitignore", "mine.tf\n")],
        &[("compose.yml", "image: IMG:PIN\ntoken: hunter2\n"), (".gitignore", "compose.yml\n")],
    ] {
        let example = stack(files).in_git();
        never_shows_the_secret(&example);
        example.project.run("upgrade").ok().never_says("hunter2");
    }
}

#[test]
fn a_masked_file_is_written_in_clear() {
    let variable = "variable \"pool\" {\n  sensitive = true\n}\n";
    let values = "pool = { apps = { «taint→taints» = [\"hunter2\"] } }\n";
    let example = stack(&[("main.tf", &pool("PIN", "var.pool")), ("variables.tf", variable), ("a.tfvars", values)]);
    never_shows_the_secret(&example);
    example.upgrades();
}

#[test]
fn a_credential_in_a_source_stays_out_of_notes() {
    let fork = PLAIN.replace("FW", "git::https://me:hunter2@git.example.com/acme/terraform-kubestack.git");
    project(&[("main.tf", &fork)]).run("upgrade").ok().says("fork-pin").never_says("hunter2");
}

#[test]
fn a_syntax_error_shows_no_line_that_may_hold_a_secret() {
    for (path, text) in [
        ("a.auto.tfvars", "token = \"hunter2\" x\n"),
        ("a.auto.tfvars.json", "{\"token\": \"hunter2\" x}\n"),
        ("a.auto.tfvars", "token = \"a\"\ntoken = \"hunter2\"\n"),
        ("variables.tf", "variable \"token\" {\n  sensitive = true\n  default = \"hunter2\" x\n}\n"),
    ] {
        project(&[("main.tf", PLAIN), (path, text)]).refuses("upgrade", path).never_says("hunter2");
    }
}
