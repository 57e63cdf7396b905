//! The requests as points on the axis, each in a series, and the errors that are marked above them.

use super::Ink;
use super::marks::Mark;
use crate::analysis::Target;
use crate::analysis::bars::Texture;
use crate::model::{Fact, Log, SLOW, Trouble, Verb};
use crate::time::Span;
use crate::view::facet::{Facet, Values};
use crate::view::filter::Filtered;
use crate::view::{AlignedRuns, Selection};
use std::collections::BTreeMap;

/// Values beyond this many share the last series.
const NAMED_SERIES: usize = 7;
/// Under a pixel at any height, and 16 bits of it reach from a microsecond to a year.
const LEVEL_STEP: f32 = 1.0 / 4096.0;

pub struct Dots {
    /// In order of `x`.
    pub points: Vec<Point>,
    pub series: Vec<Series>,
    /// The lowest and highest `level` that the scale must show. Filtering does not change it.
    pub levels: (f64, f64),
    /// Only traces time requests here, so nothing under 500 ms can appear.
    pub traces_only: bool,
    pub troubles: Vec<Mark>,
    /// Why there are no dots, if there are none.
    pub emptiness: [String; 2],
}

/// Kept to 16 bytes: filling fresh memory is most of the time that a million of them take.
#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    /// Its level, in steps of `LEVEL_STEP`.
    steps: i16,
    /// Its request in its run.
    pub index: u32,
    pub run: u8,
    /// Its colour and shape.
    pub series: u8,
}

impl Point {
    /// The decimal logarithm of its seconds.
    pub fn level(&self) -> f32 {
        f32::from(self.steps) * LEVEL_STEP
    }
}

#[derive(Clone, PartialEq)]
pub struct Series {
    pub index: usize,
    pub label: String,
    /// Before filtering.
    pub count: usize,
    /// It is one value of the colouring facet, so it can be filtered by.
    pub is_value: bool,
}

/// Runs skip amber, which is the colour of stalls.
pub fn series_of_run(run: usize) -> usize {
    [0, 3, 2, 4, 6][run % 5]
}

pub fn level(duration: Span) -> f32 {
    (duration.max(Span::micros(1)).as_secs() as f32).log10()
}

impl Dots {
    pub fn new(aligned: &AlignedRuns, filtered: &Filtered, facet: Facet) -> Dots {
        let mut points = Vec::with_capacity(filtered.requests.iter().map(Vec::len).sum());
        let (mut series, mut troubles) = (Vec::new(), Vec::new());
        for run in aligned.shown() {
            let (log, zero) = (aligned.log(run), aligned.zero(run));
            let mut values = Values::new(facet, log);
            let series_of = match &aligned.comparison {
                Some(comparison) => {
                    series.push(Series {
                        index: series_of_run(run),
                        label: comparison.name(run),
                        count: log.requests.len(),
                        is_value: false,
                    });
                    None
                }
                None => Some(assign_series(log, facet, &mut values, &mut series)),
            };
            points.extend(filtered.requests[run].iter().map(|&index| {
                let request = &log.requests[index as usize];
                let series =
                    series_of.as_ref().map_or(series_of_run(run) as u8, |series_of| series_of[values.number(request)]);
                Point {
                    x: (request.start - zero).as_secs(),
                    steps: (level(request.duration) / LEVEL_STEP) as i16,
                    index,
                    run: run as u8,
                    series,
                }
            }));
            troubles.extend(trouble_marks(aligned, run, filtered));
        }
        if aligned.comparison.is_some() {
            points.sort_by(|a, b| a.x.total_cmp(&b.x));
        }
        let durations = aligned.shown().map(|run| aligned.analyses[run].run.durations);
        let (shortest, longest, traces_only) =
            durations.fold((SLOW, SLOW + SLOW, true), |all, run| (all.0.min(run.0), all.1.max(run.1), all.2 && run.2));
        let emptiness = match aligned.shown().all(|run| aligned.log(run).requests.is_empty()) {
            true => emptiness(aligned),
            false => ["No request passes the filter.".into(), String::new()],
        };
        Dots {
            points,
            series,
            levels: (level(shortest).into(), level(longest).into()),
            traces_only,
            troubles,
            emptiness,
        }
    }
}

/// The series of each numbered value. A name keeps its colour from log to log, unless two want the same.
fn assign_series(log: &Log, facet: Facet, values: &mut Values, series: &mut Vec<Series>) -> Vec<u8> {
    let mut counts: Vec<usize> = Vec::new();
    for request in &log.requests {
        let value = values.number(request);
        if value == counts.len() {
            counts.push(0);
        }
        counts[value] += 1;
    }
    let mut ranked: Vec<usize> = (0..counts.len()).collect();
    ranked.sort_by_key(|value| std::cmp::Reverse(counts[*value]));
    let mut series_of = vec![NAMED_SERIES as u8; counts.len()];
    let named = if facet == Facet::Verb { Verb::ALL.len() } else { NAMED_SERIES };
    for &value in ranked.iter().take(named) {
        let text = values.texts[value];
        let wish = text.bytes().fold(0_usize, |hash, byte| (hash * 31 + usize::from(byte)) % 1009);
        let mut free = (wish..wish + NAMED_SERIES)
            .map(|slot| slot % NAMED_SERIES)
            .filter(|slot| series.iter().all(|taken| taken.index != *slot));
        let verb = Verb::ALL.iter().position(|verb| facet == Facet::Verb && verb.label() == text);
        let index = verb.or_else(|| free.next()).unwrap_or(NAMED_SERIES);
        series_of[value] = index as u8;
        series.push(Series { index, label: text.into(), count: counts[value], is_value: true });
    }
    let rest: usize = ranked.iter().skip(named).map(|value| counts[*value]).sum();
    series.extend((rest > 0).then(|| Series {
        index: NAMED_SERIES,
        label: "others".into(),
        count: rest,
        is_value: false,
    }));
    series_of
}

fn trouble_marks<'a>(aligned: &'a AlignedRuns, run: usize, filtered: &'a Filtered) -> impl Iterator<Item = Mark> + 'a {
    let log = aligned.log(run);
    // Errors come in storms. One mark stands for all of its kind in the same instant, at any length of log.
    let instant = log.span().times(1e-4).min(Span::secs(1));
    let mut last = BTreeMap::new();
    log.observations.iter().filter_map(move |event| {
        let Fact::Trouble(trouble) = event.fact else { return None };
        if !filtered.any(run, [event.record].into_iter())
            || last.get(&trouble).is_some_and(|last| event.time - *last < instant)
        {
            return None;
        }
        last.insert(trouble, event.time);
        let (x, own) = (
            aligned.x(run, event.time),
            (Selection { run, target: Target::record(log, event.record) }, trouble.label().into()),
        );
        let texture = if trouble == Trouble::Timeout { Texture::Cross } else { Texture::Tick };
        Some(Mark { own: Some(own), ..Mark::new(x, x, texture, Ink::Failure) })
    })
}

fn emptiness(aligned: &AlignedRuns) -> [String; 2] {
    let turn_on = "Add --v=2 to the kube-apiserver flags to trace slow requests.";
    let lines = match aligned.shown().filter_map(|run| aligned.analyses[run].run.minor_release()).max() {
        _ if aligned.shown().all(|run| {
            aligned.analyses[run].run.boots.iter().all(|boot| boot.start_seen && boot.serving.is_none())
        }) =>
        {
            ["No request is timed: the apiserver is not seen to reach serving.", ""]
        }
        Some(31..) => [
            "No request is timed: from Kubernetes 1.31 nothing is traced below -v=2. That does not mean the API was fast.",
            turn_on,
        ],
        Some(_) => [
            "No request is traced in this log.",
            "Only requests of 500 ms or more are, and time spent queueing or authenticating does not count.",
        ],
        None => [
            "No request is traced here. Only those of 500 ms or more are, and from Kubernetes 1.31 only at -v=2.",
            turn_on,
        ],
    };
    lines.map(str::to_owned)
}
