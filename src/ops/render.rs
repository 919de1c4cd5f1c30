//! `render`: the manifests that Terraform would apply, as text, and the checksums of their archives.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use toml_edit::{table, value};

use crate::change::Draft;
use crate::error::Result;
use crate::kube::render::{self, Options, Rendered, Service};
use crate::note::Note;
use crate::repo::Repo;
use crate::scaffold::{lock, tables};
use crate::stack::Stack;
use crate::vendor::object::Object;

pub fn run(repo: &Repo, options: &Options) -> Result<Rendered> {
    let mut rendered = render::render(&Stack::read(repo)?, options)?;
    let clusters = rendered.services.chunk_by(|a, b| a.cluster == b.cluster).count();
    if options.resolve_secrets && clusters > 1 {
        let text =
            format!("These are the objects of {clusters} clusters. For kubectl, choose one with --cluster-name.");
        rendered.notes.push(Note::new("several-clusters", text));
    }
    Ok(rendered)
}

/// The objects of `service` as they may be shown.
pub fn shown(service: &Service, in_clear: bool) -> Vec<Object> {
    service.objects.iter().map(|object| if in_clear { object.clone() } else { service.secrets.mask(object) }).collect()
}

/// Hands `emit` one YAML stream, in parts. Equal services are turned into text once.
pub fn stream(services: &[Service], in_clear: bool, mut emit: impl FnMut(&str)) -> Result<()> {
    let services: Vec<&Service> = services.iter().filter(|service| !service.objects.is_empty()).collect();
    let distinct: HashMap<_, _> = services.iter().map(|service| (Arc::as_ptr(&service.objects), service)).collect();
    let texts = distinct.into_iter().map(|(key, service)| Ok((key, Object::write(&shown(service, in_clear))?)));
    let texts: HashMap<_, String> = texts.collect::<Result<_>>()?;
    for Service { cluster, name, objects, .. } in services {
        emit(&format!("---\n# cluster: {}, service: {}\n", cluster.escape_debug(), name.escape_debug()));
        emit(&texts[&Arc::as_ptr(objects)]);
    }
    Ok(())
}

/// Adds the checksums of `archives` to the lock file, against which every later download is checked.
pub fn record(draft: &mut Draft, archives: &BTreeMap<String, String>) -> Result<()> {
    if archives.is_empty() {
        return Ok(());
    }
    tables::edit(draft, lock::PATH, |document| {
        let recorded = document.entry("archives").or_insert(table());
        archives.iter().for_each(|(name, checksum)| recorded[name] = value(checksum));
    })
}
