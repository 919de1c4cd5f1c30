//! What an upgrade tells of: the report for a pull request, and what it could not reach.

use super::{PLAIN, configured, pool, stack};
use crate::support::example::project;

#[test]
fn the_report_lists_releases_edits_and_open_steps() {
    let cluster = configured("google/cluster", "MID", &["deletion_protection = true"], &[]);
    let project = stack(&[("a_[b]*.tf", &pool("MID", "{ apps = { taint = [] } }")), ("cluster.tf", &cluster)]).project;

    project.run("upgrade --report ../report.md").exits(3);
    let stopped = project.read("../report.md");
    project.run("upgrade --report ../report.md --accept gke-release-channel").ok();
    let done = project.read("../report.md");

    assert!(stopped.starts_with("# kubestack stays at v0.19.1-beta.0\n"), "{stopped}");
    assert!(stopped.contains("## Gates on the way to v0.19.2-beta.0\n\n- [ ] **gke-release-channel**"), "{stopped}");
    assert!(stopped.contains("```sh\nstackwright upgrade --accept gke-release-channel\n```"), "{stopped}");
    assert!(done.starts_with("# Upgrade kubestack from v0.19.1-beta.0 to v0.19.2-beta.0\n\nMoved 2 pins. Releases crossed: v0.19.2-beta.0.\n"), "{done}");
    assert!(done.contains("without an error. (v0.19.2-beta.0)\n  - a_\\[b\\]\\*.tf\n"), "{done}");
    assert!(done.contains("## Before merging\n\n- [ ] **gke-release-channel**"), "{done}");
    assert!(!done.contains("Gates on the way"), "{done}");
}

#[test]
fn the_report_overwrites_nothing_but_a_report() {
    let project = project(&[("main.tf", PLAIN), ("README.md", "# Ours\n")]);

    for path in ["README.md", "main.tf", "versions.tf"] {
        project.refuses(&format!("upgrade --report {path}"), "is not a report");
    }
    project.refuses("upgrade --report missing/report.md", "cannot write");
}

#[test]
fn a_local_module_that_is_not_read_is_named() {
    let call = "module \"m\" {\n  source = \"./linked\"\n}\n";
    let example = stack(&[("main.tf", call), ("Dockerfile", "FROM IMG:PIN\n"), ("linked", "-> ../elsewhere")]);
    example.project.write("../elsewhere/main.tf", crate::support::example::sides(PLAIN)[0].as_str());

    example.upgrades().says("note[unread-pin]").says("main.tf:1 ./linked");
}

#[test]
fn an_old_image_is_named_wherever_it_stands() {
    let files = [
        ("main.tf", PLAIN),
        ("build.tf", "resource \"a\" \"b\" {\n  image = \"IMG:OLD-eks\"\n  other = \"notIMG:OLD\"\n}\n"),
        ("docker-bake.hcl", "base = \"IMG:OLD\"\n"),
    ];
    stack(&files).upgrades().says("build.tf:2").says("docker-bake.hcl:1").never_says("build.tf:3");
}

#[test]
fn a_stack_in_a_subdirectory_gets_a_diff_that_git_applies() {
    let example = stack(&[("infra/main.tf", PLAIN), (".gitlab-ci.yml", "image: IMG:OLD\n")]).in_git();

    let run = example.project.run("upgrade -p infra --dry-run").ok().says("../.gitlab-ci.yml:1");

    example.project.write("../patch", run.stdout);
    example.project.tool("git -C infra apply ../../patch");
    assert_eq!(example.project.read("infra/main.tf"), crate::support::example::sides(PLAIN)[1]);
}

#[test]
fn a_change_to_an_ignored_file_is_named_and_left_out_of_the_diff() {
    let compose = ("docker-compose.override.yml", "services:\n  a:\n    image: IMG:PIN\n");
    let project = stack(&[("main.tf", PLAIN), (".gitignore", "*.override.yml\n"), compose]).in_git().project;

    let run = project.run("upgrade --dry-run").ok().says("leaves out docker-compose.override.yml");

    project.write("../patch", run.stdout);
    project.tool("git apply --check ../patch");
}

#[test]
fn a_diff_hides_what_a_secret_is_made_from() {
    let text = "locals {\n  a = [\"x=hunter1\"]\n}\nmodule \"m\" {\n  source = \"git::https://bot:hunter2@FW//kind/cluster?ref=PIN\"\n}\n\
                module \"l\" {\n  token  = \"hunter3\"\n  source = \"./l\"\n}\n";
    let user = "locals {\n  b = { secret_generator = [{ literals = local.a }] }\n}\n";
    let project = project(&[
        ("main.tf", text),
        ("user.tf", user),
        ("l/main.tf", "variable \"token\" {\n  sensitive = true\n}\n"),
    ]);

    project.run("upgrade --dry-run").ok().says("(secret)").never_says("hunter");
}

#[test]
fn a_gate_goes_by_what_can_be_in_effect() {
    let variable = ("variables.tf", "variable \"channel\" {\n  default = null\n}\n");
    let cluster = |pin, value| configured("google/cluster", pin, &[&format!("cluster_release_channel = {value}")], &[]);

    stack(&[("main.tf", &cluster("«MID→NEW»", "var.channel")), variable, ("a.auto.tfvars", "channel = \"RAPID\"\n")])
        .upgrades();
    stack(&[("main.tf", &cluster("MID", "lookup({ ops = \"RAPID\" }, terraform.workspace, null)"))])
        .gives("upgrade", 3);
}
