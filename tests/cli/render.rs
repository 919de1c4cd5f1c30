//! `render` up to the point where it calls kustomize: configuration, archives and the cache.

use std::fs;
use std::io::{self, Cursor, Read as _};
use std::process::Stdio;
use std::time::Duration;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::rendering::{ARCHIVE, MANIFESTS, bundle, cluster, service, stack, zip};
use crate::support::server::{Reply, Server};
use crate::support::{Project, Run, tree};

/// Counts its calls, and prints one object.
const KUSTOMIZE: &str = "echo >>\"$HOME/calls\"; echo '{apiVersion: v1, kind: Namespace, metadata: {name: a}}'";

fn from(server: &Server, flags: &str) -> String {
    format!("render --env ops --catalog {} {flags}", server.url("mirror"))
}

#[test]
fn fifty_clusters_build_each_distinct_overlay_once() {
    let project = stack(&[], &[]);
    project.stand_in("kustomize", KUSTOMIZE);
    for index in 1..50 {
        let (name, namespace) = (format!("c{index}"), format!("namespace = \"n{}\"", index % 2));
        project.write(&format!("{name}.tf"), cluster(&name) + &service(&name, "nginx", &[&namespace], &[]));
    }
    let server = Server::start(Reply::Bytes(zip(&bundle(MANIFESTS))));
    assert_eq!(project.rendering(&from(&server, "")).ok().stdout.matches("kind: Namespace").count(), 50);
    assert_eq!(project.read("../home/calls").lines().count(), 3);
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_value_that_cannot_be_known_is_named() {
    for (line, name) in [
        (
            r#"common_labels = { a = "x-${module.one.current_metadata["name"]}" }"#,
            r#"module.one.current_metadata["name"]"#,
        ),
        ("patches = [{ patch = yamlencode({ arn = aws_iam_role.dns.arn }) }]", "aws_iam_role.dns.arn"),
        (r#"secret_generator = [{ literals = ["a=hunter2${var.unset}"] }]"#, "var.unset"),
        (r#"patches = [{ patch = file("gone.yaml") }]"#, r#"file("gone.yaml")"#),
        (r#"additional_resources = [for it in ["a"] : it]"#, r#"[for it in ["a"] : it]"#),
    ] {
        let run = stack(&[line], &[]).rendering("render --env ops").exits(2);
        run.says(&format!("{name} cannot be known")).says("one_service_nginx").says("nginx.tf:7").never_says("hunter2");
    }
}

#[test]
fn mistakes_in_the_configuration_name_their_cause() {
    for (line, message) in [
        (r#"variant = "egde""#, "did you mean edge?"),
        (r#"variant = "../bundle-0""#, "no variant of nginx 1.9.5-kbst.0"),
        (r#"images = "nginx""#, "images of one_service_nginx must be a list"),
        (r#"replicas = [{ count = "many" }]"#, "replicas.count of one_service_nginx must be a whole number"),
        (
            r#"additional_resources = ["gone.yaml"]"#,
            r#""gone.yaml" in additional_resources of one_service_nginx cannot be read"#,
        ),
        (r#"patches = [{ path = "../home/.gitconfig" }]"#, "is a file outside the root module"),
    ] {
        stack(&[line], &[]).rendering("render --env ops").exits(2).says(message);
    }
    let project = stack(&[], &[]);
    project.rendering("render --env opz").exits(2).says("did you mean ops?");
    project.rendering("render --env ops -c two").exits(2).says("no cluster is called");
    project.rendering("render --env ops --out x --resolve-secrets").exits(2).says("cannot be used with");
    project.rendering("diff --env ops").exits(2).says("is not in a git repository");
    project.commit().rendering("diff --env ops --base nowhere").exits(2).says("cannot find the revision nowhere");
    Run::of(project.mirrored("render --env ops").env("PATH", ""))
        .exits(2)
        .says("kustomize is not on PATH")
        .says("install");

    let block = project.read("nginx.tf");
    project.write("nginx.tf", block.replace("ops = {}", ""));
    project.rendering("render --env ops").exits(2).says("has no configuration for the environment ops");
    project.write("nginx.tf", block.replace("1.9.5-kbst.0", "~> 1.9"));
    project.rendering("render --env ops").exits(2).says("does not name one version of nginx");
    project.write("nginx.tf", &block).write("kustomization.yml", "");
    project.rendering("render --env ops").exits(2).says("kustomization.yml lies in the root module");
}

#[test]
fn count_switches_a_service_on_and_off() {
    let project = stack(&[], &[]);
    project.stand_in("kustomize", KUSTOMIZE);
    let block = project.read("nginx.tf");
    project.write("nginx.tf", block.replace("source", "count = terraform.workspace == \"ops\" ? 1 : 0\nsource"));
    project.rendering("render --env ops").ok().says("kind: Namespace");
    assert_eq!(project.rendering("render --env apps").ok().stdout, "");
    project.write("nginx.tf", block.replace("source", "count = 2\nsource"));
    project.rendering("render --env ops").exits(2).says("is repeated by count");
}

#[track_caller]
fn assert_refused(project: &Project, reply: Reply, message: &str) {
    let (server, before) = (Server::start(reply), project.tree());
    let limit = if message.contains("no progress") { "0.3" } else { "60" };
    Run::of(project.mirrored(&from(&server, "--out out")).env("STACKWRIGHT_TIMEOUT", limit)).exits(2).says(message);
    project.assert_tree(&before);
    assert!(!project.outside("cache").exists());
    assert_eq!(fs::read_dir(project.outside("tmp")).unwrap().count(), 0);
}

#[test]
fn a_failed_download_is_a_clear_error_and_changes_nothing() {
    let (project, archive) = (stack(&[], &[]), zip(&bundle(MANIFESTS)));
    assert_refused(&project, Reply::Hang, "no progress for 0.3 s");
    assert_refused(&project, Reply::Stall, "no progress for 0.3 s");
    assert_refused(&project, Reply::Truncated("PK".into()), "cannot download");
    assert_refused(&project, Reply::Oversized, "over the limit of 256 MiB");
    assert_refused(&project, Reply::Status(404), "answered 404");
    assert_refused(&project, Reply::Bytes(archive[..archive.len() / 2].to_vec()), "cannot unpack");
    project.write("stackwright.lock", format!("format = 1\n[archives]\n\"{ARCHIVE}\" = \"{}\"\n", "0".repeat(64)));
    assert_refused(&project, Reply::Bytes(archive), "but 00000000");
}

#[test]
fn an_unsafe_archive_is_refused_and_changes_nothing() {
    let project = stack(&[], &[]);
    let absolute = project.path("escaped").display().to_string();
    for path in ["../../../project/escaped", "base/../../escaped", "..\\escaped", &absolute] {
        assert_refused(&project, Reply::Bytes(zip(&[(path, "")])), "is not safe to write");
    }
    assert_refused(&project, Reply::Bytes(zip(&[(&format!("{}a", "a/".repeat(64)), "")])), "64 levels");

    let mut linked = ZipWriter::new(Cursor::new(Vec::new()));
    linked.add_symlink("base", project.root().display(), SimpleFileOptions::default()).unwrap();
    assert_refused(&project, Reply::Bytes(linked.finish().unwrap().into_inner()), "is a symbolic link");
}

#[test]
fn an_archive_that_unpacks_past_the_limit_is_refused() {
    let mut bomb = ZipWriter::new(Cursor::new(Vec::new()));
    bomb.start_file("0", SimpleFileOptions::default().compression_level(Some(1))).unwrap();
    io::copy(&mut io::repeat(0).take(8 << 20), &mut bomb).unwrap();
    let mut bomb = ZipWriter::new_append(bomb.finish().unwrap()).unwrap();
    (1..33).for_each(|copy| bomb.deep_copy_file("0", &copy.to_string()).unwrap());
    assert_refused(&stack(&[], &[]), Reply::Bytes(bomb.finish().unwrap().into_inner()), "over the limit of 256 MiB");
}

#[test]
fn an_archive_is_downloaded_once_and_again_if_the_cache_is_damaged() {
    let (project, server) = (stack(&[], &[]), Server::start(Reply::Bytes(zip(&bundle(MANIFESTS)))));
    project.stand_in("kustomize", KUSTOMIZE);
    project.rendering(&from(&server, "")).ok();
    project.rendering(&from(&server, "")).ok();
    assert_eq!(server.requests().len(), 1);
    assert!(server.requests()[0].starts_with(&format!("GET /mirror/{ARCHIVE} ")));

    let entry = tree(&project.outside("cache")).into_keys().find(|name| name.starts_with("sha256-")).unwrap();
    project.write(&format!("../cache/{entry}"), "damaged");
    project.rendering(&from(&server, "")).ok();
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_locked_checksum_finds_the_cached_archive_and_refuses_another() {
    let (project, server) = (stack(&[], &[]), Server::start(Reply::Bytes(zip(&bundle(MANIFESTS)))));
    project.stand_in("kustomize", KUSTOMIZE);
    project.rendering(&from(&server, "--lock")).ok().says("created stackwright.lock");
    project.rendering(&from(&server, "--lock")).ok().says("Nothing to change.");
    project.rendering(&from(&Server::start(Reply::Status(500)), "")).ok();
    project.write(&format!("../mirror/{ARCHIVE}"), zip(&bundle("")));
    project.rendering("render --env ops").exits(2).says("is recorded");
}

#[test]
fn no_temporary_file_outlives_a_killed_run() {
    let project = stack(&[r#"secret_generator = [{ name = "a", literals = ["a=hunter2"] }]"#], &[]);
    project.stand_in("kustomize", "grep -q hunter2 kustomization.yaml && kill -9 $PPID");
    assert_eq!(project.mirrored("render --env ops").stderr(Stdio::null()).status().unwrap().code(), None);
    let is_empty = |_| {
        std::thread::sleep(Duration::from_millis(50));
        fs::read_dir(project.outside("tmp")).unwrap().count() == 0
    };
    assert!((0..1200).any(is_empty));
}
