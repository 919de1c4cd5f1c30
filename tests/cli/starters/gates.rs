//! Where a merge stops for a person.

use super::*;

const MAIN: &str = "locals {\n  size = 1\n}\n\nmodule \"a\" {\n  source = \"acme/a/aws\"\n\n  size = local.size\n}\n";

#[test]
fn a_conflict_is_a_gate_and_markers_are_written_only_once_it_is_accepted() {
    let starter = starter(&[("main.tf", MAIN), ("notes.tera", NOTES)]);
    let project = scaffolded(&path(&starter));
    replace(&project, "main.tf", "size = 1", "size = 2");
    replace(&starter, "files/main.tf", "size = 1", "size = 3");
    starter.write("files/notes.tera", "{{ team }}\n");
    let (before, report) = (project.tree(), project.outside("report.md"));

    let run = project.run(&format!("upgrade --json --set 'team=a b' --report {}", report.display())).exits(3);
    assert_eq!(run.ids("gates"), ["starter-conflict"]);
    assert_eq!(run.json()["gates"][0]["concerns"][0], "main.tf:2");
    assert_eq!(run.json()["continue"], "stackwright upgrade --set 'team=a b' --accept starter-conflict");
    assert!(fs::read_to_string(report).unwrap().contains("- [ ] **starter-conflict**"));
    project.assert_tree(&before);

    project.run("upgrade --set 'team=a b' --accept starter-conflict").ok().says("take out its markers");
    let marked = "<<<<<<< yours\n  size = 2\n=======\n  size = 3\n>>>>>>> starter\n";
    assert_eq!(project.read("main.tf"), MAIN.replace("  size = 1\n", marked));
    assert_eq!(project.read("notes"), "a b\n");
    project.write("main.tf", MAIN);
    assert_settled(&project);
}

#[test]
fn lines_that_merge_into_a_broken_file_are_a_conflict() {
    let starter = starter(&[("main.tf", MAIN)]);
    let project = scaffolded(&path(&starter));
    replace(&project, "main.tf", "  source", "  zone = 1\n  source");
    replace(&starter, "files/main.tf", "local.size\n", "local.size\n  zone = 2\n");

    project.run("upgrade").exits(3).says("could not read the merged file");
    project.run("upgrade --accept starter-conflict").ok();

    assert!(project.read("main.tf").contains("<<<<<<< yours"));
}

#[test]
fn a_change_to_what_terraform_applies_is_a_gate() {
    for (changed, concern) in [
        (MAIN.replace("size = 1", "size = 2"), "module.a changes in size"),
        (format!("{MAIN}resource \"b\" \"c\" {{}}\n"), "resource.b.c is added"),
        (MAIN.replace("\"a\" {", "\"z\" {"), "module.a is removed"),
        (MAIN.replace("local.size\n", "local.size\n  lifecycle {}\n"), "module.a changes in lifecycle"),
    ] {
        let starter = starter(&[("main.tf", MAIN)]);
        let project = scaffolded(&path(&starter));
        starter.write("files/main.tf", &changed);

        project.run("upgrade").exits(3).says(concern).says("upgrade --accept starter-configuration");
        assert_eq!(project.read("main.tf"), MAIN);
        project.run("upgrade --accept starter-configuration").ok();
        assert_eq!(project.read("main.tf"), changed);
    }
}

#[test]
fn the_same_values_written_another_way_are_no_gate() {
    let starter = starter(&[("main.tf", MAIN)]);
    let project = scaffolded(&path(&starter));
    replace(&starter, "files/main.tf", "local.size", "1 # Enough.");
    starter.write("files/outputs.tf", "output \"a\" {\n  value = 1\n}\n");

    project.run("upgrade").ok();

    assert!(project.read("main.tf").contains("Enough"));
}

#[test]
fn a_change_to_a_file_that_terraform_reads_is_a_gate() {
    for call in [r#"file("data/boot.txt")"#, r#"templatefile("data/boot.txt", {})"#, r#"fileset("data", "*")"#] {
        let starter = starter(&[("main.tf", &MAIN.replace("local.size", call)), ("data/boot.txt", NOTES)]);
        let project = scaffolded(&path(&starter));
        replace(&starter, "files/data/boot.txt", "two", "2");

        project.run("upgrade").exits(3).says("data/boot.txt changes, and Terraform reads it");

        assert_eq!(project.read("data/boot.txt"), NOTES);
    }
}
