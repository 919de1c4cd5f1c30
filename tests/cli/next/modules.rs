//! Whole blocks, before and after.

use super::sample::*;
use crate::support::samples::{NEW, module};

/// Asserts that the block with the arguments `before` gets the arguments `after`, whatever its line ends.
#[track_caller]
fn converts(sample: Sample, before: &str, after: &str) {
    let [before, after] =
        [(NEW, before), (NEXT, after)].map(|(pin, it)| module(sample.name, sample.path, pin, it.trim()));
    let styles: [fn(&str) -> String; 2] =
        [str::to_owned, |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))];
    for style in styles {
        let project = sample.beside(style(&before));
        upgrade(&project);
        assert_eq!(project.read(FILE), style(&after));
    }
}

#[test]
fn an_eks_cluster_keeps_its_comments_with_their_keys() {
    let before = r#"
configuration_base_key = "prod"
configuration = {
  # Everything inherits from this.
  prod = {
    name_prefix = "a"
    base_domain = "example.com"

    # Agreed with finance.
    cluster_instance_type    = "t3.small"
    cluster_desired_capacity = "1"
    cluster_min_size         = "1" # never zero
    cluster_max_size         = "3"

    # The order matters.
    cluster_availability_zones = "b,a"

    cluster_aws_auth_map_roles = <<-EOT
      - rolearn: a # not a comment
    EOT
  }

  ops = {
    // Cheaper.
    cluster_max_size = 1
  }

  # For the laptop.
  loc = {}
}"#;
    let after = r#"
configuration_base_key = "prod"
configuration = {
  # Everything inherits from this.
  prod = {
    name_prefix = "a"
    base_domain = "example.com"

    default_node_pool = {
      # Agreed with finance.
      instance_types   = ["t3.small"]
      desired_capacity = 1
      min_size         = 1 # never zero
      max_size         = 3
      ami_type         = "AL2_x86_64"
    }

    # The order matters.
    cluster_availability_zones = ["b", "a"]

    cluster_aws_auth_map_roles = <<-EOT
      - rolearn: a # not a comment
    EOT
  }

  ops = {
    default_node_pool = {
      // Cheaper.
      max_size = 1
    }
  }
}"#;
    converts(EKS, before, after);
}

#[test]
fn an_eks_pool_gets_its_cluster_zones_and_ami() {
    let before = r#"
cluster_name = module.eks.current_metadata["name"]

configuration = {
  apps = {
    name             = "extra"
    instance_types   = "t3a.large,m5.large"
    desired_capacity = "1"
    min_size         = 1
    max_size         = 3
  }
  ops = { max_size = "1" }
}"#;
    let after = r#"
cluster          = module.eks.cluster
cluster_metadata = module.eks.current_metadata

configuration = {
  apps = {
    name               = "extra"
    instance_types     = ["m5.large", "t3a.large"]
    desired_capacity   = 1
    min_size           = 1
    max_size           = 3
    availability_zones = module.eks.current_config["cluster_availability_zones"]
    ami_type           = "AL2_x86_64"
  }
  ops = { max_size = 1 }
}"#;
    converts(EKS_POOL, before, after);
}

#[test]
fn a_pools_tags_keep_their_comments_when_the_clusters_join_them() {
    let project = EKS_POOL.project(
        &["tags = {\n      # For the bill.\n      team = var.team\n      a    = \"pool\" # loses\n    }"],
        &[],
    );
    project.write("cluster.tf", EKS.text(&[r#"cluster_additional_node_tags = "a=1,b=2""#], &[]));
    upgrade(&project);
    let expected = r#"= {
        # For the bill.
        team = var.team
        a    = "1" # loses
        b    = "2"
      }
"#;
    assert!(project.read(FILE).contains(expected), "{}", project.read(FILE));
}

#[test]
fn the_dns_module_gets_the_clusters_metadata() {
    let dns = Sample { name: "dns", path: "aws/cluster/elb-dns", ..EKS_POOL };
    let before = "metadata_fqdn = module.eks.current_metadata[\"fqdn\"]\nusing_nlb     = true";
    converts(dns, before, "metadata  = module.eks.current_metadata\nusing_nlb = true");
}

#[test]
fn a_gke_cluster_writes_the_defaults_that_are_now_required() {
    let before = r#"
configuration = {
  apps = {
    name_prefix                = "a"
    base_domain                = "example.com"
    project_id                 = "p"
    region                     = "r"
    cluster_min_master_version = "1.30"
    cluster_node_locations     = "r-a,r-b"

    logging_config_enable_components = "SYSTEM_COMPONENTS"
  }
  ops = {}
}"#;
    let after = r#"
configuration = {
  apps = {
    name_prefix                = "a"
    base_domain                = "example.com"
    project_id                 = "p"
    region                     = "r"
    cluster_min_master_version = "1.30"
    cluster_node_locations     = ["r-a", "r-b"]

    logging_config = {
      enable_components = ["SYSTEM_COMPONENTS"]
    }
    default_node_pool = {
      machine_type   = ""
      min_node_count = 1
      max_node_count = 1
    }
  }
  ops = {}
}"#;
    converts(GKE, before, after);
}

#[test]
fn a_gke_pool_gets_its_cluster_location_and_provider_name() {
    let before = r#"
providers = {
  aws = google.eu
}

cluster_metadata = module.gke.current_metadata

configuration = {
  apps = {
    name           = "extra"
    min_node_count = "1"
    max_node_count = "3"
  }
  ops = {}
}"#;
    let after = r#"
providers = {
  google = google.eu
}

cluster_metadata = module.gke.current_metadata
cluster          = module.gke.cluster

configuration = {
  apps = {
    name           = "extra"
    min_node_count = 1
    max_node_count = 3
    location       = module.gke.current_config["region"]
    node_locations = module.gke.current_config["cluster_node_locations"]
    machine_type   = ""
  }
  ops = {}
}"#;
    converts(GKE_POOL, before, after);
}

#[test]
fn an_aks_cluster_writes_the_defaults_that_are_now_required() {
    let before = r#"
configuration = {
  apps = {
    name_prefix                = "a"
    base_domain                = "example.com"
    resource_group             = "g"
    keda_enabled               = "1"
    additional_metadata_labels = "a=1"
  }
  ops = {}
}"#;
    let after = r#"
configuration = {
  apps = {
    name_prefix    = "a"
    base_domain    = "example.com"
    resource_group = "g"
    keda_enabled   = true
    additional_metadata_labels = {
      a = "1"
    }
    availability_zones = []
    default_node_pool = {
      vm_size   = "Standard_B2s"
      min_count = 1
      max_count = 1
    }
  }
  ops = {}
}"#;
    converts(AKS, before, after);
}

#[test]
fn an_aks_pool_gets_its_cluster_and_provider_name_but_no_zones() {
    let before = r#"
providers = {
  azure = azurerm.eu
}

cluster_name   = module.aks.current_metadata["name"]
resource_group = module.aks.current_config["resource_group"]

configuration = {
  apps = {
    node_pool_name = "extra"
  }
  ops = {}
}"#;
    let after = r#"
providers = {
  azurerm = azurerm.eu
}

cluster = module.aks.cluster

configuration = {
  apps = {
    node_pool_name     = "extra"
    vm_size            = "Standard_B2s"
    availability_zones = []
    min_count          = 1
    max_count          = 1
  }
  ops = {}
}"#;
    converts(AKS_POOL, before, after);
}

#[test]
fn other_modules_keep_their_provider_names() {
    let providers = "providers = {\n    aws = aws.eu\n  }\n\n  configuration =";
    let project = EKS_POOL.beside(EKS_POOL.text(&[], &[]).replace("configuration =", providers));
    upgrade(&project);
    assert!(project.read(FILE).contains(providers));
}
