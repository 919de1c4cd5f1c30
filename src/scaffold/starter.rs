//! A starter: `starter.toml` declares its questions, and `files/` is the tree to render.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::question::Question;
use crate::embedded;
use crate::error::{Error, Result};
use crate::repo::FileKind;
use crate::syntax::template::Templates;
use crate::syntax::{Dialect, layout, toml};

const TEMPLATE_SUFFIX: &str = ".tera";

/// Texts by their paths.
pub type Files = BTreeMap<String, String>;

pub struct Starter {
    pub questions: Vec<Question>,
    files: Files,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    /// Files of `templates/` whose questions follow these, unless one of these has the same name.
    #[serde(default)]
    include: Vec<String>,
    #[serde(default, rename = "question")]
    questions: Vec<Question>,
}

impl Starter {
    pub fn embedded(name: &str) -> Result<Self> {
        let manifests = embedded::below("starters").filter_map(|(path, _)| path.strip_suffix("/starter.toml"));
        let names: BTreeSet<&str> = manifests.collect();
        if !names.contains(name) {
            return Err(Error::unknown("starter", name, names));
        }
        let Manifest { include, mut questions } = Manifest::embedded(&format!("starters/{name}/starter.toml"))?;
        for path in include {
            let mut included = Manifest::embedded(&format!("templates/{path}"))?.questions;
            included.retain(|question| questions.iter().all(|own| own.name != question.name));
            questions.extend(included);
        }
        let directory = format!("starters/{name}/files");
        let files = embedded::below(&directory).map(|(path, file)| (path.to_owned(), file.text.to_owned()));
        Ok(Self { questions, files: files.collect() })
    }

    /// Sends every file name, and the text of each `.tera` file, through Tera.
    pub fn render(&self, templates: &Templates, scope: &impl Serialize) -> Result<Files> {
        let mut rendered = Files::new();
        for (source, text) in &self.files {
            let template = source.strip_suffix(TEMPLATE_SUFFIX);
            let Some(path) = render_path(template.unwrap_or(source), templates, scope)? else { continue };
            let text = match template {
                Some(_) => tidy(&path, templates.render_text(text, scope)?),
                None => text.clone(),
            };
            if rendered.insert(path.clone(), text).is_some() {
                return Err(Error::new(format!("two files of the starter are named {path}")).help("rename one of them"));
            }
        }
        Ok(rendered)
    }
}

impl Manifest {
    fn embedded(path: &str) -> Result<Self> {
        let text = embedded::text(path).ok_or_else(|| Error::bug(format!("{path} is not embedded")))?;
        toml::parse(path, text)
    }
}

/// `None` where a name renders empty, which leaves out that file or directory.
fn render_path(path: &str, templates: &Templates, scope: &impl Serialize) -> Result<Option<String>> {
    let mut names = Vec::new();
    for template in path.split('/') {
        let name = if template.contains('{') { templates.render_text(template, scope)? } else { template.to_owned() };
        if name.is_empty() {
            return Ok(None);
        }
        if matches!(name.as_str(), "." | "..") || name.contains(|c: char| c == '/' || c == '\\' || c.is_control()) {
            return Err(Error::new(format!("{name:?} cannot be the name of a file"))
                .help(format!("change the answer that goes into {template}")));
        }
        names.push(name);
    }
    Ok(Some(names.join("/")))
}

/// The width of an answer is not known to its template, so HCL is aligned afterwards.
fn tidy(path: &str, text: String) -> String {
    match FileKind::of(path) {
        FileKind::Configuration(Dialect::Hcl) | FileKind::Variables(Dialect::Hcl) => layout::align(&text),
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(files: &[(&str, &str)], answer: &str) -> Result<Vec<(String, String)>> {
        let files = files.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect();
        let starter = Starter { questions: Vec::new(), files };
        Ok(starter.render(&Templates::with([])?, &BTreeMap::from([("a", answer)]))?.into_iter().collect())
    }

    #[test]
    fn only_tera_files_are_rendered() {
        let files =
            render(&[("{{ a }}.txt", "{{ a }}"), ("y.tf.tera", "a = {{ a | hcl }}\nbcd = 1\n")], "${x}").unwrap();
        assert_eq!(files[0], ("${x}.txt".into(), "{{ a }}".into()));
        assert_eq!(files[1], ("y.tf".into(), "a   = \"$${x}\"\nbcd = 1\n".into()));
    }

    #[test]
    fn an_empty_name_skips_a_file_or_a_directory() {
        assert_eq!(render(&[("{{ a }}.tera", ""), ("{{ a }}/file", "")], "").unwrap(), []);
    }

    #[test]
    fn an_answer_cannot_move_a_file_or_replace_another() {
        for answer in ["..", "../x", "/x", "a\\b", "a\nb", "taken"] {
            assert!(render(&[("{{ a }}/file", ""), ("taken/file", "")], answer).is_err(), "{answer}");
        }
    }
}
