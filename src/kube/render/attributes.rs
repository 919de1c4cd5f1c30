//! The attributes that a service takes, with their types, as its `configuration` declares them.

#[derive(Clone, Copy)]
pub enum Type {
    Text,
    Number,
    Bool,
    /// A map of strings.
    Labels,
    /// A file, a directory, a URL or an inline document.
    Path,
    /// A file of `KEY=VALUE` lines.
    Env,
    /// `PATH` or `KEY=PATH`.
    KeyedPath,
    /// `KEY=VALUE`.
    Literal,
    /// An inline patch.
    Patch,
    List(&'static Type),
    Object(&'static [Attribute]),
}

use Type::{Bool, Env, KeyedPath, Labels, List, Literal, Number, Object, Patch, Path, Text};

pub type Attribute = (&'static str, Type);

/// What only the catalog's modules take. They turn both into `resources`.
pub const CATALOG: [&str; 2] = ["variant", "additional_resources"];

pub const PATHS: Type = List(&Path);

pub const KUSTOMIZATION: &[Attribute] = &[
    ("resources", PATHS),
    ("components", PATHS),
    ("crds", PATHS),
    ("generators", PATHS),
    ("transformers", PATHS),
    ("namespace", Text),
    ("name_prefix", Text),
    ("name_suffix", Text),
    ("common_labels", Labels),
    ("common_annotations", Labels),
    ("images", List(&Object(&[("name", Text), ("new_name", Text), ("new_tag", Text), ("digest", Text)]))),
    ("replicas", List(&Object(&[("name", Text), ("count", Number)]))),
    ("patches", List(&Object(&[("path", Path), ("patch", Patch), ("target", TARGET)]))),
    ("config_map_generator", List(&Object(GENERATOR.split_at(1).1))),
    ("secret_generator", List(&Object(GENERATOR))),
    ("generator_options", OPTIONS),
    ("vars", List(&Object(&[("name", Text), ("obj_ref", REFERENCE), ("field_ref", Object(&[("field_path", Text)]))]))),
];

/// Only a Secret has the first.
const GENERATOR: &[Attribute] = &[
    ("type", Text),
    ("name", Text),
    ("namespace", Text),
    ("behavior", Text),
    ("envs", List(&Env)),
    ("files", List(&KeyedPath)),
    ("literals", List(&Literal)),
    ("options", OPTIONS),
];

const OPTIONS: Type = Object(&[("labels", Labels), ("annotations", Labels), ("disable_name_suffix_hash", Bool)]);

const TARGET: Type = Object(&[
    ("group", Text),
    ("version", Text),
    ("kind", Text),
    ("name", Text),
    ("namespace", Text),
    ("label_selector", Text),
    ("annotation_selector", Text),
]);

const REFERENCE: Type = Object(&[
    ("api_version", Text),
    ("group", Text),
    ("version", Text),
    ("kind", Text),
    ("name", Text),
    ("namespace", Text),
]);

/// What kustomize calls the attribute `name`.
pub fn field(name: &str) -> String {
    if matches!(name, "obj_ref" | "field_ref") {
        return name.replace('_', "");
    }
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |field, word| field + &word[..1].to_uppercase() + &word[1..])
}

impl Type {
    pub fn describe(self) -> &'static str {
        match self {
            Number => "a whole number",
            Bool => "true or false",
            Labels => "a map of strings",
            List(_) => "a list",
            Object(_) => "an object",
            Text | Path | Env | KeyedPath | Literal | Patch => "a string",
        }
    }
}
