use super::{NGINX, cluster, edits, service, two_clusters};
use crate::support::Project;
use crate::support::samples::NEW;

/// Two clusters with nginx in a file each.
fn with_nginx() -> Project {
    let project = two_clusters();
    project.write("a_nginx.tf", service("a", "nginx", NGINX)).write("b_nginx.tf", service("b", "nginx", NGINX));
    project
}

#[test]
fn deletes_files_that_held_only_the_service() {
    let run = edits(&with_nginx(), "catalog remove nginx", &[("a_nginx.tf", ""), ("b_nginx.tf", "")]);

    assert_eq!(run.stdout, "deleted  a_nginx.tf\ndeleted  b_nginx.tf\n");
    run.says("The next apply deletes every object of nginx");
}

#[test]
fn reaches_only_the_cluster_that_is_named() {
    edits(&with_nginx(), "catalog remove nginx -c b", &[("b_nginx.tf", "")]);
}

#[test]
fn leaves_the_rest_of_a_shared_file_byte_for_byte() {
    let crlf = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let [first, second] = ["a", "b"].map(|name| service(name, "nginx", NGINX));
    let rest = format!("{}\n# keep   me\nlocals {{\n\tx=1\n}}", service("a", "flux", "1.25.4-kbst.1"));
    let project = two_clusters();
    project.write("a.tf", crlf(format!("{}\n{first}\n{second}\n{rest}", cluster("a", NEW))));

    edits(&project, "catalog remove nginx", &[("a.tf", &crlf(format!("{}\n{rest}", cluster("a", NEW))))]);
}

#[test]
fn keeps_a_file_that_still_holds_a_comment() {
    let project = Project::with([("s.tf", format!("# Why we run it.\n{}", service("a", "nginx", NGINX)))]);

    edits(&project, "catalog remove nginx", &[("s.tf", "# Why we run it.\n")]);
}

#[test]
fn tells_a_service_by_its_source() {
    let project = Project::with([
        (
            "web.tf",
            service("a", "nginx", NGINX)
                .replace("a_service_nginx", "web")
                .replace("kbst.xyz/catalog", "kubestack-modules"),
        ),
        ("a_service_nginx.tf", "module \"a_service_nginx\" {\n  source = \"./own\"\n}\n".to_owned()),
    ]);

    edits(&project, "catalog remove nginx", &[("web.tf", "")]);
}

#[test]
fn refuses_while_something_refers_to_it() {
    let project = with_nginx();
    project.write("dns.tf", "module \"dns\" {\n  source     = \"./dns\"\n  depends_on = [module.b_service_nginx]\n}\n");

    project.refuses("catalog remove nginx", "module.b_service_nginx at dns.tf:3");
    edits(&project, "catalog remove nginx -c a", &[("a_nginx.tf", "")]);
}

#[test]
fn takes_only_the_exact_name_of_an_installed_service() {
    let project = with_nginx();

    for name in ["''", "ngin", "NGINX", "a", "'*'"] {
        project.refuses(&format!("catalog remove {name}"), "no service is called");
    }
    project.refuses("catalog remove flux", "flux is not installed here");
    project.refuses("catalog remove nginx -c ''", "no cluster is called");
}

#[test]
fn a_dry_run_writes_nothing() {
    edits(&with_nginx(), "catalog remove nginx --dry-run", &[]).says("-module \"a_service_nginx\" {");
}
