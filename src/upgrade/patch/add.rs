//! Adds blocks beside a module, and deletes files there.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;

use super::{Job, Outcome, Unreachable, check_editable};
use crate::change::{Draft, Edit};
use crate::error::Result;
use crate::repo::{Directory, Located, ModuleCall, Repo, paths};
use crate::syntax::ast::Block;
use crate::syntax::{Dialect, Document};
use crate::upgrade::condition::Truth;
use crate::upgrade::subject::Subjects;

/// Adds, for each module, those blocks of `template` that its directory lacks.
pub fn blocks(draft: &mut Draft, job: &Job, file: &str, template: &str, complete: bool) -> Result<Outcome> {
    let mut outcome = Outcome::instructing("Add the blocks for each module below.".to_owned());
    let repo = &draft.repo().clone();
    let subjects = Subjects::new(repo, job.framework.inheritance.as_ref(), job.modules);
    let mut additions =
        Additions { repo, complete, declared: HashMap::new(), texts: IndexMap::new(), edits: Vec::new() };
    for (module, truth) in subjects.matching(job.modules, job.patch.when.as_ref()) {
        let Some(call) = repo.call(&module.id) else { continue };
        let added = job.render(template, &call).and_then(|text| {
            let obstacle = if truth == Truth::Maybe {
                Some("whether it needs these blocks depends on a value that cannot be known")
            } else {
                (call.is_repeated() && text.contains(&format!("module.{}.", call.name())))
                    .then_some("it has count or for_each")
            };
            additions.add(&call, &job.render(file, &call)?, text, obstacle)
        });
        if let Err(reason) = added {
            outcome.fail(repo, module, &reason);
        }
    }

    let Additions { texts, edits, .. } = additions;
    outcome.files = [draft.paths_of(&edits), texts.keys().cloned().collect()].concat();
    draft.edit(edits)?;
    draft.append_all(texts.iter().map(|(path, text)| (&**path, &**text)))?;
    Ok(outcome)
}

pub fn delete(draft: &mut Draft, job: &Job, file: &str) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let subjects = Subjects::new(draft.repo(), job.framework.inheritance.as_ref(), job.modules);
    let concerned =
        subjects.matching(job.modules, job.patch.when.as_ref()).into_iter().filter(|(_, truth)| *truth == Truth::Yes);
    let paths: BTreeSet<String> = concerned.map(|(module, _)| paths::join(&module.id.directory, file)).collect();
    for path in paths {
        // Through a link, it is somebody else's file too.
        if draft.repo().real_path(&path).as_ref() == Some(&path)
            && let Some(file) = draft.load(&path)?
        {
            draft.delete([file.id]);
            outcome.files.push(path);
        }
    }
    Ok(outcome)
}

struct Additions<'r> {
    repo: &'r Repo,
    complete: bool,
    /// By directory, what it declares. What this patch adds has no place yet.
    declared: HashMap<&'r str, HashMap<String, Option<Located<'r, Block>>>>,
    /// By path, the blocks to append.
    texts: IndexMap<String, String>,
    edits: Vec<Edit>,
}

impl<'r> Additions<'r> {
    fn add(
        &mut self,
        call: &ModuleCall<'r>,
        file: &str,
        text: String,
        obstacle: Option<&str>,
    ) -> Result<(), Unreachable> {
        let wanted = Document::parse(Dialect::Hcl, text + "\n")
            .map_err(|(error, _)| format!("the new blocks are not HCL: {}", error.message))?;
        let declared =
            self.declared.entry(&call.directory.path).or_insert_with(|| declarations(self.repo, call.directory));
        let mut end_of_previous = 0;
        for block in &wanted.body.blocks {
            let with_comments = wanted.text[end_of_previous..block.span.end].trim();
            end_of_previous = block.span.end;
            match addresses(&wanted, block).iter().find_map(|address| declared.get(address)) {
                Some(Some(existing)) if self.complete => {
                    let body = &existing.node.body;
                    let entries =
                        block.body.entries.iter().filter(|it| it.name().is_some_and(|name| body.get(name).is_none()));
                    let nested = block
                        .body
                        .blocks
                        .iter()
                        .filter(|it| body.blocks_of(&it.kind).next().is_none() && body.get(&it.kind).is_none());
                    let missing: Vec<String> = entries
                        .map(|it| it.span())
                        .chain(nested.map(|it| it.span.clone()))
                        .map(|it| wanted.portable(&it))
                        .collect();
                    if !missing.is_empty() {
                        check_editable(self.repo, existing.file)?;
                        self.edits.extend(Edit::all(existing.file, existing.file.append(body, &missing)));
                    }
                }
                Some(_) => {}
                None => {
                    if let Some(obstacle) = obstacle {
                        return Err(format!("{obstacle}:\n{}", wanted.text.trim()));
                    }
                    declared.extend(addresses(&wanted, block).into_iter().map(|address| (address, None)));
                    *self.texts.entry(paths::join(&call.directory.path, file)).or_default() +=
                        &format!("{with_comments}\n\n");
                }
            }
        }
        Ok(())
    }
}

fn declarations<'r>(repo: &'r Repo, directory: &'r Directory) -> HashMap<String, Option<Located<'r, Block>>> {
    let blocks = directory.files(repo).flat_map(|file| file.body.blocks.iter().map(move |node| Located { file, node }));
    blocks
        .flat_map(|block| addresses(block.file, block.node).into_iter().map(move |address| (address, Some(block))))
        .collect()
}

/// What a block declares, of which a directory can have only one.
fn addresses(document: &Document, block: &Block) -> Vec<String> {
    match &*block.kind {
        "locals" => block.body.entries.iter().filter_map(|entry| Some(format!("local.{}", entry.name()?))).collect(),
        "moved" => Vec::from_iter(block.body.get("from").map(|from| document.source(&from.span).to_owned())),
        kind => vec![format!("{kind}.{}.{}", block.labels.join("."), block.body.string("alias").unwrap_or_default())],
    }
}
