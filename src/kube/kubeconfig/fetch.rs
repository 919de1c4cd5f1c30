//! Gets a cluster's kubeconfig from its cloud's own command line tool.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::{Access, Kubeconfig, Target, pick};
use crate::download::{Invocation, Program};
use crate::error::{Error, Result};
use crate::stack::Cloud;
use crate::system;

const AWS: Program = Program { name: "aws", install: "https://aws.amazon.com/cli/" };
const GCLOUD: Program = Program { name: "gcloud", install: "https://cloud.google.com/sdk/docs/install" };
const AZ: Program = Program { name: "az", install: "https://learn.microsoft.com/cli/azure/install-azure-cli" };
const SCW: Program = Program { name: "scw", install: "https://github.com/scaleway/scaleway-cli" };
const KIND: Program = Program { name: "kind", install: "https://kind.sigs.k8s.io/docs/user/quick-start/" };

const USE_FROM: &str = "get the kubeconfig yourself, and pass it with --from FILE";

/// Asks the cloud of `target`. The tool never sees the user's own kubeconfig.
pub fn fetch(target: &Target) -> Result<Access> {
    let scratch = system::private_temporary_directory();
    let scratch = scratch.map_err(|error| Error::io("write to", std::env::temp_dir(), error))?;
    let request = Request { target, file: &scratch.path().join("kubeconfig") };
    let text = match target.identity.cloud {
        Some(Cloud::Eks) => request.eks(),
        Some(Cloud::Gke) => request.gke(),
        Some(Cloud::Aks) => request.aks(),
        Some(Cloud::Scaleway) => request.scaleway(),
        Some(Cloud::Kind) => request.kind(),
        None => Err(request.unknown("cloud")),
    }?;
    let source = Kubeconfig::parse(&format!("the answer for {target}"), &text)?;
    Access::extract(&source, pick(&source, target, true)?, Path::new(""), target)
}

struct Request<'a> {
    target: &'a Target,
    /// Where a tool that does not print the kubeconfig leaves it.
    file: &'a Path,
}

impl Request<'_> {
    fn eks(&self) -> Result<String> {
        let region = self.required("region", &self.target.identity.region)?;
        let mut cluster = vec![format!("--name={}", self.name(region)?), format!("--region={region}")];
        cluster.extend(self.option("--profile", &self.target.account)?);
        let file = format!("--kubeconfig={}", self.file.display());
        let get = AWS.args(["eks", "update-kubeconfig"]).args(&cluster).args([file]);
        self.written_by(get, "aws eks describe-cluster", &cluster)
    }

    fn gke(&self) -> Result<String> {
        let identity = &self.target.identity;
        let (region, project) = (self.required("region", &identity.region)?, &identity.project_id);
        let project = self.required("project_id", project)?;
        let cluster = [self.name(region)?, format!("--region={region}"), format!("--project={project}")];
        let get = GCLOUD.args(["container", "clusters", "get-credentials"]).args(&cluster);
        self.written_by(get, "gcloud container clusters describe", &cluster)
    }

    fn aks(&self) -> Result<String> {
        let group = self.required("resource_group", &self.target.identity.resource_group)?;
        let mut scope = vec![format!("--resource-group={group}")];
        scope.extend(self.option("--subscription", &self.target.account)?);
        let locate = AZ.args(["group", "show", "--query=location", "--output=tsv"]).args(&scope);
        let location = Some(self.run(locate, "az group show", &scope)?.trim().to_owned());
        let is_region = |it: &String| !it.is_empty() && it.chars().all(|c| c.is_ascii_alphanumeric());
        let region = location.filter(is_region).ok_or_else(|| self.unexpected("az", "the location"))?;
        scope.push(format!("--name={}", self.name(&region)?));
        let get = AZ.args(["aks", "get-credentials"]).args(&scope).args([format!("--file={}", self.file.display())]);
        self.written_by(get, "az aks show", &scope)
    }

    fn scaleway(&self) -> Result<String> {
        #[derive(Deserialize)]
        struct Listed {
            id: String,
            name: String,
        }
        const LIST: &str = "scw k8s cluster list";
        let region = self.required("region", &self.target.identity.region)?;
        let (name, region) = (self.name(region)?, format!("region={region}"));
        let mut filter = vec![format!("name={name}"), region.clone()];
        filter.extend(self.option("project-id", &self.target.identity.project_id)?);
        let listing = self.run(SCW.args(["k8s", "cluster", "list", "--output=json"]).args(&filter), LIST, &filter)?;
        let mut listed: Vec<Listed> =
            serde_json::from_str(&listing).map_err(|_| self.unexpected("scw", "a list of clusters"))?;
        // The filter also finds longer names.
        listed.retain(|it| it.name == name);
        let [Listed { id, .. }] = &listed[..] else {
            return Err(Error::new(format!("Scaleway has {} clusters called {name}", listed.len()))
                .help(format!("check that {} is applied, and its project_id", self.target)));
        };
        let cluster = [self.plain("id", id)?.to_owned(), region];
        self.run(SCW.args(["k8s", "kubeconfig", "get"]).args(&cluster), "scw k8s cluster get", &cluster)
    }

    fn kind(&self) -> Result<String> {
        let name = self.name(self.required("region", &self.target.identity.region)?)?;
        self.run(KIND.args(["get", "kubeconfig", &format!("--name={name}")]), "kind get clusters", &[])
    }

    /// What `invocation` prints. Either stream can hold credentials, so a failure quotes neither
    /// and offers `probe`, a command that only reads, with its `arguments`.
    fn run(&self, invocation: Invocation, probe: &str, arguments: &[String]) -> Result<String> {
        let program = invocation.command.get_program().to_string_lossy().into_owned();
        let output = invocation.env("KUBECONFIG", self.file).output()?;
        if !output.status.success() {
            let probe = format!("{probe} {}", shell_words::join(arguments));
            return Err(Error::new(format!("{program} failed for {} ({})", self.target, output.status)).help(format!(
                "check that you are logged in and that the environment is applied; to see the cause, run\n{}",
                probe.trim_end()
            )));
        }
        String::from_utf8(output.stdout).map_err(|_| self.unexpected(&program, "text"))
    }

    fn written_by(&self, invocation: Invocation, probe: &str, arguments: &[String]) -> Result<String> {
        self.run(invocation, probe, arguments)?;
        fs::read_to_string(self.file).map_err(|_| self.unexpected("the cloud's tool", "a kubeconfig"))
    }

    /// The cluster's name in its cloud.
    fn name(&self, region: &str) -> Result<String> {
        let identity = crate::stack::Identity { region: Some(region.to_owned()), ..self.target.identity.clone() };
        Ok(self.required("name_prefix", &identity.name())?.to_owned())
    }

    fn required<'v>(&self, what: &str, value: &'v Option<String>) -> Result<&'v str> {
        self.plain(what, value.as_ref().ok_or_else(|| self.unknown(what))?)
    }

    fn option(&self, name: &str, value: &Option<String>) -> Result<Option<String>> {
        value.as_ref().map(|value| Ok(format!("{name}={}", self.plain(name, value)?))).transpose()
    }

    /// Refuses what a tool would take for an option, or for a file to read (`@x`, `file://x`).
    fn plain<'v>(&self, what: &str, value: &'v str) -> Result<&'v str> {
        if value.starts_with(['-', '@']) || value.contains("://") {
            let message = format!("the {what} of {} is not a name: {value:?}", self.target);
            return Err(Error::new(message).help("correct it in the cluster's configuration or provider"));
        }
        Ok(value)
    }

    fn unknown(&self, what: &str) -> Error {
        Error::new(format!("the files do not tell the {what} of {}", self.target)).help(USE_FROM)
    }

    fn unexpected(&self, program: &str, wanted: &str) -> Error {
        Error::new(format!("{program} did not answer with {wanted} for {}", self.target)).help(USE_FROM)
    }
}
