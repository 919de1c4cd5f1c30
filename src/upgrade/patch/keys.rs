//! Patches a module's keys: proposes edits for each module, then keeps those that prove to do just
//! what the patch says.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::propose::{self, Effect, Proposal};
use super::{Job, Outcome};
use crate::change::{Draft, Edit};
use crate::config::Inheritance;
use crate::parallel;
use crate::syntax::ast::Block;
use crate::upgrade::entry::Operation;
use crate::upgrade::selector::Selector;
use crate::upgrade::subject::Subjects;
use crate::upgrade::{ModulePin, verify};

/// The edits for one module in one scope.
struct Candidate<'m> {
    module: &'m ModulePin,
    scope_index: usize,
    proposal: Proposal,
}

/// Makes `op` at `at` in each module of `job`.
pub fn apply(draft: &mut Draft, job: &Job, at: &Selector, op: &Operation) -> Outcome {
    let (inheritance, modules) = (job.framework.inheritance.as_ref(), job.modules);
    let mut outcome = Outcome::instructing(match op {
        Operation::Rename { to } => format!("Rename {at} to {to}."),
        Operation::Remove => format!("Remove {at}."),
        Operation::Spread { to } => format!("Copy each key of {at} into every {to} that lacks it, then remove {at}."),
        Operation::Key { .. } => format!("If {at} is a list, make it a map."),
        Operation::Replace { from, new } => format!("If {at} is {from}, make it {new}."),
        Operation::Set(new) => format!("Set {at} to {new}."),
        Operation::Preserve(new) => format!("Where {at} is not set, set it to {new}."),
    });
    let subjects = Subjects::new(draft.repo(), inheritance, modules);
    let proposals = parallel::map(modules, |module| {
        let proposals = subjects.of(module).into_iter().map(|it| (it.scope_index, propose::edits(job, at, op, &it)));
        proposals.collect::<Vec<_>>()
    });

    // Modules that ask for the same edit in a shared value stand or fall together.
    let mut groups: IndexMap<Edit, Vec<Candidate>> = IndexMap::new();
    for (module, proposals) in modules.iter().zip(proposals) {
        for (scope_index, proposal) in proposals {
            match proposal {
                Err(reason) => outcome.fail(draft.repo(), module, &reason),
                Ok(proposal) => {
                    if let Some(edit) = proposal.shared.as_ref().or(proposal.edits.first()).cloned() {
                        groups.entry(edit).or_default().push(Candidate { module, scope_index, proposal });
                    }
                }
            }
        }
    }
    let groups: Vec<Vec<Candidate>> = groups.into_values().collect();
    let mut trial = Trial { start: draft, inheritance, kept: Vec::new(), result: None, rejected: Vec::new() };
    trial.settle(&groups);

    let Trial { kept, result, rejected, .. } = trial;
    for (module, reason) in rejected {
        outcome.fail(draft.repo(), module, &reason);
    }
    outcome.patched = kept.iter().map(|candidate| candidate.module.id.clone()).collect();
    outcome.files = draft.paths_of(kept.iter().flat_map(|candidate| &candidate.proposal.edits));
    outcome.declared.push(at.clone());
    match op {
        Operation::Rename { to } => outcome.declared.push(at.beside(to)),
        Operation::Spread { to } => outcome.declared.push(to.clone()),
        _ => {}
    }
    if let Some(result) = result {
        *draft = result;
    }
    outcome
}

struct Trial<'a, 'm> {
    start: &'a Draft,
    inheritance: Option<&'a Inheritance>,
    kept: Vec<&'a Candidate<'m>>,
    /// The draft with the edits of `kept`.
    result: Option<Draft>,
    rejected: Vec<(&'m ModulePin, String)>,
}

impl<'a, 'm> Trial<'a, 'm> {
    /// Tries all `groups` at once, which nearly always works, and halves them to find those that do not.
    fn settle(&mut self, groups: &'a [Vec<Candidate<'m>>]) {
        if groups.is_empty() {
            return;
        }
        let candidates: Vec<&Candidate> = self.kept.iter().copied().chain(groups.iter().flatten()).collect();
        match (self.attempt(&candidates), groups) {
            (Ok(draft), _) => (self.kept, self.result) = (candidates, Some(draft)),
            (Err(reason), [group]) => self.rejected.extend(group.iter().map(|it| (it.module, reason.clone()))),
            (Err(_), _) => {
                let (first, second) = groups.split_at(groups.len() / 2);
                self.settle(first);
                self.settle(second);
            }
        }
    }

    /// The draft with the edits of `candidates`, or the reason why they are not right.
    fn attempt(&self, candidates: &[&Candidate]) -> Result<Draft, String> {
        let mut draft = self.start.clone();
        draft
            .edit(candidates.iter().flat_map(|it| it.proposal.edits.iter().cloned()))
            .map_err(|error| error.message)?;

        let modules: Vec<&ModulePin> = candidates.iter().map(|candidate| candidate.module).collect();
        let mut by_module: HashMap<_, Vec<&Candidate>> = HashMap::new();
        candidates.iter().for_each(|candidate| by_module.entry(&candidate.module.id).or_default().push(candidate));
        let [before, after] =
            [self.start.repo(), draft.repo()].map(|repo| Subjects::new(repo, self.inheritance, &modules));
        parallel::try_map(&modules, |module| {
            // In a scope without a candidate of its own, the module must not change at all.
            before.of(module).iter().try_for_each(|old| {
                let own = by_module[&module.id].iter().find(|candidate| candidate.scope_index == old.scope_index);
                let effects = own.map_or(&[][..], |candidate| &candidate.proposal.effects);
                let new = after.get(module, old.scope_index).ok_or("the module would be lost")?;
                Effect::check(effects, &old.written, &new.written)
            })
        })?;

        if candidates.iter().any(|candidate| candidate.proposal.shared.is_some()) {
            let meant: HashSet<(&str, &str)> = modules.iter().map(|it| (&*it.id.directory, &*it.id.name)).collect();
            let is_meant =
                |directory: &str, block: &Block| block.kind == "module" && meant.contains(&(directory, block.label()));
            if let Some(bystander) = verify::changed_bystander(before.repo, after.repo, is_meant) {
                return Err(format!("the value is shared with {bystander}, which must not change"));
            }
        }
        Ok(draft)
    }
}
