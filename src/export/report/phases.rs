//! The section on phases and components.

use crate::analysis::Analysis;
use serde::Serialize;

#[derive(Serialize)]
pub struct Phase<'a> {
    pub name: &'a str,
    pub kind: &'static str,
    pub start_s: f64,
    pub last_event_s: f64,
    pub end_s: Option<f64>,
    pub charged_s: f64,
    pub inferred: bool,
}

/// Control-plane phases and components, in order of start.
pub fn phases(analysis: &Analysis) -> Vec<Phase<'_>> {
    let log = analysis.log();
    let control_plane = analysis.run.boots.iter().flat_map(|boot| &boot.phases).map(|phase| Phase {
        name: &phase.name,
        kind: "control-plane",
        start_s: log.elapsed(phase.start),
        last_event_s: log.elapsed(phase.end),
        end_s: Some(log.elapsed(phase.end)),
        charged_s: phase.length().as_secs(),
        inferred: phase.is_inferred(),
    });
    let components = analysis.components.iter().map(|component| Phase {
        name: &component.label,
        kind: "component",
        start_s: log.elapsed(component.start()),
        last_event_s: log.elapsed(component.last_sign()),
        end_s: component.end().map(|end| log.elapsed(end)),
        charged_s: component.charged.as_secs(),
        inferred: component.end().is_some_and(|end| end > component.last_sign()),
    });
    let mut phases: Vec<Phase> = control_plane.chain(components).collect();
    phases.sort_by(|a, b| a.start_s.total_cmp(&b.start_s));
    phases
}
