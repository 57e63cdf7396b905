//! Reads a stored JSON report or digest, of this release or an earlier one, as a night of a history.

mod fields;
mod mishaps;

use crate::analysis::digest::{Outage, Stall};
use crate::analysis::history::{Ending, Measure, Night, Part, PartKind};
use crate::analysis::{Kind, Target};
use crate::time::{Span, Time};
use crate::{limits, words};
use fields::{Header, Phase, Report, Seconds, Step};
use itertools::Itertools;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

/// The version of the report that this release writes.
pub const FORMAT: u32 = 1;
/// How much of a file [`is_report`] wants to see.
pub const HEAD_BYTES: usize = 4096;

const GZIP_SIGNATURE: [u8; 2] = [0x1f, 0x8b];

#[derive(Debug, PartialEq)]
pub enum Unreadable {
    NoReport,
    Cut,
    Damaged(String),
    Newer(u32),
    Comparison,
    TooLarge,
}

impl std::fmt::Display for Unreadable {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Unreadable::NoReport => write!(f, "It is no report of kube-bringup."),
            Unreadable::Cut => write!(f, "The report is cut off. Write it again, or delete it."),
            Unreadable::Damaged(cause) => write!(f, "The report is damaged: {cause}. Write it again, or delete it."),
            Unreadable::Newer(format) => {
                write!(f, "The report is of a newer release (format {format}). Update kube-bringup.")
            }
            Unreadable::Comparison => write!(f, "It is the report of a comparison. Keep one report for each run."),
            Unreadable::TooLarge => {
                write!(
                    f,
                    "The report is larger than {}. Write it with --format digest.",
                    words::bytes(limits::REPORT_BYTES)
                )
            }
        }
    }
}

/// Whether a file that starts like this is meant to be a report. A tool may have sorted its fields.
pub fn is_report(head: &[u8]) -> bool {
    let (text, _) = unpacked(head, HEAD_BYTES as u64);
    let first_field = text.trim_ascii_start().strip_prefix(b"{").unwrap_or_default().trim_ascii_start();
    ["\"format\"", "\"boots\"", "\"baseline\""].iter().any(|field| first_field.starts_with(field.as_bytes()))
}

/// As much of the text as can be had, and whether that is all of it.
fn unpacked(bytes: &[u8], most: u64) -> (Cow<'_, [u8]>, bool) {
    if !bytes.starts_with(&GZIP_SIGNATURE) {
        return (bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).into(), true);
    }
    let mut text = Vec::new();
    let is_whole = flate2::read::GzDecoder::new(bytes).take(most).read_to_end(&mut text).is_ok();
    (text.into(), is_whole)
}

fn text(bytes: &[u8]) -> Result<Cow<'_, [u8]>, Unreadable> {
    match unpacked(bytes, limits::REPORT_BYTES + 1) {
        (text, _) if text.len() as u64 > limits::REPORT_BYTES => Err(Unreadable::TooLarge),
        (text, true) => Ok(text),
        (_, false) => Err(Unreadable::Cut),
    }
}

pub fn read(name: &str, bytes: &[u8]) -> Result<Night, Unreadable> {
    let text = text(bytes)?;
    let error = match serde_json::from_slice::<Report>(&text) {
        Ok(report) if report.format == FORMAT => return night(name, report),
        result => result.err(),
    };
    Err(match (serde_json::from_slice(&text), error) {
        (Ok(Header { format, .. }), _) if format > FORMAT => Unreadable::Newer(format),
        (Ok(Header { runs: Some(_), .. }), _) => Unreadable::Comparison,
        (_, Some(error)) if is_report(&text) && error.is_eof() => Unreadable::Cut,
        (_, Some(error)) if is_report(&text) => Unreadable::Damaged(words::shorten(&error.to_string(), 120)),
        _ => Unreadable::NoReport,
    })
}

/// The digest of a report, marked with when it joined a history. That orders runs whose logs give no year.
pub fn recorded(bytes: &[u8], now: Time) -> Result<String, Unreadable> {
    let text = text(bytes)?;
    let mut rest: BTreeMap<String, &serde_json::value::RawValue> =
        serde_json::from_slice(&text).map_err(|_| Unreadable::NoReport)?;
    rest.retain(|name, _| !["format", "requests", "recorded_at"].contains(&name.as_str()));
    let digest = fields::Recorded { format: FORMAT, recorded_at: now.rfc3339(), rest };
    Ok(serde_json::to_string(&digest).unwrap_or_default() + "\n")
}

fn night(name: &str, report: Report) -> Result<Night, Unreadable> {
    let total = report.duration_s.0;
    if total < Span::ZERO {
        return Err(Unreadable::Damaged("its duration is negative".into()));
    }
    let mut images: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (pod, image) in report.pods.iter().flat_map(|pod| pod.images.iter().map(move |image| (pod, image))) {
        images.entry(image.clone()).or_default().extend(pod.component.clone());
    }
    let target = |kind, Seconds(start), Seconds(end)| Target { kind, start, length: end - start, ordinal: 0 };
    let stalls = report
        .stalls
        .iter()
        .map(|it| Stall { target: target(Kind::Stall, it.start_s, it.end_s), cause: it.cause.clone() });
    let outages = report.webhooks.iter().map(|it| Outage {
        target: target(Kind::Outage, it.start_s, it.end_s),
        webhook: it.name.clone(),
        policy: it.policy,
        failures: it.failures,
    });
    Ok(Night {
        name: name.into(),
        started_at: report.started_at.as_deref().and_then(instant),
        recorded_at: report.recorded_at.as_deref().and_then(instant),
        records: report.records,
        total,
        measures: measures(&report),
        versions: report.boots.iter().filter_map(|boot| boot.version.clone()).unique().collect(),
        images,
        mishaps: mishaps::of(&report),
        doubts: mishaps::doubts(&report),
        stalls: stalls.collect(),
        outages: outages.collect(),
        has_pods: !report.pods.is_empty(),
        has_finding_kinds: report.findings.iter().any(|finding| !finding.kind.is_empty()),
    })
}

fn instant(text: &str) -> Option<Time> {
    chrono::DateTime::parse_from_rfc3339(text).ok()?.timestamp_nanos_opt().map(Time)
}

fn measures(report: &Report) -> BTreeMap<Part, Measure> {
    let total = report.duration_s.0;
    let whole = Measure {
        start: Span::ZERO,
        last_sign: total,
        end: total,
        length: total,
        ending: Ending::Measured,
        stages: Vec::new(),
    };
    let mut measures = BTreeMap::from([(Part::total(), whole)]);
    let mut repeats: BTreeMap<Part, usize> = BTreeMap::new();
    for (mut part, measure) in report.phases.iter().map(phase).chain(report.steps.iter().filter_map(step)) {
        let repeat = *repeats.entry(part.clone()).and_modify(|repeat| *repeat += 1).or_insert(1);
        // The phases of later starts are no part of the bring-up, but a step may well run twice.
        if repeat > 1 && part.kind != PartKind::Phase {
            part.name += &format!(" ({repeat})");
        }
        measures.entry(part).or_insert(measure);
    }
    measures
}

fn phase(phase: &Phase) -> (Part, Measure) {
    let kind = if phase.kind == "component" { PartKind::Component } else { PartKind::Phase };
    let ending = match (phase.end_s, phase.end.as_deref()) {
        (None, _) => Ending::Open,
        _ if phase.inferred => Ending::Inferred,
        (_, Some("measured")) => Ending::Measured,
        // The first release wrote no `end`, and measured no component.
        (_, None) if kind == PartKind::Phase => Ending::Measured,
        _ => Ending::Observed,
    };
    let (start, last_sign) = (phase.start_s.0, phase.last_event_s.0);
    let end = phase.end_s.map_or(last_sign, |end| end.0);
    let length = match (kind, ending) {
        (_, Ending::Observed) => last_sign - start,
        (PartKind::Phase, _) => end - start,
        _ => phase.charged_s.0,
    };
    let stages = phase.stages_s.iter().filter_map(|(name, length)| Some((fields::stage(name)?, length.0))).collect();
    (
        Part { kind, name: phase.name.clone() },
        Measure { start, last_sign, end, length: length.max(Span::ZERO), ending, stages },
    )
}

fn step(step: &Step) -> Option<(Part, Measure)> {
    let start = step.start_s?.0;
    let (end, ending) = match step.end_s {
        None => (start, Ending::Open),
        Some(Seconds(end)) => (end.max(start), if step.inferred { Ending::Inferred } else { Ending::Measured }),
    };
    let name = step.parent.iter().chain([&step.name]).join(Night::STEP_SEPARATOR);
    Some((
        Part { kind: PartKind::Step, name },
        Measure { start, last_sign: end, end, length: end - start, ending, stages: Vec::new() },
    ))
}
