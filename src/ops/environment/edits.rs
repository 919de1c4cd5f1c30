//! The splices that put an environment into its maps, or take it out.

use std::collections::{BTreeMap, HashSet};

use serde_json::json;

use super::maps::EnvironmentMap;
use crate::change::Edit;
use crate::config::{Member, Written};
use crate::error::Result;
use crate::repo::{File, FileId};
use crate::syntax::ast::Entry;
use crate::syntax::{Dialect, Span, Splice, literal};

/// A kind cluster's ports, with the first that an environment beside the base gets.
const PORTS: [(&str, u16); 2] = [("http_port", 8080), ("https_port", 8443)];

/// Adds `name` to each map that lacks it, and only once where modules share a map.
pub fn additions(maps: &[EnvironmentMap], name: &str) -> Result<Vec<Edit>> {
    let (mut edits, mut seen) = (Vec::new(), HashSet::new());
    for map in maps.iter().filter(|map| map.member(name).is_none()) {
        let Some(last) = map.written.members.last() else { continue };
        let neighbour = editable(map, last)?;
        if seen.insert(std::ptr::from_ref(neighbour.body)) {
            edits.extend(Edit::all(neighbour.file, insertion(neighbour, name, &values(map))));
        }
    }
    Ok(edits)
}

pub fn removals(maps: &[EnvironmentMap], name: &str) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    let mut spans: BTreeMap<FileId, (&File, Vec<Span>)> = BTreeMap::new();
    for (map, member) in maps.iter().filter_map(|map| Some((map, map.member(name)?))) {
        let Written { file, entry, .. } = editable(map, member)?;
        match file.dialect {
            Dialect::Hcl => spans.entry(file.id).or_insert((file, Vec::new())).1.push(entry.span()),
            _ => edits.push(Edit::new(file, Splice::delete(with_comma(&file.text, entry)))),
        }
    }
    for (file, mut spans) in spans.into_values() {
        spans.sort_by_key(|span| span.start);
        spans.dedup();
        edits.extend(Edit::all(file, file.remove(spans)));
    }
    Ok(edits)
}

fn editable<'r>(map: &EnvironmentMap<'r>, member: &Member<'r>) -> Result<Written<'r>> {
    match member.written {
        None => Err(map.unreachable("a variable's type lists them", "declare the variable as a map")),
        Some(Written { file, .. }) if file.is_outside() => Err(map.unreachable(
            &format!("{} is a link that leads out of the repository", file.path),
            "give --path a directory that holds its target too",
        )),
        Some(written) => Ok(written),
    }
}

/// What the new environment cannot inherit.
fn values(map: &EnvironmentMap) -> serde_json::Value {
    let environments = || map.written.members.iter().map(|member| &member.value);
    let free = |key: &str, first: u16| {
        (first..u16::MAX)
            .find(|port| environments().all(|it| it.get(key).and_then(|it| it.as_text()) != Some(&port.to_string())))
    };
    let ports = PORTS.into_iter().filter(|_| map.shares_ports);
    serde_json::Value::Object(ports.map(|(key, first)| (key.to_owned(), json!(free(key, first)))).collect())
}

/// Writes the entry at the end of the braces that hold `neighbour`, set apart as that one is.
fn insertion(neighbour: Written, name: &str, values: &serde_json::Value) -> Vec<Splice> {
    let Written { file, body, entry } = neighbour;
    if file.dialect != Dialect::Hcl {
        let before = &file.text[..entry.key.span.start];
        let space = &before[before.trim_end().len()..];
        return vec![Splice::insert(entry.value.span.end, format!(",{space}{}: {values}", json!(name)))];
    }
    let mut splices = file.append(body, &[literal::entry(name, &literal::value(values))]);
    let follows_blank_line = match &body.entries[..] {
        [.., a, b] => file
            .source(&(a.value.span.end..b.key.span.start))
            .split_inclusive('\n')
            .skip(1)
            .any(|line| line.ends_with('\n') && line.trim().is_empty()),
        _ => false,
    };
    if let [only] = &mut splices[..]
        && follows_blank_line
        && !file.is_crowded(body)
    {
        only.text.insert_str(0, file.newline());
    }
    splices
}

/// A member of a JSON object, with the comma that parts it from a neighbour.
fn with_comma(text: &str, entry: &Entry) -> Span {
    let span = entry.span();
    match (text[..span.start].trim_end().strip_suffix(','), text[span.end..].trim_start().strip_prefix(',')) {
        (Some(before), _) => before.len()..span.end,
        (None, Some(after)) => span.start..text.len() - after.trim_start().len(),
        (None, None) => span,
    }
}
