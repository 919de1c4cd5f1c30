//! Where renaming key by key would change an environment.

use super::sample::*;

/// The lines of `environment` after the upgrade, without their common indentation.
fn converted(sample: Sample, apps: &[&str], ops: &[&str], environment: &str) -> String {
    let project = sample.project(apps, ops);
    upgrade(&project);
    let text = project.read(FILE);
    let lines = text.lines().skip_while(|line| *line != format!("    {environment} = {{")).skip(1);
    lines.take_while(|line| *line != "    }").map(|line| format!("\n{}", line.get(6..).unwrap_or(line))).collect()
}

#[track_caller]
fn assert_ops(sample: Sample, apps: &[&str], ops: &[&str], expected: &str) {
    assert_eq!(converted(sample, apps, ops, "ops"), expected);
}

#[test]
fn an_object_two_levels_down_is_written_whole() {
    let expected = r#"
default_node_pool = {
  metadata_options = {
    http_tokens                 = "required"
    http_put_response_hop_limit = 2
  }
}"#;
    let (tokens, hops) =
        (r#"metadata_options_http_tokens = "required""#, r#"metadata_options_http_put_response_hop_limit = "2""#);
    assert_ops(EKS, &[tokens], &[hops], expected);

    let expected = r#"
default_node_pool = {
  upgrade_settings = {
    max_surge                = "33%"
    drain_timeout_in_minutes = 5
  }
}"#;
    assert_ops(
        AKS,
        &[r#"upgade_settings_max_surge = "33%""#],
        &["upgade_settings_drain_timeout_in_minutes = 5"],
        expected,
    );
}

#[test]
fn an_object_one_level_down_is_overridden_by_key() {
    let expected = "\ndefault_node_pool = {\n  max_size = 2\n}";
    assert_ops(EKS, &[r#"metadata_options_http_tokens = "required""#], &[r#"cluster_max_size = "2""#], expected);
}

#[test]
fn an_object_with_required_fields_stays_whole() {
    let config = |private| {
        format!(
            r#"network_config = {{ enable_private_nodes = {private}, create_pod_range = true, pod_ipv4_cidr_block = "a" }}"#
        )
    };
    assert_ops(GKE_POOL, &[&config(true)], &[&config(false)], &format!("\n{}", config(false)));
}

#[test]
fn the_default_pools_tags_are_still_replaced() {
    let expected = r#"
default_node_pool = {
  additional_node_tags = {
    a = "3"
    g = ""
  }
}"#;
    let (base, own) =
        (r#"cluster_additional_node_tags = "a=1,b=2""#, r#"cluster_additional_node_tags = "a=3,c=d=e,f,g=""#);
    assert_ops(EKS, &[base], &[own], expected);
}

#[test]
fn a_cleared_list_becomes_an_empty_one() {
    assert_ops(EKS, &[], &[r#"enabled_cluster_log_types = """#], "\nenabled_cluster_log_types = []");
    assert_ops(AKS, &[r#"availability_zones = "1,2""#], &[r#"availability_zones = """#], "\navailability_zones = []");
}

#[test]
fn a_null_still_inherits() {
    assert_ops(AKS, &[r#"sku_tier = "Standard""#], &["sku_tier = null"], "\nsku_tier = null");
}

#[test]
fn an_alias_that_lost_to_the_base_does_not_wake_up() {
    let cases = [
        (r#"cluster_instance_types = "m5.large""#, r#"cluster_instance_type = "g5.xlarge""#),
        ("cluster_vpc_control_subnet_newbits = 7", "cluster_vpc_subnet_newbits = 6"),
    ];
    for (base, alias) in cases {
        assert_ops(EKS, &[base], &[alias, r#"cluster_version = "1.31""#], "\ncluster_version = \"1.31\"");
    }
}

#[test]
fn subnet_bits_move_to_the_key_that_is_still_read() {
    assert_ops(EKS, &[], &[r#"cluster_vpc_subnet_newbits = "6""#], "\ncluster_vpc_control_subnet_newbits = 6");
}

#[test]
fn cloud_nat_stays_off_where_nodes_are_public() {
    assert_ops(
        GKE,
        &[],
        &["enable_private_nodes = false"],
        "\nenable_private_nodes = false\nenable_cloud_nat     = false",
    );
    let expected = "\nenable_private_nodes = true\nenable_cloud_nat     = true";
    assert_ops(GKE, &["enable_private_nodes = false"], &["enable_private_nodes = true"], expected);
    assert_ops(GKE, &["enable_cloud_nat = true"], &["enable_private_nodes = false"], "\nenable_private_nodes = false");
}

#[test]
fn the_metadata_mode_follows_workload_identity_as_it_did() {
    let (off, on) = ("disable_workload_identity = true", "disable_workload_identity = false");
    assert_ops(
        GKE,
        &[],
        &[off],
        "\ndisable_workload_identity     = true\nnode_workload_metadata_config = \"MODE_UNSPECIFIED\"",
    );
    assert_ops(
        GKE,
        &[off],
        &[on],
        "\ndisable_workload_identity     = false\nnode_workload_metadata_config = \"GKE_METADATA\"",
    );
}

#[test]
fn a_node_group_keeps_the_ami_of_its_first_type_in_sorted_order() {
    let expected = r#"
default_node_pool = {
  instance_types = ["m6g.large", "t3.small"]
  ami_type       = "AL2_ARM_64"
}"#;
    assert_ops(EKS, &[], &[r#"cluster_instance_types = "t3.small,m6g.large""#], expected);
}

#[test]
fn each_instance_family_keeps_its_ami() {
    let families = [
        (
            "AL2_x86_64",
            "t2 t3a m5zn m7i-flex c5ad c6in r5b r7iz x1e x2iedn z1d i3en i4i d3en h1 hpc6id hpc7a u-6tb1 u7in-16tb",
        ),
        ("AL2_ARM_64", "a1 t4g m6gd c7gn r8g x2gd i4g i8ge im4gn is4gen hpc7g"),
        ("AL2_x86_64_GPU", "g3s g4dn g4ad g5 g6e gr6 p2 p3dn p4de p5en p6-b200"),
    ];
    for (ami, families) in families {
        for family in families.split(' ') {
            let apps = converted(EKS_POOL, &[&format!(r#"instance_types = "{family}.xlarge""#)], &[], "apps");
            assert!(apps.ends_with(&format!("\nami_type           = \"{ami}\"")), "{family}: {apps}");
        }
    }
}

#[test]
fn an_ami_type_that_is_set_is_inherited_as_before() {
    let (base, own) = (r#"ami_type = "BOTTLEROCKET_x86_64""#, r#"instance_types = "g5.xlarge""#);
    assert_ops(EKS_POOL, &[base], &[own], "\ninstance_types = [\"g5.xlarge\"]");
}

#[test]
fn a_pool_keeps_the_tags_that_it_took_from_its_cluster_in_each_environment() {
    let project = EKS_POOL.project(&[r#"tags = { a = "pool", own = "1" }"#], &[]);
    let tags = |value| format!(r#"cluster_additional_node_tags = "a={value}""#);
    project.write("cluster.tf", EKS.text(&[&tags("apps")], &[&tags("ops")]));
    upgrade(&project);
    let environments = &project.run("config pool --json").ok().json()["environments"];
    for environment in ["apps", "ops"] {
        assert_eq!(environments[environment]["tags"], serde_json::json!({ "a": environment, "own": "1" }));
    }
}

#[test]
fn subnet_ids_that_lost_to_the_pools_own_subnets_are_dropped() {
    let (zones, ids) = (r#"availability_zones = "a""#, r#"vpc_subnet_ids = "s-1,s-2""#);
    assert_ops(EKS_POOL, &[zones], &[ids, "vpc_subnet_newbits = 4"], "\nvpc_subnet_newbits = 4");
    assert_ops(EKS_POOL, &[zones], &[ids], "\nvpc_subnet_ids = [\"s-1\", \"s-2\"]");
}

#[test]
fn a_maintenance_exclusion_without_a_start_is_dropped() {
    let (name, region) = (r#"cluster_maintenance_exclusion_name = "a""#, r#"region = "s""#);
    assert_ops(GKE, &[], &[name, region], "\nregion = \"s\"");
    assert_ops(GKE, &[], &[name, r#"cluster_maintenance_exclusion_start_time = """#, region], "\nregion = \"s\"");
}

#[test]
fn keys_that_had_no_effect_are_dropped_and_named() {
    let cases = [
        (GKE, "enable_private_endpoint", "true"),
        (GKE, "router_advertise_config_mode", r#""DEFAULT""#),
        (GKE, "router_advertise_config_ip_ranges", r#""10.0.0.0/8""#),
        (AKS_POOL, "upgrade_settings", r#"{ max_surge = "50%" }"#),
        (AKS, "upgrade_settings_max_surge", r#""50%""#),
        (EKS_POOL, "disk_sise", "30"),
    ];
    for (sample, key, value) in cases {
        let (with, without) = (sample.project(&[&format!("{key} = {value}")], &[]), sample.project(&[], &[]));
        upgrade(&with).says(&format!("removed from {} (apps.{key})", sample.name));
        upgrade(&without).never_says("are removed");
        with.assert_tree(&without.tree());
    }
}

#[test]
fn an_opaque_value_moves_as_it_is_or_is_split_by_terraform() {
    let ops = [
        "cluster_public_access_cidrs = var.cidrs",
        "enabled_cluster_log_types = var.logs",
        "cluster_vpc_dns_support = var.dns",
        "cluster_max_size = var.size + 1",
    ];
    let expected = r#"
cluster_public_access_cidrs = split(",", var.cidrs)
enabled_cluster_log_types   = compact(split(",", var.logs))
cluster_vpc_dns_support     = var.dns
default_node_pool = {
  max_size = var.size + 1
}"#;
    assert_ops(EKS, &[], &ops, expected);
}

#[test]
fn a_number_is_the_same_however_it_is_spelt() {
    assert_ops(AKS_POOL, &[], &[r#"max_spot_price = "1.0""#], "\nmax_spot_price = 1.0");
}
