//! Clusters in each cloud, and stand-ins for the clouds' command line tools.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use super::Project;
use super::samples::{NEW, configuration, module};

/// The credential that the stand-ins give out.
pub const TOKEN: &str = "s3cr3t-credential";

/// A cluster called `<cloud>_<prefix>`, with the environments apps and ops.
pub fn cluster(cloud: &str, prefix: &str) -> String {
    let name = format!("{cloud}_{prefix}");
    let (directory, keys): (_, &[&str]) = match cloud {
        "eks" => ("aws", &[]),
        "gke" => ("google", &[r#"region = "europe-west1""#, r#"project_id = "acme""#]),
        "aks" => ("azurerm", &[r#"resource_group = "platform""#]),
        "scw" => ("scaleway", &[r#"region = "fr-par""#, r#"project_id = "1234""#]),
        _ => ("kind", &[]),
    };
    let named = format!("name_prefix = {prefix:?}");
    let mut arguments = configuration(&[&[&named, r#"base_domain = "example.com""#], keys].concat(), &[]);
    let mut provider = String::new();
    if cloud == "eks" {
        arguments += &format!("\nproviders = {{ aws = aws.{name} }}");
        let profile = r#""acme-${terraform.workspace}""#;
        provider =
            format!("provider \"aws\" {{\n  alias = {name:?}\n  region = \"eu-west-1\"\n  profile = {profile}\n}}\n");
    }
    module(&name, &format!("{directory}/cluster"), NEW, &arguments) + &provider
}

/// A repository with a cluster for each cloud and prefix.
pub fn fleet(clouds: &[&str], prefixes: &[&str]) -> Project {
    let clusters = clouds.iter().flat_map(|cloud| prefixes.iter().map(|prefix| cluster(cloud, prefix)));
    let project = Project::with([("main.tf", clusters.collect::<String>())]);
    fs::create_dir(project.outside("bin")).unwrap();
    for tool in ["aws", "gcloud", "az", "scw", "kind"] {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/cloud_tool.sh");
        symlink(script, project.outside("bin").join(tool)).unwrap();
    }
    project
}

/// `stackwright kubeconfig` with `arguments`, and the stand-ins first on `PATH`.
pub fn kubeconfig(project: &Project, arguments: &str) -> Command {
    let mut command = project.command(&format!("kubeconfig {arguments}"));
    let path = format!("{}:{}", project.outside("bin").display(), std::env::var("PATH").unwrap());
    command.env("PATH", path).env("ACCOUNT", "one").env("TOKEN", TOKEN);
    command
}
