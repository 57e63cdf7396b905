//! The table of pods.

use super::{Action, Cell, Column, Query, Row, Table, Width, built, number, text};
use crate::model::Level;
use crate::view::{Selection, moment};
use crate::words::count;

pub fn list(query: &Query) -> Table {
    const COLUMNS: &[Column] = &[
        Column("Pod", Width::Wide),
        Column("Component", Width::Medium),
        Column("Node", Width::Medium),
        Column("Start", Width::Number),
        Column("Duration", Width::Number),
        Column("Restarts", Width::Number),
        Column("Problem, or longest stage", Width::Wide),
    ];
    let (analysis, (from, to)) = (&query.aligned.analyses[query.run], query.aligned.times(query.run, query.window));
    let (log, pods) = (analysis.log(), analysis.run.cluster.pods.iter().zip(analysis.components_of_pods()));
    let shown = pods.filter(|(pod, _)| {
        pod.start <= to && pod.end >= from && query.filtered.any(query.run, pod.records.iter().copied())
    });
    let rows: Vec<_> = shown
        .map(|(pod, component)| {
            let longest =
                pod.longest_stage().map(|stage| format!("{} {} {}", stage.kind.label(), stage.length(), stage.detail));
            let cells = vec![
                text(format!("{}/{}", &log.names[pod.namespace], &log.names[pod.name])),
                text(component.unwrap_or_default()),
                text(&log.names[pod.node]),
                Cell(moment(log, pod.start, query.clock), Some(pod.start.0)),
                Cell(pod.figure().to_string(), Some(pod.length().0)),
                number(pod.restarts as usize),
                text(pod.problem.as_ref().map(ToString::to_string).or(longest).unwrap_or_default()),
            ];
            let action = Some(Action::Select(Selection { run: query.run, target: pod.target(log) }));
            (cells, Row { action, level: pod.problem.is_some().then_some(Level::Error), ..Row::default() })
        })
        .collect();
    let footnote = match analysis.run.cluster.pods.is_empty() {
        true => "The files show no pod. Add kubectl get pods,nodes,events -A -o json, or a kubelet's log.".into(),
        false => count(rows.len(), "pod") + " in view",
    };
    built(COLUMNS, rows, query.sort, footnote)
}
