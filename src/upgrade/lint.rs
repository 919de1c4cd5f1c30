//! Finds mistakes in a framework's templates, which would otherwise show only once an entry applies.

use toml_edit::Document;

use crate::error::{Error, Place, Result};
use crate::syntax::template::{self, Templates};

const NOTICE_KEYS: &[&str] = &["text", "script"];
const NOTICE_VALUES: &[&str] = &["modules"];
const PATCH_VALUES: &[&str] =
    &["module", "path", "directory", "source", "arguments", "providers", "base", "environments"];

/// For each kind of entry, the keys that are templates and the values that those see.
const ENTRIES: [(&str, &[&str], &[&str]); 4] = [
    ("note", NOTICE_KEYS, NOTICE_VALUES),
    ("gate", NOTICE_KEYS, NOTICE_VALUES),
    ("stop", NOTICE_KEYS, NOTICE_VALUES),
    ("patch", &["expression", "template", "file", "block"], PATCH_VALUES),
];

/// Checks the templates among `files`, the paths and texts of the framework in `directory`, and those in its entries.
pub fn check_templates(directory: &str, files: &[(&str, &str)]) -> Result<()> {
    let named = || files.iter().filter_map(|(path, text)| Some((path.strip_prefix("templates/")?, *text)));
    let mut templates = Templates::with(named())
        .map_err(|error| Error { message: format!("in {directory}/templates: {}", error.message), ..error })?;
    // An included file may read what a loop around it provides.
    let of_files = named().map(|(name, _)| templates.variables(name)).collect::<Result<Vec<_>>>()?.concat();

    for (path, text) in files {
        let Ok(document) = Document::parse(*text) else { continue };
        for (kind, keys, known) in ENTRIES {
            let entries = document.get(kind).and_then(|it| it.as_array_of_tables()).into_iter().flatten();
            for (key, item) in entries.flatten().filter(|(key, _)| keys.contains(key)) {
                let Some(source) = item.as_str().filter(|it| template::has_markup(it)) else { continue };
                let place = || Place::new(&format!("{directory}/{path}"), text, item.span().unwrap_or_default());
                let read = templates.add(key, source).and_then(|()| templates.variables(key));
                let read = read.map_err(|error| error.at(place()))?;
                if let Some(name) =
                    read.iter().filter(|it| !known.contains(&it.as_str()) && !of_files.contains(it)).min()
                {
                    return Err(Error::unknown("value of this template", name, known.iter().copied()).at(place()));
                }
            }
        }
    }
    Ok(())
}
