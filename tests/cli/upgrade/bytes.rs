//! What survives an edit: line ends, marks, layout, modes and links.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt as _;

use super::{PLAIN, pool, stack};
use crate::support::example::{Example, sides};

/// The ways in which editors save the same text.
const SAVED: [fn(&str) -> String; 5] = [
    |text| text.replace('\n', "\r\n"),
    |text| format!("\u{feff}{text}"),
    |text| text.trim_end().to_owned(),
    |text| text.replace("  ", "\t").replace("\t=", "  ="),
    |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")),
];

#[test]
fn every_kind_of_file_stays_as_it_was_saved() {
    let versions = r#"terraform {
  required_providers {
    kustomization = {
      source = "kbst/kustomization"
    }
«→    google = {
      source  = "hashicorp/google"
      version = ">= 5.0, < 8.0"
    }
»  }
}
"#;
    let files = [
        ("main.tf", &*pool("PIN", "var.pool")),
        ("variables.tf", "variable \"pool\" {}\n"),
        ("versions.tf", versions),
        ("terraform.tfvars", "pool = {\n  apps = {\n    «taint→taints» = []\n  }\n}\n"),
        ("more.tf.json", "{\n  \"module\": {\"a\": {\"source\": \"FW//kind/cluster?ref=PIN\"}}\n}\n"),
        ("Dockerfile", "FROM IMG:PIN-gke\n"),
        ("Dockerfile.loc", "ARG V=PIN\nFROM \\\n  IMG:${V}-kind\n"),
        (".gitlab-ci.yml", "image: IMG:PIN\n"),
    ];
    for save in SAVED {
        files.iter().fold(Example::of(&[]), |example, (path, text)| example.and(path, &save(text))).upgrades();
    }
}

#[test]
fn line_ends_are_decided_by_file_and_mixed_ones_stay() {
    Example::of(&[
        ("unix.tf", PLAIN),
        ("windows/main.tf", &PLAIN.replace('\n', "\r\n")),
        ("mixed/main.tf", &PLAIN.replacen('\n', "\r\n", 1)),
    ])
    .upgrades();
}

#[test]
fn a_new_file_has_the_line_ends_of_its_neighbours() {
    let versions = "«→terraform {\n  required_providers {\n    aws = {\n      source  = \"hashicorp/aws\"\n      \
                    version = \">= 5.0, < 7.0\"\n    }\n  }\n}\n»";
    let main = PLAIN.replace("kind", "aws");
    Example::of(&[("main.tf", &main.replace('\n', "\r\n")), ("versions.tf", &versions.replace('\n', "\r\n"))])
        .upgrades();
}

#[test]
fn an_untidy_file_is_not_reformatted() {
    let text = "\n\nmodule   \"pool\"{  \n source=\"FW//google/cluster/node-pool?ref=PIN\"   // größe\n\n\n\
                \t configuration={apps={«taint→taints»=[ ],name   =\"a\",\n  b=1+2}}\n      }\n\n\n# the end";
    stack(&[("main.tf", text)]).upgrades();
}

#[test]
fn a_tidy_file_stays_aligned() {
    let configuration = "{\n  apps = {\n    name«→ »  = \"a\"\n    «taint→taints» = []\n\n    b = 1\n  }\n}";
    stack(&[("main.tf", &pool("PIN", configuration))]).upgrades();
}

#[test]
fn file_modes_stay() {
    let Example { project, .. } = Example::of(&[("a/main.tf", PLAIN), ("b/main.tf", PLAIN)]);
    let modes = [("a/main.tf", 0o600), ("b/main.tf", 0o755)];
    for (path, mode) in modes {
        fs::set_permissions(project.path(path), Permissions::from_mode(mode)).unwrap();
    }
    for command in ["upgrade", "undo"] {
        project.run(command).ok();
        for (path, mode) in modes {
            assert_eq!(fs::metadata(project.path(path)).unwrap().permissions().mode() & 0o777, mode);
        }
    }
}

#[test]
fn a_linked_file_is_edited_once_and_its_links_stay() {
    Example::of(&[
        ("shared/cluster.hcl", PLAIN),
        ("a/main.tf", "-> ../shared/cluster.hcl"),
        ("b/main.tf", "-> ../shared/cluster.hcl"),
        ("Dockerfile", "FROM IMG:PIN\n"),
        ("Dockerfile.loc", "-> Dockerfile"),
    ])
    .upgrades();
}

#[test]
fn a_value_in_a_file_that_two_stacks_link_to_is_patched_once() {
    let main = pool("PIN", "{ apps = { «taint→taints» = [] } }");
    stack(&[("main.tf", &main), ("b/main.tf", "-> ../main.tf"), ("b/versions.tf", "-> ../versions.tf")]).upgrades();
}

#[test]
fn loops_and_broken_links_are_passed_over() {
    Example::of(&[("main.tf", PLAIN), ("loop", "-> ."), ("self.tf", "-> self.tf"), ("gone.tf", "-> nowhere")])
        .upgrades();
}

#[test]
fn nothing_is_written_through_a_link_that_leaves_the_repository() {
    let example = Example::of(&[
        ("main.tf", PLAIN),
        ("a/main.tf", "-> ../../home/main.tf"),
        ("Dockerfile", "-> ../home/Dockerfile"),
        ("home", "-> ../home"),
    ]);
    let outside = [("home/main.tf", PLAIN), ("home/Dockerfile", "FROM IMG:OLD\n")]
        .map(|(path, text)| (example.project.outside(path), sides(text)[0].clone()));
    outside.iter().for_each(|(path, text)| fs::write(path, text).unwrap());

    example.upgrades().says("linked-pin").says("a/main.tf:1").says("Dockerfile:1");
    example.project.run("upgrade").ok();
    outside.iter().for_each(|(path, text)| assert_eq!(fs::read_to_string(path).unwrap(), *text));
}

#[test]
fn a_large_file_gives_the_same_result_and_the_same_errors() {
    let block =
        |index| format!("module \"m{index}\" {{\n  source = \"FW//kind/cluster?ref=PIN\"\n  text = <<-E\n}}\nE\n}}\n");
    let text: String = (0..800).map(block).collect();

    super::stack(&[("clusters.tf", &text)]).upgrades().says("Moved 800 pins");
    super::stack(&[("clusters.tf", &format!("{text}a = = 1\n{text}"))]).project.refuses("upgrade", "clusters.tf:4801");
}
