//! Files that an upgrade must not touch, and repositories that it must refuse.

use super::PLAIN;
use crate::support::example::{Example, project};

#[test]
fn copies_leftovers_and_state_stay() {
    let module = PLAIN.replace("PIN", "OLD");
    let image = "FROM IMG:OLD\n";
    Example::of(&[
        ("main.tf", PLAIN),
        (".terraform/modules/plain/main.tf", &module),
        (".terraform/modules/plain/broken.tf", "module {"),
        ("stack/.terraform/modules/plain/Dockerfile", image),
        (".user/main.tf", &module),
        (".terraform.lock.hcl", "provider \"registry.terraform.io/hashicorp/aws\" {\n  version=\"4.0.0\"\n}\n"),
        ("terraform.tfstate", "{\"source\": \"FW//kind/cluster?ref=OLD\"}\n"),
        ("main.tf.orig", &module),
        ("main.tf.bak", &module),
        ("main.tf~", &module),
        (".hidden.tf", &module),
        ("Dockerfile.orig", image),
        ("Dockerfile.bak", image),
        ("plan.log", "Downloading FW//kind/cluster?ref=OLD\n"),
        (".env", "URL=a/b\n"),
    ])
    .upgrades()
    .says("Moved 1 pin")
    .says("terraform init -upgrade");
}

#[test]
fn nested_repositories_stay() {
    let module = PLAIN.replace("PIN", "OLD");
    let example = Example::of(&[
        ("main.tf", PLAIN),
        ("clone/main.tf", &module),
        ("submodule/.git", "gitdir: ../.git/modules/submodule\n"),
        ("submodule/Dockerfile", "FROM IMG:OLD\n"),
    ]);
    example.project.tool("git init -q clone");
    example.upgrades().says("Moved 1 pin");
}

#[test]
fn ignored_files_survive_and_deleted_ones_stay_deleted() {
    let example = Example::of(&[("main.tf", PLAIN), (".gitignore", "*.pem\n"), ("key.pem", "key\n")]);
    let example = example.and("Dockerfile", "FROM IMG:OLD\n").in_git();
    std::fs::remove_file(example.project.path("Dockerfile")).unwrap();
    example.upgrades();
    assert_eq!(example.project.tool("git status --porcelain").stdout, " D Dockerfile\n");
}

#[test]
fn commands_that_only_read_leave_no_trace() {
    let project = project(&[("main.tf", &super::configured("aws/cluster", "OLD", &[], &[]))]);
    let before = project.tree();
    for (line, code) in [("list --all", 0), ("config main", 0), ("upgrade --check", 1), ("upgrade --dry-run", 0)] {
        project.run(line).exits(code);
        project.assert_tree(&before);
        assert!(!project.path(".stackwright").exists(), "{line}");
    }
}

#[test]
fn a_syntax_error_stops_everything_and_names_its_line() {
    for (path, text) in [
        ("broken.tf", "locals {\n  a = = 1\n}\n"),
        ("deep/broken.tofu", "locals {\n  a = = 1\n}\n"),
        ("broken.tf", "locals {}\n<<<<<<< HEAD\n"),
        ("broken.tf.json", "{\n  \"locals\": nope\n}\n"),
        ("broken.auto.tfvars", "a = 1\nb = = 2\n"),
    ] {
        let project = project(&[("main.tf", PLAIN), (path, text)]);
        for command in ["upgrade", "list", "config plain"] {
            project.refuses(command, "syntax error").says(&format!("{path}:2"));
        }
    }
}

#[test]
fn a_file_that_is_not_utf8_is_named() {
    let project = project(&[("main.tf", PLAIN)]);
    project.write("latin.tf", b"# gr\xf6\xdfe\n").refuses("upgrade", "latin.tf is not UTF-8");
}

#[test]
fn a_path_with_nothing_to_manage_is_refused() {
    let service = "module \"nginx\" {\n  source = \"CAT/nginx/kustomization\"\n}\n";
    project(&[]).refuses("upgrade", "pins a known framework");
    project(&[("main.tf", service)]).refuses("upgrade", "catalog update");
    project(&[("main.tf", PLAIN)]).refuses("upgrade -p missing", "missing");
    project(&[("main.tf", PLAIN)]).refuses("upgrade -p main.tf", "not a directory");
}
