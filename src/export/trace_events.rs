//! The Trace Event format, which Perfetto opens.

use crate::analysis::components::Tail;
use crate::time::{Span, Time};
use crate::view::AlignedRuns;
use foldhash::HashMap;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Serialize)]
struct Event {
    name: String,
    cat: &'static str,
    ph: char,
    /// Microseconds.
    ts: f64,
    dur: f64,
    pid: usize,
    tid: usize,
    args: HashMap<&'static str, String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct File {
    trace_events: Vec<Event>,
    display_time_unit: &'static str,
}

/// A name, a start, an end, and one argument.
type Slice = (String, Time, Time, (&'static str, String));

pub fn json(aligned: &AlignedRuns) -> String {
    let mut events = Vec::new();
    for run in aligned.shown() {
        let (analysis, log) = (&aligned.analyses[run], aligned.log(run));
        let phases = analysis.run.boots.iter().flat_map(|boot| &boot.phases);
        let phases = phases
            .map(|phase| (phase.name.clone(), phase.start, phase.end, ("inferred", phase.is_inferred().to_string())));
        let components = analysis.components.iter().map(|component| {
            let end = match component.tail {
                Tail::Until { .. } => "inferred",
                Tail::Open => "not in the log",
                Tail::Parallel | Tail::Interrupted => "last sign",
            };
            (
                component.label.clone(),
                component.start(),
                component.end().unwrap_or(component.last_sign()),
                ("end", end.into()),
            )
        });
        let stalls = analysis.run.stalls.iter().map(|stall| {
            (
                format!("stall: {}", stall.cause.label(log)),
                stall.start,
                stall.end,
                ("requests", stall.requests.len().to_string()),
            )
        });
        let outages = analysis.run.outages.iter().map(|outage| {
            (log.names[outage.webhook].into(), outage.start, outage.end, ("policy", outage.policy.label().into()))
        });
        let requests = log.requests.iter().map(|request| {
            let name = format!("{} {}", request.verb().label(), &log.names[request.resource]);
            (name, request.start, request.end(), ("user_agent", log.names[request.agent].into()))
        });
        let groups: [(&str, Vec<Slice>); 5] = [
            ("control plane", phases.collect()),
            ("components", components.collect()),
            ("stalls", stalls.collect()),
            ("webhook outages", outages.collect()),
            ("requests", requests.collect()),
        ];
        // Perfetto drops negative times, and a request may start before the first record.
        let zero = aligned.zero(run) + Span::from_secs(aligned.earliest());
        events.push(metadata("process_name", run + 1, 0, log.title.clone()));
        let mut first_thread = 1;
        for (category, slices) in groups {
            first_thread += lay_out(category, slices, (run + 1, first_thread), zero, &mut events);
        }
    }
    serde_json::to_string(&File { trace_events: events, display_time_unit: "ms" }).unwrap_or_default()
}

fn metadata(name: &str, pid: usize, tid: usize, value: String) -> Event {
    Event {
        name: name.into(),
        cat: "",
        ph: 'M',
        ts: 0.0,
        dur: 0.0,
        pid,
        tid,
        args: [("name", value)].into_iter().collect(),
    }
}

/// Slices of one thread must not overlap, so each goes to one that is free. Returns the number of threads.
fn lay_out(
    category: &'static str,
    mut slices: Vec<Slice>,
    (pid, first_thread): (usize, usize),
    zero: Time,
    events: &mut Vec<Event>,
) -> usize {
    slices.sort_by_key(|slice| slice.1);
    let mut busy_until: BinaryHeap<Reverse<(Time, usize)>> = BinaryHeap::new();
    for (name, start, end, argument) in slices {
        let free =
            busy_until.peek().filter(|earliest| earliest.0.0 <= start).is_some().then(|| busy_until.pop()).flatten();
        let tid = free.map(|Reverse((_, tid))| tid).unwrap_or_else(|| {
            events.push(metadata("thread_name", pid, first_thread + busy_until.len(), category.into()));
            first_thread + busy_until.len()
        });
        busy_until.push(Reverse((end, tid)));
        let micros = |span: Span| span.0 as f64 / 1e3;
        events.push(Event {
            name,
            cat: category,
            ph: 'X',
            ts: micros(start - zero),
            dur: micros(end - start),
            pid,
            tid,
            args: [argument].into_iter().collect(),
        });
    }
    busy_until.len()
}
