//! Secrets stay out of output, errors, written files and the cache.

use base64::prelude::{BASE64_STANDARD, Engine as _};

use super::{field, objects};
use crate::support::rendering::{ARCHIVE, MANIFESTS, bundle, stack, zip};
use crate::support::server::{Reply, Server};
use crate::support::{Project, Run, tree};

const VALUE: &str = "hunter2-hunter2";

fn secret(value: &str) -> String {
    format!("apiVersion: v1\nkind: Secret\nmetadata:\n  name: own\nstringData:\n  key: {value}\n")
}

fn assert_silent(run: Run) -> Run {
    run.never_says("hunter2").never_says("HUNTER2").never_says(&BASE64_STANDARD.encode("hunter"))
}

/// A stack with `VALUE` in a sensitive variable, in ignored files and in a committed Secret.
fn with_secrets(lines: &[&str]) -> Project {
    let project = stack(lines, &[]);
    let variables =
        format!("variable \"token\" {{\n  sensitive = true\n  default = \"{VALUE}\"\n}}\nvariable \"mine\" {{}}\n");
    project.write("variables.tf", variables).write("secret.yaml", secret(VALUE)).write(".gitignore", "private*\n");
    project.write("patch.tpl", "- op: add\n  path: /x\n  value: ${upper(token)}\n");
    project.write("private.auto.tfvars", format!("mine = \"{VALUE}\"\n")).write("private.env", format!("A={VALUE}\n"));
    project.write("private.yaml", format!("- {{op: add, path: /x, value: {VALUE}}}\n")).commit();
    project
}

#[test]
fn secret_data_is_masked_and_reaches_neither_files_nor_the_cache() {
    let generator =
        r#"secret_generator = [{ name = "g", literals = ["b=hunter2-hunter2", "c=web"], envs = ["private.env"] }]"#;
    let project = with_secrets(&[r#"additional_resources = ["secret.yaml"]"#, generator]);
    let server = Server::start(Reply::Bytes(zip(&bundle(MANIFESTS))));
    let render =
        |flags: &str| project.rendering(&format!("render --env ops --catalog {} {flags}", server.url(""))).ok();
    assert_silent(render("")).says("key: (secret)").says("namespace: web");
    assert_silent(render("--json")).says("(secret)");
    assert_silent(render("--out out --dry-run"));
    assert_silent(render("--out out")).says("Secrets that hold data are left out");
    render("--resolve-secrets").says(VALUE).says(&BASE64_STANDARD.encode(VALUE));
    project.tool("cp -R .stackwright ../journal");
    for directory in [project.outside("cache"), project.path("out"), project.outside("journal")] {
        let all = String::from_utf8_lossy(&tree(&directory).into_values().collect::<Vec<_>>().concat()).into_owned();
        assert!(!all.is_empty() && !all.contains("hunter2") && !all.contains(&BASE64_STANDARD.encode("hunter")));
    }
}

#[test]
fn sensitive_and_ignored_values_are_masked_in_any_object_and_never_written() {
    let patch = |source: &str| format!(r#"patches = [{{ {source}, target = {{ kind = "Deployment" }} }}]"#);
    for line in [
        "common_annotations = { a = var.token }",
        "common_annotations = { a = upper(var.mine) }",
        r#"config_map_generator = [{ name = "g", literals = ["url=db://me:${var.token}@host"] }]"#,
        r#"config_map_generator = [{ name = "g", envs = ["private.env"], files = ["private.yaml"] }]"#,
        &patch(r#"patch = yamlencode([{ op = "add", path = "/x", value = base64encode(var.token) }])"#),
        &patch(r#"patch = file("private.yaml")"#),
        &patch(r##"patch = "# mine\n${file("private.yaml")}""##),
        &patch(r#"patch = templatefile("patch.tpl", { token = var.token })"#),
        &patch(r#"path = "private.yaml""#),
    ] {
        let project = with_secrets(&[line]);
        assert_silent(project.rendering("render --env ops").ok()).says("(secret)").says("kind: Deployment");
        assert_silent(project.rendering("render --env ops --out out").exits(2)).says("sensitive or git-ignored");
        project.write("nginx.tf", "");
        assert_silent(project.rendering("diff --env ops --json").exits(1)).says("(secret)");
    }
}

#[test]
fn what_kustomize_quotes_is_masked() {
    let nested = r#"additional_resources = ["own"]"#;
    for (line, path, text) in [
        (r#"secret_generator = [{ name = "g", literals = ["a=hunter2-a", "hunter2-b"] }]"#, "x", String::new()),
        (r#"patches = [{ patch = "x: [${var.token}" }]"#, "x", String::new()),
        (r#"patches = [{ path = "bad.yaml" }]"#, "bad.yaml", secret("[hunter2")),
        (r#"additional_resources = ["bad.yaml"]"#, "bad.yaml", secret(VALUE).replace("  name: own\n", "")),
        (
            nested,
            "own/kustomization.yaml",
            "secretGenerator:\n- name: g\n  literals:\n  - a=hunter2-a\n  - hunter2-b\n".into(),
        ),
        (nested, "own/kustomization.yaml", "patches: [{patch: '{kind: Secret, stringData: {a: hunter2}'}]\n".into()),
    ] {
        let project = with_secrets(&[line]);
        assert_silent(project.write(path, text).rendering("render --env ops").exits(2)).says("kustomize failed");
    }
}

#[test]
fn references_are_filled_in_only_on_request() {
    let literals =
        r#"["a=ref+file://values.yaml#/db/password", "b=x-ref+envsubst://$TOKEN+-y", "c=ref+vault://kv#/c"]"#;
    let project = stack(
        &[
            &format!("secret_generator = [{{ name = \"g\", literals = {literals} }}]"),
            r#"patches = [{ path = "patch.yaml", target = { kind = "Deployment" } }]"#,
        ],
        &[],
    );
    project.write("patch.yaml", "- op: add\n  path: /port\n  value: ref+file://values.yaml#/db/port\n");
    project.write("values.yaml", "db: {password: hunter2, port: 5432}\n");
    project.stand_in("vals", "grep -q 'ref+vault://kv#/c' && echo 'value: from-vals'");
    assert_silent(project.rendering("render --env ops").ok()).says("Terraform would apply their text");
    assert_silent(project.rendering("render --env ops --resolve-secrets").exits(2)).says("TOKEN is not set");

    let resolving = || Run::of(project.mirrored("render --env ops --resolve-secrets").env("TOKEN", "t"));
    let objects = stackwright::syntax::yaml::parse("stdout", &resolving().ok().stdout).unwrap();
    for (key, value) in [("a", "hunter2"), ("b", "x-t-y"), ("c", "from-vals")] {
        assert_eq!(field(&objects, "Secret", &format!("/data/{key}")), BASE64_STANDARD.encode(value));
    }
    assert_eq!(field(&objects, "Deployment", "/port"), 5432);

    project.stand_in("vals", "echo hunter2 >&2; exit 1");
    assert_silent(resolving().exits(2)).says("cannot resolve ref+vault://kv#/c");
    project.write("values.yaml", "db: {password: hunter2}\n");
    assert_silent(resolving().exits(2)).says("it has no value");
}

#[test]
fn references_in_downloaded_manifests_are_never_resolved() {
    let disguised = secret(r#""\x72ef+file://private.env""#);
    let vendored = "modules/chart/manifests/one/ops.yaml";
    for (line, archive) in [("", &*disguised), (&*format!("additional_resources = [\"{vendored}\"]"), MANIFESTS)] {
        let project = with_secrets(&[line]);
        project.write(&format!("../mirror/{ARCHIVE}"), zip(&bundle(archive)));
        if !line.is_empty() {
            project.write(vendored, &disguised);
            project.write("stackwright.lock", "[services.chart.files]\n\"manifests/one/ops.yaml\" = \"\"\n");
        }
        // Not even one that the user writes too.
        project.write("other.yaml", secret("ref+file://private.env"));
        assert_eq!(
            field(&objects(&project, "--resolve-secrets"), "Secret", "/stringData/key"),
            "ref+file://private.env"
        );
    }
}
