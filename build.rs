//! Lists the data directories in a table that `src/embedded.rs` includes.

use std::error::Error;
use std::fmt::Write as _;
use std::path::Path;
use std::{env, fs};

use serde_json::Value;
use walkdir::WalkDir;

const DATA_DIRECTORIES: [&str; 3] = ["frameworks", "starters", "templates"];

fn main() -> Result<(), Box<dyn Error>> {
    let root = env::var("CARGO_MANIFEST_DIR")?;
    let mut files = Vec::new();
    for directory in DATA_DIRECTORIES {
        println!("cargo::rerun-if-changed={directory}");
        for entry in WalkDir::new(Path::new(&root).join(directory)) {
            let entry = entry?;
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(&root)?.to_string_lossy();
                files.push((name.replace('\\', "/"), entry.path().to_owned()));
            }
        }
    }
    files.sort();

    let mut table = String::from("&[\n");
    for (name, path) in files {
        let is_data = name.starts_with("frameworks/") && name.ends_with(".toml");
        let data = is_data.then(|| read(&path)).transpose().map_err(|error| format!("{name}: {error}"))?;
        let json = data.as_ref().map(Value::to_string);
        let outline = data.filter(|_| name.contains("/releases/")).map(|release| outline(release).to_string());
        writeln!(
            table,
            "File {{ path: {name:?}, text: include_str!({path:?}), json: {json:?}, outline: {outline:?} }},"
        )?;
    }
    table.push(']');
    fs::write(Path::new(&env::var("OUT_DIR")?).join("embedded.rs"), table)?;
    Ok(())
}

/// Nearly every command reads the frameworks, and JSON reads several times faster than TOML.
fn read(path: &Path) -> Result<Value, Box<dyn Error>> {
    Ok(toml_edit::de::from_str(&fs::read_to_string(path)?)?)
}

/// A release without the entries that only an upgrade across it reads. A conversion says which keys
/// later releases take, so it stays.
fn outline(mut release: Value) -> Value {
    for kind in ["patch", "gate", "note", "stop"] {
        if let Some(entries) = release.get_mut(kind).and_then(Value::as_array_mut) {
            entries.retain(|entry| entry["op"] == "convert");
        }
    }
    release
}
