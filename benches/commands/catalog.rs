//! Generates a mirror of the catalog for the fleet's services, each also unpacked for kustomize.

use std::fs::{self, File};
use std::io::Write as _;
use std::path::Path;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::Result;
use crate::fleet::SERVICES;

/// Half of them Deployments, half Services. Real entries hold from 2 to 75 objects.
const OBJECTS: usize = 30;

const COMPONENT: &str = "---
apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  selector: {matchLabels: {app: NAME}}
  template:
    metadata: {labels: {app: NAME}}
    spec:
      containers:
      - {name: main, image: 'example.com/NAME:1.0', args: [--port=8080], ports: [{containerPort: 8080}]}
---
apiVersion: v1
kind: Service
metadata: {name: NAME}
spec: {selector: {app: NAME}, ports: [{port: 80, targetPort: 8080}]}
";

pub fn write(mirror: &Path) -> Result<()> {
    for (service, version) in SERVICES {
        let components = (0..OBJECTS / 2).map(|index| COMPONENT.replace("NAME", &format!("{service}-{index}")));
        let files = [
            ("default_variant.tf", "locals {\n  default_variant = \"base\"\n}\n".to_owned()),
            ("base/kustomization.yaml", format!("namespace: {service}\nresources: [all.yaml]\n")),
            ("base/all.yaml", components.collect()),
        ];
        fs::create_dir_all(mirror.join(service).join("base"))?;
        let mut archive = ZipWriter::new(File::create(mirror.join(format!("module-{service}-v{version}-kbst.0.zip")))?);
        for (path, text) in files {
            archive.start_file(path, SimpleFileOptions::default())?;
            archive.write_all(text.as_bytes())?;
            fs::write(mirror.join(service).join(path), text)?;
        }
        archive.finish()?;
    }
    Ok(())
}
