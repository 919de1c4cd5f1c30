//! Input at and past each limit, under a cap on memory and processor time. Downloads and
//! connections are tried with the commands that make them.

use std::os::unix::fs::symlink;

use crate::support::samples::{NEW, OLD, configuration, module};
use crate::support::{Project, Run};

/// Runs `line` with 1 GiB for data and a minute of processor time.
fn capped(project: &Project, line: &str) -> Run {
    let script = format!("ulimit -d 1048576; ulimit -t 60; exec \"$0\" {line}");
    Run::of(project.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_stackwright")]))
}

fn cluster(keys: &[&str]) -> String {
    module("c", "aws/cluster", OLD, &configuration(keys, &[]))
}

fn beside_a_cluster(path: &str, text: &str) -> Project {
    Project::with([("c.tf", &*cluster(&[])), (path, text)])
}

#[track_caller]
fn upgrades(project: &Project) {
    capped(project, &format!("upgrade --to {NEW}")).ok();
    assert!(project.read("c.tf").contains(NEW));
}

#[track_caller]
fn is_refused(project: &Project, limit: &str) {
    capped(project, "upgrade").exits(2).says(limit);
    assert!(project.read("c.tf").contains(OLD));
}

/// The directories `m0` to `m{count - 1}`, each of which calls those that `callees` gives it.
fn local_modules(count: usize, callees: impl Fn(usize) -> Vec<usize>) -> Project {
    let project = beside_a_cluster("root.tf", "module \"m\" {\n  source = \"./m0\"\n}\n");
    for index in 0..count {
        let calls = callees(index).into_iter().enumerate();
        let calls = calls.map(|(name, callee)| format!("module \"m{name}\" {{\n  source = \"../m{callee}\"\n}}\n"));
        project.write(&format!("m{index}/main.tf"), calls.collect::<String>());
    }
    project
}

#[test]
fn a_source_file_may_have_16_mib() {
    let comment = "#".repeat(16 << 20);
    is_refused(&beside_a_cluster("x.tf", &format!("{comment}\n")), "x.tf is larger than the limit of 16 MiB");
    upgrades(&beside_a_cluster("x.tf", &comment));
}

#[test]
fn nesting_may_have_64_levels() {
    for (path, start, open, close, end) in [
        ("x.tf", "x = ", "[", "]", ""),
        ("x.tf", "x = ", "{a=", "}", ""),
        ("x.tf", "x = ", "f(", ")", ""),
        ("x.tf", "x = ", "\"${", "}\"", ""),
        ("x.tf", "x = ", "!", "", ""),
        ("x.tf.json", "{\"x\":", "[", "]", "}"),
        ("x.tfvars.json", "{\"x\":", "{\"a\":", "}", "}"),
    ] {
        let nested = |n| beside_a_cluster(path, &[start, &open.repeat(n), "1", &close.repeat(n), end].concat());
        upgrades(&nested(62));
        is_refused(&nested(65), " 64 ");
        is_refused(&nested(2000), " 64 ");
    }
}

#[test]
fn locals_that_cycle_or_grow_without_bound_are_unknown() {
    for step in ["merge(local.l0, NEXT)", "[NEXT, NEXT]", "replace(NEXT, \"a\", LONG)", "join(NEXT, [LIST])"] {
        let step = step.replace("LONG", &format!("{:?}", "a".repeat(1000))).replace("LIST", &"\"a\",".repeat(300));
        let locals = (0..30).map(|n| format!("l{n} = {}\n", step.replace("NEXT", &format!("local.l{}", n + 1))));
        let locals = format!("locals {{\n{}l30 = \"a\"\n}}\n", locals.collect::<String>());
        let project = Project::with([("c.tf", cluster(&["name_prefix = lower(local.l0)"]) + &locals)]);
        capped(&project, "config c").ok().says("lower(local.l0)");
    }
}

#[test]
fn local_modules_may_nest_64_deep_and_call_each_other() {
    upgrades(&local_modules(64, |index| vec![index + 1]));
    is_refused(&local_modules(65, |index| vec![index + 1]), "limit of 64 levels of modules");
    upgrades(&local_modules(2, |_| vec![0, 1]));
}

#[test]
fn local_modules_that_fan_out_exponentially_are_refused() {
    upgrades(&local_modules(10, |index| vec![index + 1; 2]));
    is_refused(&local_modules(40, |index| vec![index + 1; 2]), "limit of 100000 module calls");
    is_refused(&local_modules(14, |_| (0..14).collect()), "limit of 100000 module calls");
}

#[test]
fn openings_that_nothing_closes_are_read_in_one_pass() {
    upgrades(&beside_a_cluster("Dockerfile", &("FROM kubestack/framework\n".to_owned() + &"RUN <<A\n".repeat(50_000))));
    assert_eq!(stackwright::syntax::secret_reference::find(&"ref+".repeat(200_000)), None);
}

#[test]
fn pipes_devices_and_link_loops_are_passed_over() {
    let project = beside_a_cluster(".stackwright/.gitignore", "*\n");
    project.tool("mkfifo x.tf Dockerfile .terraform.lock.hcl .stackwright/journal-9.pending");
    for (link, target) in [("zero.tf", "/dev/zero"), ("loop.tf", "loop.tf"), ("here", ".")] {
        symlink(target, project.path(link)).unwrap();
    }
    upgrades(&project);
}

#[test]
fn a_pipe_in_place_of_the_settings_is_refused() {
    let project = Project::with([("c.tf", cluster(&[]))]);
    project.tool("mkfifo stackwright.toml");
    is_refused(&project, "cannot read stackwright.toml: it is not a regular file");
}
