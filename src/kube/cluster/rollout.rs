//! Applies services in their order, and waits for them to be ready.

use std::collections::HashMap;
use std::time::Duration;

use serde::Serialize;

use super::kinds::Kinds;
use super::readiness::{self, Readiness};
use super::{Cluster, Progress, needs, poll};
use crate::error::{Error, Result};
use crate::kube::render::Service;
use crate::note::{abridged, counted};
use crate::vendor::object::{Id, Object, Phase};

/// A service in a list where it comes after all that it follows.
pub struct Step<'a> {
    pub service: &'a Service,
    /// The positions of the services that must be ready first.
    pub after: Vec<usize>,
}

/// The services whose workloads are waited for. CRDs always are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Waiting {
    All,
    Dependencies,
    None,
}

#[derive(Serialize)]
pub struct Outcome {
    pub name: String,
    pub module: String,
    pub objects: usize,
    #[serde(skip)]
    pub status: Status,
    /// Why it failed or was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What was neither ready nor waited for.
    pub not_awaited: Vec<Id>,
    #[serde(skip)]
    is_ready: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Applied,
    Failed,
    Skipped,
}

pub struct Rollout<'a> {
    pub cluster: &'a Cluster,
    pub waiting: Waiting,
    /// Without them, no pod runs and nothing finishes a deletion.
    pub has_controllers: bool,
    /// For each wait.
    pub timeout: Duration,
    pub progress: Progress<'a>,
}

impl Outcome {
    fn end(&mut self, status: Status, reason: String) {
        (self.status, self.reason) = (status, Some(reason));
    }
}

impl Rollout<'_> {
    /// A failure costs only that service and those that follow it. A service is waited for as late
    /// as can be, so that independent ones roll out side by side.
    pub fn apply(&self, steps: &[Step]) -> Result<Vec<Outcome>> {
        let mut kinds = self.cluster.kinds()?;
        let mut outcomes: Vec<Outcome> = Vec::new();
        for (position, Step { service, after }) in steps.iter().enumerate() {
            let mut outcome = Outcome {
                name: service.name.clone(),
                module: service.module.clone(),
                objects: service.objects.len(),
                status: Status::Applied,
                reason: None,
                not_awaited: Vec::new(),
                is_ready: false,
            };
            let blocker = after.iter().find(|&&earlier| {
                if self.waiting != Waiting::None {
                    self.settle(&kinds, steps[earlier].service, &mut outcomes[earlier], true);
                }
                outcomes[earlier].status != Status::Applied
            });
            if let Some(&blocker) = blocker {
                outcome.end(Status::Skipped, format!("it comes after {}, which is not ready", outcomes[blocker].name));
            } else if let Err(error) = self.apply_service(&mut kinds, service, &steps[position + 1..]) {
                outcome.end(Status::Failed, error.message);
            }
            outcomes.push(outcome);
        }
        for (step, outcome) in steps.iter().zip(&mut outcomes) {
            self.settle(&kinds, step.service, outcome, self.waiting == Waiting::All);
        }
        Ok(outcomes)
    }

    fn apply_service(&self, kinds: &mut Kinds, service: &Service, later: &[Step]) -> Result<()> {
        (self.progress)(&format!("Applying {}: {}", service.name, counted(service.objects.len(), "object")));
        let in_phase = |phase| service.objects.iter().filter(move |object| object.id().phase() == phase);
        // Terraform's provider waits for a Namespace or CRD of another service, so a repository
        // that works there need not state that order.
        let ids: Vec<Id> = service.objects.iter().map(Object::id).collect();
        let borrowed = later.iter().flat_map(|step| step.service.objects.iter());
        let borrowed = borrowed.filter(|definition| ids.iter().any(|id| needs(id, definition)));
        // The first phase also has custom kinds with a name like `NamespacePolicy`.
        let (definitions, lookalikes): (Vec<&Object>, Vec<&Object>) = in_phase(Phase::Definitions)
            .chain(borrowed)
            .partition(|object| matches!(object.kind(), "Namespace" | "CustomResourceDefinition"));

        self.send(kinds, definitions.iter().copied())?;
        let crds: Vec<Id> = definitions.iter().map(|it| it.id()).filter(|id| id.kind != "Namespace").collect();
        if !crds.is_empty() {
            self.wait(kinds, &service.name, crds)?;
            // Discovery lags a little behind `Established`.
            let defined =
                || ids.iter().filter(|id| definitions.iter().any(|it| it.kind() != "Namespace" && needs(id, it)));
            poll(self.timeout, || {
                *kinds = self.cluster.kinds()?;
                Ok(defined().all(|id| kinds.serves(id)).then_some(()))
            })?;
        }
        self.send(kinds, lookalikes.into_iter().chain(in_phase(Phase::Resources)))?;
        self.send(kinds, in_phase(Phase::Webhooks))
    }

    /// Tries again while the obstacle is a webhook, whose pods may be starting.
    fn send<'o>(&self, kinds: &Kinds, objects: impl Iterator<Item = &'o Object>) -> Result<()> {
        let objects: Vec<Object> = objects.map(|object| kinds.prepare(object)).collect();
        if objects.is_empty() {
            return Ok(());
        }
        let mut obstacle = None;
        let sent = poll(self.timeout, || match self.cluster.run(self.cluster.server_side(&objects)) {
            Err(error) if error.message.contains("failed calling webhook") => {
                if obstacle.replace(error).is_none() {
                    (self.progress)("Waiting for a webhook to answer");
                }
                Ok(None)
            }
            result => result.map(Some),
        })?;
        obstacle.filter(|_| sent.is_none()).map_or(Ok(()), Err)
    }

    /// Finds out whether an applied service is ready, by waiting or with one look.
    fn settle(&self, kinds: &Kinds, service: &Service, outcome: &mut Outcome, waits: bool) {
        if outcome.status != Status::Applied || outcome.is_ready {
            return;
        }
        let crds_aside = service.objects.iter().filter(|object| object.kind() != "CustomResourceDefinition");
        let ids: Vec<Id> = crds_aside.map(|object| kinds.locate(&object.id())).collect();
        let pending =
            if waits { self.wait(kinds, &service.name, ids).map(|()| vec![]) } else { self.pending(kinds, &ids) };
        match pending {
            Ok(pending) => {
                outcome.is_ready = pending.is_empty();
                outcome.not_awaited = pending.into_iter().map(|(id, _)| id).collect();
            }
            Err(error) => outcome.end(Status::Failed, error.message),
        }
    }

    fn wait(&self, kinds: &Kinds, service: &str, mut ids: Vec<Id>) -> Result<()> {
        let mut state = String::new();
        let ready = poll(self.timeout, || {
            let pending = self.pending(kinds, &ids)?;
            let now = abridged(&pending.iter().map(|(id, why)| format!("{id} {why}")).collect::<Vec<_>>());
            ids = pending.into_iter().map(|(id, _)| id).collect();
            if !ids.is_empty() && now != state {
                (self.progress)(&format!("Waiting for {service}: {now}"));
                if state.is_empty() && !self.has_controllers && ids.iter().any(|id| id.phase() == Phase::Resources) {
                    (self.progress)("No pod runs on this engine: set the status yourself, or run with --no-wait");
                }
            }
            state = now;
            Ok(ids.is_empty().then_some(()))
        })?;
        ready.ok_or_else(|| {
            Error::new(format!("not ready within the --timeout of {} s: {state}", self.timeout.as_secs()))
        })
    }

    /// Those of `ids` that are not ready, and why. One that never will be is an error.
    fn pending(&self, kinds: &Kinds, ids: &[Id]) -> Result<Vec<(Id, String)>> {
        let live = self.cluster.find(kinds, ids)?;
        let mut states: HashMap<Id, Readiness> = live.iter().map(|it| (it.id(), readiness::of(it))).collect();
        let scrub = |why: String| self.cluster.secrets.scrub(&why);
        let pending = ids.iter().filter_map(|id| match states.remove(&kinds.locate(id)) {
            // A Job can be set to delete itself when it ends.
            Some(Readiness::Ready) | None => None,
            Some(Readiness::Pending(why)) => Some(Ok((id.clone(), scrub(why)))),
            Some(Readiness::Failed(why)) => Some(Err(Error::new(format!("{id} {}", scrub(why))))),
        });
        pending.collect()
    }
}
