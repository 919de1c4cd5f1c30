//! Pins in `module` blocks: the `?ref=` of a git source, and the `version` of a registry module.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use super::{Pins, SkipReason, Skipped};
use crate::change::Edit;
use crate::config::Scope;
use crate::repo::{self, CallId, FileKind, ModuleCall, Repo, paths};
use crate::syntax::constraint::Constraint;
use crate::syntax::source::{Source, SourceKind};
use crate::syntax::version::Version;
use crate::syntax::{Splice, literal};
use crate::upgrade::{Framework, Release};

#[derive(Clone, Debug)]
pub struct ModulePin {
    pub id: CallId,
    /// The path after `//`.
    pub path: String,
    pub version: Version,
}

pub fn find(repo: &Repo, framework: &Framework, pins: &mut Pins) {
    let addresses: Vec<String> = framework.addresses().map(|address| Source::parse(address).address).collect();
    // A fleet has thousands of calls, and a handful of sources.
    let mut sources: HashMap<&str, Source> = HashMap::new();
    for call in repo.calls() {
        let mut skip = |reason, detail: &str| {
            pins.skipped.push(Skipped {
                reason,
                file: call.file.path.clone(),
                line: call.line(),
                detail: detail.to_owned(),
            });
        };
        let Some(text) = call.block.body.string("source") else {
            if addresses.iter().any(|address| computed_source(&call).to_lowercase().contains(address)) {
                skip(SkipReason::Computed, "");
            }
            continue;
        };
        let source = &*sources.entry(text).or_insert_with(|| Source::parse(text));
        if source.kind == SourceKind::Local {
            let directory = repo.root().join(&call.directory.path).join(source.path);
            if call.local_module().is_none() && pins_in(&directory, &addresses) {
                skip(SkipReason::Unread, source.path);
            }
        } else if !addresses.contains(&source.address) {
            let is_namesake = |address: &String| paths::file_name(address) == paths::file_name(&source.address);
            if source.kind == SourceKind::Remote && addresses.iter().any(is_namesake) {
                skip(SkipReason::Fork, &source.address);
            }
        } else {
            match version(&call, source, framework) {
                Ok(_) if call.file.is_outside() => skip(SkipReason::Outside, ""),
                Ok(version) => pins.modules.push(ModulePin { id: call.id(), path: source.path.to_owned(), version }),
                Err(reason) => skip(reason, source.reference.unwrap_or_default()),
            }
        }
    }
}

/// Whether the Terraform files in a directory that is not part of the repository use one of `addresses`.
fn pins_in(directory: &Path, addresses: &[String]) -> bool {
    let names = fs::read_dir(directory)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok());
    let mut texts = names
        .filter(|name| FileKind::of(name) != FileKind::Other)
        .filter_map(|name| repo::read_text(directory, &name).ok());
    texts.any(|text| text.split('"').any(|quoted| addresses.contains(&Source::parse(quoted).address)))
}

/// What is known of a source that is an expression, which OpenTofu allows.
fn computed_source(call: &ModuleCall) -> String {
    Scope::of(call)
        .argument(call, "source")
        .map(|source| source.as_text().unwrap_or(source.source()).to_owned())
        .unwrap_or_default()
}

fn version(call: &ModuleCall, source: &Source, framework: &Framework) -> Result<Version, SkipReason> {
    if source.kind == SourceKind::Registry {
        let written = call.argument("version").ok_or(SkipReason::Floating)?;
        let constraint = written.node.value.as_str().and_then(Constraint::parse).ok_or(SkipReason::Computed)?;
        let lowest = constraint.lowest().ok_or(SkipReason::Floating)?;
        // Within one major version, Terraform has been picking the newest release all along.
        let same_major =
            framework.releases().iter().map(|it| &it.version).filter(|it| it.numbers()[0] == lowest.numbers()[0]);
        let newest = same_major.filter(|it| constraint.admits(it) && constraint.moved_to(it) == constraint).max();
        return Ok(newest.cloned().unwrap_or(lowest));
    }
    let reference = source.reference.ok_or(SkipReason::Floating)?;
    let is_hash = reference.len() >= 7 && reference.bytes().all(|byte| byte.is_ascii_hexdigit());
    framework.version_of(reference).ok_or(if is_hash { SkipReason::Commit } else { SkipReason::Floating })
}

impl ModulePin {
    pub(super) fn edit(&self, repo: &Repo, release: &Release) -> Option<Edit> {
        let call = repo.call(&self.id)?;
        let Some(old) = call.source()?.reference else {
            let written = call.argument("version")?;
            let moved = Constraint::parse(written.node.value.as_str()?)?.moved_to(&release.version);
            return Some(Edit::new(
                written.file,
                Splice::replace(written.node.value.span.clone(), literal::string(&moved.to_string())),
            ));
        };
        let source = call.block.body.get("source")?;
        let [old, new] = [old, &release.reference_like(old)].map(|reference| format!("ref={reference}"));
        let splice = match call.file.source(&source.span).rfind(&old).map(|at| source.span.start + at) {
            Some(start) => Splice::replace(start..start + old.len(), new),
            // It is written with escapes, as some JSON writers do.
            None => Splice::replace(source.span.clone(), literal::string(&source.as_str()?.replace(&old, &new))),
        };
        Some(Edit::new(call.file, splice))
    }
}
