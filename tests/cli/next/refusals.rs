//! What cannot be converted faithfully is refused by file, module, environment and key, and nothing is written.

use super::sample::*;
use crate::support::samples::{NEW, module};
use crate::support::{Project, Run};

/// Asserts that the upgrade refuses, names each of `places`, and changes nothing.
#[track_caller]
fn refused(project: &Project, places: &[&str]) -> Run {
    let before = project.tree();
    let run = project.run(UPGRADE).exits(3);
    project.assert_tree(&before);
    places.iter().fold(run.never_says("--accept"), |run, place| run.says(place))
}

/// Asserts that `key` is refused in `ops`, or if `ops` has no lines, in `apps`.
#[track_caller]
fn refuses(sample: Sample, apps: &[&str], ops: &[&str], key: &str) -> Run {
    let environment = if ops.is_empty() { "apps" } else { "ops" };
    let place = format!("{} ({FILE}:1): in environment {environment}, {key}", sample.name);
    refused(&sample.project(apps, ops), &[&place])
}

#[track_caller]
fn converts(sample: Sample, apps: &[&str], ops: &[&str]) {
    let project = sample.project(apps, ops);
    upgrade(&project);
    assert!(project.read(FILE).contains(NEXT));
}

#[test]
fn a_map_that_an_environment_shrank_would_merge() {
    let labels = "additional_metadata_labels";
    refuses(AKS, &[&format!(r#"{labels} = "a=1,b=2""#)], &[&format!(r#"{labels} = "a=3""#)], labels);
    refuses(AKS, &[&format!(r#"{labels} = "a=1""#)], &[&format!(r#"{labels} = """#)], labels);
    for (sample, key) in [(EKS_POOL, "tags"), (EKS_POOL, "labels"), (GKE_POOL, "labels"), (AKS_POOL, "node_labels")] {
        let base = format!(r#"{key} = {{ a = "1", b = "2" }}"#);
        refuses(sample, &[&base], &[&format!(r#"{key} = {{ a = "3" }}"#)], key);
        refuses(sample, &[&base], &[&format!("{key} = {{}}")], key);
        converts(sample, &[&base], &[&format!(r#"{key} = {{ a = "3", b = "2" }}"#)]);
    }
}

#[test]
fn an_optional_field_that_an_environment_left_out_would_be_inherited() {
    refuses(
        EKS_POOL,
        &[r#"metadata_options = { http_tokens = "required" }"#],
        &["metadata_options = { http_put_response_hop_limit = 2 }"],
        "metadata_options",
    );
    refuses(
        GKE_POOL,
        &[r#"guest_accelerator = { type = "a", count = 1, gpu_partition_size = "1g.5gb" }"#],
        &[r#"guest_accelerator = { type = "b", count = 1 }"#],
        "guest_accelerator",
    );
}

#[test]
fn a_string_that_an_environment_cleared_would_be_inherited() {
    let key = "cluster_aws_auth_map_users";
    refuses(EKS, &[&format!(r#"{key} = "- userarn: a""#)], &[&format!(r#"{key} = """#)], key);
    let key = "cluster_maintenance_exclusion_start_time";
    refuses(
        GKE,
        &[&format!(r#"{key} = "2027-01-01T00:00:00Z""#)],
        &[&format!(r#"{key} = """#)],
        "cluster_maintenance_exclusion",
    );
}

#[test]
fn a_shape_that_is_not_literal_is_refused() {
    let shapes = [
        ("configuration = jsondecode(file(\"clusters.json\"))", "configuration"),
        ("configuration = { apps = data.external.apps.result, ops = {} }", "apps"),
        ("configuration = { apps = { (data.external.a.id) = \"1\" }, ops = {} }", "apps"),
        ("configuration_base_key = data.external.a.id\nconfiguration = { apps = {} }", "configuration_base_key"),
        ("configuration = { prod = {}, ops = {} }", "apps"),
    ];
    for (arguments, place) in shapes {
        refused(&AKS.beside(module("aks", AKS.path, NEW, arguments)), &[FILE, "aks", place]);
    }
}

#[test]
fn an_opaque_value_that_must_be_read_is_refused() {
    let opaque = |key: &str| format!("{key} = data.external.a.result.value");
    let keys = [
        (AKS, "additional_metadata_labels"),
        (EKS, "cluster_instance_type"),
        (GKE, "cluster_initial_node_count"),
        (AKS_POOL, "use_spot"),
    ];
    for (sample, key) in keys {
        refuses(sample, &[&opaque(key)], &[], key);
    }
    refuses(GKE, &[&opaque("enable_private_nodes")], &[], "enable_cloud_nat");
    refuses(GKE, &[&opaque("disable_workload_identity")], &[], "node_workload_metadata_config");
    converts(GKE, &[&opaque("enable_private_nodes"), "enable_cloud_nat = true"], &[]);
}

#[test]
fn an_opaque_override_that_may_clear_a_string_is_refused() {
    for (sample, key) in [(EKS, "cluster_aws_auth_map_roles"), (GKE, "cluster_maintenance_exclusion_start_time")] {
        refuses(sample, &[&format!(r#"{key} = "a""#)], &[&format!("{key} = data.external.a.result.value")], key);
    }
    converts(EKS, &["cluster_aws_auth_map_roles = data.external.a.result.value"], &[]);
}

#[test]
fn a_value_that_fails_its_conversion_is_refused() {
    refuses(AKS, &[], &[r#"max_pods = "many""#], "max_pods");
    refuses(AKS, &[], &[r#"keda_enabled = "yes""#], "keda_enabled");
    refuses(AKS, &[], &[r#"keda_enabled = "True""#], "keda_enabled");
    refuses(AKS, &[], &[r#"vnet_address_space = "10.0.0.0/9,""#], "vnet_address_space");
    refuses(AKS, &[], &[r#"availability_zones = "1,,2""#], "availability_zones");
}

#[test]
fn a_required_key_without_a_value_is_refused() {
    refuses(GKE_POOL, &["min_node_count"], &[], "min_node_count");
    refuses(GKE_POOL, &["max_node_count"], &[], "max_node_count");
    refuses(EKS, &["cluster_availability_zones"], &[], "cluster_availability_zones");
}

#[test]
fn a_null_or_empty_string_that_would_become_the_default_is_refused() {
    refuses(AKS, &["network_policy = null"], &[], "network_policy");
    refuses(AKS, &[r#"network_policy = """#], &[], "network_policy");
    refuses(GKE, &["master_cidr_block = null"], &[], "master_cidr_block");
    converts(AKS, &["kubernetes_version = null"], &[]);
    converts(AKS_POOL, &["os_disk_type = null"], &[]);
}

#[test]
fn a_pool_that_leads_to_no_cluster_or_to_two_is_refused() {
    let pool = EKS_POOL.text(&[], &[]).replace(r#"module.eks.current_metadata["name"]"#, r#""a-apps-eu""#);
    refused(&EKS_POOL.beside(pool), &[FILE, "pool"]);

    let dns = module("dns", "aws/cluster/elb-dns", NEW, r#"metadata_fqdn = "a.example.com""#);
    refused(&EKS_POOL.beside(dns), &[FILE, "dns"]);

    let project = AKS_POOL.beside(AKS_POOL.text(&[], &[]).replace("aks.current_config", "other.current_config"));
    project.write("other.tf", Sample { name: "other", ..AKS }.text(&[], &[]));
    refused(&project, &[FILE, "pool"]);
}

#[test]
fn a_use_of_current_config_that_would_change_its_meaning_is_refused() {
    let uses = [
        "module.aks.current_config",
        "module.aks.current_config[data.external.a.id]",
        r#"lookup(module.aks.current_config, "sku_tier", "Free")"#,
        r#"try(module.aks.current_config["sku_tier"], "Free")"#,
        r#"module.aks.current_config["availability_zones"]"#,
    ];
    for value in uses {
        let project = AKS.project(&[], &[]);
        project.write("outputs.tf", format!("output \"a\" {{\n  value = {value}\n}}\n"));
        refused(&project, &["outputs.tf:2", "aks"]);
    }
}

#[test]
fn a_pool_with_subnet_bits_and_no_zones_is_refused() {
    refuses(EKS_POOL, &[], &["vpc_subnet_newbits = 4"], "vpc_subnet_newbits");
    refuses(EKS_POOL, &[r#"availability_zones = ",""#], &["vpc_subnet_newbits = 4"], "vpc_subnet_newbits");
    converts(EKS_POOL, &[r#"availability_zones = "a""#], &["vpc_subnet_newbits = 4"]);
}

#[test]
fn a_gke_cluster_that_would_be_replaced_is_refused() {
    refuses(GKE, &[], &["cluster_initial_node_count = 2"], "cluster_initial_node_count").says("replaces the cluster");
    refuses(GKE, &[], &["remove_default_node_pool = false"], "remove_default_node_pool");
    converts(GKE, &[r#"cluster_initial_node_count = "1""#, "remove_default_node_pool = true"], &[]);
}

#[test]
fn an_instance_type_whose_ami_is_unclear_is_refused() {
    for unclear in
        ["g5g.xlarge", "p6e-gb200.36xlarge", "inf2.xlarge", "trn1.2xlarge", "dl1.24xlarge", "mac2.metal", "q9.big"]
    {
        let types = format!(r#"instance_types = "{unclear}""#);
        refuses(EKS, &[], &[&format!("cluster_{types}")], "cluster_instance_types").says(unclear);
        refuses(EKS_POOL, &[&types], &[], "instance_types");
    }
    converts(EKS_POOL, &[r#"instance_types = "inf2.xlarge""#, r#"ami_type = "AL2_x86_64_GPU""#], &[]);
}

#[test]
fn a_pinned_ami_release_is_refused() {
    refuses(EKS, &[], &[r#"worker_ami_release_version = "1.30.4-20240917""#], "worker_ami_release_version");
    refuses(EKS_POOL, &[], &[r#"ami_release_version = "1.30.4-20240917""#], "ami_release_version");
}

#[test]
fn custom_router_advertisements_are_refused_while_nat_is_on() {
    let (custom, public) = (r#"router_advertise_config_mode = "CUSTOM""#, "enable_private_nodes = false");
    refuses(GKE, &[], &[custom], "router_advertise_config_mode");
    refuses(GKE, &[public, "enable_cloud_nat = true"], &[custom], "router_advertise_config_mode");
    converts(GKE, &[public], &[custom]);
    converts(GKE, &["enable_cloud_nat = false"], &[custom]);
}

#[test]
fn a_spot_pool_on_aks_is_refused() {
    refuses(AKS_POOL, &[], &["use_spot = true"], "use_spot");
    converts(AKS_POOL, &[], &["use_spot = false"]);
}

#[test]
fn values_that_must_not_be_committed_are_not_moved_inline() {
    let values =
        "clusters = { aks = { apps = { name_prefix = \"hidden\", base_domain = \"b\", resource_group = \"g\" } } }\n";
    for (variable, ignored) in
        [("variable \"clusters\" {}\n", "*.tfvars\n"), ("variable \"clusters\" {\n  sensitive = true\n}\n", "")]
    {
        let project = AKS.beside(module("aks", AKS.path, NEW, "configuration = var.clusters[\"aks\"]"));
        project.write("variables.tf", variable).write("config.auto.tfvars", values).write(".gitignore", ignored);
        refused(project.commit(), &["aks"]).never_says("hidden");
    }
}

#[test]
fn one_refusal_holds_back_every_module() {
    let project = AKS_POOL.project(&["use_spot = true"], &[]);
    project.write("gke.tf", GKE.text(&[], &["cluster_initial_node_count = 2"])).write("eks.tf", EKS.text(&[], &[]));
    refused(&project, &["use_spot", "cluster_initial_node_count"]);
}

#[test]
fn an_opaque_map_that_may_merge_with_another_is_refused() {
    let (opaque, literal) = ("labels = local.labels", r#"labels = { a = "1" }"#);
    refuses(GKE_POOL, &[opaque], &[literal], "labels");
    refuses(GKE_POOL, &[literal], &[opaque], "labels");
    converts(GKE_POOL, &[opaque], &[]);
    converts(GKE_POOL, &[], &[opaque]);
    converts(GKE_POOL, &["taints = local.taints"], &["taints = []"]);
}

#[test]
fn opaque_tags_that_must_take_in_the_clusters_are_refused() {
    let project = EKS_POOL.project(&["tags = local.tags"], &[]);
    project.write("cluster.tf", EKS.text(&[r#"cluster_additional_node_tags = "a=1""#], &[]));
    refused(&project, &[FILE, "pool", "apps", "tags"]);
}

#[test]
fn a_reference_that_comes_to_null_or_nothing_gets_the_rules_of_a_literal() {
    let blanks = "variable \"unset\" {\n  default = null\n}\nlocals {\n  none = \"\"\n}\n";
    for (sample, apps, ops, key) in [
        (EKS_POOL, &["ami_type = var.unset"][..], &[][..], "ami_type"),
        (
            EKS_POOL,
            &["vpc_subnet_newbits = var.unset", "vpc_subnet_ids = \"s\"", "availability_zones = \"a\""],
            &[],
            "vpc_subnet",
        ),
        (EKS, &["metadata_options_http_tokens = var.unset"], &[], "metadata_options_http_tokens"),
        (EKS, &["cluster_public_access_cidrs = var.unset"], &[], "cluster_public_access_cidrs"),
        (AKS, &["network_policy = var.unset"], &[], "network_policy"),
        (AKS, &["network_policy = local.none"], &[], "network_policy"),
        (
            GKE,
            &["cluster_database_encryption_key_name = \"k\""],
            &["cluster_database_encryption_key_name = local.none"],
            "encryption_key_name",
        ),
    ] {
        let project = sample.project(apps, ops);
        project.write("blanks.tf", blanks);
        refused(&project, &[key]);
    }

    let harmless = EKS.project(&["cluster_version = var.unset"], &[]);
    upgrade(harmless.write("blanks.tf", blanks));
}

#[test]
fn a_sensitive_output_is_passed_on_to_callers() {
    let output = |module: &str, name: &str, more: &str| {
        format!(
            "output \"k\" {{\n  value{}= module.{module}.{name}\n{more}}}\n",
            if more.is_empty() { " " } else { "     " }
        )
    };
    let call = "module \"w\" {\n  source = \"./m\"\n}\n";
    let project = Project::with([
        ("m/main.tf", EKS.text(&[], &[])),
        ("m/k.tf", output("eks", "kubeconfig", "")),
        ("w.tf", call.to_owned()),
        ("k.tf", output("w", "k", "")),
    ]);

    upgrade(&project);

    assert_eq!(project.read("k.tf"), output("w", "k", "  sensitive = true\n"));
}

#[test]
fn a_variable_with_comments_of_its_own_stays() {
    let values = "clusters = {\n  a = { apps = { name_prefix = \"a\", base_domain = \"b\", resource_group = \"g\" } }\n\n  # b = {}\n}\n";
    let project = AKS.beside(module("aks", AKS.path, NEW, "configuration = var.clusters[\"a\"]"));
    project.write("variables.tf", "variable \"clusters\" {}\n").write("a.auto.tfvars", values);

    upgrade(&project).says("note[configuration-moved]");

    assert_eq!(project.read("a.auto.tfvars"), values);
}
