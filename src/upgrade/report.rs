//! What an upgrade did, and what is left to a person.

use serde::Serialize;

use crate::note::Note;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub framework: String,
    /// Every version that was pinned, oldest first.
    pub from: Vec<String>,
    /// Where the upgrade ended, if it moved at all.
    pub to: Option<String>,
    pub target: String,
    /// What to run in place of `terraform` from there on.
    #[serde(skip)]
    pub program: Option<String>,
    /// The releases whose patches were applied.
    pub releases: Vec<String>,
    pub pins_moved: usize,
    pub patches: Vec<Applied>,
    #[serde(skip)]
    pub notes: Vec<Note>,
    /// The gates that were passed.
    pub accepted: Vec<Gate>,
    /// The gates that are still ahead, in order.
    #[serde(skip)]
    pub gates: Vec<Gate>,
    /// How many of [`Self::gates`] must be accepted to go any further.
    #[serde(skip)]
    pub blocking: usize,
}

/// A patch that made edits.
#[derive(Clone, Debug, Serialize)]
pub struct Applied {
    pub id: String,
    pub release: String,
    pub why: String,
    pub files: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Gate {
    pub id: String,
    pub release: String,
    pub text: String,
    pub kind: GateKind,
    /// The modules or places that it concerns.
    pub concerns: Vec<String>,
    /// A shell script that does what the text asks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub script: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum GateKind {
    Gate,
    /// A stop at the release where this run starts.
    Stop,
    /// A stop at a release that this run only reaches. A later run can accept it.
    StopAhead,
    /// Nothing to accept: no edit can be right.
    Refusal,
}

impl Gate {
    pub fn can_be_accepted(&self) -> bool {
        matches!(self.kind, GateKind::Gate | GateKind::Stop)
    }
}

impl Report {
    /// The accepted gates whose steps are still to be done. Accepting a stop says that its steps are done.
    pub fn open_steps(&self) -> impl Iterator<Item = &Gate> {
        self.accepted.iter().filter(|gate| gate.kind != GateKind::Stop)
    }

    /// Adds `applied` if it made edits, joined to an earlier one with its id.
    pub(super) fn add_patch(&mut self, mut applied: Applied) {
        if applied.files.is_empty() {
            return;
        }
        if let Some(known) = self.patches.iter().position(|known| known.id == applied.id) {
            applied.files.extend(self.patches.remove(known).files);
        }
        applied.files.sort();
        applied.files.dedup();
        self.patches.push(applied);
    }
}

/// Adds `gate`, joined to an earlier one with its id: one id covers every module.
pub(super) fn raise(gates: &mut Vec<Gate>, gate: Gate) {
    let Some(known) = gates.iter_mut().find(|known| known.id == gate.id) else { return gates.push(gate) };
    if !known.text.contains(&gate.text) {
        known.text = format!("{}\n{}", known.text, gate.text);
    }
    known.script = known.script.take().or(gate.script);
    if gate.kind == GateKind::Refusal {
        known.kind = gate.kind;
    }
    let joined: indexmap::IndexSet<String> = known.concerns.drain(..).chain(gate.concerns).collect();
    known.concerns.extend(joined);
}
