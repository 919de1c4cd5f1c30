//! `upgrade`. The notation of the examples is explained in `support::example`.

mod bounds;
mod bytes;
mod dockerfiles;
mod flags;
mod gates;
mod left_alone;
mod patches;
mod pipelines;
mod releases;
mod reports;
mod secrets;
mod sources;

use crate::support::example::Example;
use crate::support::samples::{configuration, module};

/// A module that no release patches, so that only its pin moves.
const PLAIN: &str = "module \"plain\" {\n  source = \"FW//kind/cluster?ref=PIN\"\n}\n";

/// Constraints that suit the newest release.
const PROVIDERS: &str = r#"terraform {
  required_providers {
    aws     = { source = "hashicorp/aws", version = ">= 5.0, < 7.0" }
    azuread = { source = "hashicorp/azuread", version = ">= 2.44, < 3.0" }
    azurerm = { source = "hashicorp/azurerm", version = ">= 4.0, < 5.0" }
    google  = { source = "hashicorp/google", version = ">= 5.0, < 8.0" }
  }
}
"#;

/// `files` in a root module whose provider constraints need no edit.
fn stack(files: &[(&str, &str)]) -> Example {
    Example::of(files).and("versions.tf", PROVIDERS)
}

/// The framework module at `path`, with these lines in `apps` and in `ops`.
fn configured(path: &str, pin: &str, apps: &[&str], ops: &[&str]) -> String {
    module("main", path, pin, &configuration(apps, ops))
}

/// A GKE node pool, whose `taint` the newest release renames.
fn pool(pin: &str, configuration: &str) -> String {
    module("pool", "google/cluster/node-pool", pin, &format!("configuration = {configuration}"))
}
