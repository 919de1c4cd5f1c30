//! Random configurations keep their effective values in every environment, or are refused.
//!
//! Both merges and the conversions are written out here, from Kubestack's modules, and the result is read with another
//! parser. So nothing that the binary believes is taken on trust.

use std::cell::Cell;
use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Map, Value, json};

use super::sample::*;
use crate::support::samples::{NEW, module};

const ENVIRONMENTS: [&str; 3] = ["apps", "ops", "stage"];

/// An old key, and what the modules make of it.
struct Key {
    old: &'static str,
    /// A JSON pointer into the new configuration.
    new: &'static str,
    /// What may be written, and what that means.
    values: Vec<(&'static str, Value)>,
    /// What the old module used without the key, given the keys before this one.
    old_default: fn(&Effective) -> Value,
    new_default: Value,
}

/// By pointer.
type Effective = BTreeMap<&'static str, Value>;

/// For each key, what each environment writes: an index into its values.
type Choices = Vec<[Option<usize>; 3]>;

fn key(old: &'static str, new: &'static str, values: &[(&'static str, Value)]) -> Key {
    Key { old, new, values: values.to_vec(), old_default: |_| Value::Null, new_default: Value::Null }
}

impl Key {
    fn defaults(self, old_default: fn(&Effective) -> Value, new_default: Value) -> Self {
        Self { old_default, new_default, ..self }
    }
}

fn numbers() -> Vec<(&'static str, Value)> {
    vec![("0", json!(0)), ("2", json!(2)), (r#""2""#, json!(2)), (r#""7""#, json!(7))]
}

fn bools() -> Vec<(&'static str, Value)> {
    vec![("true", json!(true)), ("false", json!(false)), (r#""1""#, json!(true)), (r#""false""#, json!(false))]
}

fn strings() -> Vec<(&'static str, Value)> {
    vec![(r#""a""#, json!("a")), (r#""b,c""#, json!("b,c")), (r#""$${d} \"e\"""#, json!("${d} \"e\""))]
}

fn lists() -> Vec<(&'static str, Value)> {
    vec![(r#""""#, json!([])), (r#""a""#, json!(["a"])), (r#""b, a""#, json!(["b", " a"]))]
}

fn maps() -> Vec<(&'static str, Value)> {
    vec![
        (r#""a=1""#, json!({ "a": "1" })),
        (r#""a=2,c=d=e,f""#, json!({ "a": "2" })),
        (r#""a=1,b.c/d=2""#, json!({ "a": "1", "b.c/d": "2" })),
        (r#""""#, json!({})),
    ]
}

fn eks() -> Vec<Key> {
    let types =
        [(r#""t3.small,m6g.large""#, json!(["m6g.large", "t3.small"])), (r#""g5.xlarge""#, json!(["g5.xlarge"]))];
    let ami = |it: &Effective| match it["/default_node_pool/instance_types"][0].as_str() {
        Some("m6g.large") => json!("AL2_ARM_64"),
        Some("g5.xlarge") => json!("AL2_x86_64_GPU"),
        _ => json!("AL2_x86_64"),
    };
    let users = [(r#""a""#, json!("a")), (r#""b""#, json!("b")), (r#""""#, json!(""))];
    let logs = |_: &Effective| json!(["api", "audit", "authenticator", "controllerManager", "scheduler"]);
    vec![
        key("cluster_instance_types", "/default_node_pool/instance_types", &types)
            .defaults(|_| json!(["t3.small"]), Value::Null),
        key("", "/default_node_pool/ami_type", &[]).defaults(ami, json!("AL2023")),
        key("cluster_additional_node_tags", "/default_node_pool/additional_node_tags", &maps())
            .defaults(|_| json!({}), json!({})),
        key("metadata_options_http_tokens", "/default_node_pool/metadata_options/http_tokens", &strings()),
        key(
            "metadata_options_http_put_response_hop_limit",
            "/default_node_pool/metadata_options/http_put_response_hop_limit",
            &numbers(),
        ),
        key("cluster_vpc_subnet_newbits", "/cluster_vpc_control_subnet_newbits", &numbers())
            .defaults(|_| json!(8), json!(8)),
        key("cluster_vpc_control_subnet_newbits", "/cluster_vpc_control_subnet_newbits", &numbers())
            .defaults(|it| it["/cluster_vpc_control_subnet_newbits"].clone(), json!(8)),
        key("cluster_vpc_dns_support", "/cluster_vpc_dns_support", &bools()).defaults(|_| json!(true), json!(true)),
        key("cluster_aws_auth_map_users", "/cluster_aws_auth_map_users", &users).defaults(|_| json!(""), json!("")),
        key("enabled_cluster_log_types", "/enabled_cluster_log_types", &lists())
            .defaults(logs, logs(&Effective::new())),
    ]
}

fn gke() -> Vec<Key> {
    let mode = |it: &Effective| {
        json!(if it["/disable_workload_identity"] == true { "MODE_UNSPECIFIED" } else { "GKE_METADATA" })
    };
    vec![
        key("enable_private_nodes", "/enable_private_nodes", &bools()).defaults(|_| json!(true), json!(true)),
        key("enable_cloud_nat", "/enable_cloud_nat", &bools())
            .defaults(|it| it["/enable_private_nodes"].clone(), json!(true)),
        key("disable_workload_identity", "/disable_workload_identity", &bools())
            .defaults(|_| json!(false), json!(false)),
        key("node_workload_metadata_config", "/node_workload_metadata_config", &strings())
            .defaults(mode, json!("GKE_METADATA")),
        key("cluster_machine_type", "/default_node_pool/machine_type", &strings()).defaults(|_| json!(""), Value::Null),
        key("cluster_min_node_count", "/default_node_pool/min_node_count", &numbers())
            .defaults(|_| json!(1), Value::Null),
        key("cluster_auto_repair", "/default_node_pool/auto_repair", &bools()).defaults(|_| json!(true), json!(true)),
        key("cluster_extra_oauth_scopes", "/default_node_pool/extra_oauth_scopes", &lists())
            .defaults(|_| json!([]), json!([])),
        key("monitoring_config_enable_components", "/monitoring_config/enable_components", &lists())
            .defaults(|_| json!(["SYSTEM_COMPONENTS"]), json!(["SYSTEM_COMPONENTS"])),
    ]
}

fn aks() -> Vec<Key> {
    vec![
        key("availability_zones", "/availability_zones", &lists()).defaults(|_| json!([]), Value::Null),
        key("default_node_pool_vm_size", "/default_node_pool/vm_size", &strings())
            .defaults(|_| json!("Standard_B2s"), Value::Null),
        key("default_node_pool_max_count", "/default_node_pool/max_count", &numbers())
            .defaults(|_| json!(1), Value::Null),
        key("upgade_settings_max_surge", "/default_node_pool/upgrade_settings/max_surge", &strings())
            .defaults(|_| json!("10%"), json!("10%")),
        key(
            "upgade_settings_drain_timeout_in_minutes",
            "/default_node_pool/upgrade_settings/drain_timeout_in_minutes",
            &numbers(),
        )
        .defaults(|_| json!(0), json!(0)),
        key("additional_metadata_labels", "/additional_metadata_labels", &maps()).defaults(|_| json!({}), json!({})),
        key("max_pods", "/max_pods", &numbers()),
        key("enable_log_analytics", "/enable_log_analytics", &bools()).defaults(|_| json!(true), json!(true)),
    ]
}

fn text(sample: Sample, keys: &[Key], choices: &Choices) -> String {
    let lines = |environment: usize| -> String {
        let written =
            keys.iter().zip(choices).filter_map(|(key, it)| Some((key.old, key.values.get(it[environment]?)?.0)));
        written.map(|(key, value)| format!("    {key} = {value}\n")).collect()
    };
    let required = sample.keys.join("\n    ");
    let [apps, ops, stage] = [0, 1, 2].map(lines);
    let configuration = format!(
        "configuration = {{\n  apps = {{\n    {required}\n{apps}  }}\n  ops = {{\n{ops}  }}\n  stage = {{\n{stage}  }}\n}}"
    );
    module(sample.name, sample.path, NEW, &configuration)
}

/// Before: an environment's value replaces the base's.
fn effective_before(keys: &[Key], choices: &Choices, environment: usize) -> Effective {
    let mut effective = Effective::new();
    for (key, choice) in keys.iter().zip(choices) {
        let written = choice[environment].or(choice[0]).and_then(|index| key.values.get(index));
        let value = written.map_or_else(|| (key.old_default)(&effective), |(_, meaning)| meaning.clone());
        effective.insert(key.new, value);
    }
    effective
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value == ""
}

/// Afterwards: `""` inherits, and objects merge by key down to `depth`.
fn merge(base: &Value, own: &Value, depth: usize) -> Value {
    match (base.as_object(), own.as_object()) {
        (Some(base_keys), Some(own_keys)) if depth > 0 => {
            let keys = base_keys.keys().chain(own_keys.keys());
            keys.map(|key| (key.clone(), merge(&base[key], &own[key], depth - 1))).collect::<Map<_, _>>().into()
        }
        _ if is_blank(own) => base.clone(),
        _ => own.clone(),
    }
}

fn effective_after(keys: &[Key], configuration: &Value, environment: usize) -> Effective {
    let merged = merge(&configuration["apps"], &configuration[ENVIRONMENTS[environment]], 2);
    let value = |key: &Key| match merged.pointer(key.new) {
        Some(value) if key.new_default.is_null() || !is_blank(value) => value.clone(),
        _ => key.new_default.clone(),
    };
    keys.iter().map(|key| (key.new, value(key))).collect()
}

/// Whether an environment does something that the new merge cannot say: clear a string, or shrink a top-level map.
fn is_beyond_the_merge(keys: &[Key], choices: &Choices) -> bool {
    let base = effective_before(keys, choices, 0);
    (1..ENVIRONMENTS.len()).flat_map(|it| effective_before(keys, choices, it)).any(|(pointer, own)| {
        let lost = |map: &Map<_, _>| map.keys().any(|key| own.get(key).is_none());
        let is_top_level = pointer.matches('/').count() == 1;
        own == "" && base[pointer] != "" || is_top_level && base[pointer].as_object().is_some_and(lost)
    })
}

fn keeps_effective_values(sample: Sample, keys: &[Key]) {
    let choice = |key: &Key| proptest::array::uniform3(proptest::option::weighted(0.4, 0..key.values.len().max(1)));
    let strategy: Vec<_> = keys.iter().map(choice).collect();
    let config = Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let converted = Cell::new(0);
    let outcome = TestRunner::new(config).run(&strategy, |choices| {
        let before = text(sample, keys, &choices);
        let project = sample.beside(before.clone());
        if is_beyond_the_merge(keys, &choices) {
            project.run(UPGRADE).exits(3);
            prop_assert_eq!(project.read(FILE), before);
            return Ok(());
        }
        upgrade(&project);
        converted.set(converted.get() + 1);
        let after = project.read(FILE);
        let configuration = configuration_in(&after);
        for (environment, name) in ENVIRONMENTS.iter().enumerate() {
            let (old, new) =
                (effective_before(keys, &choices, environment), effective_after(keys, &configuration, environment));
            prop_assert_eq!(old, new, "in {}:\n{}{}", name, before, after);
        }
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(converted.get() >= 32, "only {} were converted", converted.get());
}

/// The configuration of the first block in `text`.
fn configuration_in(text: &str) -> Value {
    use hcl::eval::{Context, Evaluate};
    let body = hcl::parse(text).unwrap();
    let block = body.blocks().next().unwrap();
    let argument = block.body.attributes().find(|it| it.key() == "configuration").unwrap();
    serde_json::to_value(argument.expr.evaluate(&Context::new()).unwrap()).unwrap()
}

#[test]
fn eks_keeps_its_effective_values() {
    keeps_effective_values(EKS, &eks());
}

#[test]
fn gke_keeps_its_effective_values() {
    keeps_effective_values(GKE, &gke());
}

#[test]
fn aks_keeps_its_effective_values() {
    keeps_effective_values(AKS, &aks());
}
