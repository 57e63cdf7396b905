//! Installed components, under one heading.

use super::{
    Bar, Bars, Caption, End, Exported, Hue, InComparison, Lane, Listing, Outcome, Placement, Section, Segment, Subject,
    Texture, pods,
};
use crate::analysis::cluster::StageKind;
use crate::analysis::components::{Component, Tail};
use crate::analysis::{Analysis, Description, Figure, Run, Target, when};
use crate::model::{Log, RecordId};
use crate::time::Span;
use crate::words::{self, count};
use itertools::Itertools;

const SECTION: Section = Section { title: "Components", columns: &["Component", "Start", "Duration", "Share"] };

pub fn add(bars: &mut Bars, run: &Run, components: &[Component]) {
    let log = &run.log;
    let Some((first, last)) = components.first().zip(components.iter().map(Component::last_sign).max()) else { return };
    let label = format!("Components ({})", words::number(components.len()));
    let heading = Bar {
        placement: Placement::Heading,
        lane: Lane::NamedChildren,
        in_comparison: InComparison::WholeRun,
        is_unfolded: true,
        ..Bar::new("components".into(), label, first.start(), last, AllComponents)
    };
    let heading = bars.add(None, heading);
    let third_longest = components.iter().map(Component::duration).k_largest(3).last().filter(|_| components.len() > 5);
    for (index, component) in components.iter().enumerate() {
        let (start, last, duration) = (component.start(), component.last_sign(), component.duration());
        // Named after its first sign, because labels repeat and change with the rules.
        let first_sign = component.signs.first().map(|sign| &log.names[sign.name]);
        let key =
            format!("component {}", first_sign.or(component.identity.first().map(String::as_str)).unwrap_or_default());
        let bar = Bar {
            end: match component.end() {
                Some(end) if end > last => End::Inferred(end),
                Some(end) => End::Measured(end),
                None => End::Open,
            },
            figure: component.figure(),
            charged: component.charged,
            evidence: records(run, component).collect(),
            outcome: if has_failed(run, component) { Outcome::Failed } else { Outcome::Unknown },
            target: Some(component.target(log)),
            stands_out: duration > Span::ZERO && third_longest.is_some_and(|least| duration >= least),
            segments: segments(log, component),
            ..Bar::new(key, &component.label, start, last, Install(index))
        };
        let id = bars.add(Some(heading), bar);
        component.pods.iter().for_each(|pod| pods::add(bars, id, run, *pod));
    }
}

fn has_failed(run: &Run, component: &Component) -> bool {
    component.tail == Tail::Stuck || component.releases.iter().any(|release| run.cluster.releases[*release].has_failed)
}

fn records(run: &Run, component: &Component) -> impl Iterator<Item = RecordId> {
    let of_releases = component.releases.iter().map(|release| run.cluster.releases[*release].began.record);
    let of_waits = component.waits.iter().flat_map(|wait| wait.stage.records.iter().copied());
    let of_pods = component.pods.iter().flat_map(|pod| run.cluster.pods[*pod].records.iter().copied());
    let of_signs = component.signs.iter().unique_by(|sign| sign.name).map(|sign| sign.record);
    of_signs.chain(of_releases).chain(of_waits).chain(of_pods).unique()
}

fn segments(log: &Log, component: &Component) -> Vec<Segment> {
    let (last, hue) = (component.last_sign(), Hue::Component);
    let mut segments = match component.tail {
        Tail::Until { end, .. } => vec![Segment::range(last, end, Texture::Hatched, hue)],
        Tail::Open => vec![Segment::to_the_edge(last, Texture::Arrow, hue)],
        Tail::Parallel | Tail::Interrupted | Tail::Measured | Tail::Stuck | Tail::Unfinished => Vec::new(),
    };
    match component.waits.as_slice() {
        [] => segments.push(Segment::range(component.start(), last, Texture::Solid, hue)),
        waits => {
            segments.push(Segment::range(component.start(), last, Texture::Pale, hue));
            segments.extend(waits.iter().map(|wait| pods::segment(&wait.stage)));
        }
    }
    if component.tail == Tail::Stuck {
        segments.extend(pods::stuck(component.waits.last().map_or(last, |wait| wait.stage.start)));
    }
    segments.extend(component.signs.iter().map(|sign| Segment::instant(sign.time, Texture::Tick, hue)));
    segments.extend(component.later_uses.iter().map(|sign| {
        let tip = format!("first use of {}", &log.names[sign.name]);
        Segment::instant(sign.time, Texture::Diamond, hue).selecting(Target::record(log, sign.record), tip)
    }));
    segments
}

struct AllComponents;

impl Subject for AllComponents {
    fn caption(&self, analysis: &Analysis, _: &Bar) -> Caption {
        let mut caption = Caption { tip: vec!["Components".into()], ..Caption::default() };
        let total: Span = analysis.components.iter().map(|component| component.charged).sum();
        if total > Span::ZERO
            && analysis.components.iter().all(|component| {
                !matches!(component.tail, Tail::Parallel | Tail::Measured | Tail::Stuck | Tail::Unfinished)
            })
        {
            caption.figures =
                [Figure::Inferred(total).to_string(), words::percent(total.share_of(analysis.log().span()))];
        }
        caption
    }
}

/// An index into the analysis' components.
struct Install(usize);

impl Subject for Install {
    fn caption(&self, analysis: &Analysis, bar: &Bar) -> Caption {
        let (log, component) = (analysis.log(), &analysis.components[self.0]);
        let signs = count(component.signs.len(), "sign");
        let observed = format!("{signs} over {}, from {}", bar.last_seen - bar.start, log.moment(bar.start));
        let tail = match component.tail {
            Tail::Until { end, next } => {
                format!("then inferred for {}, until {}", end - bar.last_seen, analysis.components[next].label)
            }
            Tail::Open => "its end is not in the log".into(),
            Tail::Parallel => "installed in parallel, so no end is inferred".into(),
            Tail::Interrupted => "followed by a restart, a hole or a long silence, so no end is inferred".into(),
            Tail::Measured | Tail::Stuck | Tail::Unfinished => return measured_caption(analysis, component),
        };
        Caption {
            figures: [bar.figure.to_string(), component.share(log)],
            note: if bar.end == End::Open { "last seen".into() } else { bar.figure.to_string() },
            tip: vec![format!("{} · {}", bar.label, bar.figure), observed, tail],
        }
    }

    fn description(&self, analysis: &Analysis, _: &Bar) -> Option<Description> {
        Some(describe(analysis, &analysis.components[self.0]))
    }

    fn listing(&self, analysis: &Analysis, bar: &Bar) -> Option<Listing> {
        Some(Listing { length: analysis.components[self.0].duration(), ..Listing::of(bar, "component") })
    }

    fn exported(&self, analysis: &Analysis, bar: &Bar) -> Option<Exported> {
        let (log, component) = (analysis.log(), &analysis.components[self.0]);
        let end = match component.tail {
            Tail::Until { .. } => "inferred",
            Tail::Open => "not in the log",
            Tail::Parallel | Tail::Interrupted | Tail::Unfinished => "last sign",
            Tail::Measured => "measured",
            Tail::Stuck => "not ready",
        };
        let cells = vec![bar.label.clone(), log.moment(bar.start), bar.figure.to_string(), component.share(log)];
        Some(Exported { section: &SECTION, cells, argument: ("end", end.into()) })
    }

    fn reported_as(&self) -> Option<&'static str> {
        Some("component")
    }

    fn cause(&self, analysis: &Analysis) -> Option<&'static str> {
        analysis.components[self.0].cause().map(StageKind::label)
    }
}

fn measured_caption(analysis: &Analysis, component: &Component) -> Caption {
    let (log, figure, totals) = (analysis.log(), component.figure(), component.stage_totals());
    let problem = component.waits.last().and_then(|wait| analysis.run.cluster.pods[wait.pod].problem.as_ref());
    let note = match (problem.filter(|_| component.tail == Tail::Stuck), totals.first()) {
        (Some(problem), _) => problem.reason.clone(),
        (None, Some((kind, total)))
            if total.share_of(component.duration()) > 0.5 && *kind != StageKind::Unexplained =>
        {
            format!("{figure}, mostly {}", kind.label())
        }
        _ => figure.to_string(),
    };
    let stages = totals.iter().take(3).map(|(kind, total)| format!("{} {total}", kind.label())).join(", ");
    let from = format!("{}, from {}", count(component.pods.len(), "pod"), log.moment(component.start()));
    let tip = [format!("{} · {figure}", component.label), from, stages].into_iter().filter(|line| !line.is_empty());
    Caption { figures: [figure.to_string(), component.share(log)], note, tip: tip.collect() }
}

fn describe(analysis: &Analysis, component: &Component) -> Description {
    let log = analysis.log();
    let mut figures = vec![("Duration", component.figure().to_string())];
    figures.extend((component.charged > Span::ZERO).then(|| ("Share of the log", component.share(log))));
    figures.extend([("First sign", when(log, component.start())), ("Last sign", when(log, component.last_sign()))]);
    let observed = component.last_sign() - component.start();
    figures.extend(component.stage_totals().into_iter().map(|(kind, total)| (kind.label(), total.to_string())));
    let last_pod = component.waits.last().map(|wait| &analysis.run.cluster.pods[wait.pod]);
    figures.extend(last_pod.map(|pod| ("Waited last for", log.names[pod.name].into())));
    figures.extend(last_pod.and_then(|pod| Some(("Problem", pod.problem.as_ref()?.to_string()))));
    let explanation = match component.tail {
        Tail::Measured if component.waits.is_empty() && component.pods.is_empty() => {
            "From the start of its Helm release until Helm was done. Unless Helm was told to wait, its pods were not ready then.".into()
        }
        Tail::Measured | Tail::Stuck => {
            "Measured from its first sign or pod to its last pod. Its stages are those of the pod that it waited for; in the pale part none of its pods was starting. Unfold it for all of them.".into()
        }
        Tail::Unfinished => format!("Observed for {observed}. The files do not show how its first start ended."),
        Tail::Until { end, next } => {
            figures.push(("Inferred end", when(log, end)));
            format!(
                "Observed for {observed}. The {} after that are inferred: the next sign is {}'s, and anything installed without a CRD or a cluster IP in between counts here too. Time in which another component spoke is left out.",
                end - component.last_sign(),
                analysis.components[next].label
            )
        }
        Tail::Open => format!(
            "Observed for {observed}. The log runs {} more without another install, and shows neither this one's end nor the job's result.",
            log.end - component.last_sign()
        ),
        Tail::Parallel => format!(
            "Observed for {observed}. Others were installed at the same time, so no end is inferred from their signs."
        ),
        Tail::Interrupted => {
            format!(
                "Observed for {observed}. The next install comes after a restart, a hole in the file, or over an hour later, so no end is inferred from it."
            )
        }
    };
    let signs = || component.signs.iter().chain(&component.later_uses);
    let distinct: Vec<_> = signs().unique_by(|sign| sign.name).collect();
    let reasons = distinct
        .iter()
        .take(Description::MOST_RECORDS)
        .map(|sign| (log.names[sign.name].to_owned(), sign.reason))
        .collect();
    let shown = Description::new("Component", &component.label, records(&analysis.run, component));
    Description {
        figures,
        explanation,
        reasons,
        subjects: component.subjects(&analysis.run),
        record_count: shown.record_count.max(signs().count()),
        ..shown
    }
}
