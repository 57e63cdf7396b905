//! Installed components, under one heading.

use super::{
    Bar, Bars, Caption, End, Exported, Hue, InComparison, Lane, Listing, Placement, Section, Segment, Subject, Texture,
};
use crate::analysis::components::{Component, Tail};
use crate::analysis::{Analysis, Description, Figure, Target, when};
use crate::model::Log;
use crate::time::Span;
use crate::words::{self, count};
use itertools::Itertools;

const SECTION: Section = Section { title: "Components", columns: &["Component", "Start", "Duration", "Share"] };

pub fn add(bars: &mut Bars, log: &Log, components: &[Component]) {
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
        let key = format!("component {}", &log.names[component.signs[0].name]);
        let bar = Bar {
            end: match component.end() {
                Some(end) if end > last => End::Inferred(end),
                Some(end) => End::Measured(end),
                None => End::Open,
            },
            figure: component.figure(),
            charged: component.charged,
            evidence: component.signs.iter().map(|sign| sign.record).collect(),
            target: Some(component.target(log)),
            stands_out: duration > Span::ZERO && third_longest.is_some_and(|least| duration >= least),
            segments: segments(log, component),
            ..Bar::new(key, &component.label, start, last, Install(index))
        };
        bars.add(Some(heading), bar);
    }
}

fn segments(log: &Log, component: &Component) -> Vec<Segment> {
    let (last, hue) = (component.last_sign(), Hue::Component);
    let mut segments = match component.tail {
        Tail::Until { end, .. } => vec![Segment::range(last, end, Texture::Hatched, hue)],
        Tail::Open => vec![Segment::to_the_edge(last, Texture::Arrow, hue)],
        Tail::Parallel | Tail::Interrupted => Vec::new(),
    };
    segments.push(Segment::range(component.start(), last, Texture::Solid, hue));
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
        if total > Span::ZERO && analysis.components.iter().all(|component| component.tail != Tail::Parallel) {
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
            Tail::Interrupted => "followed by a restart or a long silence, so no end is inferred".into(),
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
            Tail::Parallel | Tail::Interrupted => "last sign",
        };
        let cells = vec![bar.label.clone(), log.moment(bar.start), bar.figure.to_string(), component.share(log)];
        Some(Exported { section: &SECTION, cells, argument: ("end", end.into()) })
    }

    fn reported_as(&self) -> Option<&'static str> {
        Some("component")
    }
}

fn describe(analysis: &Analysis, component: &Component) -> Description {
    let log = analysis.log();
    let mut figures = vec![("Duration", component.figure().to_string())];
    figures.extend((component.charged > Span::ZERO).then(|| ("Share of the log", component.share(log))));
    figures.extend([("First sign", when(log, component.start())), ("Last sign", when(log, component.last_sign()))]);
    let observed = component.last_sign() - component.start();
    let explanation = match component.tail {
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
                "Observed for {observed}. The next install comes after a restart or over an hour later, so no end is inferred from it."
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
    let shown = Description::new("Component", &component.label, distinct.iter().map(|sign| sign.record));
    Description {
        figures,
        explanation,
        reasons,
        subjects: component.subjects(log),
        record_count: signs().count(),
        ..shown
    }
}
