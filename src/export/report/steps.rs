//! The section on the installer's steps.

use crate::analysis::Run;
use crate::analysis::steps::{self, Certainty};
use crate::model::StepOutcome;
use serde::Serialize;

#[derive(Serialize)]
pub struct Step<'a> {
    name: &'a str,
    parent: Option<&'a str>,
    start_s: Option<f64>,
    end_s: Option<f64>,
    inferred: bool,
    outcome: Option<StepOutcome>,
    reason: Option<&'a str>,
    retries: usize,
}

/// Each step is followed by those within it.
pub fn steps(run: &Run) -> Vec<Step<'_>> {
    let steps = steps::all(&run.steps).into_iter().map(|(step, parent)| Step {
        name: &step.name,
        parent: parent.map(|parent| parent.name.as_str()),
        start_s: step.timing.map(|timing| run.log.elapsed(timing.start)),
        end_s: step.timing.filter(|_| !step.is_unfinished).map(|timing| run.log.elapsed(timing.end)),
        inferred: step.timing.is_some_and(|timing| timing.certainty != Certainty::Measured),
        outcome: step.outcome,
        reason: step.reason.as_deref().or(step.retry_reason.as_deref()).filter(|_| step.has_failed()),
        retries: step.retries,
    });
    steps.collect()
}
