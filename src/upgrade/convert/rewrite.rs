//! Derives each environment's overrides from the targets, and splices them into the old text.

use indexmap::IndexMap;

use super::table::Table;
use super::target::{Setting, Target};
use crate::config::Configuration;
use crate::repo::File;
use crate::syntax::ast::{Body, Entry, ExprKind};
use crate::syntax::{Span, Splice, layout, literal};
use crate::upgrade::patch::Unreachable;

/// A setting that an environment writes, at its path or what is left of it.
type Override<'a, 'r> = (&'a [String], &'a Setting<'r>);

/// The splices for the whole configuration, and the names of what they drop.
pub fn splices(
    file: &File,
    table: &Table,
    configuration: &Configuration,
    targets: &IndexMap<String, Target>,
) -> Result<(Vec<Splice>, Vec<String>), Unreachable> {
    let (mut splices, mut dropped, mut dropped_environments) = (Vec::new(), Vec::new(), Vec::new());
    for environment in &configuration.written.members {
        let Some((written, body)) = environment.written.and_then(|it| Some((it, it.entry.value.as_object()?))) else {
            continue;
        };
        let Some(target) = targets.get(&*environment.key) else {
            dropped.push(format!("the environment {}", environment.key));
            dropped_environments.push(file.with_comments(written.body, written.entry));
            continue;
        };
        let base = targets.get(&*configuration.base).filter(|_| environment.key != configuration.base);
        let rewriter = Rewriter { file, table, body, overrides: overrides(target, base, body) };
        for entry in body
            .entries
            .iter()
            .filter(|entry| rewriter.of(entry).is_none() && !matches!(entry.value.kind, ExprKind::Null))
        {
            dropped.push(format!("{}.{}", environment.key, entry.name().unwrap_or_default()));
        }
        splices.extend(rewriter.splices().map_err(|what| format!("environment {} {what}", environment.key))?);
    }
    splices.extend(file.remove(dropped_environments));
    Ok((splices, dropped))
}

/// What an environment must write: what it set itself, and what differs from the base. Objects
/// merge by key one level down, so anything deeper is written whole.
fn overrides<'a, 'r>(target: &'a Target<'r>, base: Option<&Target>, body: &Body) -> Vec<Override<'a, 'r>> {
    let is_needed = |(path, setting): &(&Vec<String>, &Setting)| {
        let is_own = setting.from.is_some_and(|from| std::ptr::eq(from.body, body));
        is_own || base.and_then(|base| base.get(*path)).is_none_or(|inherited| inherited.json != setting.json)
    };
    let unit = |path: &'a [String]| &path[..path.len().min(2)];
    let needed: Vec<&[String]> = target.iter().filter(is_needed).map(|(path, _)| unit(path)).collect();
    let mut overrides: Vec<Override> =
        target.iter().filter(|(path, _)| needed.contains(&unit(path))).map(|(path, it)| (&path[..], it)).collect();
    overrides.sort_by_key(|(_, setting)| setting.from.map_or(usize::MAX, |from| from.entry.key.span.start));
    overrides
}

struct Rewriter<'a, 'r> {
    file: &'a File,
    table: &'a Table,
    body: &'a Body,
    overrides: Vec<Override<'a, 'r>>,
}

impl<'a, 'r> Rewriter<'a, 'r> {
    /// What `entry` becomes.
    fn of(&self, entry: &Entry) -> Option<Override<'a, 'r>> {
        self.overrides
            .iter()
            .copied()
            .find(|(_, setting)| setting.from.is_some_and(|from| std::ptr::eq(from.entry, entry)))
    }

    fn splices(&self) -> Result<Vec<Splice>, &'static str> {
        let Self { file, body, .. } = *self;
        let mut pending = grouped(&self.overrides);
        let (mut splices, mut removed): (Vec<Splice>, Vec<Span>) = (Vec::new(), Vec::new());
        let mut is_reshaped = false;
        for entry in &body.entries {
            let name = entry.name().unwrap_or_default();
            match self.of(entry) {
                Some(([key], setting)) => {
                    pending.shift_remove(&**key);
                    splices.extend((key != name).then(|| file.rename(entry, key)));
                    splices.extend(setting.new_text.as_ref().map(|text| file.replace(&entry.value, text)));
                }
                // A new object stands where the first of its keys stood.
                Some((path, _)) => {
                    let span = file.with_comments(body, entry);
                    match pending.shift_remove(&*path[0]) {
                        Some(group) => splices.push(Splice::replace(
                            span,
                            file.fit(&self.item(&path[0], &group), file.indent_at(entry.key.span.start)),
                        )),
                        None => removed.push(span),
                    }
                    is_reshaped = true;
                }
                None if self.stays_null(entry) => {}
                None => removed.push(file.with_comments(body, entry)),
            }
        }

        if file.is_crowded(body) && (is_reshaped || !removed.is_empty() || !pending.is_empty()) {
            if self.has_comments_between_entries() {
                return Err("has comments on lines that its keys share; put each key on a line of its own");
            }
            let text = self.object(&self.overrides);
            return Ok(vec![Splice::replace(
                body.span.clone(),
                file.fit(&layout::align(&text), file.indent_at(body.span.start)),
            )]);
        }
        let added: Vec<String> = pending.iter().map(|(key, group)| self.item(key, group)).collect();
        splices.extend(file.remove(removed));
        if !added.is_empty() {
            splices.extend(file.append(body, &added));
        }
        Ok(splices)
    }

    /// A `null` that keeps its name means what it did: nothing is set here.
    fn stays_null(&self, entry: &Entry) -> bool {
        let name = entry.name().unwrap_or_default();
        matches!(entry.value.kind, ExprKind::Null)
            && self.table.keys.get(name).is_some_and(|key| key.is_read_before() && key.to.is_none() && !key.drop)
            && self.overrides.iter().all(|(path, _)| path[0] != name)
    }

    fn has_comments_between_entries(&self) -> bool {
        let ends = [self.body.span.start].into_iter().chain(self.body.entries.iter().map(|entry| entry.value.span.end));
        let starts = self.body.entries.iter().map(|entry| entry.key.span.start).chain([self.body.span.end]);
        ends.zip(starts).any(|(end, start)| self.file.source(&(end..start)).contains(['#', '/']))
    }

    fn object(&self, overrides: &[Override]) -> String {
        let items = grouped(overrides).into_iter().enumerate().map(|(position, (key, group))| {
            let item = self.item(key, &group);
            // As people write it: a comment opens a paragraph.
            if position > 0 && item.starts_with(['#', '/']) { format!("\n{item}") } else { item }
        });
        literal::braces(items)
    }

    /// `key = …` for the settings under `key`, each with the comments that it had here.
    fn item(&self, key: &str, group: &[Override]) -> String {
        let [([], setting)] = group else { return literal::entry(key, &self.object(group)) };
        let entry = literal::entry(key, &setting.text());
        let Some(from) =
            setting.from.filter(|from| std::ptr::eq(from.body, self.body) && !self.file.is_crowded(self.body))
        else {
            return entry;
        };
        let span = self.file.with_comments(self.body, from.entry);
        let above = self.file.portable(&(span.start..from.entry.key.span.start));
        let above = if above.is_empty() { above } else { format!("{}\n", above.trim_end()) };
        let after = self.file.source(&(from.entry.value.span.end..span.end)).trim_start_matches([' ', '\t', ',']);
        format!("{above}{entry}{}{after}", if after.is_empty() { "" } else { " " })
    }
}

/// `overrides` by their first key, each with the rest of its path.
fn grouped<'a, 'r>(overrides: &[Override<'a, 'r>]) -> IndexMap<&'a str, Vec<Override<'a, 'r>>> {
    let mut groups: IndexMap<&str, Vec<Override>> = IndexMap::new();
    for ((key, rest), setting) in overrides.iter().filter_map(|(path, setting)| Some((path.split_first()?, *setting))) {
        groups.entry(key).or_default().push((rest, setting));
    }
    groups
}
