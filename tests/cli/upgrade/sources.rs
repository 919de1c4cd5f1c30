//! Pins in `module` blocks.

use super::{PLAIN, stack};
use crate::support::example::Example;

fn with_source(source: &str) -> String {
    format!("module \"main\" {{\n  source = \"{source}\"\n}}\n")
}

#[test]
fn every_spelling_of_the_source_keeps_all_but_its_ref() {
    for source in [
        "FW//aws/cluster?ref=PIN",
        "FW//aws/cluster/elb-dns?ref=PIN",
        "FW//aws/cluster/node-pool?ref=PIN",
        "FW//common/metadata?ref=PIN",
        "FW.git//aws/cluster?ref=PIN",
        "FW/aws/cluster?ref=PIN",
        "github.com/KBST/Terraform-Kubestack//aws/cluster?ref=PIN",
        "git::https://FW.git//aws/cluster?ref=PIN",
        "git::ssh://git@FW.git//aws/cluster?ref=PIN",
        "git::ssh://git@github.com:22/kbst/terraform-kubestack.git//aws/cluster?ref=PIN",
        "git@github.com:kbst/terraform-kubestack.git//aws/cluster?ref=PIN",
        "git::git@github.com:kbst/terraform-kubestack//aws/cluster?ref=PIN",
        "git::https://FW.git?ref=PIN",
        "FW//aws/cluster?depth=1&ref=PIN",
        "FW//aws/cluster?ref=PIN&depth=1",
    ] {
        stack(&[("main.tf", &with_source(source))]).upgrades().says("Moved 1 pin");
    }
}

#[test]
fn a_source_that_cannot_be_moved_is_named_and_left() {
    for (source, note) in [
        ("FW//kind/cluster?ref=master", "branch-pin"),
        ("FW//kind/cluster?ref=feature/OLD", "branch-pin"),
        ("FW//kind/cluster", "branch-pin"),
        ("FW//kind/cluster?depth=1", "branch-pin"),
        ("FW//kind/cluster?ref=0123456789abcdef0123456789abcdef01234567", "commit-pin"),
        ("FW//kind/cluster?ref=1234567", "commit-pin"),
        ("github.com/acme/terraform-kubestack//kind/cluster?ref=OLD", "fork-pin"),
        ("git::https://git.example.com/kbst/terraform-kubestack.git//kind/cluster?ref=OLD", "fork-pin"),
        ("FW//kind/cluster?ref=${var.release}", "computed-pin"),
    ] {
        let left = with_source(source);
        Example::of(&[("left.tf", &left), ("main.tf", PLAIN)]).upgrades().says(note).says("left.tf:1");
        Example::of(&[("left.tf", &left)]).upgrades().says("no pin that can be moved").never_says("Nothing to upgrade");
    }
}

#[test]
fn other_peoples_modules_are_left_quietly() {
    for source in [
        "github.com/acme/network//vpc?ref=OLD",
        "FW-extras//kind/cluster?ref=OLD",
        "github.com/acme/FW?ref=OLD",
        "./FW",
        "terraform-aws-modules/vpc/aws",
    ] {
        Example::of(&[("other.tf", &with_source(source)), ("main.tf", PLAIN)]).upgrades().never_says("other.tf");
    }
}

#[test]
fn a_private_module_moves_with_a_warning() {
    stack(&[("main.tf", &with_source("FW//aws/_modules/eks?ref=PIN"))]).upgrades().says("private-module");
    stack(&[("main.tf", &with_source("FW//aws/cluster?ref=PIN"))]).upgrades().never_says("private-module");
}

#[test]
fn services_keep_their_versions() {
    let services = r#"
module "exact" {
  source  = "CAT/nginx/kustomization"
  version = "1.7.0-kbst.0" # ours
}
module "range" {
  source  = "CAT/nginx/kustomization"
  version = "~> 1.7"
}
module "floating" {
  source = "CAT/nginx/kustomization"
}
"#;
    Example::of(&[("services.tf", services), ("main.tf", PLAIN)]).upgrades();
}

#[test]
fn only_a_modules_own_source_is_a_pin() {
    let text = r#"
# module "hash" { source = "FW//kind/cluster?ref=OLD" }
// module "slashes" { source = "FW//kind/cluster?ref=OLD" }
/*
module "block" {
  source = "FW//kind/cluster?ref=OLD"
}
*/
locals {
  source = "FW//kind/cluster?ref=OLD"
  readme = <<-EOT
    }
    module "heredoc" {
      source = "FW//kind/cluster?ref=OLD"
      image  = "IMG:OLD-${var.cloud}"
    }
  EOT
}

module "first" {
  providers = { kustomization = kustomization.a }
  # source = "FW//kind/cluster?ref=OLD"
  configuration = { apps = { source = "FW//kind/cluster?ref=OLD", node_image = "kindest/node:v1.21.2-kbst.0" } }
  source = /* ref=OLD */ "FW//kind/cluster?ref=PIN" # was ref=OLD
}

module "equal" { source = "FW//kind/cluster?ref=PIN" }

module unquoted {
  for_each = toset(["a", "b"])
  source   = "FW//kind/cluster?ref=PIN"
}

module "counted" {
  count  = 2
  source = "FW//kind/cluster?ref=PIN"
}
"#;
    Example::of(&[("main.tf", text), ("empty.tf", "# only a comment\n")]).upgrades().says("Moved 4 pins");
}

#[test]
fn any_valid_terraform_is_read() {
    let text = r#"
terraform {
  cloud {
    organization = "acme"
  }
}
variable "m" {
  type = "map"
}
provider "aws" {
  region = var.region
}
resource "aws_instance" "old" {
  provider = "aws.west"
  ami      = "${var.m["k"]}"
  subnet   = aws_subnet.a.0.id
  nested   = a.b.0.1.c
  ids      = aws_subnet.a.*.id
  tags     = { "quoted.key" = 1, (var.key) = 2, "${var.key}x" : 3, ünï = -1.5e3 }
  rules    = { for k, v in var.m : k => v... if v != null }
  arn      = provider::aws::arn_parse(var.arn).region
  text     = "%{if var.on}a%{else}b%{endif} $${literal} \u00e9"
  merged   = merge([{}]...)
  dynamic "rule" {
    for_each = var.m[*].id
    content {}
  }
}
moved {
  from = module.a["x"]
  to   = module.b
}
import {
  to = aws_instance.old
  id = "i-1"
}
"#;
    Example::of(&[("other.tf", text), ("main.tf", PLAIN)]).upgrades();
}

#[test]
fn every_kind_of_configuration_file_is_upgraded() {
    let json = r#"{"module": {"json": {"//": "FW//kind/cluster?ref=OLD", "source": "FW//kind/cluster?ref=PIN"}}}"#;
    for files in [
        &[("main.tofu", PLAIN)][..],
        &[("main.tf", PLAIN), ("main.tofu", PLAIN)],
        &[("main.tf", PLAIN), ("override.tf", PLAIN)],
        &[("main.tf", PLAIN), ("main_override.tf", "module \"plain\" {\n  count = 1\n}\n")],
        &[("main.tf.json", json)],
        &[("main.tofu.json", json)],
        &[("main.tf.json", r#"{"module": [{"a": [{"source": "FW//kind/cluster?ref=PIN"}]}]}"#)],
        // As Go and PHP write JSON.
        &[("main.tf.json", r#"{"module": {"a": {"source": "FW//kind/cluster?depth=1\u0026ref=PIN"}}}"#)],
        &[("main.tf.json", r#"{"module": {"a": {"source": "FW\/\/kind\/cluster?ref=PIN"}}}"#)],
        // As Gson does.
        &[("main.tf.json", r#"{"module": {"a": {"source": "FW//kind/cluster?ref«\u003dOLD→=NEW»"}}}"#)],
    ] {
        Example::of(files).upgrades();
    }
}

#[test]
fn every_directory_is_upgraded() {
    let caller = "module \"plain\" {\n  source = \"./modules/cluster\"\n}\n";
    for files in [
        &[("infra/platform/k8s/main.tf", PLAIN)][..],
        &[("one/main.tf", PLAIN), ("two/main.tf", PLAIN)],
        &[("main.tf", caller), ("modules/cluster/main.tf", PLAIN)],
        &[("my stack/größe \"x\".tf", PLAIN)],
    ] {
        Example::of(files).in_git().upgrades();
    }
}

#[test]
fn mixed_versions_end_up_on_one() {
    stack(&[
        ("cluster.tf", "module \"eks\" {\n  source = \"FW//aws/cluster?ref=«MID→NEW»\"\n}\n"),
        ("dns.tf", "module \"dns\" {\n  source = \"FW//aws/cluster/elb-dns?ref=PIN\"\n}\n"),
        ("pool.tf", "module \"pool\" {\n  source = \"FW//aws/cluster/node-pool?ref=NEW\"\n}\n"),
        ("Dockerfile", "FROM IMG:«v0.18.2-beta.0→NEW»-eks\n"),
        ("Dockerfile.loc", "FROM IMG:PIN-kind\n"),
    ])
    .upgrades()
    .says("from v0.18.1-beta.0, v0.18.2-beta.0, v0.19.1-beta.0, v0.19.2-beta.0 to v0.19.2-beta.0")
    .says("Moved 4 pins");
}

#[test]
fn a_newer_pin_is_never_moved_back() {
    // Newer by number, though not as text.
    let newer = with_source("FW//kind/cluster?ref=v0.100.0-beta.0");
    Example::of(&[("newer.tf", &newer), ("main.tf", PLAIN)]).upgrades().says("newer-pin");
}
