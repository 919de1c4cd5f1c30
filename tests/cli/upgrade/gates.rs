//! How a gate stops an upgrade, and how it is passed.

use super::{configured, stack};
use crate::support::example::{Example, project};

const GOOGLE_4: &str = "provider \"google\" {\n  version = \"~> 4.80\"\n}\n";

#[test]
fn every_pin_stops_at_the_release_before_the_gate() {
    Example::of(&[
        ("main.tf", &configured("google/cluster", "«OLD→MID»", &[], &[])),
        ("providers.tf", GOOGLE_4),
        ("local/main.tf", &configured("kind/cluster", "«OLD→MID»", &[], &[])),
        ("Dockerfile", "FROM IMG:«OLD→MID»-gke\n"),
    ])
    .gives("upgrade", 3)
    .says("short of v0.19.2-beta.0")
    .says("gate[gke-release-channel] before v0.19.2-beta.0")
    .says("main (main.tf:1)");
}

#[test]
fn the_message_ends_with_the_command_that_continues() {
    let project = project(&[("my stack/main.tf", &configured("google/cluster", "OLD", &[], &[]))]);
    let stopped = project.run("upgrade -p 'my stack'").exits(3);
    let command = stopped.stderr.lines().last().unwrap().trim().strip_prefix("stackwright ").unwrap();
    assert_eq!(command, "upgrade --path 'my stack' --accept gke-release-channel");
    project.run(command).ok().says("to v0.19.2-beta.0");
}

#[test]
fn one_id_covers_every_module() {
    let cluster = configured("google/cluster", "PIN", &[], &[]);
    let example = stack(&[("a.tf", &cluster), ("b.tf", &cluster.replace("main", "second"))]);
    let gates = example.project.run("upgrade --dry-run --json").exits(3).json()["gates"].clone();
    assert_eq!(gates[0]["concerns"], serde_json::json!(["main (a.tf:1)", "second (b.tf:1)"]));
    example.gives("upgrade --accept gke-release-channel", 0);
}

#[test]
fn accepting_another_gate_does_not_pass_this_one() {
    let cluster = configured("google/cluster", "MID", &[], &[]);
    stack(&[("main.tf", &cluster)]).gives("upgrade --accept image-digest", 3).says("stays at v0.19.1-beta.0");
}

#[test]
fn a_module_that_is_past_a_gate_does_not_raise_it() {
    stack(&[("main.tf", &configured("google/cluster", "NEW", &[], &[])), ("Dockerfile", "FROM IMG:PIN\n")]).upgrades();
}

#[test]
fn a_configuration_that_cannot_be_known_raises_the_gate() {
    let cluster = "module \"main\" {\n  source = \"FW//google/cluster?ref=MID\"\n  configuration = data.a.b.c\n}\n";
    stack(&[("main.tf", cluster)]).gives("upgrade", 3).says("gate[gke-release-channel]").says("perhaps");
}

#[test]
fn a_gate_looks_at_every_variables_file() {
    let main = |pin| configured("google/cluster", pin, &["cluster_release_channel = var.channel"], &[]);
    let files = [("variables.tf", "variable \"channel\" {}\n"), ("a.tfvars", "channel = \"STABLE\"\n")];
    stack(&files).and("main.tf", &main("PIN")).upgrades();
    stack(&files).and("main.tf", &main("MID")).and("b.tfvars", "channel = null\n").gives("upgrade", 3);
}

#[test]
fn an_override_file_has_the_last_word() {
    let set = "module \"main\" {\n  configuration = { apps = { cluster_release_channel = \"RAPID\" } }\n}\n";
    stack(&[("main.tf", &configured("google/cluster", "PIN", &[], &[])), ("a_override.tf", set)]).upgrades();

    let main = configured("google/cluster", "MID", &["cluster_release_channel = \"RAPID\""], &[]);
    let unset = "module \"main\" {\n  configuration = { apps = {} }\n}\n";
    stack(&[("main.tf", &main), ("a_override.tf", unset)]).gives("upgrade", 3);
}

#[test]
fn a_key_that_a_release_starts_to_read_is_a_gate() {
    let pool = |pin| super::pool(pin, "{ apps = {}, ops = { labels = { a = \"b\" } } }");

    super::stack(&[("main.tf", &pool("MID"))])
        .gives("upgrade", 3)
        .says("gate[dormant-keys-v0.19.2-beta.0]")
        .says("pool (main.tf:1): labels");
    super::stack(&[("main.tf", &pool("«MID→NEW»"))]).gives("upgrade --accept dormant-keys-v0.19.2-beta.0", 0);
}
