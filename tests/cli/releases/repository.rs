//! A repository with one Kubestack module, `zero`, that can be pinned at any release.

use crate::support::Project;
use crate::support::samples::{configuration, module};

#[derive(Clone, Debug, Default)]
pub struct Repository {
    path: &'static str,
    apps: Vec<&'static str>,
    ops: Vec<&'static str>,
    arguments: String,
    files: Vec<(&'static str, String)>,
}

pub fn using(path: &'static str) -> Repository {
    Repository { path, ..Repository::default() }
}

pub fn eks() -> Repository {
    using("aws/cluster")
}

pub fn gke() -> Repository {
    using("google/cluster")
}

pub fn aks() -> Repository {
    using("azurerm/cluster")
}

pub fn kind() -> Repository {
    using("kind/cluster")
}

pub fn no_cluster() -> Repository {
    using("common/metadata")
}

impl Repository {
    pub fn apps(mut self, line: &'static str) -> Self {
        self.apps.push(line);
        self
    }

    pub fn ops(mut self, line: &'static str) -> Self {
        self.ops.push(line);
        self
    }

    pub fn argument(mut self, line: &str) -> Self {
        self.arguments += &format!("{line}\n\n");
        self
    }

    pub fn file(mut self, path: &'static str, text: &str) -> Self {
        self.files.push((path, format!("{text}\n")));
        self
    }

    /// With a lock file that holds the kustomization provider at `version`.
    pub fn locked(self, version: &str) -> Self {
        let lock = format!("provider \"registry.terraform.io/kbst/kustomization\" {{\n  version = \"{version}\"\n}}");
        self.file(".terraform.lock.hcl", &lock)
    }

    pub fn service(self, name: &str, version: &str) -> Self {
        let source = format!("kbst.xyz/catalog/{name}/kustomization");
        self.file(
            "service.tf",
            &format!("module \"service\" {{\n  source  = \"{source}\"\n  version = \"{version}\"\n}}"),
        )
    }

    pub fn at(&self, tag: &str) -> Project {
        let project = Project::with(self.files.iter().cloned());
        let arguments = self.arguments.clone() + &configuration(&self.apps, &self.ops);
        project.write("main.tf", module("zero", self.path, tag, &arguments));
        project
    }
}

/// All of a project's files, with each run of white space as one space.
pub fn words(project: &Project) -> String {
    let text: Vec<String> = project.tree().into_values().map(|bytes| String::from_utf8(bytes).unwrap()).collect();
    text.iter().flat_map(|it| it.split_whitespace()).collect::<Vec<_>>().join(" ")
}
