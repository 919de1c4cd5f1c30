//! Whether kubectl is near enough in version to the server.

use serde_json::Value;

use super::Cluster;
use crate::error::Result;
use crate::note::Note;

impl Cluster {
    /// A warning if kubectl does not support the server. One that does not answer is an error.
    pub fn skew(&self) -> Result<Option<Note>> {
        let versions = self.run(self.kubectl(&["version", "--output=json"])).map_err(|error| {
            error.help(format!(
                "check that the cluster in {} is up, and that you are logged in",
                self.kubeconfig.display()
            ))
        })?;
        Ok(warning(&serde_json::from_slice(&versions).unwrap_or_default()))
    }
}

fn warning(versions: &Value) -> Option<Note> {
    // The field `minor` is no use: it can read `29+`.
    let read = |side: &str| {
        let version = versions[side]["gitVersion"].as_str()?;
        Some((version, version.split('.').nth(1)?.parse::<u32>().ok()?))
    };
    let ((client, client_minor), (server, server_minor)) = (read("clientVersion")?, read("serverVersion")?);
    (client_minor.abs_diff(server_minor) > 1).then(|| {
        let text = format!(
            "kubectl is {client} and the server is {server}. kubectl supports one minor version either way, \
             so the result may be wrong. Install kubectl 1.{server_minor}."
        );
        Note::new("version-skew", text)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn one_minor_version_either_way_is_supported() {
        let warns = |server| {
            let versions =
                json!({ "clientVersion": { "gitVersion": "v1.30.2" }, "serverVersion": { "gitVersion": server } });
            warning(&versions).is_some()
        };
        assert_eq!(["v1.28.9-eks-1", "v1.29.0", "v1.31.1-gke.2", "v1.32.0"].map(warns), [true, false, false, true]);
    }
}
