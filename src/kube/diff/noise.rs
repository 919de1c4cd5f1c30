//! What differs between two copies of an object without anyone having changed it.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Map, Value};

use crate::kube::secrets::LAST_APPLIED;
use crate::vendor::object::Object;

const METADATA: [&str; 6] = ["managedFields", "resourceVersion", "uid", "generation", "creationTimestamp", "selfLink"];
const REVISION: &str = "deployment.kubernetes.io/revision";

/// `object` in one spelling, without the server's bookkeeping and the `ignored` labels and annotations.
pub fn without_noise(object: &Object, ignored: &[String]) -> Object {
    let mut value = object.0.clone();
    if let Some(fields) = value.as_object_mut() {
        fields.remove("status");
        if object.is_secret() {
            fold_secret_data(fields);
        }
    }
    if let Some(metadata) = value.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.retain(|key, _| !METADATA.contains(&key.as_str()));
    }
    drop_keys(&mut value, &|key| LAST_APPLIED.contains(&key) || key == REVISION || ignored.iter().any(|it| it == key));
    value.sort_all_objects();
    Object(value)
}

/// Moves `stringData` into `data`, as the server does.
fn fold_secret_data(fields: &mut Map<String, Value>) {
    let Some(Value::Object(texts)) = fields.remove("stringData") else { return };
    let mut data = fields.get("data").and_then(Value::as_object).cloned().unwrap_or_default();
    for (key, text) in texts {
        data.insert(key, text.as_str().map_or_else(|| text.clone(), |text| BASE64_STANDARD.encode(text).into()));
    }
    fields.insert("data".to_owned(), data.into());
}

/// Drops labels and annotations from every `metadata`, such as that of a pod template.
fn drop_keys(value: &mut Value, is_noise: &impl Fn(&str) -> bool) {
    let Some(fields) = value.as_object_mut() else { return };
    if let Some(metadata) = fields.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.retain(|field, keys| match keys {
            Value::Object(keys) if field == "labels" || field == "annotations" => {
                keys.retain(|key, _| !is_noise(key));
                !keys.is_empty()
            }
            _ => !keys.is_null(),
        });
    }
    fields.values_mut().for_each(|field| drop_keys(field, is_noise));
}
