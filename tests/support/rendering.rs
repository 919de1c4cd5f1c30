//! Stacks with services, and a small catalog to render them from.

use std::fs;
use std::io::{Cursor, Write as _};
use std::os::unix::fs::PermissionsExt as _;
use std::process::Command;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::samples::{NEW, configuration, module};
use super::{Project, Run};

pub const ARCHIVE: &str = "module-nginx-v1.9.5-kbst.0.zip";

pub const MANIFESTS: &str = "\
apiVersion: v1
kind: Namespace
metadata: {name: web}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - {name: web, image: 'nginx:1.9.5', args: ['$(HOME_OF_WEB)']}
";

/// The files of a module whose default variant holds `manifests`, and whose variant `edge` adds a prefix.
pub fn bundle(manifests: &str) -> [(&'static str, &str); 4] {
    [
        ("default_variant.tf", "locals {\n  default_variant = \"base\"\n}\n"),
        ("base/Kustomization", "resources: [all.yaml]\n"),
        ("base/all.yaml", manifests),
        ("edge/kustomization.yaml", "resources: [../base]\nnamePrefix: edge-\n"),
    ]
}

pub fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn cluster(name: &str) -> String {
    let provider = format!(
        "provider \"kustomization\" {{\n  alias = \"{name}\"\n  kubeconfig_raw = module.{name}.kubeconfig\n}}\n"
    );
    module(name, "aws/cluster", NEW, &configuration(&[], &[])) + &provider
}

/// The block of the catalog's `entry`, which is nginx or custom-manifests, on `cluster`.
pub fn service(cluster: &str, entry: &str, apps: &[&str], ops: &[&str]) -> String {
    let version = if entry == "nginx" { "1.9.5-kbst.0" } else { "0.4.0" };
    format!(
        "module \"{cluster}_service_{entry}\" {{\nproviders = {{ kustomization = kustomization.{cluster} }}\n\
         source = \"kbst.xyz/catalog/{entry}/kustomization\"\nversion = \"{version}\"\n{}\n}}\n",
        configuration(apps, ops)
    )
}

/// The cluster `one` with nginx, and beside the project a mirror that holds its archive.
pub fn stack(apps: &[&str], ops: &[&str]) -> Project {
    let project = Project::with([("one.tf", cluster("one")), ("nginx.tf", service("one", "nginx", apps, ops))]);
    project.write(&format!("../mirror/{ARCHIVE}"), zip(&bundle(MANIFESTS)));
    fs::create_dir(project.outside("tmp")).unwrap();
    project
}

impl Project {
    /// The binary with the mirror, temporary directory and scripts that lie beside the project.
    pub fn mirrored(&self, line: &str) -> Command {
        let mut command = self.command(line);
        command.env("PATH", format!("{}:{}", self.outside("bin").display(), std::env::var("PATH").unwrap()));
        command.env("STACKWRIGHT_CATALOG", self.outside("mirror")).env("TMPDIR", self.outside("tmp"));
        command
    }

    /// Runs [`Self::mirrored`], which must leave no temporary file.
    #[track_caller]
    pub fn rendering(&self, line: &str) -> Run {
        let run = Run::of(&mut self.mirrored(line));
        assert_eq!(fs::read_dir(self.outside("tmp")).unwrap().count(), 0);
        run
    }

    /// Puts a shell script in the place of the program `name`, for [`Self::mirrored`].
    pub fn stand_in(&self, name: &str, script: &str) {
        self.write(&format!("../bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(self.outside("bin").join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
}
