//! A kubeconfig as it was found, with every key that it has.

use std::path::Path;

use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::repo::read_stream;
use crate::syntax::yaml;

/// One of the three lists of named entries, by the key that holds an entry's settings.
pub type Section = &'static str;

pub const CLUSTER: Section = "cluster";
pub const USER: Section = "user";
pub const CONTEXT: Section = "context";
pub const SECTIONS: [Section; 3] = [CLUSTER, USER, CONTEXT];

#[derive(Clone, PartialEq)]
pub struct Kubeconfig {
    /// What errors call it.
    pub origin: String,
    /// An object, whose sections are lists or null.
    root: Value,
}

impl Kubeconfig {
    pub fn read(path: &Path) -> Result<Self> {
        let origin = path.to_string_lossy();
        Self::parse(&origin, &read_stream(Path::new(""), &origin)?)
    }

    pub fn parse(origin: &str, text: &str) -> Result<Self> {
        let refusal = |why: &str| {
            Error::new(format!("{origin} is not a kubeconfig: {why}"))
                .help("a kubeconfig is one YAML or JSON document that lists clusters, users and contexts")
        };
        let mut documents = yaml::parse(origin, text)?;
        let root = documents.pop().unwrap_or_else(|| json!({ "apiVersion": "v1", "kind": "Config" }));
        if !documents.is_empty() {
            return Err(refusal("it holds more than one document"));
        }
        if !root.is_object() {
            return Err(refusal("it is not a map"));
        }
        if root.get("kind").is_some_and(|kind| kind != "Config") {
            return Err(refusal("its kind is not Config"));
        }
        match SECTIONS.map(list_key).iter().find(|key| !root[key].is_array() && !root[key].is_null()) {
            Some(key) => Err(refusal(&format!("{key} is not a list"))),
            None => Ok(Self { origin: origin.to_owned(), root }),
        }
    }

    pub fn text(&self) -> Result<String> {
        yaml::write(std::slice::from_ref(&self.root))
    }

    /// The name and the settings of each entry.
    pub fn entries(&self, section: Section) -> impl Iterator<Item = (&str, &Value)> {
        let entries = self.root[list_key(section)].as_array().into_iter().flatten();
        entries.filter_map(move |entry| Some((entry["name"].as_str()?, &entry[section])))
    }

    pub fn get(&self, section: Section, name: &str) -> Option<&Value> {
        self.entries(section).find(|(it, _)| *it == name).map(|(_, settings)| settings)
    }

    /// Replaces the entry called `name` where it stands, or adds it at the end.
    pub fn set(&mut self, section: Section, name: &str, settings: Value) {
        let entry = json!({ "name": name, section: settings });
        match &mut self.root[list_key(section)] {
            Value::Array(entries) => match entries.iter_mut().find(|it| it["name"] == name) {
                Some(old) => *old = entry,
                None => entries.push(entry),
            },
            unset => *unset = json!([entry]),
        }
    }

    pub fn use_context(&mut self, name: &str) {
        self.root["current-context"] = name.into();
    }
}

fn list_key(section: Section) -> String {
    format!("{section}s")
}
