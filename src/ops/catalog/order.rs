//! `--after`: which services follow which, and what that means for a rollout and a removal.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::vendored::namespaces_of;
use crate::catalog::Catalog;
use crate::change::Draft;
use crate::error::{Error, Result};
use crate::note::Note;
use crate::ops::terraform::Terraform;
use crate::scaffold::services::Services;
use crate::scaffold::{lock, settings, tables};
use crate::stack::{Module, Stack};
use crate::vendor::record::Record;

/// Records that the service `name` also follows `after`, and says how to roll it out.
pub(super) fn record(draft: &mut Draft, name: &str, after: &[String]) -> Result<Option<Note>> {
    let mut services = Services(tables::services(draft, settings::PATH)?);
    let own = services.0.entry(name.to_owned()).or_default();
    for other in after {
        if !own.after.contains(other) {
            own.after.push(other.clone());
        }
    }
    let own = own.clone();
    if own.after.is_empty() {
        return Ok(None);
    }
    services.order([name])?;
    tables::set_service(draft, settings::PATH, name, &own)?;

    let stack = Stack::read(draft.repo())?;
    let placed: HashSet<(Option<usize>, &str)> = stack.services().map(|it| (it.cluster, service_of(it))).collect();
    let modules: Vec<&Module> = stack.services().filter(|module| service_of(module) == name).collect();
    for other in &own.after {
        let Some(module) = modules.iter().find(|it| !placed.contains(&(it.cluster, other))) else { continue };
        let place = stack.cluster_of(module).map_or("its cluster", Module::name);
        return Err(Error::new(format!("{name} is to follow {other}, which is not installed in {place}"))
            .help("add that first; stackwright catalog list shows what is installed"));
    }
    rollout(&stack, &services, name, &modules).map(Some)
}

/// The applies that bring up what `name` follows, each stage ahead of the next, and then the rest.
fn rollout<'r>(stack: &Stack<'r>, services: &Services, name: &str, modules: &[&Module<'r>]) -> Result<Note> {
    let (mut earlier, mut pending) = (BTreeSet::new(), vec![name]);
    while let Some(next) = pending.pop() {
        pending.extend(services.after(next).iter().map(String::as_str).filter(|it| earlier.insert(*it)));
    }
    let mut stages: HashMap<&str, usize> = HashMap::new();
    for service in services.order(earlier)? {
        let after = services.after(service).iter().filter_map(|other| stages.get(other.as_str()));
        stages.insert(service, after.max().map_or(0, |stage| stage + 1));
    }

    let mut commands = String::new();
    for beside in modules.chunk_by(|a, b| a.call.directory.path == b.call.directory.path) {
        let (terraform, parents) = Terraform::of(stack, stack.cluster_of(beside[0]).unwrap_or(beside[0]));
        let clusters: HashSet<Option<usize>> = beside.iter().map(|module| module.cluster).collect();
        // The stage after the last has no targets, and applies everything.
        for stage in 0..=stages.values().max().map_or(0, |last| last + 1) {
            let due = stack
                .services()
                .filter(|it| clusters.contains(&it.cluster) && stages.get(service_of(it)) == Some(&stage));
            let targets = due.map(|module| format!("-target={parents}module.{}", module.name()));
            let words: Vec<String> = std::iter::once("apply".to_owned()).chain(targets).collect();
            commands += &format!("\n  {}", terraform.command(&words));
        }
    }
    let text = format!(
        "Terraform does not order services. For the first rollout of {name}, run these in each workspace, and let \
         each stage become ready:{commands}"
    );
    Ok(Note::new("staged-apply", text))
}

/// Refuses to remove `going` while a service of the same cluster follows one of them, or lives in its namespace.
pub fn refuse_stranding(draft: &mut Draft, stack: &Stack, going: &[&Module]) -> Result<()> {
    let services = Services(tables::services(draft, settings::PATH)?);
    let (catalog, records) = (Catalog::embedded()?, tables::services::<Record>(draft, lock::PATH)?);
    let leaving: HashSet<usize> = going.iter().map(|module| module.index).collect();
    let mut staying: HashMap<Option<usize>, Vec<&Module>> = HashMap::new();
    for module in stack.services().filter(|module| !leaving.contains(&module.index)) {
        staying.entry(module.cluster).or_default().push(module);
    }
    for module in going {
        let Some((name, neighbours)) = module.service.as_ref().zip(staying.get(&module.cluster)) else { continue };
        let created = namespaces_of(module, &catalog, &records);
        for other in neighbours {
            let dependent = service_of(other);
            let namespace = records.get(dependent).and_then(|record| record.namespace.as_deref());
            let (why, alternative) = match namespace.filter(|namespace| created.contains(namespace)) {
                _ if services.after(dependent).contains(name) => {
                    (format!("follows {name}"), format!("take {name} out of its `after` in {}", settings::PATH))
                }
                Some(namespace) => (
                    format!("lives in {namespace}, a namespace that would go with {name}"),
                    format!("move it with stackwright catalog update {dependent} --namespace"),
                ),
                None => continue,
            };
            return Err(Error::new(format!("{dependent} {why}"))
                .at(other.call.place())
                .help(format!("remove {dependent} first, or {alternative}")));
        }
    }
    Ok(())
}

fn service_of<'m>(module: &'m Module) -> &'m str {
    module.service.as_deref().unwrap_or_default()
}
