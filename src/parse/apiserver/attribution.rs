//! Where a trace's time went. Steps overlap and leave gaps, so they are placed in time and never added up.

use super::trace::{self, Item, Trace};
use crate::read::scan;
use crate::time::Span;
use std::borrow::Cow;
use strum::EnumCount;

/// In order of precedence where two overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumCount)]
pub enum Part {
    Webhook,
    Encryption,
    WatchCache,
    Writing,
    Etcd,
    Unexplained,
}

impl Part {
    const EXPLAINED: [Part; 5] = [Part::Webhook, Part::Encryption, Part::WatchCache, Part::Writing, Part::Etcd];

    pub fn label(self) -> &'static str {
        match self {
            Part::Webhook => "webhooks",
            Part::Encryption => "encryption",
            Part::WatchCache => "watch cache",
            Part::Writing => "serialising and writing",
            Part::Etcd => "etcd",
            Part::Unexplained => "unexplained",
        }
    }
}

/// Steps by how their message starts. Any other step, such as `Object stored in database`, mixes several causes.
const STEPS: &[(&str, Part)] = &[
    ("Txn call ", Part::Etcd),
    ("Transaction committed", Part::Etcd),
    ("initial value restored", Part::Etcd),
    ("Retry value restored", Part::Etcd),
    ("TransformToStorage ", Part::Encryption),
    ("TransformFromStorage ", Part::Encryption),
    ("watchCache fresh enough", Part::WatchCache),
    ("watchCache locked acquired", Part::WatchCache),
    ("Writing http response done", Part::Writing),
    ("Transformed response object", Part::Writing),
    ("Write call ", Part::Writing),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub start: Span,
    pub end: Span,
    pub part: Part,
}

pub fn is_webhook_span(name: &str) -> bool {
    matches!(name, "Call mutating webhook" | "Call validating webhook" | "Call conversion webhook")
}

/// A read from etcd. Unlike the spans of writes, it holds no admission.
pub fn is_etcd_read_span(name: &str) -> bool {
    (name.starts_with("List") || name.starts_with("Get")) && scan::has(name, " etcd3")
}

pub fn part_of(name: &str, is_span: bool) -> Part {
    match is_span {
        true if is_webhook_span(name) => Part::Webhook,
        true if name.starts_with("Transform") || scan::has(name, "envelopeTransformer") => Part::Encryption,
        true if is_etcd_read_span(name) => Part::Etcd,
        true if name == "SerializeObject" => Part::Writing,
        true => Part::Unexplained,
        false => STEPS.iter().find(|(start, _)| name.starts_with(start)).map_or(Part::Unexplained, |step| step.1),
    }
}

/// When the span at `index` had ended at the latest: at its own closing step, or when a later step began.
fn span_end(items: &[Item], index: usize) -> Span {
    let span = &items[index];
    // Bounded, so that a trace with very many spans stays linear.
    let later = &items[index + 1..items.len().min(index + 64)];
    let inner = later.iter().take_while(|item| item.depth > span.depth);
    let is_encryption = part_of(span.name, true) == Part::Encryption;
    let closing = inner.filter(|item| is_encryption || item.name.starts_with("Request completed"));
    let completed = closing.map(|item| item.end).max();
    let mut steps = later.iter().filter(|item| item.depth <= span.depth && !item.is_span);
    let next_step = steps.find(|item| item.start > span.start + Span::millis(3)).map(|item| item.start);
    completed.or(next_step).map_or(span.end, |end| end.clamp(span.start, span.end))
}

/// The stretches that a trace explains, which may overlap, and the webhook that took longest.
pub fn explained<'a>(trace: &Trace<'a>) -> (Vec<Stretch>, Cow<'a, str>) {
    let mut stretches = Vec::new();
    let mut slowest = (Span::ZERO, "");
    let mut add = |start: Span, end: Span, part, fields: &'a str| {
        if part == Part::Webhook && end - start > slowest.0 {
            slowest = (end - start, fields);
        }
        if part != Part::Unexplained {
            stretches.push(Stretch { start, end, part });
        }
    };
    add(Span::ZERO, trace.total, part_of(trace.name, true), trace.fields);
    for (index, item) in trace.items.iter().enumerate() {
        let part = part_of(item.name, item.is_span);
        let end = if item.is_span && part != Part::Unexplained { span_end(&trace.items, index) } else { item.end };
        add(item.start, end, part, item.fields);
    }
    (stretches, webhook_name(slowest.1))
}

/// A conversion webhook has no name but that of its CRD.
fn webhook_name(fields: &str) -> Cow<'_, str> {
    match trace::field(fields, "custom-resource-definition") {
        Some(definition) => format!("{definition} (conversion)").into(),
        None => trace::field(fields, "webhook").unwrap_or_default().into(),
    }
}

/// Gives each moment from 0 to `total` to exactly one part.
pub fn partition(stretches: &[Stretch], total: Span, emit: &mut dyn FnMut(Stretch)) {
    let within = |time: Span| time.clamp(Span::ZERO, total);
    let mut edges = Vec::with_capacity(stretches.len() * 2 + 1);
    for stretch in stretches.iter().filter(|stretch| stretch.end > stretch.start) {
        edges.extend([(within(stretch.start), stretch.part, 1), (within(stretch.end), stretch.part, -1)]);
    }
    edges.sort_by_key(|edge| edge.0);
    edges.push((total, Part::Unexplained, 0));
    let (mut open, mut start) = ([0; Part::COUNT], Span::ZERO);
    for (end, edge_part, change) in edges {
        let mut parts = Part::EXPLAINED.into_iter();
        if end > start {
            emit(Stretch {
                start,
                end,
                part: parts.find(|part| open[*part as usize] > 0).unwrap_or(Part::Unexplained),
            });
        }
        open[edge_part as usize] += change;
        start = end;
    }
}

/// The time of each explained [`Part`], indexed by it.
pub fn totals(stretches: &[Stretch], total: Span) -> [Span; Part::COUNT] {
    let mut totals = [Span::ZERO; Part::COUNT];
    // Most traces have one stretch, which needs no partition.
    if let [only] = stretches {
        totals[only.part as usize] = (only.end.min(total) - only.start.max(Span::ZERO)).max(Span::ZERO);
        return totals;
    }
    partition(stretches, total, &mut |stretch| totals[stretch.part as usize] += stretch.end - stretch.start);
    totals
}
