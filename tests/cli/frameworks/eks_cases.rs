//! `terraform-aws-modules/eks`: for each id in its data, a call that it concerns and one that it does not.

use std::collections::BTreeSet;
use std::path::Path;

use super::eks::{Argument, KARPENTER, MANAGED, SELF_MANAGED, everywhere};
use crate::support::{Project, tree};

/// An id, a module, an argument, a value that the id concerns, and one that it does not. An empty value leaves the argument out.
type Case = (&'static str, &'static str, &'static str, &'static str, &'static str);

const GROUPS: &str = "eks_managed_node_groups";
const OWN_GROUPS: &str = "self_managed_node_groups";

#[rustfmt::skip]
const CASES: &[Case] = &[
    ("eks-ami-type", "", GROUPS, "{ a = {} }", r#"{ a = { ami_type = "A" } }"#),
    ("eks-ami-type", "", GROUPS, r#"{ a = { ami_id = "ami-1" } }"#, "{}"),
    ("eks-ami-type", MANAGED, "ami_type", "null", r#""A""#),
    ("eks-group-features", "", "self_managed_node_group_defaults", "{ warm_pool = { a = 1 } }", "{ min_size = 1 }"),
    ("eks-group-features", SELF_MANAGED, "target_group_arns", r#"["a"]"#, ""),
    ("eks-platform", "", GROUPS, r#"{ a = { platform = "bottlerocket" } }"#, r#"{ a = { platform = "linux" } }"#),
    ("eks-platform", MANAGED, "platform", r#""windows""#, r#""linux""#),
    ("eks-metadata-options", "", OWN_GROUPS, r#"{ a = { metadata_options = { http_tokens = "optional" } } }"#, "{ a = {} }"),
    ("eks-metadata-options", MANAGED, "metadata_options", "{}", r#"{ http_tokens = "a", http_put_response_hop_limit = 2 }"#),
    ("eks-efa", "", "enable_efa_support", "true", "false"),
    ("eks-efa", MANAGED, "create_placement_group", "true", "false"),
    ("eks-auto-mode-role", "", "cluster_compute_config", r#"{ enabled = true, node_role_arn = "a" }"#, "{ enabled = true }"),
    ("eks-auto-mode-role", "", "cluster_compute_config", "{ enabled = true, node_pools = [] }", r#"{ enabled = true, node_pools = ["a"] }"#),
    ("eks-auto-mode-role", "", "cluster_compute_config", r#"{ enabled = false, node_pools = ["a"] }"#, "{ enabled = false }"),
    ("eks-policy-attached-twice", "", "iam_role_additional_policies", r#"{ a = "p/AmazonEKSVPCResourceController" }"#, r#"{ a = "b" }"#),
    ("eks-issuer-url", "", "cluster_identity_providers", "{ a = {} }", r#"{ a = { issuer_url = "b" } }"#),
    ("eks-karpenter-irsa", KARPENTER, "enable_irsa", "true", "false"),
    ("eks-karpenter-policy", KARPENTER, "enable_v1_permissions", "", "true"),
    ("eks-bootstrap-addons", "", "bootstrap_self_managed_addons", "", "false"),
    ("eks-license-list", "", GROUPS, "{ a = { license_specifications = { b = {} } } }", "{ a = { license_specifications = [] } }"),
    ("eks-role-description", MANAGED, "iam_role_description", "", r#""a""#),
    ("eks-metrics-server-port", "", "node_security_group_enable_recommended_rules", "", "false"),
    ("eks-pod-security-groups", "", "enable_security_groups_for_pods", "true", "false"),
    ("eks-pod-security-groups", "", "cluster_compute_config", "{ enabled = false }", "{ enabled = true }"),
    ("eks-pod-security-groups", "", "outpost_config", "{}", r#"{ outpost_arns = ["a"] }"#),
    ("eks-addon-defaults", "", "cluster_addons", "{ a = {} }", r#"{ a = { most_recent = true, resolve_conflicts_on_create = "NONE" } }"#),
    ("eks-empty-objects", "", "cluster_encryption_config", "{}", r#"{ resources = ["secrets"] }"#),
    ("eks-empty-objects", MANAGED, "remote_access", "{}", r#"{ ec2_ssh_key = "a" }"#),
    ("eks-removed-inputs", "", "enable_efa_support", "false", ""),
    ("eks-removed-inputs", KARPENTER, "irsa_oidc_provider_arn", r#""a""#, ""),
    ("eks-renamed-inputs", "", "cluster_name", r#""a""#, ""),
    ("eks-group-defaults", "", "fargate_profile_defaults", "{}", ""),
    ("eks-group-keys", "", OWN_GROUPS, r#"{ a = { delete_timeout = "5m" } }"#, "{ a = {} }"),
    ("eks-group-keys", MANAGED, "cluster_service_ipv4_cidr", r#""a""#, ""),
    ("eks-mixed-instances", "", OWN_GROUPS, "{ a = { mixed_instances_policy = { instances_distribution = {} } } }", "{ a = {} }"),
    ("eks-mixed-instances", SELF_MANAGED, "mixed_instances_policy", "{ instances_distribution = {} }", "{ override = [] }"),
    ("eks-policy-conditions", KARPENTER, "iam_policy_statements", "[{ conditions = [] }]", "[{ actions = [] }]"),
    ("eks-removed-group-keys", "", GROUPS, "{ a = { create_schedule = false } }", "{ a = {} }"),
    ("eks-unread-group-keys", "", OWN_GROUPS, "{ a = { labels = {} } }", "{ a = { tags = {} } }"),
    ("eks-group-maps", MANAGED, "taints", r#"[{ key = "a" }]"#, r#"{ a = { key = "a" } }"#),
    ("eks-group-old-defaults", "", GROUPS, "{ a = {} }", "{}"),
    ("eks-karpenter-association", KARPENTER, "create_pod_identity_association", "", "true"),
];

/// Ids that concern every call of one module, and so none of another.
const BY_MODULE: [(&str, &str, &str); 5] = [
    ("eks-aws-auth", "//modules/aws-auth", ""),
    ("eks-private-module", "//modules/_user_data", ""),
    ("eks-group-outputs", SELF_MANAGED, ""),
    ("eks-cluster-plan", "", KARPENTER),
    ("eks-karpenter-plan", KARPENTER, ""),
];

/// The ids of the gates that an upgrade meets, and of its notes and patches once those are accepted.
fn raised(project: &Project) -> Vec<String> {
    let first = project.run("upgrade --dry-run --json").never_says("Make this edit by hand");
    let gates = first.ids("gates");
    let accepted: String = gates.iter().map(|id| format!(" --accept {id}")).collect();
    let run = if gates.is_empty() { first } else { project.run(&format!("upgrade --dry-run --json{accepted}")) }.ok();
    let json = run.json();
    let patches = json["frameworks"][0]["patches"].as_array().unwrap().iter();
    [gates, run.ids("notes"), patches.map(|patch| patch["id"].as_str().unwrap().to_owned()).collect()].concat()
}

/// Checks every case with its value in one of the places of [`everywhere`].
fn assert_cases(place: usize) {
    for (id, module, name, concerned, other) in CASES {
        for (value, expected) in [(concerned, true), (other, false)] {
            let arguments: Vec<Argument> = [(*name, *value)].into_iter().filter(|_| !value.is_empty()).collect();
            let ids = raised(&everywhere(module, &arguments)[place].project);
            assert_eq!(ids.iter().any(|it| it == id), expected, "{id}, {name} = {value}: {ids:?}");
        }
    }
}

#[test]
fn each_id_tells_values_inline_apart() {
    assert_cases(0);
}

#[test]
fn each_id_tells_values_in_locals_apart() {
    assert_cases(1);
}

#[test]
fn each_id_tells_values_in_tfvars_apart() {
    assert_cases(2);
}

#[test]
fn some_ids_concern_one_module_and_no_other() {
    for (id, concerned, other) in BY_MODULE {
        let is_raised = |module| raised(&everywhere(module, &[])[0].project).iter().any(|it| it == id);
        assert!(is_raised(concerned) && !is_raised(other), "{id}");
    }
}

#[test]
fn a_type_in_the_group_defaults_needs_no_gate() {
    for example in
        everywhere("", &[("eks_managed_node_group_defaults", r#"{ ami_type = "A" }"#), (GROUPS, "{ a = {} }")])
    {
        assert_eq!(example.project.run("upgrade --json").ids("gates"), [""; 0]);
    }
}

#[test]
fn every_id_has_a_case() {
    let files = tree(&Path::new(env!("CARGO_MANIFEST_DIR")).join("frameworks/terraform-aws-eks"));
    let text = String::from_utf8(files.into_values().flatten().collect()).unwrap();
    let ids: BTreeSet<&str> =
        text.lines().filter_map(|line| Some(line.strip_prefix("id = ")?.trim_matches('"'))).collect();
    assert_eq!(ids, CASES.iter().map(|case| case.0).chain(BY_MODULE.map(|case| case.0)).collect());
}
