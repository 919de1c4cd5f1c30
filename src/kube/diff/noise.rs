//! What differs between two copies of an object without anyone having changed it.

use serde_json::Value;

use crate::kube::secrets::LAST_APPLIED;
use crate::vendor::object::Object;

const METADATA: [&str; 6] = ["managedFields", "resourceVersion", "uid", "generation", "creationTimestamp", "selfLink"];
const REVISION: &str = "deployment.kubernetes.io/revision";

/// `object` in one spelling, without the server's bookkeeping and the `ignored` labels and annotations.
pub fn without_noise(object: &Object, ignored: &[String]) -> Object {
    let mut value = object.without_string_data().0;
    if let Some(fields) = value.as_object_mut() {
        fields.remove("status");
    }
    if let Some(metadata) = value.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.retain(|key, _| !METADATA.contains(&key.as_str()));
    }
    drop_keys(&mut value, &|key| LAST_APPLIED.contains(&key) || key == REVISION || ignored.iter().any(|it| it == key));
    value.sort_all_objects();
    Object(value)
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
