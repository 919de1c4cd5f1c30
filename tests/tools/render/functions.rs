//! The functions that configuration is built with give the bytes that OpenTofu gives.

use serde_json::Value;

use super::{field, objects};
use crate::support::rendering::stack;

const TEMPLATE: &str = "a: ${upper(name)}\n%{ for key, port in ports ~}\n- ${key}=${port}\n%{ endfor ~}\n\
                        %{ if name == \"x\" }$${kept}%{ endif }\n${indent(2, yamlencode(ports))}";

const CALLS: [&str; 20] = [
    r#"yamlencode({ z = [1, { b = true, a = null }, [2, []]], a = { c = "yes", d = {} }, e = "é \"q\"" })"#,
    r#"yamlencode({ a = "one\ntwo\n", b = ["one\n\ntwo", " x\n\n"], c = "tab\t\n", d = "space \nx" })"#,
    r#"yamlencode({ long = [replace("xxxxxxxxxxxxxxxxxxxxxxxx", "x", "word and  ")] })"#,
    r#"yamlencode("text")"#,
    r#"yamlencode("a\nb")"#,
    "yamlencode(1.5)",
    "yamlencode([])",
    r#"jsonencode({ z = "<a&b>", a = [1, 2.5, null, "é\n"] })"#,
    r#"format("%s-%d %v %q 100%%", "a", "7", true, "b\"")"#,
    r#"templatefile("${path.module}/t.tpl", { name = "x", ports = { b = 2, a = 1 } })"#,
    r#"file("t.tpl")"#,
    r#"tostring(fileexists("gone"))"#,
    r#"jsonencode(merge(yamldecode("a: [1, x]"), jsondecode("{\"b\": 2}")))"#,
    r#"base64encode("é")"#,
    r#"base64decode("w6k=")"#,
    r#"sha256("a")"#,
    r#"indent(2, "a\nb\n")"#,
    r#"chomp("a\r\n\n")"#,
    r#"trimsuffix(trimprefix("aabb", "a"), "b")"#,
    "<<-EOT\n    a:\n      b: ${lower(\"C\")}\n    EOT\n",
];

#[test]
fn functions_agree_with_opentofu() {
    let members: String = CALLS.iter().enumerate().map(|(index, call)| format!("k{index} = {call}\n")).collect();
    let locals = format!("locals {{\n  all = {{\n{members}}}\n}}\n");
    // Inside base64, kustomize cannot touch the text.
    let project = stack(&["common_annotations = { all = base64encode(jsonencode(local.all)) }"], &[]);
    project.write("locals.tf", &locals).write("t.tpl", TEMPLATE);
    let ours = field(&objects(&project, ""), "Namespace", "/metadata/annotations/all");
    let ours: Value =
        serde_json::from_str(&stackwright::kube::secrets::decode(ours.as_str().unwrap()).unwrap()).unwrap();

    project
        .write("../plain/main.tf", locals + "output \"all\" { value = local.all }\n")
        .write("../plain/t.tpl", TEMPLATE);
    project.tool("tofu -chdir=../plain apply -auto-approve");
    let theirs = project.tool("tofu -chdir=../plain output -json all").json();
    for (index, call) in CALLS.iter().enumerate() {
        assert_eq!(ours[format!("k{index}")], theirs[format!("k{index}")], "{call}");
    }
}
