//! Paths inside a repository: relative to its root, with `/`. The root itself is empty.

use std::path::{Component, MAIN_SEPARATOR, Path};

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn join(directory: &str, name: &str) -> String {
    if directory.is_empty() { name.to_owned() } else { format!("{directory}/{name}") }
}

/// Follows `relative` from `directory`, unless that leaves the root.
pub fn resolve(directory: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in directory.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    (!relative.starts_with('/')).then(|| parts.join("/"))
}

/// Whether `path` only descends, and stays out of git's directory and ours.
pub fn is_writable(path: &str) -> bool {
    let is_plain = |component: Component| match component {
        Component::Normal(name) => ![".git", ".stackwright"].iter().any(|reserved| name.eq_ignore_ascii_case(reserved)),
        _ => false,
    };
    !path.is_empty() && Path::new(path).components().all(is_plain)
}

/// `path` from `root` in this form, if it lies inside.
pub fn relative(root: &Path, path: &Path) -> Option<String> {
    // As text, which for every file of a walk is much quicker than by components.
    let (root, path) = (root.to_string_lossy(), path.to_string_lossy());
    let rest = path.strip_prefix(root.trim_end_matches(MAIN_SEPARATOR))?;
    let inside = rest.strip_prefix(MAIN_SEPARATOR).or(rest.is_empty().then_some(rest))?;
    Some(inside.replace(MAIN_SEPARATOR, "/"))
}

/// The way from one directory to another, such as `modules/x`, `../y` or `.`.
pub fn between(from: &str, to: &str) -> String {
    let [from, to] = [from, to].map(|path| path.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>());
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let way = [&vec![".."; from.len() - shared], &to[shared..]].concat().join("/");
    if way.is_empty() { ".".to_owned() } else { way }
}

/// Whether `path` lies below `directory`.
pub fn is_within(path: &str, directory: &str) -> bool {
    directory.is_empty() || path.strip_prefix(directory).is_some_and(|rest| rest.starts_with('/'))
}
