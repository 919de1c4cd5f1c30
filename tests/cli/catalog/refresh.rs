use std::fs;

use serde_json::{Value, json};

use super::{NGINX, edits, service, two_clusters};
use crate::support::server::{Reply, Server};
use crate::support::{Project, Run, Tree, tree};

/// An index in upstream's form, from service names and their tags.
fn index(services: &[(&str, &[&str])]) -> String {
    let entries = services.iter().map(|(name, tags)| {
        let versions: Vec<Value> = tags.iter().map(|tag| json!({ "name": tag, "archive": "unused.zip" })).collect();
        (*name, json!({ "name": name, "versions": versions }))
    });
    json!({ "catalog": entries.collect::<Value>(), "framework": {}, "cli": {} }).to_string()
}

fn newer_nginx() -> String {
    index(&[("nginx", &["v1.11.0-kbst.0"])])
}

fn refresh_from_file(project: &Project, index: &str) -> Run {
    fs::write(project.outside("cli.json"), index).unwrap();
    project.run("catalog refresh --index ../cli.json")
}

fn newest(project: &Project, name: &str) -> Value {
    project.run(&format!("catalog show {name} --json")).ok().json()["newest"].take()
}

fn cache(project: &Project) -> Tree {
    tree(&project.outside("cache"))
}

#[test]
fn later_commands_use_what_a_server_listed_without_asking_it_again() {
    let project = two_clusters();
    let tags = ["v1.9.9-kbst.0", "v1.12.0-rc1-kbst.0", "v1.11.0-kbst.0", "v1.10.1-kbst.0"];
    let server = Server::start(Reply::Body(index(&[("nginx", &tags)])));
    project.run("catalog add nginx -c a").ok();

    let run = edits(&project, &format!("catalog refresh --index {}", server.url("cli.json")), &[]);

    assert_eq!(run.stdout, "SERVICE  NEW RELEASES\nnginx    1.12.0-rc1-kbst.0, 1.11.0-kbst.0, 1.9.9-kbst.0\n");
    edits(&project, "catalog update", &[("a_service_nginx.tf", &service("a", "nginx", "1.11.0-kbst.0"))]);
    edits(&project, "catalog add nginx", &[("b_service_nginx.tf", &service("b", "nginx", "1.11.0-kbst.0"))])
        .says("known only from the index");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn the_newest_release_is_the_highest_wherever_the_index_lists_it() {
    let project = Project::new();

    refresh_from_file(&project, &index(&[("nginx", &["v2.9.0-kbst.0", "v2.10.0-kbst.0", "v2.1.0-kbst.0"])])).ok();

    assert_eq!(newest(&project, "nginx"), "2.10.0-kbst.0");
}

#[test]
fn an_older_index_takes_nothing_away() {
    let project = Project::new();
    refresh_from_file(&project, &format!("\u{feff}{}", newer_nginx())).ok();
    let before = cache(&project);

    let older = index(&[("nginx", &["v1.3.1-kbst.1", "v0.22.0-kbst.0"]), ("etcd", &["v0.9.4-kbst.2"])]);
    assert_eq!(refresh_from_file(&project, &older).ok().stdout, "No new releases in the index.\n");

    assert_eq!(cache(&project), before);
    assert_eq!(newest(&project, "nginx"), "1.11.0-kbst.0");
    project.refuses("catalog show etcd", "no service is called");
}

#[test]
fn learns_a_new_service_and_skips_what_is_no_name_or_version() {
    let project = two_clusters();
    let listed = index(&[("vault", &["v1.1.0-kbst.0", "v1.0.0-kbst.0", "${x}"]), ("../up", &["v1.0.0"])]);

    refresh_from_file(&project, &listed).ok().says("\"../up\", vault \"${x}\"");

    edits(&project, "catalog add vault -c a", &[("a_service_vault.tf", &service("a", "vault", "1.1.0-kbst.0"))]);
    project.refuses("catalog add ../up", "no catalog service is called");
}

#[test]
fn a_failing_server_is_explained_and_loses_nothing() {
    let project = Project::new();
    refresh_from_file(&project, &newer_nginx()).ok();
    let before = cache(&project);
    let whole = index(&[("nginx", &["v2.0.0-kbst.0"])]);
    let cases = [
        (Reply::Status(404), "the server answered 404 Not Found"),
        (Reply::Status(503), "the server answered 503"),
        (Reply::Hang, "no progress for 0.2 s"),
        (Reply::Stall, "no progress for 0.2 s"),
        (Reply::Truncated(whole), "end of file before message length reached"),
        (Reply::Oversized, "over the limit of 256 MiB"),
        (Reply::Endless, "over the limit of 256 MiB"),
        (Reply::Redirect("/cli.json".into()), "too many redirects"),
        (Reply::Body("<html>".into()), "is not a catalog index: expected value at line 1"),
        (Reply::Body("{}".into()), "missing field `catalog`"),
        (Reply::Body(index(&[("nginx", &[])])), "it lists no release"),
    ];

    for (reply, message) in cases {
        let limit = if matches!(reply, Reply::Hang | Reply::Stall) { "0.2" } else { "60" };
        let url = Server::start(reply).url("cli.json");
        let mut command = project.command(&format!("catalog refresh --index {url}"));

        Run::of(command.env("STACKWRIGHT_TIMEOUT", limit)).exits(2).says(message).says(&url);
        assert_eq!(cache(&project), before, "{message}");
    }
}

#[test]
fn sends_credentials_but_never_prints_or_keeps_them() {
    let project = Project::new();
    let replies =
        [Reply::Body(newer_nginx()), Reply::Status(401), Reply::Body("[".into()), Reply::Redirect("?t=hunter2".into())];

    for reply in replies {
        let server = Server::start(reply);
        let url = server.url("cli.json?token=hunter2").replace("://", "://me:hunter2@");

        project.run(&format!("catalog refresh --json --index {url}")).never_says("hunter2");
        assert!(server.requests()[0].contains("Basic bWU6aHVudGVyMg=="));
    }
    project.refuses("catalog refresh --index http://me:hunter2@[", "the URL cannot be used").never_says("hunter2");
    assert!(cache(&project).values().all(|bytes| !String::from_utf8_lossy(bytes).contains("hunter2")));
}

#[test]
fn follows_a_redirect_without_passing_credentials_to_another_server() {
    let project = Project::new();
    let target = Server::start(Reply::Body(newer_nginx()));
    let url = Server::start(Reply::Redirect(target.url("moved"))).url("?token=hunter2").replace("://", "://me:pw@");

    project.run(&format!("catalog refresh --index {url}")).ok().says("1.11.0-kbst.0");

    let request = &target.requests()[0];
    assert!(!request.contains("hunter2") && !request.contains("Basic"), "{request}");
}

#[test]
fn explains_a_missing_file_and_a_bad_time_limit() {
    let project = Project::new();
    let server = Server::start(Reply::Body(newer_nginx()));

    project.refuses("catalog refresh --index gone.json", "cannot read gone.json");
    let mut command = project.command(&format!("catalog refresh --index {}", server.url("")));
    Run::of(command.env("STACKWRIGHT_TIMEOUT", "soon")).exits(2).says("is not a time limit");
}

#[test]
fn a_damaged_cache_blocks_nothing_and_is_mended() {
    let project = two_clusters();
    refresh_from_file(&project, &newer_nginx()).ok();
    fs::write(project.outside("cache/catalog.json"), "{\"ngi").unwrap();

    edits(&project, "catalog add nginx -c a", &[("a_service_nginx.tf", &service("a", "nginx", NGINX))])
        .says("is damaged");

    refresh_from_file(&project, &newer_nginx()).ok().says("written anew");
    assert_eq!(newest(&project, "nginx"), "1.11.0-kbst.0");
}

#[test]
fn a_cache_that_cannot_be_written_is_an_error() {
    let project = Project::new();
    fs::write(project.outside("cache"), "a file").unwrap();

    refresh_from_file(&project, &newer_nginx()).exits(2).says("cannot write").says("STACKWRIGHT_CACHE");
    assert_eq!(newest(&project, "nginx"), NGINX);
}

#[test]
fn caches_under_the_home_directory_by_default() {
    let project = Project::new();
    fs::write(project.outside("cli.json"), newer_nginx()).unwrap();
    let mut command =
        project.command(&format!("catalog refresh --json --index file://{}", project.outside("cli.json").display()));

    let result = Run::of(command.env_remove("STACKWRIGHT_CACHE")).ok().json();

    let file = std::path::Path::new(result["cache"].as_str().unwrap());
    assert!(file.starts_with(project.outside("home")) && file.is_file());
    assert_eq!(result["added"], json!({ "nginx": ["1.11.0-kbst.0"] }));
}
