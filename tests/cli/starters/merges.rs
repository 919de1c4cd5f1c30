//! What a starter's change does to each kind of file.

use super::*;

#[test]
fn both_sides_changes_are_kept_and_undone_together() {
    let starter = starter(&[("notes.tera", NOTES)]);
    let project = scaffolded(&path(&starter));
    project.run("upgrade").ok().says("Nothing to upgrade");
    replace(&project, "notes", "one", "mine");
    replace(&starter, "files/notes.tera", "five", "{{ team }}");
    let before = project.tree();

    project.run("upgrade --check").exits(1);
    project.run("upgrade --dry-run").ok().says("-five +shop");
    project.assert_tree(&before);
    assert_eq!(project.run("upgrade --json").ok().json()["starter"]["patches"][0]["files"][0], "notes");

    assert_eq!(project.read("notes"), "mine\ntwo\nthree\nfour\nshop\n");
    assert_settled(&project);
    project.run("undo").ok();
    project.assert_tree(&before);
}

#[test]
fn a_deleted_file_stays_deleted() {
    let starter = starter(&[("changed", NOTES), ("old", "a\nb\n")]);
    let project = scaffolded(&path(&starter));
    ["changed", "old"].into_iter().for_each(|path| remove(&project, path));
    remove(&starter, "files/old");
    starter.write("files/changed", "other\n").write("files/new", "a\nb\n");

    project.run("upgrade").ok();

    assert_eq!(Vec::from_iter(project.tree().into_keys()), ["stackwright.lock", "stackwright.toml"]);
    assert_settled(&project);
}

#[test]
fn a_file_of_ones_own_is_never_overwritten() {
    let starter = starter(&[("a", "")]);
    let project = scaffolded(&path(&starter));
    project.write("both", NOTES.replace("one", "mine"));
    starter.write("files/both", NOTES).write("files/deep/new", "new\n");

    assert_eq!(project.run("upgrade --json").ok().ids("notes"), ["starter-path-taken"]);
    assert_settled(&project);
    replace(&starter, "files/both", "five", "later");
    project.run("upgrade").ok();

    assert_eq!(project.read("both"), NOTES.replace("one", "mine"));
    assert_eq!(project.read("deep/new"), "new\n");
}

#[test]
fn edits_move_with_a_renamed_file() {
    let module = "module \"a\" {\n  source = \"acme/a/aws\"\n\n  size = 1\n}\n";
    let starter = starter(&[("old.tf", module)]);
    let project = scaffolded(&path(&starter));
    replace(&project, "old.tf", "size = 1", "size = 2");
    remove(&starter, "files/old.tf");
    starter.write("files/new.tf", format!("# A.\n{module}"));

    project.run("upgrade").ok().says("renames");

    assert_eq!(project.read("new.tf"), format!("# A.\n{}", module.replace('1', "2")));
    assert!(!project.path("old.tf").exists());
}

#[test]
fn what_the_starter_removes_or_replaces_goes_only_if_it_is_unchanged() {
    let starter = starter(&[("plain", "a\n"), ("edited", "b\n"), ("plain.bin", "\0a"), ("edited.bin", "\0b")]);
    let project = scaffolded(&path(&starter));
    project.write("edited", "mine\n").write("edited.bin", "\0mine");
    ["files/plain", "files/edited"].into_iter().for_each(|path| remove(&starter, path));
    starter.write("files/plain.bin", "\0new").write("files/edited.bin", "\0new");

    project.run("upgrade").exits(3).says("edited: the starter removes it").says("edited.bin: it cannot be merged");
    project.run("upgrade --accept starter-conflict").ok();

    assert!(!project.path("plain").exists());
    assert_eq!(["edited", "edited.bin", "plain.bin"].map(|path| project.read(path)), ["mine\n", "\0mine", "\0new"]);
    assert_settled(&project);
}

#[test]
fn a_checkout_with_crlf_keeps_it() {
    let starter = starter(&[("notes", NOTES), ("main.tf", "# Empty.\n"), ("gone", "x\n")]);
    let project = scaffolded(&path(&starter));
    for path in project.tree().keys() {
        project.write(path, project.read(path).replace('\n', "\r\n"));
    }
    replace(&project, "notes", "one", "\u{feff}mine");
    remove(&starter, "files/gone");
    starter.write("files/notes", format!("{NOTES}six\n")).write("files/new", "a\nb\n");

    project.run("upgrade").ok();

    assert_eq!(project.read("notes"), "\u{feff}mine\r\ntwo\r\nthree\r\nfour\r\nfive\r\nsix\r\n");
    assert_eq!(project.read("new"), "a\r\nb\r\n");
    assert!(!project.path("gone").exists() && !project.read("stackwright.lock").replace("\r\n", "").contains('\n'));
    assert_settled(&project);
}

#[test]
fn a_stack_in_a_subdirectory_is_merged_there() {
    let starter = starter(&[("notes", NOTES)]);
    let project = Project::with([("notes", NOTES)]);
    project.run(&format!("new {} infra/shop --set team=shop --no-git", path(&starter))).ok();
    project.commit();
    replace(&starter, "files/notes", "two", "2");

    project.run("upgrade --path infra/shop --dry-run").ok().says("+++ b/infra/shop/notes");
    project.run("upgrade --path infra/shop").ok();

    assert_eq!([project.read("notes"), project.read("infra/shop/notes")], [NOTES, &NOTES.replace("two", "2")]);
}

#[test]
fn a_new_question_is_asked_and_recorded() {
    let starter = starter(&[("a.tera", "{{ team }}\n")]);
    let project = scaffolded(&path(&starter));
    replace(&project, "stackwright.toml", "\"shop\"", "\"shop\" # Ours.");
    let questions = "[[question]]\nname = 'owner'\n[[question]]\nname = 'size'\ntype = 'integer'\ndefault = 3\n";
    starter.write("starter.toml", format!("{TEAM}{questions}")).write("files/b.tera", "{{ owner }} {{ size }}\n");

    project.refuses("upgrade", "--set owner=VALUE is required");
    project.run("upgrade --check").exits(1);
    project.refuses("upgrade --set ownr=kim", "did you mean owner?");
    project.run("upgrade --set owner=kim --set team=cart").ok().says("size = 3");

    assert_eq!([project.read("a"), project.read("b")], ["cart\n", "kim 3\n"]);
    assert!(project.read("stackwright.toml").ends_with("team = \"cart\" # Ours.\nowner = \"kim\"\nsize = 3\n"));
    assert_settled(&project);
}
