//! A journal entry in format 1, which every later version must still read.

use crate::support::{Project, Tree};

/// One file shrinks, one grows, one is created in a new directory and an executable one is deleted.
const ENTRY: &str = concat!(
    r#"{"format":1,"command":"stored","files":["#,
    r#"{"path":"grows.txt","before":4,"after":11,"executable":false},"#,
    r#"{"path":"new/made.txt","before":null,"after":5,"executable":false},"#,
    r#"{"path":"old/gone.sh","before":5,"after":null,"executable":false},"#,
    r#"{"path":"shrinks.txt","before":12,"after":4,"executable":false}],"#,
    r#""modes":{"old/gone.sh":488},"directories":["new"]}"#,
    "\n",
    "one\n",
    "two, three\n",
    "made\n",
    "gone\n",
    "four, five\r\n",
    "six\n",
);

const BEFORE: [(&str, &str); 3] =
    [("grows.txt", "one\n"), ("old/gone.sh", "gone\n"), ("shrinks.txt", "four, five\r\n")];
const AFTER: [(&str, &str); 3] = [("grows.txt", "two, three\n"), ("new/made.txt", "made\n"), ("shrinks.txt", "six\n")];

fn project(files: [(&str, &str); 3]) -> Project {
    let project = Project::with(files);
    project.write("main.tf", super::cluster("main"));
    project
}

pub fn before() -> Tree {
    project(BEFORE).tree()
}

/// The files after the change, and its entry in `state`.
pub fn written(state: &str) -> Project {
    let project = project(AFTER);
    project.write(&format!(".stackwright/journal-000001.{state}"), ENTRY);
    project
}

/// An entry that changed the file at `path` from `old` to `new`. Without `old`, it created it.
pub fn entry(path: &str, old: Option<&str>, new: &str) -> String {
    let file =
        serde_json::json!({ "path": path, "before": old.map(str::len), "after": new.len(), "executable": false });
    let header =
        serde_json::json!({ "format": 1, "command": "stored", "files": [file], "modes": {}, "directories": [] });
    format!("{header}\n{}{new}", old.unwrap_or_default())
}
