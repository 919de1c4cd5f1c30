//! For each entry of each release: a repository that it concerns, and one that it must leave alone.

use super::repository::{Repository, aks, eks, gke, kind, no_cluster, using};

pub struct Case {
    pub release: &'static str,
    pub id: &'static str,
    pub applies: Repository,
    pub spares: Repository,
    /// Texts that are in the files afterwards, and texts that are not.
    pub writes: Vec<&'static str>,
    pub removes: Vec<&'static str>,
    pub refuses: bool,
    /// Where the repository that it applies to starts, if that is further back.
    pub from: Option<&'static str>,
}

fn case(release: &'static str, id: &'static str, applies: Repository, spares: Repository) -> Case {
    Case { release, id, applies, spares, writes: Vec::new(), removes: Vec::new(), refuses: false, from: None }
}

/// A patch that writes `old` into the base, unless the base has chosen a value as `own` does.
fn keeps(release: &'static str, id: &'static str, cluster: Repository, old: &'static str, own: &'static str) -> Case {
    case(release, id, cluster.clone(), cluster.apps(own)).writes(old).writes("ops = {}")
}

/// A note or gate that is gone once the base has `line`.
fn until_set(release: &'static str, id: &'static str, cluster: Repository, line: &'static str) -> Case {
    case(release, id, cluster.clone(), cluster.apps(line))
}

fn paid_tier(release: &'static str) -> Case {
    case(release, "aks-sku-tier", aks().ops("sku_tier = \"Paid\""), aks().ops("sku_tier = \"Free\""))
        .writes("sku_tier = \"Standard\"")
        .removes("Paid")
}

impl Case {
    fn writes(mut self, text: &'static str) -> Self {
        self.writes.push(text);
        self
    }

    fn removes(mut self, text: &'static str) -> Self {
        self.removes.push(text);
        self
    }
}

const NO_INGRESS: &str = "disable_default_ingress = true";
const DOCKERFILE: &str = "ci-cd/Dockerfile";
const LEGACY_IDS: &str = "provider \"kustomization\" {\n  alias            = \"zero\"\n  legacy_id_format = true\n}";
const STARTER_EXEC: &str = r#"provider "kubernetes" {
  alias = "zero"

  exec {
    command = local.zero_kubeconfig["users"][0]["user"]["exec"]["command"]
  }
}"#;
const OWN_EXEC: &str = "provider \"kubernetes\" {\n  alias = \"zero\"\n\n  exec {\n    command = \"aws\"\n  }\n}";

pub fn cases() -> Vec<Case> {
    [before_terraform_0_13(), before_custom_manifests(), since_custom_manifests()].into_iter().flatten().collect()
}

#[rustfmt::skip]
fn before_terraform_0_13() -> Vec<Case> {
    let overlay = |release, cluster: Repository, file, written| {
        case(release, "overlay-path", cluster.clone().file(file, ""), cluster).writes(written)
    };
    let clusters = |declared| eks().file("variables.tf", &format!("variable \"clusters\" {{\n  type = {declared}\n}}"));
    let old_pool = aks()
        .apps("agent_pool_profile_name = \"a\"").apps("agent_pool_profile_vm_size = \"b\"")
        .apps("agent_pool_profile_os_disk_size_gb = 50").apps("agent_pool_profile_os_type = \"Linux\"")
        .ops("agent_pool_profile_count = 3");
    vec![
        case("0.1.0-beta.1", "eks-overlays", eks(), eks().file("manifests/overlays/eks/apps/k.yaml", "")),
        case("0.1.0-beta.1", "gke-overlays", gke(), gke().file("manifests/overlays/gke/apps/k.yaml", "")),
        case("0.2.0", "ingress-namespace", gke(), no_cluster()),
        case("0.3.0", "gke-separate-pool", gke(), eks()),
        case("0.3.0", "eks-nodes-move", eks(), gke()),
        case("0.3.0", "gke-node-locations", gke().ops("cluster_additional_zones = \"a\""), gke())
            .writes("ops = { cluster_node_locations = \"a\" }"),
        case("0.4.0", "clusters-type", clusters("\"map\""), clusters("any")).writes("type = map(map(map(string)))"),
        case("0.4.0", "terraform-0-12", eks(), no_cluster()),
        case("0.4.0", "own-dockerfile", eks().file(DOCKERFILE, "FROM python:3"), eks()),
        case("0.4.0", "applied-v0.4.0", eks(), no_cluster()),
        case("0.5.0", "aks-default-node-pool", old_pool, aks())
            .writes("default_node_pool_name = \"a\" default_node_pool_vm_size = \"b\" default_node_pool_os_disk_size_gb = 50")
            .writes("ops = { default_node_pool_node_count = 3 }").removes("agent_pool_profile"),
        keeps("0.5.0", "aks-keep-pool-type", aks(), "default_node_pool_type = \"AvailabilitySet\"", "default_node_pool_type = \"VirtualMachineScaleSets\""),
        keeps("0.5.0", "aks-keep-fixed-size", aks(), "default_node_pool_enable_auto_scaling = false", "default_node_pool_enable_auto_scaling = true"),
        case("0.6.0", "manifests-import", kind(), no_cluster()),
        case("0.6.0", "own-dockerfile", eks().file(DOCKERFILE, "FROM python:3"), eks()),
        case("0.6.0-beta.1", "applied-v0.6.0", gke(), no_cluster()),
        overlay("0.7.0", eks(), "manifests/overlays/eks/ops/k.yaml", "manifest_path = \"manifests/overlays/eks/${terraform.workspace}\""),
        overlay("0.7.0", gke(), "manifests/overlays/gke/ops/k.yaml", "manifest_path = \"manifests/overlays/gke/${terraform.workspace}\""),
        overlay("0.7.0", aks(), "manifests/overlays/aks/ops/k.yaml", "manifest_path = \"manifests/overlays/aks/${terraform.workspace}\""),
        case("0.7.0", "kind-recreate", kind(), eks()),
        case("0.7.1", "framework-image", eks().file(DOCKERFILE, "FROM python:3"), eks()),
        overlay("0.8.0", kind(), "manifests/overlays/kind/ops/k.yaml", "manifest_path = \"manifests/overlays/kind/${terraform.workspace}\""),
        case("0.8.0", "kind-recreate", kind(), eks()),
        until_set("0.8.0", "kind-node-roles", kind(), "extra_nodes = \"worker\""),
        case("0.8.1", "eks-managed-nodes", eks(), gke()),
        case("0.8.1", "applied-v0.8.1", eks(), gke()),
        case("0.9.0", "eks-old-nodes", eks(), aks()),
        case("0.9.0", "eks-root-encryption", eks().apps("worker_root_device_encrypted = true"), eks()),
        case("0.9.3-beta.1", "base-key", gke().argument("base_key = \"ops\""), gke()).writes("configuration_base_key = \"ops\""),
        until_set("0.9.4", "aks-ingress-sku", aks(), NO_INGRESS),
        keeps("0.9.4", "aks-keep-vm-size", aks(), "default_node_pool_vm_size = \"Standard_D1_v2\"", "default_node_pool_vm_size = \"big\""),
        keeps("0.9.4", "aks-keep-password-lifetime", aks(), "service_principal_end_date_relative = \"2160h\"", "service_principal_end_date_relative = \"1h\""),
        case("0.10.0", "kind-new-provider", kind(), gke()),
    ]
}

#[rustfmt::skip]
fn before_custom_manifests() -> Vec<Case> {
    let kubernetes = |line| gke().file("providers.tf", &format!("provider \"kubernetes\" {{\n  {line}\n}}"));
    vec![
        case("0.11.0", "kind-root-provider", kind().file("p.tf", "provider \"kind\" {}"), kind().file("p.tf", "provider \"kind\" {\n  alias = \"a\"\n}"))
            .removes("provider \"kind\""),
        case("0.11.0", "provider-addresses", kind(), no_cluster()),
        case("0.11.0", "applied-v0.11.0", using("aws/cluster-local"), no_cluster()),
        case("0.12.0", "aks-network-profile", aks(), gke()),
        keeps("0.12.0", "gke-keep-public-nodes", gke(), "enable_private_nodes = false", "enable_private_nodes = true"),
        keeps("0.12.0", "gke-no-master-cidr", gke(), "master_cidr_block = null", "enable_private_nodes = true"),
        keeps("0.12.0", "aks-keep-no-network-policy", aks(), "network_policy = null", "network_policy = \"azure\""),
        until_set("0.12.1", "eks-control-plane-logs", eks(), "enabled_cluster_log_types = \"api\""),
        until_set("0.12.1", "gke-cloud-nat", gke(), "enable_private_nodes = false"),
        case("0.12.2", "kubernetes-load-config-file", kubernetes("load_config_file = false"), kubernetes("host = \"h\"")).removes("load_config_file"),
        case("0.12.2", "lock-file", eks(), eks().locked("0.3.1")),
        case("0.13.0", "null-inherits", aks().apps("max_pods = 30").ops("max_pods = null"), aks().apps("max_pods = null").ops("max_pods = 30")),
        case("0.13.0", "null-inherits", aks().ops("max_pods = null"), aks().apps("max_pods = null").ops("max_pods = null")),
        case("0.13.0", "eks-default-route", eks(), gke()),
        keeps("0.13.0", "aks-keep-service-principal", aks(), "disable_managed_identities = true", "disable_managed_identities = false"),
        keeps("0.13.0", "gke-keep-node-credentials", gke(), "disable_workload_identity = true", "disable_workload_identity = false"),
        keeps("0.13.0", "eks-keep-no-oidc-provider", eks(), "disable_openid_connect_provider = true", "disable_openid_connect_provider = false"),
        case("0.14.0", "aks-keep-vnet-name", aks().ops("network_plugin = \"azure\""), aks()).writes("legacy_vnet_name = true"),
    ]
}

#[rustfmt::skip]
fn since_custom_manifests() -> Vec<Case> {
    let mode = |old, new| case("0.16.0", "gke-metadata-mode", gke().ops(old), gke().ops(new)).writes(new).removes(old);
    let instances = |special, plain| case("0.16.0", "eks-ami-type", eks().ops(special), eks().ops(plain));
    let azurerm = |body| aks().file("providers.tf", &format!("provider \"azurerm\" {body}"));
    let pool = || using("google/cluster/node-pool");
    vec![
        case("0.15.0", "manifests-move", using("google/cluster-local"), no_cluster()),
        until_set("0.15.0", "ingress-load-balancer", gke(), NO_INGRESS),
        case("0.15.0", "kustomization-provider", kind(), kind().file("p.tf", "provider \"kustomization\" {\n  alias = \"zero\"\n}"))
            .writes("provider \"kustomization\" { alias = \"zero\" kubeconfig_raw = module.zero.kubeconfig }"),
        case("0.15.0", "custom-manifests", aks(), no_cluster()).writes("resources = [\"manifests/overlays/${terraform.workspace}\"]"),
        case("0.15.0", "manifest-path", aks().argument("manifest_path = \"own\""), aks()).removes("manifest_path").writes("resources = [\"own\"]"),
        case("0.15.0", "kustomization-legacy-ids", gke().file("p.tf", LEGACY_IDS), gke()).removes("legacy_id_format"),
        until_set("0.15.0", "eks-dns", eks(), NO_INGRESS).writes("module \"zero_dns_zone\"").writes("provider \"kubernetes\""),
        case("0.15.0", "applied-v0.15.0", eks(), no_cluster()),
        case("0.15.1", "aks-password-rotation", aks().apps("disable_managed_identities = \"true\""), aks()),
        case("0.15.1", "gke-email-scope", gke(), eks()),
        case("0.16.0", "gke-pool-settings", gke().ops("cluster_preemptible = true"), gke().ops("cluster_preemptible = false")),
        case("0.16.0", "gke-pool-settings", gke().ops("cluster_auto_repair = false"), gke().ops("cluster_auto_repair = true")),
        case("0.16.0", "gke-pool-settings", gke().ops("cluster_auto_upgrade = \"false\""), gke()),
        case("0.16.0", "gke-metadata-concealment", gke().apps("node_workload_metadata_config = \"SECURE\""), gke()),
        instances("cluster_instance_type = \"g4dn.xlarge\"", "cluster_instance_type = \"t3a.large\""),
        instances("cluster_instance_type = \"p3.2xlarge\"", "cluster_instance_type = \"m5dn.large\""),
        instances("cluster_instance_type = \"m6gd.large\"", "cluster_instance_type = \"c5.xlarge\""),
        case("0.16.0", "eks-node-version", eks(), gke()),
        keeps("0.16.0", "eks-keep-node-subnets", eks(), "cluster_vpc_legacy_node_subnets = true", "cluster_vpc_legacy_node_subnets = false"),
        case("0.16.0", "azurerm-features", aks(), gke()).writes("provider \"azurerm\" { features {} }"),
        case("0.16.0", "azurerm-features", azurerm("{}"), azurerm("{\n  features {}\n}"))
            .writes("provider \"azurerm\" { features {} }").removes("provider \"azurerm\" {}"),
        case("0.16.0", "aks-password-lifetime", aks().apps("service_principal_end_date_relative = \"1h\""), aks()).removes("end_date"),
        mode("node_workload_metadata_config = \"GKE_METADATA_SERVER\"", "node_workload_metadata_config = \"GKE_METADATA\""),
        mode("node_workload_metadata_config = \"UNSPECIFIED\"", "node_workload_metadata_config = \"MODE_UNSPECIFIED\""),
        mode("node_workload_metadata_config = \"EXPOSE\"", "node_workload_metadata_config = \"GCE_METADATA\""),
        case("0.16.1", "eks-route-tables", eks(), using("aws/cluster/node-pool")),
        case("0.16.2", "eks-vpc-dns", eks(), eks().apps("cluster_vpc_dns_hostnames = true").apps("cluster_vpc_dns_support = true")),
        until_set("0.16.2", "gke-intranode-visibility", gke(), "enable_intranode_visibility = true"),
        until_set("0.16.3", "gke-router-asn", gke(), "enable_private_nodes = false"),
        until_set("0.16.3", "gke-router-asn", gke().apps("enable_cloud_nat = true"), "router_asn = 64512"),
        case("0.16.3", "kustomization-schema", gke().locked("0.7.2"), gke().locked("0.8.0")),
        case("0.17.0", "eks-kubernetes-provider", eks(), eks().argument("providers = {\n  kubernetes = kubernetes.own\n}"))
            .writes("providers = { aws = aws kubernetes = kubernetes.zero }")
            .writes("token = local.zero_kubeconfig[\"users\"][0][\"user\"][\"token\"]"),
        case("0.17.0", "eks-kubernetes-provider", eks().argument("providers = {\n  aws = aws.eu\n}"), gke())
            .writes("providers = { aws = aws.eu kubernetes = kubernetes.zero }"),
        case("0.17.0", "eks-kubeconfig-token", eks().file("p.tf", STARTER_EXEC), eks().file("p.tf", OWN_EXEC))
            .writes("[\"users\"][0][\"user\"][\"token\"]").removes("exec"),
        case("0.17.0", "kubeconfig-token", gke(), aks()),
        case("0.18.0", "kustomization-ids", gke().locked("0.6.0"), gke().locked("0.7.0")),
        case("0.18.0", "kustomization-ids", gke(), no_cluster()),
        case("0.18.0", "kustomization-ids", gke().locked("0.8.2").file("p.tf", LEGACY_IDS), gke().locked("0.8.2")),
        case("0.18.0", "kustomization-legacy-ids", gke().file("p.tf", LEGACY_IDS), gke()).removes("legacy_id_format"),
        until_set("0.18.0", "aks-ingress-zones", aks(), "default_ingress_ip_zones = \"\""),
        until_set("0.18.0", "aks-ingress-zones", aks(), NO_INGRESS),
        case("0.18.0", "azurerm-3-names", aks(), gke()),
        paid_tier("0.18.0"),
        case("0.18.0", "gke-image-type", gke().apps("cluster_image_type = \"COS\""), gke().apps("cluster_image_type = \"COS_CONTAINERD\"")),
        case("0.18.0", "kustomize-5", eks().file("manifests/overlays/apps/k.yaml", ""), eks()),
        case("0.18.1", "gke-logging-components", gke(), gke().apps("logging_config_enable_components = \"\"").apps("monitoring_config_enable_components = \"\"")),
        until_set("0.19.0", "gke-pool-location-policy", pool(), "location_policy = \"ANY\""),
        until_set("0.19.2", "gke-release-channel", gke(), "cluster_release_channel = \"REGULAR\""),
        Case { refuses: true, from: Some("0.16.0"), ..case("0.19.2", "indexed-resources", aks(), aks()) },
        Case { refuses: true, ..case("0.19.2", "aks-availability-set", aks().ops("default_node_pool_type = \"AvailabilitySet\""), aks()) },
        case("0.19.2", "gke-pool-taints", pool().apps("taint = []"), pool()).writes("taints = []"),
        until_set("0.19.2", "gke-deletion-protection", gke(), "deletion_protection = false"),
        until_set("0.19.2", "aks-upgrade-settings", aks(), "upgade_settings_max_surge = \"1\""),
        case("0.19.2", "azurerm-subscription", aks(), eks()),
        case("0.19.2", "azurerm-4-names", aks(), eks()),
        case("0.19.2", "eks-nat-address", eks().ops("cluster_vpc_subnet_map_public_ip = false"), eks()),
        paid_tier("0.19.2"),
    ]
}
