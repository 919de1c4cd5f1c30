//! Tera, with a filter for each language that a value can be written into.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tera::{Context, Kwargs, State, Tera};

use super::literal;
use crate::error::{Error, Result};
use crate::limits;

/// Templates by name.
pub struct Templates(Tera);

impl Templates {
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
        Self(tera).and(templates)
    }

    /// These and `templates`, whose filters must be known by now.
    pub fn and<'a>(mut self, templates: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self> {
        self.0.add_raw_templates(templates).map_err(failure)?;
        Ok(self)
    }

    /// Adds a filter of text, whose named arguments are the fields of `A`.
    pub fn filter<A: DeserializeOwned + 'static>(
        mut self,
        name: &'static str,
        filter: fn(&str, A) -> Result<String>,
    ) -> Self {
        self.0.register_filter(name, move |text: &str, arguments: Kwargs, _: &State| {
            filter(text, arguments.deserialize()?).map_err(tera::Error::message)
        });
        self
    }

    pub fn add(&mut self, name: &str, text: &str) -> Result<()> {
        self.0.add_raw_template(name, text).map_err(failure)
    }

    /// The values that the template `name` reads, with those that it includes.
    pub fn variables(&self, name: &str) -> Result<Vec<String>> {
        Ok(self.0.get_template_variables(name).map_err(failure)?.into_iter().map(str::to_owned).collect())
    }

    pub fn render(&self, name: &str, values: &impl Serialize) -> Result<String> {
        self.0.render(name, &Context::from_serialize(values).map_err(failure)?).map_err(failure)
    }

    /// Renders `text` as a template of its own.
    pub fn render_text(&self, text: &str, values: &impl Serialize) -> Result<String> {
        self.render_as("a template", text, &Values::of(values)?)
    }

    /// Like [`Self::render_text`], for a text that errors call `name`.
    pub fn render_as(&self, name: &str, text: &str, values: &Values) -> Result<String> {
        let mut output = Output(Vec::new());
        self.0.render_str_to(text, &values.0, false, &mut output).map_err(|error| {
            let cause = match output.0.len() as u64 > limits::FILE_BYTES {
                true => format!("it grows past the limit of {} MiB", limits::FILE_BYTES >> 20),
                false => error.to_string().replace("__tera_one_off", name),
            };
            Error::new(format!("{name} does not render: {cause}")).help("correct the template")
        })?;
        String::from_utf8(output.0).map_err(|error| Error::bug(error.to_string()))
    }
}

/// What templates see, converted once for many of them.
#[derive(Clone)]
pub struct Values(Context);

impl Values {
    pub fn of(values: &impl Serialize) -> Result<Self> {
        Context::from_serialize(values).map(Self).map_err(failure)
    }

    pub fn with(mut self, name: &str, text: &str) -> Self {
        self.0.insert(name.to_owned(), text);
        self
    }
}

/// Stops a template that would fill the memory.
struct Output(Vec<u8>);

impl io::Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.extend(bytes);
        if self.0.len() as u64 > limits::FILE_BYTES { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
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
