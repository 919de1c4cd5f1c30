//! Secrets in YAML: the Secrets among manifests, and the values that a chart makes them from.

use serde_json::Value;

use super::{MASK, Repo, paths, read_text};
use crate::syntax::{layout, yaml};

/// The input of a vendored service, beside its `manifests`.
pub const VALUES_FILE: &str = "values.yaml";

/// How the keys of secret values end, without case and punctuation.
const SECRET_KEYS: [&str; 9] =
    ["accesskey", "apikey", "credentials", "passphrase", "passwd", "password", "privatekey", "secretkey", "token"];

impl Repo {
    /// `text` with its Secrets masked, if `path` is a YAML file or a template of one.
    pub(super) fn masked_yaml(&self, path: &str, text: &str) -> Option<String> {
        if paths::file_name(path) == VALUES_FILE
            && (secret_value(text).is_some() || self.has_secret_manifests(paths::parent(path)))
        {
            return Some(text.split_inclusive('\n').map(masked_line).collect());
        }
        let name = path.trim_end_matches(".tera").to_lowercase();
        let documents = (name.ends_with(".yaml") || name.ends_with(".yml")).then(|| yaml::documents(text))?;
        Some(documents.map(|it| if may_hold_secret(it) { masked_document(it) } else { it.to_owned() }).collect())
    }

    /// Whether a manifest of the module in `directory` holds a Secret, now or on disk.
    fn has_secret_manifests(&self, directory: &str) -> bool {
        let manifests = paths::join(directory, "manifests");
        let holds = |text: &str| yaml::documents(text).any(may_hold_secret);
        self.files().any(|file| paths::is_within(&file.path, &manifests) && holds(&file.text))
            || self.other_paths_at(&manifests).any(|path| read_text(self.root(), path).is_ok_and(|text| holds(&text)))
    }
}

/// The key of a value in the YAML `text` that looks like a secret.
pub fn secret_value(text: &str) -> Option<String> {
    fn find(key: &str, value: &Value) -> Option<String> {
        let plain = key.to_lowercase().replace(['-', '_', '.'], "");
        // `existingSecret` and `tlsSecret` name a Secret; these are one.
        let is_secret_key =
            ["secret", "clientsecret"].contains(&&*plain) || SECRET_KEYS.iter().any(|end| plain.ends_with(end));
        match value {
            // An environment variable is a name and a value.
            Value::Object(members) => members.iter().find_map(|(key, member)| {
                find(value["name"].as_str().filter(|_| key == "value").unwrap_or(key), member)
            }),
            Value::Array(items) => items.iter().find_map(|item| find(key, item)),
            Value::String(text)
                if text.contains("PRIVATE KEY-----") || super::secrets::url_passwords(text).next().is_some() =>
            {
                Some(key.to_owned())
            }
            Value::String(text) if is_secret_key && !text.is_empty() => Some(key.to_owned()),
            Value::Number(_) if is_secret_key => Some(key.to_owned()),
            _ => None,
        }
    }
    yaml::parse(VALUES_FILE, text).ok()?.iter().find_map(|values| find("", values))
}

/// Whether `document` holds a Secret with data. One that does not parse, as a template, may.
fn may_hold_secret(document: &str) -> bool {
    fn holds(value: &Value) -> bool {
        yaml::is_secret_with_data(value) || value["items"].as_array().is_some_and(|items| items.iter().any(holds))
    }
    document.contains("Secret") && yaml::parse("", document).map_or(true, |values| values.iter().any(holds))
}

/// Leaves only the lines that say which object it is: annotations and comments can repeat a value.
fn masked_document(document: &str) -> String {
    let mut section = "";
    let lines = document.split_inclusive('\n').map(|line| {
        let words: Vec<&str> = line.split_whitespace().collect();
        let margin = layout::indentation(line);
        if margin.is_empty() && !line.starts_with('#') {
            section = words.first().copied().unwrap_or(section);
        }
        let is_shown = match (margin, section, &words[..]) {
            ("", _, ["---" | "metadata:" | "data:" | "stringData:"] | ["apiVersion:" | "kind:" | "type:", _]) => true,
            (_, section, words) => section == "metadata:" && matches!(words, ["name:" | "namespace:", _]),
        };
        if is_shown { line.to_owned() } else { masked_line(line) }
    });
    lines.collect()
}

fn masked_line(line: &str) -> String {
    if line.trim().is_empty() { line.to_owned() } else { line.replacen(line.trim(), MASK, 1) }
}
