//! Provider constraints, shown with aws, which the newest release wants in `>= 5.0, < 7.0`.

use super::configured;
use crate::support::example::Example;

fn eks(files: &[(&str, &str)]) -> Example {
    Example::of(files).and("main.tf", &configured("aws/cluster", "PIN", &[], &[]))
}

fn required(entries: &str) -> String {
    format!("terraform {{\n  required_providers {{\n{entries}  }}\n}}\n")
}

const AWS: &str = "    aws = {\n      source  = \"hashicorp/aws\"\n      version = \">= 5.0, < 7.0\"\n    }\n";

#[test]
fn a_constraint_is_kept_narrowed_or_replaced() {
    for constraint in [
        "~> 5.30",
        "5.31.0",
        ">=5.1,<6",
        // Too new for the releases on the way, but right for the last.
        "~> 6.2",
        "«>= 3.0→>= 5.0, < 7.0»",
        "«>= 4.2→>= 5.0, < 7.0»",
        "«>= 5.10→>= 5.10, < 7.0»",
        "«< 5.50→>= 5.0, < 5.50»",
        "«>= 4.0, != 5.2.0→>= 5.0, < 7.0, != 5.2.0»",
        "«~> 4.0→>= 5.0, < 7.0»",
        "«= 4.67.0→>= 5.0, < 7.0»",
        // What an earlier upgrade wrote is not the user's choice.
        "«>= 4.0, < 6.0→>= 5.0, < 7.0»",
    ] {
        let entry = format!("    aws = {{ source = \"hashicorp/aws\", version = \"{constraint}\" }} # ours\n");
        let run = eks(&[("versions.tf", &required(&entry))]).upgrades();
        if constraint.contains('«') {
            run.says("works with aws >= 5.0, < 7.0")
        } else {
            run.never_says("works with")
        };
    }
}

#[test]
fn a_constraint_is_found_in_every_form() {
    const MOVED: &str = "\"«~> 4.0→>= 5.0, < 7.0»\"";
    for (path, text) in [
        ("versions.tf", required(&format!("    aws = {MOVED}\n"))),
        ("versions.tofu", required(&format!("    aws = {{ version = {MOVED} }}\n"))),
        ("versions.tf", required(&format!("    amazon = {{ source = \"HashiCorp/aws\", version = {MOVED} }}\n"))),
        ("providers.tf", format!("provider \"aws\" {{\n  version = {MOVED}\n}}\n")),
        ("a.tf.json", format!(r#"{{"terraform": {{"required_providers": {{"aws": {{"version": {MOVED}}}}}}}}}"#)),
    ] {
        eks(&[(path, &text)]).upgrades();
    }
}

#[test]
fn a_missing_constraint_is_added_to_the_innermost_place_there_is() {
    let json = r#""aws": {"source":"hashicorp/aws","version":">= 5.0, < 7.0"}"#;
    for (path, text) in [
        (
            "versions.tf",
            required(
                "    aws = {\n      source«→ » = \"hashicorp/aws\"\n«→      version = \">= 5.0, < 7.0\"\n»    }\n",
            ),
        ),
        ("versions.tf", required("    aws = { source = \"hashicorp/aws\"«→, version = \">= 5.0, < 7.0\"» }\n")),
        ("terraform.tf", required(&format!("    random = {{}}\n«→{AWS}»"))),
        (
            "versions.tf",
            format!("terraform {{\n  required_version = \">= 1.3\"\n«→  required_providers {{\n{AWS}  }}\n»}}\n"),
        ),
        ("versions.tf", format!("# Nothing yet.\n«→\n{}»", required(AWS))),
        ("versions.tf", format!("«→{}»", required(AWS))),
        ("a.tf.json", format!(r#"{{"terraform": {{"required_providers": {{«→{json}»}}}}}}"#)),
    ] {
        eks(&[(path, &text)]).upgrades();
    }
}

#[test]
fn a_constraint_is_not_added_where_terraform_may_not_read_it() {
    let backend = "terraform {\n  backend \"s3\" {}\n}\n";
    let created = format!("«→{}»", required(AWS));
    eks(&[("state.tf", backend), (".gitignore", "state.tf\n"), ("versions.tf", &created)]).in_git().upgrades();
    eks(&[("backend_override.tf", backend), ("versions.tf", &created)]).upgrades();
}

#[test]
fn a_constraint_in_a_linked_file_outside_is_not_written() {
    let example = eks(&[("shared.tf", "-> ../home/shared.tf")]);
    let text = required("    aws = \"~> 4.0\"\n");
    std::fs::write(example.project.outside("home/shared.tf"), &text).unwrap();
    example.upgrades().says("links out of the repository");
    assert_eq!(example.project.read("shared.tf"), text);
}

#[test]
fn the_root_of_a_local_module_gets_the_constraint() {
    Example::of(&[
        ("main.tf", "module \"eks\" {\n  source = \"./eks\"\n}\n"),
        ("versions.tf", &format!("«→{}»", required(AWS))),
        ("eks/main.tf", &configured("aws/cluster", "PIN", &[], &[])),
    ])
    .upgrades();
}

#[test]
fn other_providers_and_other_directories_keep_their_constraints() {
    let google = "provider \"google\" {\n  version = \"~> 3.0\"\n}\n";
    let aws = required("    aws = \"~> 3.0\"\n");
    eks(&[("versions.tf", &required(AWS)), ("google.tf", google), ("network/versions.tf", &aws)]).upgrades();
}

#[test]
fn a_provider_is_never_moved_back() {
    let lock = "provider \"registry.terraform.io/hashicorp/aws\" {\n  version = \"7.1.0\"\n}\n";
    for files in [
        &[("versions.tf", &*required("    aws = \"~> 7.1\"\n"))][..],
        &[("versions.tf", &*required("    aws = \">= 4.0\"\n")), (".terraform.lock.hcl", lock)],
    ] {
        eks(files).upgrades().says("note[provider-aws]").says("may not read the state");
    }
}

#[test]
fn a_local_module_of_the_root_is_constrained_too() {
    let files = [
        ("versions.tf", &*required(AWS)),
        ("network.tf", "module \"network\" {\n  source = \"./network\"\n}\n"),
        ("network/versions.tf", &required("    aws = \"«~> 4.0→>= 5.0, < 7.0»\"\n")),
        ("unrelated/versions.tf", &required("    aws = \"~> 4.0\"\n")),
    ];
    eks(&files).upgrades();
}

#[test]
fn a_generated_required_providers_block_is_not_repeated() {
    let files = [(".gitignore", "versions.tf\n"), ("versions.tf", &required("")), ("state.tf", "terraform {}\n")];
    eks(&files).in_git().upgrades().says("versions.tf is ignored by git");
}

#[test]
fn required_version_moves_with_the_image() {
    let versions =
        |constraint: &str| format!("{}\nterraform {{\n  required_version = \"{constraint}\"\n}}\n", required(AWS));
    let image = ("Dockerfile", "FROM IMG:PIN-eks\n");

    eks(&[("versions.tf", &versions("«~> 1.3.0→~> 1.5.7»")), image]).upgrades();
    eks(&[("versions.tf", &versions("~> 1.3")), image]).upgrades();
    eks(&[("versions.tf", &versions("~> 1.3.0"))]).upgrades();
}
