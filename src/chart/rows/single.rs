//! The rows of one run: servers and their boots, components, webhook outages, and etcd.

use super::{Mark, Placer, Row, Style};
use crate::analysis::Target;
use crate::analysis::boots::{Boot, Ending};
use crate::analysis::components::Tail;
use crate::analysis::outages::{self, Outage};
use crate::chart::Ink;
use crate::model::{EtcdEvent, Fact, Policy};
use crate::time::Span;
use crate::view::Window;
use crate::words::{self, count};
use itertools::Itertools;

/// With more starts than this, a server's lane is folded at first.
const LISTED_BOOTS: usize = 8;

pub fn rows(placer: &Placer) -> Vec<Row> {
    let mut rows = Vec::new();
    let run = &placer.analysis().run;
    match run.boots.as_slice() {
        [only] if !only.phases.is_empty() && !matches!(only.ending, Ending::Fatal(..)) => {
            boot(placer, only, None, &mut rows)
        }
        _ => run
            .boots
            .iter()
            .into_group_map_by(|boot| boot.server)
            .into_iter()
            .sorted_by_key(|(key, _)| *key)
            .map(|(_, group)| group)
            .for_each(|lives| server(placer, &lives, &mut rows)),
    }
    components(placer, &mut rows);
    outages(placer, &mut rows);
    etcd(placer, &mut rows);
    rows
}

fn server(placer: &Placer, lives: &[&Boot], rows: &mut Vec<Row>) {
    let (log, index) = (placer.analysis().log(), lives[0].server);
    let started = || lives.iter().filter(|boot| boot.start_seen);
    let (starts, is_alone) = (started().count(), log.servers.len() == 1);
    let (mut lane, is_open) =
        placer.heading(log.servers[index].clone(), format!("server {index}"), starts <= LISTED_BOOTS);
    let mut crashes = 0;
    for life in lives {
        let own = |mark: Mark, about: String| Mark { own: Some((placer.select(life.target(log)), about)), ..mark };
        let serving = if life.start_seen { life.serving.unwrap_or(life.end) } else { life.start };
        if life.start_seen {
            lane.marks.push(own(
                placer.mark(life.start, serving, Style::Pale, Ink::ControlPlane),
                format!("starting for {}", serving - life.start),
            ));
        }
        if serving < life.end {
            lane.marks.push(own(
                placer.mark(serving, life.end, Style::Measured, Ink::ControlPlane),
                format!("up for {}", life.end - serving),
            ));
        }
        if let Some(next) = life.next_start {
            let (style, ink, word) = match life.ending {
                Ending::Unknown => (Style::Inferred, Ink::Caution, "silent, or down,"),
                Ending::Shutdown(_) => (Style::Pale, Ink::Caution, "down"),
                Ending::Fatal(..) => (Style::Pale, Ink::Failure, "down"),
            };
            lane.marks.push(own(placer.mark(life.end, next, style, ink), format!("{word} for {}", next - life.end)));
        }
    }
    // Last, so that they are drawn on top.
    for life in lives {
        let Ending::Fatal(record, message) = life.ending else { continue };
        let (time, about) = (log.record(record).time, format!("fatal: {}", words::shorten(&log.names[message], 120)));
        lane.marks.push(Mark {
            own: Some((placer.select(life.target(log)), about)),
            ..placer.mark(time, time, Style::Failure, Ink::Failure)
        });
        crashes += 1;
    }
    lane.figures[0] = if starts > 0 { count(starts, "start") } else { "no start".into() };
    lane.tip = vec![lane.label.clone()];
    if crashes > 0 {
        lane.label += &format!(" · {} fatal", words::number(crashes));
    }
    lane.fold = lane.fold.filter(|_| starts > 0);
    rows.push(lane);
    for (number, life) in started().enumerate().filter(|_| is_open) {
        boot(
            placer,
            life,
            Some((number + 1, starts == 1 && is_alone || life.new_cluster && number == 0 && crashes == 0)),
            rows,
        );
    }
}

/// `listed` is its number among a server's starts, and whether it is unfolded at first.
fn boot(placer: &Placer, boot: &Boot, listed: Option<(usize, bool)>, rows: &mut Vec<Row>) {
    let log = placer.analysis().log();
    let (number, open_by_default) = listed.unwrap_or((1, true));
    let (key, depth) = (format!("boot {} {number}", boot.server), usize::from(listed.is_some()));
    let label = if listed.is_some() { format!("start {number}") } else { "Control plane".into() };
    let (heading, is_open) = placer.heading(label.clone(), key.clone(), open_by_default);
    let end = if boot.phases.is_empty() { boot.end } else { boot.settled() };
    let first =
        boot.phases.iter().flat_map(|phase| &phase.children).map(|child| child.start).fold(boot.start, Ord::min);
    let (start_x, end_x) = (placer.aligned.x(placer.run, first), placer.aligned.x(placer.run, end));
    let lens = (is_open && !boot.phases.is_empty()).then_some(Window { start: start_x, end: end_x });
    let (length, serving) = (
        end - boot.start,
        boot.serving.map_or("not seen to serve".into(), |time| format!("serving after {}", time - boot.start)),
    );
    let mut marks: Vec<Mark> =
        boot.phases.iter().flat_map(|phase| placer.phase(phase, Ink::ControlPlane).marks).collect();
    marks.extend(marks.is_empty().then(|| placer.mark(boot.start, end, Style::Pale, Ink::ControlPlane)));
    let fatal = if let Ending::Fatal(record, message) = boot.ending {
        let time = log.record(record).time;
        marks.push(placer.mark(time, time, Style::Failure, Ink::Failure));
        format!(" · fatal: {}", words::shorten(&log.names[message], 70))
    } else {
        String::new()
    };
    rows.push(Row {
        depth,
        is_heading: listed.is_none(),
        fold: heading.fold.filter(|_| !boot.phases.is_empty()),
        marks,
        figures: [boot.figure(end).to_string(), words::percent(length.share_of(log.span()))],
        note: format!("{serving}{fatal}"),
        lens,
        selection: Some(placer.select(boot.target(log))),
        tip: vec![label, serving],
        ..heading
    });
    for phase in boot.phases.iter().filter(|_| is_open) {
        let (Row { fold, .. }, shows_children) = placer.heading(String::new(), format!("{key} caches"), false);
        let fold = fold.filter(|_| !phase.children.is_empty());
        rows.push(Row { depth: depth + 1, lens, continues: true, fold, ..placer.phase(phase, Ink::ControlPlane) });
        let child = |child| Row { depth: depth + 2, lens, continues: true, ..placer.phase(child, Ink::ControlPlane) };
        rows.extend(phase.children.iter().filter(|_| shows_children).map(child));
    }
}

fn components(placer: &Placer, rows: &mut Vec<Row>) {
    let (components, log) = (&placer.analysis().components, placer.analysis().log());
    if components.is_empty() {
        return;
    }
    let (mut heading, is_open) =
        placer.heading(format!("Components ({})", words::number(components.len())), "components".into(), true);
    let total: Span = components.iter().map(|component| component.charged).sum();
    if total > Span::ZERO && components.iter().all(|component| component.tail != Tail::Parallel) {
        heading.figures = [format!("~{total}"), words::percent(total.share_of(log.span()))];
    }
    let mut charges: Vec<Span> = components.iter().map(|component| component.duration()).collect();
    charges.sort();
    let third_longest = charges.iter().rev().nth(2).filter(|_| components.len() > 5);
    let listed = components.iter().map(|component| Row {
        stands_out: third_longest
            .is_some_and(|least| component.duration() >= *least && component.duration() > Span::ZERO),
        ..placer.component(component, Ink::Component)
    });
    rows.push(Row { marks: placer.all_components(Ink::Component), tip: vec!["Components".into()], ..heading });
    rows.extend(listed.take(if is_open { usize::MAX } else { 0 }));
}

fn outage_marks(placer: &Placer, outage: &Outage) -> Vec<Mark> {
    let log = placer.analysis().log();
    let (ink, style, effect) = match outage.policy {
        Policy::Closed => (Ink::Failure, Style::Failure, "rejected"),
        Policy::Open => (Ink::Caution, Style::Sign, "let through"),
    };
    let about = format!("{}: {} {effect}", &log.names[outage.webhook], count(outage.failures.len(), "request"));
    let whole = Mark {
        own: Some((placer.select(outage.target(log)), about)),
        ..placer.mark(outage.start, outage.end, Style::Pale, ink)
    };
    let failures = outage
        .failures
        .iter()
        .map(|(record, _)| log.record(*record).time)
        .map(|time| placer.mark(time, time, style, ink));
    std::iter::once(whole).chain(failures).collect()
}

pub(super) fn outages(placer: &Placer, rows: &mut Vec<Row>) {
    let (run, log) = (&placer.analysis().run, placer.analysis().log());
    if run.outages.is_empty() {
        return;
    }
    let (mut heading, is_open) = placer.heading(
        "Webhook outages".into(),
        format!("webhooks {}", placer.run),
        placer.aligned.comparison.is_none(),
    );
    heading.marks = run.outages.iter().flat_map(|outage| outage_marks(placer, outage)).collect();
    heading.figures[0] = count(run.outages.len(), "outage");
    heading.tip = vec![heading.label.clone()];
    rows.push(Row { is_pinned: true, ..heading });
    rows.extend(outages::by_webhook(&run.outages).filter(|_| is_open).map(|outages| {
        let (webhook, policy) = (outages[0].webhook, outages[0].policy);
        let failures = || outages.iter().flat_map(|outage| &outage.failures).map(|failure| failure.0);
        let total: Span = outages.iter().map(|outage| outage.end - outage.start).sum();
        let note = format!("{} failed {}", words::number(failures().count()), policy.label());
        Row {
            label: log.names[webhook].into(),
            depth: 1,
            marks: outages.iter().flat_map(|outage| outage_marks(placer, outage)).collect(),
            figures: [if total > Span::ZERO { format!("≥{total}") } else { "once".into() }, String::new()],
            filtered_out: !placer.filtered.any(placer.run, failures()),
            selection: Some(placer.select(outages[0].target(log))),
            tip: vec![log.names[webhook].into(), note.clone()],
            note,
            ..Row::default()
        }
    }));
}

fn etcd(placer: &Placer, rows: &mut Vec<Row>) {
    let log = placer.analysis().log();
    if !log.has_etcd_log() {
        return;
    }
    let mut slow = 0;
    let marks = log.observations.iter().filter_map(|line| {
        let Fact::Etcd { event, took } = line.fact else { return None };
        let (style, ink, about) = match event {
            EtcdEvent::Start | EtcdEvent::Election => (Style::LaterUse, Ink::Muted, event.label().to_owned()),
            EtcdEvent::SlowApply => (Style::Measured, Ink::Caution, format!("{}, {took}", event.label())),
            EtcdEvent::SlowSync => (Style::Measured, Ink::Series(3), format!("{}, {took}", event.label())),
        };
        slow += usize::from(style == Style::Measured);
        Some(Mark {
            own: Some((placer.select(Target::record(log, line.record)), about)),
            ..placer.mark(line.time - took, line.time, style, ink)
        })
    });
    let marks = marks.collect();
    let tip = vec!["etcd's own log".into(), "slow applies, slow syncs and elections".into()];
    let figures = [format!("{} slow", words::number(slow)), String::new()];
    rows.push(Row { label: "etcd".into(), is_heading: true, is_pinned: true, marks, figures, tip, ..Row::default() });
}
