//! The edits that one operation asks for in one module, and what they should achieve.

use super::{Job, Unreachable, check_editable};
use crate::change::Edit;
use crate::config::{Map, Member, Value, Written};
use crate::repo::File;
use crate::syntax::{Splice, literal};
use crate::upgrade::condition::{self, Truth};
use crate::upgrade::entry::{NewValue, Operation};
use crate::upgrade::selector::{Found, Hit, Selector};
use crate::upgrade::subject::Subject;
use crate::upgrade::verify;

#[derive(Default)]
pub struct Proposal {
    pub edits: Vec<Edit>,
    pub effects: Vec<(Selector, Effect)>,
    /// The first edit outside the module's own block, where others may read the value too.
    pub shared: Option<Edit>,
}

/// What a path holds after the edits.
pub enum Effect {
    Gone,
    Written,
    /// What this other path held before.
    Moved(Selector),
    /// It may change or not.
    Free,
}

impl Effect {
    /// Checks that the arguments changed as `effects` say, and nowhere else.
    pub fn check(effects: &[(Selector, Self)], before: &Map, after: &Map) -> Result<(), Unreachable> {
        let is_meant = |changed: &Selector| effects.iter().any(|(path, _)| path.overlaps(changed));
        if let Some(path) = verify::differences(before, after).into_iter().find(|changed| !is_meant(changed)) {
            return Err(format!("the value is shared with {path}, which must not change"));
        }
        let is_achieved = |(path, effect): &&(Selector, Self)| match effect {
            Self::Gone => path.value(after).is_none(),
            Self::Written => path.value(after).is_some(),
            Self::Moved(from) => path.value(after) == from.value(before),
            Self::Free => true,
        };
        match effects.iter().find(|effect| !is_achieved(effect)) {
            Some((path, _)) => {
                Err(format!("an edit would not reach {path}: a merge or a variable's type is in the way"))
            }
            None => Ok(()),
        }
    }
}

pub fn edits(job: &Job, at: &Selector, op: &Operation, subject: &Subject) -> Result<Proposal, Unreachable> {
    let mut proposer = Proposer { job, op, subject, proposal: Proposal::default() };
    let hits = proposer.concerned(at.hits(&subject.written))?;
    match op {
        Operation::Rename { to } => proposer.rename(at, &hits, to)?,
        Operation::Remove => hits.iter().try_for_each(|hit| proposer.remove(hit))?,
        Operation::Spread { to } => hits.iter().try_for_each(|hit| proposer.spread(hit, to))?,
        Operation::Key { by } => hits.iter().try_for_each(|hit| proposer.key(hit, by))?,
        Operation::Replace { from, new } => hits.iter().try_for_each(|hit| proposer.replace(hit, from, new))?,
        Operation::Set(new) => proposer.set(at, &hits, new)?,
        Operation::Preserve(new) => proposer.preserve(at, &hits, new)?,
    }
    Ok(proposer.proposal)
}

pub(super) struct Proposer<'a, 'r> {
    job: &'a Job<'a>,
    op: &'a Operation,
    pub subject: &'a Subject<'r>,
    pub proposal: Proposal,
}

impl<'a, 'r> Proposer<'a, 'r> {
    /// The hits at which the patch's condition holds. All of them are known.
    fn concerned(&self, hits: Vec<Hit<'a, 'r>>) -> Result<Vec<Hit<'a, 'r>>, Unreachable> {
        let needs_value = !matches!(self.op, Operation::Set(_) | Operation::Preserve(_));
        let mut concerned = Vec::new();
        for hit in hits {
            match (&hit.found, self.holds(&hit.path)) {
                (_, Truth::No) => {}
                (Found::Unknown { value, depth }, _) if needs_value && !value.may_hold(&hit.path.0[*depth..]) => {}
                (Found::Unknown { value, .. }, _) => return Err(unknown(value)),
                (Found::Missing { .. } | Found::NotAMap, _) if needs_value => {}
                (Found::Member(_), Truth::Maybe) if matches!(self.op, Operation::Preserve(_)) => {}
                (_, Truth::Maybe) => {
                    return Err(format!("whether this concerns {} depends on a value that cannot be known", hit.path));
                }
                (_, Truth::Yes) => concerned.push(hit),
            }
        }
        Ok(concerned)
    }

    fn holds(&self, path: &Selector) -> Truth {
        self.job.patch.when.as_ref().map_or(Truth::Yes, |when| when.holds(self.subject, path))
    }

    fn rename(&mut self, at: &Selector, hits: &[Hit<'a, 'r>], to: &Selector) -> Result<(), Unreachable> {
        for hit in hits {
            let Found::Member(member) = hit.found else { continue };
            let new = hit.path.beside(to);
            // A new key that any environment already has was ignored so far, and would now count.
            let rivals = if self.base_path(&hit.path)?.is_some() { at.beside(to) } else { new.clone() };
            if let Some(rival) =
                rivals.hits(&self.subject.written).iter().find(|it| matches!(it.found, Found::Member(_)))
            {
                return Err(format!("both {} and {} are set", hit.path, rival.path));
            }
            let Written { file, body, entry } = written(member)?;
            if let [key] = &to.0[..] {
                self.edit(file, vec![file.rename(entry, key)])?;
                self.proposal.effects.push((hit.path.clone(), Effect::Gone));
            } else if file.is_crowded(body) && body.entry(&to.0[0]).is_none() {
                // On one line, a removal and an addition would overlap.
                let value = file.source(&entry.value.span).to_owned();
                let nested =
                    to.0[1..].iter().rfold(value, |inner, key| format!("{{ {} }}", literal::entry(key, &inner)));
                self.edit(file, vec![Splice::replace(entry.span(), literal::entry(&to.0[0], &nested))])?;
                self.proposal.effects.push((hit.path.clone(), Effect::Gone));
            } else {
                self.remove(hit)?;
                self.create(&new, &file.portable(&entry.value.span))?;
            }
            self.proposal.effects.push((new, Effect::Moved(hit.path.clone())));
        }
        Ok(())
    }

    pub fn remove(&mut self, hit: &Hit<'a, 'r>) -> Result<(), Unreachable> {
        let Found::Member(member) = hit.found else { return Ok(()) };
        let Written { file, entry, .. } = written(member)?;
        self.proposal.effects.push((hit.path.clone(), Effect::Gone));
        self.edit(file, file.remove([entry.span()]))
    }

    fn set(&mut self, at: &Selector, hits: &[Hit<'a, 'r>], new: &NewValue) -> Result<(), Unreachable> {
        for hit in hits {
            let base = self.base_path(&hit.path)?;
            if base.as_ref() == Some(&hit.path) {
                let inherits =
                    |other: &&Hit| !matches!(other.found, Found::Member(_)) && self.holds(&other.path) != Truth::Yes;
                if let Some(other) = at.hits(&self.subject.written).iter().find(inherits) {
                    return Err(format!("{} would inherit the new value, and must not", other.path));
                }
            }
            let follows_base = base.is_some_and(|base| base != hit.path && hits.iter().any(|it| it.path == base));
            match hit.found {
                Found::Member(Member { value, .. })
                    if self.is_already(value, new)? || follows_base && value.is_null() => {}
                Found::Member(Member { value, .. }) => self.overwrite(&hit.path, value, new)?,
                // At depth 2, the environment does not set the key at all.
                Found::Missing { depth: 2, .. } if follows_base => {}
                _ => self.create(&hit.path, &self.job.expression(new, &self.subject.call)?)?,
            }
        }
        Ok(())
    }

    fn replace(&mut self, hit: &Hit<'a, 'r>, from: &serde_json::Value, new: &NewValue) -> Result<(), Unreachable> {
        match hit.found {
            Found::Member(Member { value, .. }) if !value.is_known() || condition::equals(value, from) => {
                self.overwrite(&hit.path, value, new)
            }
            _ => Ok(()),
        }
    }

    fn overwrite(&mut self, path: &Selector, value: &Value, new: &NewValue) -> Result<(), Unreachable> {
        if !value.is_known() {
            return Err(unknown(value));
        }
        let expression = self.job.expression(new, &self.subject.call)?;
        self.proposal.effects.push((path.clone(), Effect::Written));
        self.edit(value.site.file, vec![value.site.file.replace(value.site.node, &expression)])
    }

    fn preserve(&mut self, at: &Selector, hits: &[Hit<'a, 'r>], new: &NewValue) -> Result<(), Unreachable> {
        for hit in hits.iter().filter(|hit| !matches!(hit.found, Found::Member(_))) {
            let path = match (self.base_path(&hit.path)?, &hit.found) {
                // The environment does not set the key at all, so it gets what the base has.
                (Some(base), Found::Missing { depth: 2, .. }) => base,
                _ => hit.path.clone(),
            };
            let is_done = self.proposal.effects.iter().any(|(done, _)| *done == path);
            if !is_done && path.value(&self.subject.written).is_none() {
                self.create(&path, &self.job.expression(new, &self.subject.call)?)?;
            }
        }
        // The old default was in effect wherever no value is, so no harm is done if a shared map spreads it.
        let unset = at.hits(&self.subject.written).into_iter().filter(|hit| matches!(hit.found, Found::Missing { .. }));
        self.proposal.effects.extend(unset.map(|hit| (hit.path, Effect::Free)));
        Ok(())
    }

    /// Writes `expression` at `path`, with the objects that are missing on the way.
    fn create(&mut self, path: &Selector, expression: &str) -> Result<(), Unreachable> {
        let hits = path.hits(&self.subject.written);
        let (body, depth) = match hits.first().map(|hit| &hit.found) {
            Some(Found::Missing { parent: Map { body: Some(body), .. }, depth }) => (*body, *depth),
            Some(Found::Unknown { value, .. }) => return Err(unknown(value)),
            _ => return Err(format!("there is no object to write {path} into")),
        };
        let nested = path.0[depth + 1..]
            .iter()
            .rfold(expression.to_owned(), |inner, key| literal::braces([literal::entry(key, &inner)]));
        self.proposal.effects.push((path.clone(), Effect::Written));
        self.edit(body.file, body.file.append(body.node, &[literal::entry(&path.0[depth], &nested)]))
    }

    /// The same path in the base environment, if `path` leads into an environment.
    fn base_path(&self, path: &Selector) -> Result<Option<Selector>, Unreachable> {
        let Some(inheritance) = self.subject.inheritance.filter(|it| path.0.len() > 2 && path.0[0] == it.map) else {
            return Ok(None);
        };
        let mut base = path.clone();
        base.0[1] = inheritance.base_in(&self.subject.written).map_err(unknown)?.into_owned();
        match Selector(base.0[..2].to_vec()).value(&self.subject.written) {
            Some(_) => Ok(Some(base)),
            None => Err(format!("it has no base environment {}", base.0[1])),
        }
    }

    fn is_already(&self, value: &Value, new: &NewValue) -> Result<bool, Unreachable> {
        Ok(match new {
            NewValue::Literal(expected) => condition::equals(value, expected),
            NewValue::Expression(_) => {
                value.source().split_whitespace().eq(self.job.expression(new, &self.subject.call)?.split_whitespace())
            }
        })
    }

    pub fn edit(&mut self, file: &File, splices: Vec<Splice>) -> Result<(), Unreachable> {
        let call = &self.subject.call;
        check_editable(call.repo, file)?;
        for edit in Edit::all(file, splices) {
            if file.id != call.file.id || !call.block.span.contains(&edit.splice.span.start) {
                self.proposal.shared.get_or_insert_with(|| edit.clone());
            }
            self.proposal.edits.push(edit);
        }
        Ok(())
    }
}

pub(super) fn written<'r>(member: &Member<'r>) -> Result<Written<'r>, Unreachable> {
    member.written.filter(|it| it.entry.name().is_some()).ok_or_else(|| format!("the key {} is computed", member.key))
}

pub(super) fn unknown(value: &Value) -> Unreachable {
    format!("the value at {} cannot be known from the files", value.position())
}
