//! Whether an object that exists is ready, going by its status.

use serde_json::Value;

use crate::vendor::object::Object;

#[derive(Debug, PartialEq, Eq)]
pub enum Readiness {
    Ready,
    Pending(String),
    /// Waiting longer will not help.
    Failed(String),
}

use Readiness::{Failed, Pending, Ready};

pub fn of(object: &Object) -> Readiness {
    let (metadata, status) = (&object.0["metadata"], &object.0["status"]);
    if !metadata["deletionTimestamp"].is_null() {
        return Pending("is being deleted".to_owned());
    }
    if status["observedGeneration"].as_i64().is_some_and(|observed| Some(observed) < metadata["generation"].as_i64()) {
        return Pending("has a change that its controller has not seen".to_owned());
    }
    if let Some(stalled) = condition(object, "Stalled", "True") {
        return Failed(explained("is stalled", stalled));
    }
    if let Some(reconciling) = condition(object, "Reconciling", "True") {
        return Pending(explained("is being reconciled", reconciling));
    }
    match (object.group(), object.kind()) {
        ("apps", "Deployment") => deployment(object),
        ("apps", "StatefulSet") => stateful_set(object),
        ("apps", "DaemonSet") => daemon_set(object),
        ("batch", "Job") => match condition(object, "Failed", "True") {
            Some(failed) => Failed(explained("has failed", failed)),
            None => unless(condition(object, "Complete", "True").is_some(), "is not complete"),
        },
        ("apiextensions.k8s.io", "CustomResourceDefinition") => match condition(object, "NamesAccepted", "False") {
            Some(refused) => Failed(explained("has names that are taken", refused)),
            None => unless(condition(object, "Established", "True").is_some(), "is not established"),
        },
        ("", "PersistentVolumeClaim") => unless(status["phase"] == "Bound", "is not bound"),
        _ => Ready,
    }
}

fn deployment(object: &Object) -> Readiness {
    let stuck = condition(object, "Progressing", "False").filter(|it| it["reason"] == "ProgressDeadlineExceeded");
    if let Some(stuck) = stuck {
        return Failed(explained("has passed its progress deadline", stuck));
    }
    let counts = [("updatedReplicas", "updated"), ("readyReplicas", "ready"), ("availableReplicas", "available")];
    short_of(object, replicas(object), &counts).unwrap_or_else(|| without_surplus(object))
}

fn stateful_set(object: &Object) -> Readiness {
    let strategy = &object.0["spec"]["updateStrategy"];
    if strategy["type"] == "OnDelete" {
        return Ready;
    }
    let partition = strategy["rollingUpdate"]["partition"].as_i64().unwrap_or(0);
    short_of(object, replicas(object), &[("readyReplicas", "ready")])
        .or_else(|| short_of(object, replicas(object).saturating_sub(partition), &[("updatedReplicas", "updated")]))
        .unwrap_or_else(|| without_surplus(object))
}

fn daemon_set(object: &Object) -> Readiness {
    // Until then it wants no pods, and so has all that it wants.
    if count(object, "observedGeneration") == 0 {
        return Pending("has not been seen by its controller".to_owned());
    }
    let counts = [("updatedNumberScheduled", "updated"), ("numberReady", "ready"), ("numberAvailable", "available")];
    short_of(object, count(object, "desiredNumberScheduled"), &counts).unwrap_or(Ready)
}

/// The first of `counts`, each a field of the status and a word for it, that is below `wanted`.
fn short_of(object: &Object, wanted: i64, counts: &[(&str, &str)]) -> Option<Readiness> {
    let (field, word) = counts.iter().find(|(field, _)| count(object, field) < wanted)?;
    Some(Pending(format!("has {} of {wanted} pods {word}", count(object, field))))
}

fn without_surplus(object: &Object) -> Readiness {
    unless(count(object, "replicas") <= replicas(object), "still has old pods")
}

fn unless(is_ready: bool, otherwise: &str) -> Readiness {
    if is_ready { Ready } else { Pending(otherwise.to_owned()) }
}

fn replicas(object: &Object) -> i64 {
    object.0["spec"]["replicas"].as_i64().unwrap_or(1)
}

fn count(object: &Object, field: &str) -> i64 {
    object.0["status"][field].as_i64().unwrap_or(0)
}

fn condition<'a>(object: &'a Object, name: &str, status: &str) -> Option<&'a Value> {
    object.0["status"]["conditions"].as_array()?.iter().find(|it| it["type"] == name && it["status"] == status)
}

fn explained(state: &str, condition: &Value) -> String {
    condition["message"].as_str().map_or_else(|| state.to_owned(), |message| format!("{state}: {message}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(kind: &str, rest: &str) -> String {
        let (api_version, kind) = kind.split_once(' ').unwrap();
        let text = format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: a, generation: 2}}, {rest}}}");
        format!("{:?}", of(&Object::parse("f", &text).unwrap()[0]))
    }

    #[test]
    fn each_kind_is_ready_by_its_own_rule() {
        let rolled_out = "updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1";
        let stuck = "conditions: [{type: Progressing, status: 'False', reason: ProgressDeadlineExceeded}]";
        let partitioned = "spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}";
        let cases: [(&str, &str, &str); 17] = [
            ("apps/v1 Deployment", "status: {}", "0 of 1 pods updated"),
            ("apps/v1 Deployment", "spec: {replicas: 0}", "Ready"),
            ("apps/v1 Deployment", &format!("status: {{replicas: 1, {rolled_out}}}"), "Ready"),
            ("apps/v1 Deployment", &format!("status: {{replicas: 2, {rolled_out}}}"), "old pods"),
            ("apps/v1 Deployment", &format!("status: {{observedGeneration: 1, {rolled_out}}}"), "not seen"),
            ("apps/v1 Deployment", &format!("status: {{{stuck}}}"), "Failed"),
            ("apps/v1 Deployment", &format!("status: {{observedGeneration: 1, {stuck}}}"), "Pending"),
            ("apps/v1 StatefulSet", &format!("{partitioned}, status: {{readyReplicas: 3}}"), "0 of 1 pods updated"),
            (
                "apps/v1 StatefulSet",
                &format!("{partitioned}, status: {{readyReplicas: 3, updatedReplicas: 1}}"),
                "Ready",
            ),
            ("apps/v1 StatefulSet", "spec: {updateStrategy: {type: OnDelete}}", "Ready"),
            ("apps/v1 DaemonSet", "status: {desiredNumberScheduled: 0}", "Pending"),
            ("apps/v1 DaemonSet", "status: {observedGeneration: 2, desiredNumberScheduled: 2}", "0 of 2"),
            ("batch/v1 Job", "status: {conditions: [{type: Complete, status: 'True'}]}", "Ready"),
            ("batch/v1 Job", "status: {conditions: [{type: Failed, status: 'True', message: m}]}", "failed: m"),
            ("v1 PersistentVolumeClaim", "status: {phase: Pending}", "not bound"),
            ("example.com/v1 Deployment", "status: 7", "Ready"),
            ("example.com/v1 Widget", "status: {conditions: [{type: Stalled, status: 'True'}]}", "Failed"),
        ];
        for (kind, rest, expected) in cases {
            assert!(read(kind, rest).contains(expected), "{kind} {rest}: {}", read(kind, rest));
        }
    }
}
