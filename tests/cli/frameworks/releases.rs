//! The way through an own framework's releases, and several frameworks in one repository.

use super::{MOVES, STAYS, acme, cluster, inheriting, patch};
use crate::support::example::Example;

const GATE: &str = "[[gate]]\nid = \"network\"\ntext = \"Subnets are recreated.\"\n";

const EVERY_KIND_OF_ENTRY: &str = r#"
[[patch]]
id = "instance-type"
why = "node_size is now called instance_type."
module = "cluster"                    # the path after //; "" is the root module
op = "rename"                         # also: set, remove, preserve, and what else the releases need
at = "configuration.*.node_size"      # * is each environment
to = "instance_type"

[[patch]]
id = "keep-disk-size"
why = "The default grew to 100, which would replace the nodes."
module = "cluster"
op = "preserve"                       # write the old default where no value is in effect
at = "configuration.*.disk_size"
value = 20

[[gate]]
id = "new-network"
module = "cluster"
text = "Subnets are recreated. Plan a maintenance window."

[[note]]                              # [[stop]] has the same keys
id = "spot-billing"
module = "cluster"
when = { at = "configuration.*.spot", equals = true }   # also: present, absent, path_exists
text = "Spot nodes are now billed by the second."

[[provider]]                          # the root's constraint must lie within this from here on
name = "aws"
module = "cluster"
version = ">= 5.0, < 7.0"
"#;

#[test]
fn a_release_patches_gates_notes_and_bounds() {
    let configuration = r#"
configuration = {
  apps = {
    «node_size = "large"→instance_type = "large"
    disk_size     = 20»
  }
  ops = {
    «node_size→instance_type» = "small"

    spot = true
  }
}
"#;
    let versions = "terraform {\n  required_providers {\n    aws = { version = \"«~> 4.0→>= 5.0, < 7.0»\" }\n  }\n}\n";
    let example = inheriting(EVERY_KIND_OF_ENTRY)
        .and("main.tf", &cluster(MOVES, configuration))
        .and("versions.tf", versions)
        .and("Dockerfile", "FROM acme/toolbox:«v1.0.0→v2.0.0»\n");
    example.project.run("upgrade").exits(3).says("Plan a maintenance window.");
    example.gives("upgrade --accept new-network", 0).says("billed by the second");
}

#[test]
fn a_refusal_cannot_be_accepted() {
    acme(&format!("{GATE}refuse = true\n")).and("main.tf", &cluster(STAYS, "")).gives("upgrade --accept network", 3);
}

#[test]
fn a_release_to_avoid_is_passed_through_and_never_a_target() {
    let release = format!("avoid = \"it leaks\"\n{}", patch("op = \"rename\"\nat = \"a\"\nto = \"b\""));
    let main = cluster("«v1.0.0→v3.0.0»", "\n«a→b» = 1\n");
    let example = acme(&release).and("acme/releases/v3.0.0.toml", "\n").and("main.tf", &main);
    example.project.refuses("upgrade --to v2.0.0", "it leaks").says("use v3.0.0");
    example.upgrades();
    acme(&release).and("main.tf", &cluster(STAYS, "\na = 1\n")).upgrades();
    acme(&release)
        .and("acme/releases/v3.0.0.toml", GATE)
        .and("main.tf", &cluster(STAYS, "\na = 1\n"))
        .gives("upgrade", 3);
}

#[test]
fn a_stop_ends_the_upgrade_at_its_release_until_it_is_accepted() {
    let at = |pin| {
        acme("[[stop]]\nid = \"apply\"\ntext = \"Apply first.\"\n")
            .and("acme/releases/v3.0.0.toml", "\n")
            .and("main.tf", &cluster(pin, ""))
    };
    at(MOVES).gives("upgrade", 3).says("Apply first.");
    at("«v2.0.0→v3.0.0»").gives("upgrade --accept apply", 0);
}

#[test]
fn a_hold_leaves_one_module_behind() {
    let held = "module \"old\" {\n  source = \"github.com/acme/platform//auth?ref=v1.0.0\"\n}\n";
    acme("[[hold]]\nid = \"auth\"\nmodule = \"auth\"\ntext = \"auth is gone.\"\n")
        .and("main.tf", &cluster(MOVES, ""))
        .and("auth.tf", held)
        .upgrades()
        .says("auth is gone. For old.");
}

#[test]
fn a_pin_before_the_oldest_release_is_refused() {
    acme("")
        .and("acme/framework.toml", &format!("oldest = \"v1.0.0\"\n{}", super::FRAMEWORK))
        .and("main.tf", &cluster("v0.9.0", ""))
        .project
        .refuses("upgrade", "v0.9.0 is older than v1.0.0");
}

#[test]
fn a_gate_renders_its_script_and_names_the_lines_of_pipelines() {
    let script =
        "pipelines = \"terraform\"\nscript = \"{% for it in modules %}move {{ it.module | shell }}{% endfor %}\"\n";
    let example = acme(&format!("{GATE}{script}")).and("main.tf", &cluster(STAYS, ""));
    example.project.run("upgrade --dry-run").ok();
    example
        .and(".gitlab-ci.yml", "a: 1\nb: terraform\n")
        .gives("upgrade", 3)
        .says("move main")
        .says(".gitlab-ci.yml:2");
}

/// acme and `other` in one file. Both have a v2.0.0.
fn two(acme_pin: &str, other_pin: &str) -> Example {
    let other = format!("module \"other\" {{\n  source = \"github.com/other/net?ref={other_pin}\"\n}}\n");
    acme("")
        .and("stackwright.toml", "frameworks = [\"acme\", \"other\"]\n")
        .and("other/framework.toml", "name = \"other\"\n[[pin]]\nmodule = \"github.com/other/net\"\n")
        .and("other/releases/v2.0.0.toml", "\n")
        .and("other/releases/v30.0.0.toml", "\n")
        .and("main.tf", &(cluster(acme_pin, "") + &other))
}

#[test]
fn every_pinned_framework_moves_in_one_run() {
    let kubestack = "module \"plain\" {\n  source = \"FW//kind/cluster?ref=PIN\"\n}\n";
    two(MOVES, "«v1.0.0→v30.0.0»").and("kind.tf", kubestack).upgrades();
}

#[test]
fn a_gate_of_one_framework_does_not_hold_up_another() {
    two(STAYS, "«v1.0.0→v30.0.0»").and("acme/releases/v2.0.0.toml", GATE).gives("upgrade", 3);
}

#[test]
fn to_and_framework_choose_one() {
    two(STAYS, "«v1.0.0→v30.0.0»").gives("upgrade --to v30.0.0", 0);
    two(MOVES, STAYS).gives("upgrade --framework acme", 0);
    two(STAYS, MOVES).gives("upgrade --framework other --to v2.0.0", 0);
    let project = two(STAYS, STAYS).project;
    project.refuses("upgrade --to v2.0.0", "acme and other each have a release v2.0.0").says("--framework");
    project.refuses("upgrade --to v9.0.0", "no release of acme");
    project.refuses("upgrade --framework acm", "did you mean acme?");
}
