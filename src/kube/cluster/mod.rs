//! A live cluster, reached through kubectl and one kubeconfig that the caller names.

mod kinds;
mod preview;
mod prune;
mod readiness;
mod rollout;
mod skew;

use std::path::{Path, PathBuf};
use std::process::Output;
use std::thread;
use std::time::{Duration, Instant};

pub use preview::Preview;
pub use prune::Pruned;
pub use rollout::{Outcome, Rollout, Status, Step, Waiting};
use serde_json::Value;

use self::kinds::Kinds;
use super::secrets::Secrets;
use crate::download::{Invocation, Program};
use crate::error::{Error, Result};
use crate::vendor::object::{Id, Object};

const KUBECTL: Program = Program { name: "kubectl", install: "https://kubernetes.io/docs/tasks/tools/" };
const FIELD_MANAGER: &str = "stackwright";

/// Hears what a long operation is doing.
pub type Progress<'a> = &'a dyn Fn(&str);

pub struct Cluster {
    kubeconfig: PathBuf,
    context: String,
    cache: Option<PathBuf>,
    secrets: Secrets,
}

impl Cluster {
    /// Fails if kubectl is missing, for those who want to know before they start a cluster.
    pub fn require_kubectl() -> Result<()> {
        KUBECTL.args(["version", "--client"]).stdout().map(drop)
    }

    /// The cluster of the current context in `kubeconfig`. Naming that context in every call keeps
    /// kubectl from falling back on `localhost:8080`, or on the cluster that it runs in.
    pub fn open(kubeconfig: &Path) -> Result<Self> {
        std::fs::File::open(kubeconfig).map_err(|error| Error::io("read", kubeconfig, error))?;
        let output = KUBECTL.args(["config", "current-context", "--kubeconfig"]).args([kubeconfig]).output()?;
        let context = String::from_utf8_lossy(&output.stdout).trim().to_owned();
        if context.is_empty() {
            return Err(Error::new(format!("{} is not a kubeconfig with a current context", kubeconfig.display()))
                .help("choose one with `kubectl config use-context`, or write a file with `stackwright kubeconfig`"));
        }
        Ok(Self { kubeconfig: kubeconfig.to_owned(), context, cache: None, secrets: Secrets::default() })
    }

    /// Keeps what kubectl learns about the API in `directory`, and out of the home directory.
    pub fn caching_in(self, directory: PathBuf) -> Self {
        Self { cache: Some(directory), ..self }
    }

    /// Keeps `secrets` out of whatever is quoted of kubectl.
    pub fn hiding(self, secrets: Secrets) -> Self {
        Self { secrets, ..self }
    }

    pub fn is_ready(&self) -> Result<bool> {
        Ok(self.kubectl(&["get", "--raw=/readyz", "--request-timeout=5s"]).output()?.status.success())
    }

    fn kubectl(&self, arguments: &[&str]) -> Invocation {
        // A kuberc file could give any flag another default.
        let kubectl = KUBECTL.args(arguments).env("KUBERC", "off").env("KUBECONFIG", &self.kubeconfig);
        let kubectl = kubectl.args(["--kubeconfig"]).args([&self.kubeconfig]).args(["--context", &self.context]);
        kubectl.args(self.cache.iter().flat_map(|directory| [Path::new("--cache-dir"), directory]))
    }

    /// kubectl with `objects` on its stdin, the only way that they leave this process.
    fn send<'a>(&self, arguments: &[&str], objects: impl IntoIterator<Item = &'a Object>) -> Invocation {
        let documents: Vec<String> = objects.into_iter().map(|object| object.0.to_string()).collect();
        self.kubectl(arguments).args(["--filename=-"]).input(documents.join("\n"))
    }

    fn server_side<'a>(&self, objects: impl IntoIterator<Item = &'a Object>) -> Invocation {
        self.send(&["apply", "--server-side", "--force-conflicts", "--field-manager", FIELD_MANAGER], objects)
    }

    fn run(&self, kubectl: Invocation) -> Result<Vec<u8>> {
        let output = kubectl.output()?;
        if output.status.success() { Ok(output.stdout) } else { Err(self.failure(&output)) }
    }

    fn failure(&self, output: &Output) -> Error {
        let said = self.secrets.scrub(&String::from_utf8_lossy(&output.stderr));
        let lines = said.lines().filter(|line| !is_aside(line));
        // After these words the server dumps a value as Go sees it, which no mask would recognise.
        let lines = lines.map(|line| line.split_once(", got ").map_or(line, |(complaint, _)| complaint));
        Error::new(format!("kubectl failed: {}", lines.collect::<Vec<_>>().join("\n").trim()))
            .help("mend what kubectl reports, then run the command again")
    }

    /// Those of `ids` that exist, in the version that the server prefers.
    fn find<'a>(&self, kinds: &Kinds, ids: impl IntoIterator<Item = &'a Id>) -> Result<Vec<Object>> {
        self.get(&ids.into_iter().filter_map(|id| kinds.reference(id)).collect::<Vec<_>>())
    }

    fn get(&self, references: &[Object]) -> Result<Vec<Object>> {
        let get = ["get", "--ignore-not-found", "--show-managed-fields", "--output=json"];
        let mut found = Vec::new();
        for batch in references.chunks(BATCH) {
            found.extend(objects_in(&self.run(self.send(&get, batch))?)?);
        }
        Ok(found)
    }
}

/// kubectl prints JSON only when it is done, and a long silence counts as a hang.
const BATCH: usize = 100;

/// Whether a line of kubectl's is a warning, a log entry, or the body of a patch.
fn is_aside(line: &str) -> bool {
    let is_log = line.strip_prefix(['E', 'W', 'I']).is_some_and(|rest| rest.starts_with(['0', '1']));
    is_log || line.starts_with("Warning: ") || line.starts_with('{')
}

fn objects_in(json: &[u8]) -> Result<Vec<Object>> {
    let documents: Result<Vec<Value>, _> = serde_json::Deserializer::from_slice(json).into_iter().collect();
    let documents = documents.map_err(|_| Error::new("kubectl printed no JSON").help("check `kubectl version`"))?;
    Object::flatten("kubectl's output", documents)
}

/// Whether the object `id` cannot exist without `definition`: its Namespace, or its kind's CRD.
fn needs(id: &Id, definition: &Object) -> bool {
    match definition.kind() {
        "Namespace" => definition.text("/metadata/name") == id.namespace,
        "CustomResourceDefinition" => {
            definition.text("/spec/group") == id.group && definition.text("/spec/names/kind") == id.kind
        }
        _ => false,
    }
}

/// Asks `attempt`, ever more seldom, until it has an answer or `limit` has passed. It asks at least once.
pub fn poll<T>(limit: Duration, mut attempt: impl FnMut() -> Result<Option<T>>) -> Result<Option<T>> {
    let started = Instant::now();
    loop {
        let answer = attempt()?;
        let left = limit.saturating_sub(started.elapsed());
        if answer.is_some() || left.is_zero() {
            return Ok(answer);
        }
        thread::sleep((started.elapsed() / 5).clamp(Duration::from_millis(50), Duration::from_secs(3)).min(left));
    }
}
