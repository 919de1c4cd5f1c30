//! Rendered objects as a directory with one file each, for Argo CD or Flux to read.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use sha2::{Digest as _, Sha256};
use walkdir::WalkDir;

use super::Service;
use crate::change::Draft;
use crate::error::{Error, Result};
use crate::note::{Note, abridged};
use crate::repo::{self, paths};
use crate::syntax::without_bom;
use crate::vendor::object::{Id, Object};

/// How each file starts. Its path follows, so that a copy under another name is not taken for ours.
pub const WRITTEN_BY: &str = "# Written by `stackwright render`, which replaces or deletes it: ";

const LONGEST_NAME: usize = 180;

/// Makes `directory` of `draft` hold `services`. Stale files go only from `clusters`, or with none from all.
pub fn write_files(draft: &mut Draft, directory: &str, services: &[Service], clusters: &[String]) -> Result<Vec<Note>> {
    let (mut files, mut left_out) = (BTreeMap::new(), BTreeSet::new());
    let mut texts = HashMap::new();
    for service in services {
        let key = Arc::as_ptr(&service.objects);
        if let Entry::Vacant(entry) = texts.entry(key) {
            entry.insert(named_texts(service, &mut left_out)?);
        }
        let folder = paths::join(&safe(&service.cluster), &safe(&service.name));
        for (name, text) in &texts[&key] {
            let path = paths::join(&folder, name);
            files.insert(path.clone(), format!("{WRITTEN_BY}{path}\n{text}"));
        }
    }

    let (root, ours) = (draft.repo().root().to_owned(), written_before(draft, directory)?);
    let is_chosen = |path: &str| clusters.is_empty() || clusters.iter().any(|it| paths::is_within(path, &safe(it)));
    for stale in ours.iter().filter(|path| !files.contains_key(*path) && is_chosen(path)) {
        draft.write_verbatim(&paths::join(directory, stale), None, false)?;
    }
    for (name, text) in files {
        let path = paths::join(directory, &name);
        if !ours.contains(&name) && draft.exists(&path) {
            return Err(Error::new(format!("{path} exists, and `render` did not write it"))
                .help("move it away, or give --out another directory"));
        }
        // Git may have checked the file out with CRLF.
        if !repo::read_text(&root, &path).is_ok_and(|old| old.replace("\r\n", "\n") == text) {
            draft.write_verbatim(&path, Some(text.into_bytes()), false)?;
        }
    }
    let text = format!("Secrets that hold data are left out: {}.", abridged(&Vec::from_iter(&left_out)));
    Ok(Vec::from_iter((!left_out.is_empty()).then(|| Note::new("secrets-left-out", text))))
}

fn named_texts(service: &Service, left_out: &mut BTreeSet<String>) -> Result<Vec<(String, String)>> {
    let mut texts = Vec::new();
    for object in service.objects.iter() {
        let masked = service.secrets.mask(object);
        if object.holds_secret_data() {
            left_out.insert(masked.id().to_string());
        } else if masked == *object {
            texts.push((file_name(&object.id()), Object::write([object])?));
        } else {
            // Leaving it out would have the cluster delete it, and masking would break it.
            let (id, module) = (masked.id(), &service.module);
            return Err(Error::new(format!("{id} of {module} holds a value that is sensitive or git-ignored"))
                .help("move the value into a Secret, or pipe `render --resolve-secrets` to kubectl instead"));
        }
    }
    Ok(texts)
}

/// The files below `directory` that an earlier run wrote there.
fn written_before(draft: &Draft, directory: &str) -> Result<BTreeSet<String>> {
    let (top, mut ours) = (draft.repo().root().join(directory), BTreeSet::new());
    for entry in WalkDir::new(&top).max_depth(3).into_iter().filter(|_| top.exists()) {
        let entry = entry.map_err(|error| Error::io("list", &top, error.into()))?;
        let path =
            paths::relative(&top, entry.path()).filter(|it| entry.file_type().is_file() && it.ends_with(".yaml"));
        let is_ours = |path: &String| {
            let text = repo::read_text(&top, path).unwrap_or_default();
            without_bom(&text).lines().next().and_then(|it| it.strip_prefix(WRITTEN_BY)) == Some(path)
        };
        ours.extend(path.filter(is_ours));
    }
    Ok(ours)
}

/// `deployment.apps_shop_web.yaml`.
fn file_name(Id { group, kind, namespace, name }: &Id) -> String {
    let kind = if group.is_empty() { kind.to_lowercase() } else { format!("{}.{group}", kind.to_lowercase()) };
    let parts = [&kind, namespace, name].into_iter().map(String::as_str).filter(|part| !part.is_empty());
    safe(&parts.collect::<Vec<_>>().join("_")) + ".yaml"
}

/// `name` as it can stand on any file system. Where that changes it, a hash keeps it apart from others.
fn safe(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '.' | '-' | '_');
    let plain = name.trim_matches('.').to_lowercase().replace(|c| !is_plain(c), "-");
    if plain == name && name.len() <= LONGEST_NAME {
        return plain;
    }
    format!("{}-{}", &plain[..plain.len().min(LONGEST_NAME)], hex::encode(&Sha256::digest(name)[..4]))
}
