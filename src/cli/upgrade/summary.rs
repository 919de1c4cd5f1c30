//! An upgrade in words: from, to, what changed and why, and what to do next.

use std::fmt::Write as _;

use crate::cli::output::{BOLD, DIM, WARNING, fit, paragraph};
use crate::note::{abridged, counted};
use crate::upgrade::{Gate, GateKind, Report};

/// How many of a gate's modules are named. `--json` has them all.
const CONCERNS_SHOWN: usize = 10;

pub fn changes(report: &Report, written: bool) -> String {
    let Report { framework, target, .. } = report;
    let from = report.from.join(", ");
    let Some(to) = &report.to else {
        return match (from.is_empty(), report.gates.is_empty()) {
            (true, _) => format!("{framework} has no pin that can be moved.\n"),
            (_, true) => format!("{framework} is at {from}. Nothing to upgrade.\n"),
            (_, false) => format!("{framework} stays at {from}, short of {target}.\n"),
        };
    };
    let verb = if written { "Upgraded" } else { "Would upgrade" };
    let short = if to == target { String::new() } else { format!(", short of {target}") };
    let mut text = fit(&format!("{BOLD}{verb} {framework} from {from} to {to}{BOLD:#}{short}"), 0) + "\n";
    if report.pins_moved > 0 {
        let _ = writeln!(text, "  Moved {}.", counted(report.pins_moved, "pin"));
    }
    for patch in &report.patches {
        let _ = writeln!(
            text,
            "{}\n  {DIM}{}{DIM:#}",
            paragraph(&patch.why),
            paragraph(&abridged(&patch.files)).replace("\n", "\n  ")
        );
    }
    text
}

pub fn gate(gate: &Gate) -> String {
    let (label, when) = match gate.kind {
        GateKind::Gate => ("gate", "before"),
        GateKind::Stop | GateKind::StopAhead => ("stop", "at"),
        GateKind::Refusal => ("refused", "before"),
    };
    let mut text =
        format!("{WARNING}{label}[{}]{WARNING:#} {when} {}\n{}\n", gate.id, gate.release, paragraph(&gate.text));
    for concern in gate.concerns.iter().take(CONCERNS_SHOWN) {
        let (first, rest) = concern.split_once('\n').unwrap_or((concern, ""));
        let _ = writeln!(text, "  -{}", paragraph(first).replace('\n', "\n  ").replacen("  ", " ", 1));
        text.extend(rest.lines().map(|line| format!("      {line}\n")));
    }
    if let Some(more @ 1..) = gate.concerns.len().checked_sub(CONCERNS_SHOWN) {
        let _ = writeln!(text, "  - and {more} more");
    }
    text
}

/// The gates, all in full if `every_gate`, and the command that continues. Those that were
/// `asked` are on the screen already.
pub fn next_steps(
    reports: &[Report],
    changed: bool,
    every_gate: bool,
    asked: &[String],
    continuation: Option<&str>,
) -> String {
    let mut text = String::new();
    for report in reports {
        let (shown, later) = report.gates.split_at(if every_gate { report.gates.len() } else { report.blocking });
        text.extend(shown.iter().filter(|it| !asked.contains(&it.id)).map(|it| format!("\n{}", gate(it))));
        let scripts = report.open_steps().chain(shown).filter_map(|gate| Some((gate.script.as_ref()?, &gate.id)));
        for (script, id) in scripts.collect::<indexmap::IndexMap<_, _>>() {
            let _ = writeln!(text, "\n{BOLD}The script for {id}{BOLD:#} (also in --json and --report):\n\n{script}");
        }
        if !later.is_empty() {
            let ids: Vec<&str> = later.iter().map(|gate| &*gate.id).collect();
            let _ = writeln!(text, "\nFurther ahead (--dry-run shows them):\n{}", paragraph(&ids.join(", ")));
        }
    }
    if changed {
        let program = reports.iter().find_map(|report| report.program.as_deref()).unwrap_or("terraform");
        let _ = writeln!(text, "\nNext: review the diff, run `{program} init -upgrade`, and plan each environment.");
    }
    match continuation {
        Some(command) => drop(writeln!(text, "\nWhen you are ready to go on, run:\n  {BOLD}{command}{BOLD:#}")),
        None if reports.iter().any(|report| report.blocking > 0) => {
            text.push_str("\nThere is nothing to accept: the upgrade goes no further.\n")
        }
        None => {}
    }
    text
}
