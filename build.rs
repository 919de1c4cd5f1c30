//! Lists the data directories in a table that `src/embedded.rs` includes.

use std::error::Error;
use std::fmt::Write as _;
use std::path::Path;
use std::{env, fs};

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
        let json = is_data.then(|| as_json(&path)).transpose().map_err(|error| format!("{name}: {error}"))?;
        writeln!(table, "File {{ path: {name:?}, text: include_str!({path:?}), json: {json:?} }},")?;
    }
    table.push(']');
    fs::write(Path::new(&env::var("OUT_DIR")?).join("embedded.rs"), table)?;
    Ok(())
}

/// Nearly every command reads the frameworks, and JSON reads several times faster than TOML.
fn as_json(path: &Path) -> Result<String, Box<dyn Error>> {
    Ok(toml_edit::de::from_str::<serde_json::Value>(&fs::read_to_string(path)?)?.to_string())
}
