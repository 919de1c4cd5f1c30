//! Generates a Kubestack repository: clusters that take turns between three clouds, each with its
//! providers, a node pool and seven services. The same size gives the same bytes.

use stackwright::syntax::layout::align;
use stackwright::syntax::literal::braces;

pub const RELEASE: &str = "v0.18.1-beta.0";

/// Paths and texts.
pub type Files = Vec<(String, String)>;

/// `pinniped` is left out, so that it can be added.
pub const SERVICES: [(&str, &str); 7] = [
    ("argo-cd", "2.6.7"),
    ("cert-manager", "1.11.1"),
    ("nginx", "1.7.0"),
    ("opa-gatekeeper", "3.13.0"),
    ("prometheus", "0.64.0"),
    ("sealed-secrets", "0.20.2"),
    ("tektoncd", "0.46.0"),
];

/// In these texts, `NAME` stands for the cluster's module and `PREFIX` for its name prefix.
struct Cloud {
    kind: &'static str,
    provider: &'static str,
    region: &'static str,
    cluster: Module,
    pool: Module,
    provider_blocks: &'static [&'static str],
}

struct Module {
    providers: &'static [&'static str],
    arguments: &'static str,
    /// The base environment's keys.
    keys: &'static str,
}

const CLOUDS: [Cloud; 3] = [
    Cloud {
        kind: "eks",
        provider: "aws",
        region: "eu-west-1",
        cluster: Module {
            providers: &["aws", "kubernetes"],
            arguments: "",
            keys: r#"name_prefix = "PREFIX"
base_domain = var.base_domain
cluster_availability_zones = "eu-west-1a,eu-west-1b,eu-west-1c"
cluster_instance_type = "m6i.large"
cluster_min_size = 3
cluster_desired_capacity = 3
cluster_max_size = 6"#,
        },
        pool: Module {
            providers: &["aws"],
            arguments: r#"cluster_name = module.NAME.current_metadata["name"]"#,
            keys: r#"name = "extra"
instance_types = "m6i.large"
min_size = 3
desired_capacity = 3
max_size = 6"#,
        },
        provider_blocks: &[AWS, KUSTOMIZATION, KUBERNETES],
    },
    Cloud {
        kind: "gke",
        provider: "google",
        region: "europe-west1",
        cluster: Module {
            providers: &["kubernetes"],
            arguments: "",
            keys: r#"name_prefix = "PREFIX"
base_domain = var.base_domain
project_id = "fleet-project"
region = "europe-west1"
cluster_node_locations = "europe-west1-b,europe-west1-c,europe-west1-d"
cluster_min_master_version = "1.25"
cluster_machine_type = "e2-standard-4"
cluster_min_node_count = 1
cluster_initial_node_count = 1
cluster_max_node_count = 2"#,
        },
        pool: Module {
            providers: &[],
            arguments: "cluster_metadata = module.NAME.current_metadata",
            keys: r#"name = "extra"
project_id = module.NAME.current_config["project_id"]
location = module.NAME.current_config["region"]
machine_type = "e2-standard-4"
min_node_count = 1
initial_node_count = 1
max_node_count = 2"#,
        },
        provider_blocks: &[KUSTOMIZATION, KUBERNETES],
    },
    Cloud {
        kind: "aks",
        provider: "azurerm",
        region: "westeurope",
        cluster: Module {
            providers: &[],
            arguments: "",
            keys: r#"name_prefix = "PREFIX"
base_domain = var.base_domain
resource_group = "fleet-group"
availability_zones = "1,2,3"
default_node_pool_vm_size = "Standard_D4_v4"
default_node_pool_min_count = 3
default_node_pool_node_count = 3
default_node_pool_max_count = 6"#,
        },
        pool: Module {
            providers: &[],
            arguments: r#"cluster_name = module.NAME.current_metadata["name"]
resource_group = module.NAME.current_config["resource_group"]"#,
            keys: r#"node_pool_name = "extra"
vm_size = "Standard_D4_v4"
min_count = 3
node_count = 3
max_count = 6"#,
        },
        provider_blocks: &[KUSTOMIZATION],
    },
];

const SERVICE: Module = Module { providers: &["kustomization"], arguments: "", keys: "" };

const AWS: &str = r#"provider "aws" {
  alias = "NAME"

  region = "eu-west-1"
}
"#;

const KUSTOMIZATION: &str = r#"provider "kustomization" {
  alias = "NAME"

  kubeconfig_raw = module.NAME.kubeconfig
}
"#;

const KUBERNETES: &str = r#"locals {
  NAME_kubeconfig = yamldecode(module.NAME.kubeconfig)
}

provider "kubernetes" {
  alias = "NAME"

  host = local.NAME_kubeconfig["clusters"][0]["cluster"]["server"]
  cluster_ca_certificate = base64decode(local.NAME_kubeconfig["clusters"][0]["cluster"]["certificate-authority-data"])
  token = local.NAME_kubeconfig["users"][0]["user"]["token"]
}
"#;

const VERSIONS: &str = r#"terraform {
  required_providers {
    kustomization = {
      source = "kbst/kustomization"
    }
  }
}
"#;

/// As `kbst` writes it: ten files a cluster, and five more.
pub fn one_file_a_module(clusters: usize) -> Files {
    let azure = if clusters >= CLOUDS.len() { "\nprovider \"azurerm\" {\n  features {}\n}\n" } else { "" };
    let shared = [
        ("Dockerfile", format!("FROM kubestack/framework:{RELEASE}\n")),
        ("Dockerfile.loc", format!("FROM kubestack/framework:{RELEASE}-kind\n\nCOPY . /infra/\n")),
        ("config.auto.tfvars", "base_domain = \"fleet.example.com\"\n".to_owned()),
        ("variables.tf", "variable \"base_domain\" {\n  type = string\n}\n".to_owned()),
        ("versions.tf", format!("{VERSIONS}{azure}")),
    ];
    shared.into_iter().map(|(path, text)| (path.to_owned(), text)).chain((0..clusters).flat_map(cluster)).collect()
}

fn cluster(index: usize) -> Files {
    let cloud = &CLOUDS[index % CLOUDS.len()];
    let source =
        |path| format!("source = \"github.com/kbst/terraform-kubestack//{}/{path}?ref={RELEASE}\"", cloud.provider);
    let mut files = vec![
        ("cluster".to_owned(), cloud.cluster.block("NAME", &source("cluster"))),
        ("providers".to_owned(), cloud.provider_blocks.join("\n")),
        ("node_pool_extra".to_owned(), cloud.pool.block("NAME_node_pool_extra", &source("cluster/node-pool"))),
    ];
    files.extend(SERVICES.map(|(service, version)| {
        let origin = format!("source = \"kbst.xyz/catalog/{service}/kustomization\"\nversion = \"{version}-kbst.0\"");
        (format!("service_{service}"), SERVICE.block(&format!("NAME_service_{service}"), &origin))
    }));

    let prefix = format!("c{index}");
    let name = format!("{}_{prefix}_{}", cloud.kind, cloud.region);
    let filled = |text: String| align(&text.replace("NAME", &name).replace("PREFIX", &prefix));
    files.into_iter().map(|(part, text)| (format!("{name}_{part}.tf"), filled(text))).collect()
}

impl Module {
    fn block(&self, name: &str, origin: &str) -> String {
        let providers = braces(self.providers.iter().map(|provider| format!("{provider} = {provider}.NAME")));
        let providers = if self.providers.is_empty() { String::new() } else { format!("providers = {providers}") };
        let environments = [format!("apps = {}", braces(self.keys.lines().map(String::from))), "ops = {}".to_owned()];
        let configuration = format!("configuration = {}", braces(environments));
        let paragraphs: Vec<&str> =
            [&providers, origin, self.arguments, &configuration].into_iter().filter(|it| !it.is_empty()).collect();
        format!("module \"{name}\" {}\n", braces([paragraphs.join("\n\n")]))
    }
}
