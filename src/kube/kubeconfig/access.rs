//! The cluster, user and context that give access to one cluster, under one unique name.

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};

use super::Target;
use super::document::{CLUSTER, CONTEXT, Kubeconfig, SECTIONS, Section, USER};
use crate::error::{Error, Result};

/// The name of the extension that marks an entry as ours. kubectl keeps extensions.
const MARK: &str = "stackwright";

/// Leaves room for the tag and an extension in a file name.
const LABEL_LENGTH: usize = 200;

pub struct Access {
    pub name: String,
    cluster: Value,
    user: Value,
    context: Value,
}

impl Access {
    /// Takes `context` out of `source`, whose relative paths start at `directory`.
    pub fn extract(source: &Kubeconfig, context: &str, directory: &Path, target: &Target) -> Result<Self> {
        let broken = |why: String| {
            Error::new(format!("in {}, the context {context} {why}", source.origin)).help("get the kubeconfig afresh")
        };
        let contexts = || source.entries(CONTEXT).map(|(name, _)| name);
        let settings = source.get(CONTEXT, context).ok_or_else(|| Error::unknown("context", context, contexts()))?;
        let referred = |section: Section| {
            let entry = settings[section].as_str().and_then(|name| source.get(section, name));
            entry.filter(|it| it.is_object()).cloned().ok_or_else(|| broken(format!("has no {section}")))
        };
        let (mut cluster, mut user, mut context) = (referred(CLUSTER)?, referred(USER)?, settings.clone());

        let server = match cluster["server"].as_str().map(str::trim) {
            None | Some("") => return Err(broken("has no server".to_owned())),
            Some(url) if url.contains("://") => url.to_owned(),
            // Kubestack's `kubeconfig` output for GKE has the bare address.
            Some(address) => format!("https://{address}"),
        };
        let name = unique_name(target, &server);
        cluster["server"] = server.into();
        context[CLUSTER] = name.as_str().into();
        context[USER] = name.as_str().into();

        anchor(cluster.get_mut("certificate-authority"), directory);
        for key in ["client-certificate", "client-key", "tokenFile"] {
            anchor(user.get_mut(key), directory);
        }
        // A bare command is looked up on PATH.
        anchor(
            user.pointer_mut("/exec/command").filter(|it| it.as_str().is_some_and(|it| it.contains('/'))),
            directory,
        );

        for settings in [&mut cluster, &mut user, &mut context] {
            let others = extensions(settings).filter(|it| it["name"] != MARK).cloned();
            let about = json!({ "module": target.module, "environment": target.identity.environment });
            settings["extensions"] = others.chain([json!({ "name": MARK, "extension": about })]).collect();
        }
        Ok(Self { name, cluster, user, context })
    }

    /// Whether `config` has an entry of this name. It is an error if someone else wrote it.
    pub(super) fn is_in(&self, config: &Kubeconfig) -> Result<bool> {
        let mut found = false;
        for section in SECTIONS {
            let Some(settings) = config.get(section, &self.name) else { continue };
            if !extensions(settings).any(|it| it["name"] == MARK) {
                let (origin, name) = (&config.origin, &self.name);
                return Err(Error::new(format!("{origin} has a {section} {name} that stackwright did not write"))
                    .help("rename or delete that entry, then run the command again"));
            }
            found = true;
        }
        Ok(found)
    }

    /// Adds the three entries to `config`, or renews them. A namespace chosen since is kept.
    pub(super) fn put_in(&self, config: &mut Kubeconfig) {
        let mut context = self.context.clone();
        if let Some(namespace) = config.get(CONTEXT, &self.name).and_then(|old| old.get("namespace")) {
            context["namespace"] = namespace.clone();
        }
        config.set(CLUSTER, &self.name, self.cluster.clone());
        config.set(USER, &self.name, self.user.clone());
        config.set(CONTEXT, &self.name, context);
    }
}

/// `<module>-<environment>.<base domain>-<tag>`. Two repositories or accounts can agree in
/// everything that the files say, but not in the server, so the tag is made from that.
fn unique_name(Target { module, identity, .. }: &Target, server: &str) -> String {
    let environment = &identity.environment;
    let domain = identity.base_domain.as_ref().map(|domain| format!(".{domain}")).unwrap_or_default();
    let safe = |c: char| if c.is_ascii_alphanumeric() || "._-".contains(c) { c } else { '_' };
    let label: String = format!("{module}-{environment}{domain}").chars().map(safe).take(LABEL_LENGTH).collect();
    let digest = Sha256::digest([module, environment, server.trim_end_matches('/')].join("\n"));
    format!("{label}-{}", hex::encode(&digest[..4]))
}

fn extensions(settings: &Value) -> impl Iterator<Item = &Value> {
    settings["extensions"].as_array().into_iter().flatten()
}

/// Makes a path absolute, since kubectl would follow it from the file that it is written into.
fn anchor(setting: Option<&mut Value>, directory: &Path) {
    if let Some(Value::String(path)) = setting
        && !path.is_empty()
    {
        *path = directory.join(&path).to_string_lossy().into_owned();
    }
}
