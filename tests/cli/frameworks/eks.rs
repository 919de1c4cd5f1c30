//! `terraform-aws-modules/eks`, 20 to 21: what is written.

use super::block;
use crate::support::example::{Example, sides};

const VERSIONS: &str = r#"terraform {
  required_version = ">= «1.3.2→1.5.7»"

  required_providers {
    aws = { source = "hashicorp/aws", version = "«>= 5.95, < 6.0.0→>= 6.28, < 7.0»" }
    tls = { source = "hashicorp/tls", version = ">= 4.0" }
  }
}
"#;

pub const MANAGED: &str = "//modules/eks-managed-node-group";
pub const SELF_MANAGED: &str = "//modules/self-managed-node-group";
pub const KARPENTER: &str = "//modules/karpenter";

/// A name and a value.
pub type Argument<'a> = (&'a str, &'a str);

/// Keeps the policy for security groups for pods out of an example.
const OWN_ROLE: Argument = ("create_iam_role", "false");

fn call(path: &str, arguments: &str) -> String {
    let pin = format!("source  = \"terraform-aws-modules/eks/aws{path}\"\nversion = \"~> «20→21».0\"");
    block("module \"eks\"", &format!("{pin}\n{arguments}"))
}

fn stack(path: &str, arguments: &str) -> Example {
    Example::of(&[("main.tf", &call(path, arguments)), ("versions.tf", VERSIONS)])
}

/// The module at `path` with the values of `arguments` inline, in locals, and in a variables file.
pub fn everywhere(path: &str, arguments: &[Argument]) -> [Example; 3] {
    let each = |line: &dyn Fn(&str, &str, &str) -> String| -> String {
        arguments.iter().map(|(name, value)| line(name, &format!("my_{}", sides(name)[0]), value)).collect()
    };
    let passed = |root: &str| each(&|name, own, _| format!("\n{name} = {root}.{own}\n"));
    let values = each(&|_, own, value| format!("\n{own} = {value}\n"));
    [
        stack(path, &each(&|name, _, value| format!("\n{name} = {value}\n"))),
        stack(path, &passed("local")).and("locals.tf", &block("locals", &values)),
        stack(path, &passed("var"))
            .and("variables.tf", &each(&|_, own, _| format!("variable \"{own}\" {{}}\n")))
            .and("terraform.tfvars", &values),
    ]
}

#[track_caller]
fn upgrades_everywhere(flags: &str, arguments: &[Argument]) {
    for example in everywhere("", &[&[OWN_ROLE], arguments].concat()) {
        example.gives(&format!("upgrade {flags}"), 0);
    }
}

const LOSE_THEIR_PREFIX: &str = "name enabled_log_types force_update_version compute_config upgrade_policy
    remote_network_config zonal_shift_config additional_security_group_ids endpoint_private_access
    endpoint_public_access endpoint_public_access_cidrs ip_family service_ipv4_cidr service_ipv6_cidr timeouts
    encryption_config encryption_policy_use_name_prefix encryption_policy_name encryption_policy_description
    encryption_policy_path encryption_policy_tags security_group_id security_group_name security_group_use_name_prefix
    security_group_description security_group_additional_rules security_group_tags addons addons_timeouts
    identity_providers";

fn renames() -> Vec<String> {
    let others = [
        "«cluster→kubernetes»_version",
        "create_«cluster_→»security_group",
        "create_«cluster_→»primary_security_group_tags",
        "attach_«cluster_→»encryption_policy",
    ];
    let names = LOSE_THEIR_PREFIX.split_whitespace().map(|name| format!("«cluster_→»{name}"));
    names.chain(others.map(str::to_owned)).collect()
}

#[test]
fn all_34_inputs_are_renamed_and_their_lookalikes_are_not() {
    let names = renames();
    assert_eq!(names.len(), 34);
    let kept = ["cluster_tags", "enable_cluster_creator_admin_permissions"];
    let arguments: Vec<Argument> = names.iter().map(String::as_str).chain(kept).map(|name| (name, "\"a\"")).collect();
    upgrades_everywhere("", &arguments);
}

#[test]
fn a_submodule_keeps_those_names() {
    let arguments: String = renames().iter().map(|name| format!("{} = \"a\"\n", sides(name)[0])).collect();
    stack("//modules/fargate-profile", &arguments).upgrades();
}

#[test]
fn the_three_switches_are_removed_wherever_their_values_are() {
    for value in ["false", "local.off", "var.off"] {
        let switches = ["enable_security_groups_for_pods", "enable_efa_support", "bootstrap_self_managed_addons"];
        let removed = switches.map(|name| format!("{name} = {value}\n")).concat();
        stack("", &format!("\n«{removed}→»tags = {{}}\n"))
            .and("values.tf", "variable \"off\" {}\nlocals {\n  off = false\n}\n")
            .and("terraform.tfvars", "off = false\n")
            .upgrades();
    }
}

/// What keeps a group of either kind as it was.
const MONITORING: &str = "    enable_monitoring = true
    metadata_options = {
      http_endpoint               = \"enabled\"
      http_tokens                 = \"required\"
      http_put_response_hop_limit = 2
    }
";

/// A group that sets every default that changes, followed by `more`.
fn settled_group(more: &str) -> String {
    let keys = "    ami_type = \"AL2_x86_64\"\n\n    use_latest_ami_release_version = true\n\n    min_size = 1\n";
    format!("{{\n  one = {{\n{keys}\n{MONITORING}\n{more}  }}\n}}")
}

#[test]
fn the_three_kinds_of_defaults_are_copied_into_each_group_without_what_was_never_read() {
    for (defaults, groups) in [
        ("eks_managed_node_group_defaults", "eks_managed_node_groups"),
        ("self_managed_node_group_defaults", "self_managed_node_groups"),
        ("fargate_profile_defaults", "fargate_profiles"),
    ] {
        let group = settled_group("    disk = 3\n«→    tags = 1\n»");
        let with = |value: &str, group: &str| {
            stack("", &format!("\n«{defaults} = {value}\n\n→»create_iam_role = false\n\n{groups} = {group}\n"))
        };
        let unread = "{\n«  name   = \"a\"\n  create = false\n→»  tags «  →»= 1\n  disk «  →»= 2\n}";
        let values = format!("defaults = {unread}\n\ngroups = {group}\n");
        with(&sides(unread)[0], &group).upgrades();
        with("local.defaults", "local.groups").and("locals.tf", &block("locals", &values)).upgrades();
        with("var.defaults", "var.groups")
            .and("variables.tf", "variable \"defaults\" {}\nvariable \"groups\" {}\n")
            .and("terraform.tfvars", &values)
            .upgrades();
    }
}

#[test]
fn the_cluster_role_keeps_its_policy_without_detaching_it() {
    let policy = "AmazonEKSVPCResourceController";
    let added = format!("iam_role_additional_policies = {{\n  {policy} = \"arn:aws:iam::aws:policy/{policy}\"\n}}\n");
    let moved = format!(
        "«→# Without this, the policy would be attached again and then detached.
moved {{
  from = module.eks.aws_iam_role_policy_attachment.this[\"{policy}\"]
  to   = module.eks.aws_iam_role_policy_attachment.additional[\"{policy}\"]
}}\n»"
    );
    stack("", &format!("\ntags = {{}}\n«→{added}»")).and("moved.tf", &moved).upgrades();
}

#[test]
fn an_empty_object_that_meant_off_becomes_null() {
    let names =
        ["compute_config", "upgrade_policy", "remote_network_config", "zonal_shift_config", "encryption_config"];
    let names = names.map(|name| format!("«cluster_→»{name}"));
    let arguments: Vec<Argument> =
        names.iter().map(String::as_str).chain(["outpost_config"]).map(|name| (name, "«{}→null»")).collect();
    upgrades_everywhere("", &arguments);
    upgrades_everywhere("", &[("«cluster_→»encryption_config", "«[]→null»"), ("«cluster_→»timeouts", "{}")]);
}

#[test]
fn addons_keep_their_defaults() {
    let addons = r#"{
  coredns = «{}→{
    most_recent                 = false
    resolve_conflicts_on_create = "OVERWRITE"
  }»
  vpc-cni = {
    most_recent                 = «null→false»
    resolve_conflicts_on_create = "NONE"
  }
}"#;
    upgrades_everywhere("", &[("«cluster_→»addons", addons)]);
}

#[test]
fn groups_keep_their_defaults() {
    let managed = MONITORING.replace("monitoring =", "monitoring              =");
    let managed = format!(
        "{{\n  one = {{\n    «ami_type = \"A\"\n→ami_type                       = \"A\"\n    use_latest_ami_release_version = false\n{managed}»  }}\n}}"
    );
    let own = format!(
        "{{\n  one = «{{}}→{{\n    ami_type          = \"AL2_x86_64\"\n    min_size          = 0\n{MONITORING}  }}»\n}}"
    );
    upgrades_everywhere("", &[("eks_managed_node_groups", &managed), ("self_managed_node_groups", &own)]);
}

#[test]
fn the_keys_of_groups_follow() {
    let shared = r#"    «cluster→kubernetes»_version = "1.33"

    cpu_options = «{}→null»

    block_device_mappings = «[→{ "/dev/xvda" = »{ device_name = "/dev/xvda" }«]→ }»

    iam_role_policy_statements = [{ «conditions→condition» = [] }]

«    schedules = {}
→»"#;
    let managed = settled_group(&format!("{shared}    taints = «[→{{ gpu = »{{ key = \"gpu\" }}«]→ }}»\n"));
    let own = settled_group(&format!(
        "{shared}    mixed_instances_policy = {{\n      «override = []→launch_template = {{\n        override = []\n      }}»\n    }}\n"
    ));
    let groups = [("eks_managed_node_groups", &*managed), ("self_managed_node_groups", &*own)];
    upgrades_everywhere("--accept eks-group-features", &groups);
}

#[test]
fn karpenter_loses_its_switches_and_creates_no_association() {
    stack(KARPENTER, "\n«enable_v1_permissions = true\n→»cluster_name «         →                   »= \"a\"\n«→create_pod_identity_association = false\n»")
        .upgrades();
}

#[test]
fn aws_auth_stays_on_20_while_a_git_source_moves() {
    let auth = sides(&call("//modules/aws-auth", ""))[0].replace("\"eks\"", "\"auth\"");
    let source = "github.com/terraform-aws-modules/terraform-aws-eks?ref=«v20.8.5→v21.19.0»";
    let main = format!("module \"eks\" {{\n  source = \"{source}\"\n  create = false\n}}\n");
    Example::of(&[("main.tf", &main), ("auth.tf", &auth), ("versions.tf", VERSIONS)]).upgrades().says("eks-aws-auth");
}

#[test]
fn version_19_and_the_first_21_are_refused() {
    let project = stack("", "").project;
    project.refuses("upgrade --to 21.0.0", "use v21.19.0");
    project.write("main.tf", project.read("main.tf").replace("20.0", "19.21")).refuses("upgrade", "older than 20.0.0");
}
