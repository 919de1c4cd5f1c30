//! Tera, with a filter for each language that a value can be written into.

use serde::Serialize;
use tera::{Context, Kwargs, State, Tera};

use super::literal;
use crate::embedded;
use crate::error::{Error, Result};

/// The embedded `templates/`, each by its path from there, and any that are added.
pub struct Templates(Tera);

impl Templates {
    /// Every embedded template.
    pub fn embedded() -> Result<Self> {
        Self::with(embedded::below("templates").map(|(name, file)| (name, file.text)))
    }

    /// Only `templates`, given as name and text, which may include each other.
    pub fn with<'a>(templates: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self> {
        let mut tera = Tera::new();
        tera.autoescape_on(Vec::<&str>::new());
        let mut filter = |name: &'static str, write: fn(&serde_json::Value) -> String| {
            tera.register_filter(name, move |value: &tera::Value, _: Kwargs, _: &State| {
                serde_json::to_value(value).map(|value| write(&value)).map_err(tera::Error::message)
            });
        };
        filter("hcl", literal::value);
        filter("key", |value| literal::key(&plain(value)));
        // JSON is YAML, and is never read as another type.
        filter("yaml", serde_json::Value::to_string);
        filter("shell", |value| shell_words::quote(&plain(value)).into_owned());
        tera.add_raw_templates(templates).map_err(failure)?;
        Ok(Self(tera))
    }

    pub fn add(&mut self, name: &str, text: &str) -> Result<()> {
        self.0.add_raw_template(name, text).map_err(failure)
    }

    pub fn render(&self, name: &str, values: &impl Serialize) -> Result<String> {
        self.0.render(name, &Context::from_serialize(values).map_err(failure)?).map_err(failure)
    }

    /// Renders `text` as a template of its own.
    pub fn render_text(&self, text: &str, values: &impl Serialize) -> Result<String> {
        self.0.render_str(text, &Context::from_serialize(values).map_err(failure)?, false).map_err(failure)
    }
}

/// Whether rendering `text` could change it.
pub fn has_markup(text: &str) -> bool {
    text.contains("{{") || text.contains("{%")
}

fn plain(value: &serde_json::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn failure(error: tera::Error) -> Error {
    Error::new(format!("a template does not render: {error}")).help("correct the template")
}
