//! Where a framework comes from, and what pins it.

use std::fs;

use super::{FRAMEWORK, MOVES, STAYS, acme, cluster};
use crate::support::example::Example;
use crate::support::{Project, tree};

/// A git repository with the framework in `directory`, and for each of `releases` a commit that adds it.
fn published(directory: &str, releases: &[&str], is_tagged: bool) -> Project {
    let origin = Project::with([(format!("{directory}framework.toml"), FRAMEWORK)]);
    for release in releases {
        origin.write(&format!("{directory}releases/{release}.toml"), "").commit();
        if is_tagged {
            origin.tool(&format!("git tag {release}"));
        }
    }
    origin
}

fn following(origin: &Project, suffix: &str, pin: &str) -> Example {
    let example = Example::of(&[("main.tf", &cluster(pin, ""))]);
    example
        .project
        .write("stackwright.toml", format!("frameworks = [\"file://{}{suffix}\"]\n", origin.root().display()));
    example
}

#[test]
fn a_git_url_is_read_at_its_newest_version_tag() {
    let origin = published("", &["v1.0.0", "v2.0.0", "v10.0.0", "v11.0.0-rc.1"], true);
    origin.write("releases/v12.0.0.toml", "").commit();
    following(&origin, "", "«v1.0.0→v10.0.0»").upgrades();
}

#[test]
fn a_git_url_without_tags_is_read_at_its_default_branch() {
    following(&published("", &["v1.0.0", "v2.0.0"], false), "", MOVES).upgrades();
}

#[test]
fn a_git_url_takes_a_directory_and_a_ref() {
    let origin = published("data/acme/", &["v1.0.0", "v2.0.0", "v3.0.0"], true);
    following(&origin, "//data/acme?ref=v2.0.0", MOVES).upgrades();
}

#[test]
fn a_git_url_that_leads_nowhere_is_refused() {
    let origin = published("", &["v1.0.0"], true);
    for (suffix, message) in [
        ("?ref=v9", "cannot fetch"),
        ("-gone", "cannot fetch"),
        ("//other", "has no framework.toml"),
        ("//../..", "outside the repository"),
    ] {
        following(&origin, suffix, STAYS).project.refuses("upgrade", message);
    }
}

#[test]
fn a_path_may_lie_outside_the_repository() {
    let example = acme("").and("main.tf", &cluster(MOVES, "")).and("stackwright.toml", "frameworks = [\"../acme/\"]\n");
    fs::rename(example.project.path("acme"), example.project.outside("acme")).unwrap();
    example.upgrades();
}

#[test]
fn a_link_out_of_the_framework_is_refused() {
    let example = acme("").and("private", "text").and("acme/templates/a.tera", "-> ../../private");
    example.project.refuses("upgrade", "acme/templates/a.tera is a link that leads out of the framework");
}

#[test]
fn two_frameworks_cannot_share_a_name() {
    acme("")
        .and("stackwright.toml", "frameworks = [\"acme\", \"./acme\"]\n")
        .project
        .refuses("upgrade", "two frameworks");
}

#[test]
fn an_own_framework_replaces_a_built_in_one_of_its_name() {
    acme("")
        .and("acme/framework.toml", "name = \"kubestack\"\n[[pin]]\nmodule = \"FW\"\n")
        .and("main.tf", "module \"a\" {\n  source = \"FW//aws/cluster?ref=«OLD→v2.0.0»\"\n}\n")
        .upgrades();
}

#[test]
fn the_built_in_frameworks_pass_the_checks_of_an_own_one() {
    for name in ["kubestack", "terraform-aws-eks"] {
        let files = tree(&std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("frameworks").join(name));
        let project = Project::with(files.iter().map(|(path, bytes)| (format!("acme/{path}"), bytes)));
        project.write("stackwright.toml", super::SETTINGS).refuses("upgrade", "pins a known framework");
    }
}

#[test]
fn every_git_spelling_moves_and_other_repositories_stay() {
    let sources = [
        "github.com/acme/platform?ref=«v1.0.0→v2.0.0»",
        "git::https://github.com/acme/platform.git//cluster?ref=«v1.0.0→v2.0.0»&depth=1",
        "git::ssh://git@github.com/acme/platform.git//cluster?ref=«1.0.0→2.0.0»",
        "git@github.com:acme/platform.git//a/b?ref=«v1.4.2→v2.0.0»",
        "github.com/acme/platform//cluster?ref=main",
        "github.com/acme/platform-two?ref=v1.0.0",
    ];
    let calls = sources.iter().zip(0..).map(|(source, n)| format!("module \"m{n}\" {{\n  source = \"{source}\"\n}}\n"));
    acme("").and("main.tf", &calls.collect::<String>()).upgrades();
}

#[test]
fn a_registry_constraint_keeps_its_operator() {
    for constraint in [
        "«1.0.0→2.0.0»",
        "= «1.0.0→2.0.0»",
        "«v1.0.0→v2.0.0»",
        "~> «1.0→2.0»",
        "~> «1.4→2.0»",
        "~> «1.4.2→2.0.0»",
        ">= «1.0→2.0»",
        ">= «1.0.0→2.0.0», < «2.0.0→3.0.0»",
        ">= «1.0→2.0», <= «1.9.0→2.0.0»",
        ">= «1.0→2.0», != 2.1.0",
        // `> 2.0.0` would rule out the release itself.
        "«> 1.0.0→>= 2.0.0»",
    ] {
        for source in ["acme/platform/aws", "registry.terraform.io/acme/platform/aws//modules/pool"] {
            let call = format!("module \"a\" {{\n  source  = \"{source}\"\n  version = \"{constraint}\"\n}}\n");
            acme("").and("main.tf", &call).upgrades();
        }
    }
}

#[test]
fn images_move_in_dockerfiles_and_pipelines_and_can_change_their_name() {
    acme("images = { \"acme/toolbox\" = \"acme/tools\" }\n")
        .and("Dockerfile", "FROM «acme/toolbox:v1.0.0→acme/tools:v2.0.0»\nFROM other/toolbox:v1.0.0\n")
        .and(".gitlab-ci.yml", "image: «acme/toolbox:v1.0.0→acme/tools:v2.0.0»\n")
        .upgrades();
}

#[test]
fn data_saved_on_windows_gives_the_same_result() {
    let release = super::patch("op = \"add\"\nfile = \"a.tf\"\ntemplate = '{% include \"a.tera\" %}'");
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    acme(&windows(&release))
        .and("acme/templates/a.tera", &windows("locals {\n  a = 1\n}\n"))
        .and("main.tf", &cluster(MOVES, ""))
        .and("a.tf", "«→locals {\n  a = 1\n}\n»")
        .upgrades();
}
