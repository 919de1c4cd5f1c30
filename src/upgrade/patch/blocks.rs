//! Patches the top-level blocks beside a module, such as its providers.

use super::{Job, Outcome, Unreachable, check_editable, in_words};
use crate::change::{Draft, Edit};
use crate::error::Result;
use crate::repo::Located;
use crate::syntax::ast::Block;
use crate::syntax::{Splice, literal};
use crate::upgrade::condition::Truth;
use crate::upgrade::entry::Operation;
use crate::upgrade::selector::Selector;
use crate::upgrade::subject::{Subject, Subjects};

pub fn apply(draft: &mut Draft, job: &Job, address: &str, at: &[Selector], op: &Operation) -> Result<Outcome> {
    let names: Vec<String> = at.iter().map(Selector::to_string).collect();
    let (block, listed) = (in_words(address), names.join(", "));
    let mut outcome = Outcome::instructing(match op {
        Operation::Set(new) | Operation::Preserve(new) => format!("In {block}, set {listed} to {new}."),
        _ if names.is_empty() => format!("Remove {block} if it is empty."),
        _ => format!("Remove {listed} from {block}."),
    });
    let subjects = Subjects::new(draft.repo(), None, job.modules);
    let mut edits = Vec::new();
    for module in job.modules {
        let Some(subject) = subjects.get(module, 0) else { continue };
        let patched = job.render(address, &subject.call).and_then(|address| {
            subject.blocks(&address).into_iter().try_for_each(|block| {
                edits.extend(Edit::all(block.file, splices(job, &subject, block, &names, op)?));
                Ok(())
            })
        });
        if let Err(reason) = patched {
            outcome.fail(draft.repo(), module, &reason);
        }
    }
    outcome.files = draft.paths_of(&edits);
    draft.edit(edits)?;
    Ok(outcome)
}

fn splices<'r>(
    job: &Job,
    subject: &Subject<'r>,
    block: Located<'r, Block>,
    names: &[String],
    op: &Operation,
) -> Result<Vec<Splice>, Unreachable> {
    let truth =
        job.patch.when.as_ref().map_or(Truth::Yes, |when| when.holds(&subject.of_block(block), &Selector::default()));
    let (file, body) = (block.file, &block.node.body);
    let splices = match op {
        _ if truth == Truth::No => Vec::new(),
        Operation::Set(new) | Operation::Preserve(new) => {
            let expression = job.expression(new, &subject.call)?;
            let missing: Vec<String> =
                names.iter().filter(|it| body.get(it).is_none()).map(|it| literal::entry(it, &expression)).collect();
            let present = names.iter().filter_map(|name| body.get(name)).filter(|_| matches!(op, Operation::Set(_)));
            let replaced =
                present.filter(|old| file.source(&old.span) != expression).map(|old| file.replace(old, &expression));
            replaced.chain(if missing.is_empty() { Vec::new() } else { file.append(body, &missing) }).collect()
        }
        _ if names.is_empty() => file.remove(body.is_empty().then(|| block.node.span.clone())),
        _ => {
            let entries = names.iter().filter_map(|name| body.entry(name)).map(|entry| entry.span());
            file.remove(
                entries.chain(names.iter().flat_map(|name| body.blocks_of(name)).map(|nested| nested.span.clone())),
            )
        }
    };
    if !splices.is_empty() {
        check_editable(subject.call.repo, file)?;
        if truth == Truth::Maybe {
            return Err(format!(
                "whether this concerns {} depends on a value that cannot be known",
                file.position(&block.node.span)
            ));
        }
    }
    Ok(splices)
}
