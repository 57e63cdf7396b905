//! The figures of whatever is selected, the rule behind it, and the records that prove it.

use super::facet::main_part;
use super::waterfall::{self, Lane};
use super::{AlignedRuns, Selection};
use crate::analysis::boots::{Boot, Ending};
use crate::analysis::components::{Component, Tail};
use crate::analysis::outages::{self, Outage};
use crate::analysis::phases::Phase;
use crate::analysis::stalls::{Cause, Stall};
use crate::analysis::warnings::Group;
use crate::analysis::{Analysis, Kind, Target};
use crate::model::{Log, Policy, RecordId, Request};
use crate::parse::attribution::Part;
use crate::time::{Span, Time};
use crate::words::{self, count};

const MOST_RECORDS: usize = 40;

#[derive(Clone, Default, PartialEq)]
pub struct Details {
    pub kind: &'static str,
    pub title: String,
    pub figures: Vec<(&'static str, String)>,
    /// How it was derived, and what it does not prove.
    pub explanation: String,
    /// For a component: what is in its bar, and why.
    pub reasons: Vec<(String, &'static str)>,
    pub lanes: Vec<Lane>,
    /// The first few of `record_count`.
    pub records: Vec<RecordId>,
    pub record_count: usize,
    pub request: Option<Request>,
    /// For a component: the API groups and Services that a rule for it must match.
    pub subjects: Vec<String>,
}

pub fn of(aligned: &AlignedRuns, selection: Selection) -> Option<Details> {
    let analysis = aligned.analyses.get(selection.run)?;
    let (run, log, target) = (&analysis.run, analysis.log(), selection.target);
    Some(match target.kind {
        Kind::Boot => boot(log, target.closest(&run.boots, |boot| boot.target(log))?),
        Kind::Phase => {
            let phases = run.boots.iter().flat_map(|boot| &boot.phases);
            let all = phases.flat_map(|phase| {
                std::iter::once((phase, false)).chain(phase.children.iter().map(|child| (child, true)))
            });
            let (found, is_child) = target.closest(all, |(phase, _)| phase.target(log))?;
            phase(log, found, is_child)
        }
        Kind::Component => {
            component(analysis, target.closest(&analysis.components, |component| component.target(log))?)
        }
        Kind::Request => {
            let near =
                |offset| log.requests.partition_point(|request| request.start < log.start + target.start + offset);
            let candidates = &log.requests[near(Span::secs(-1))..near(Span::secs(1))];
            request(log, target.closest(candidates, |request| Target::request(log, request))?)
        }
        Kind::Stall => stall(log, target.closest(&run.stalls, |stall| stall.target(log))?, selection.run),
        Kind::Outage => outage(log, target.closest(&run.outages, |outage| outage.target(log))?),
        Kind::Warning => warning(log, target.closest(&run.warnings, |group| group.target(log))?),
        Kind::Record => records(log, target)?,
    })
}

fn when(log: &Log, time: Time) -> String {
    format!("{} ({})", (time - log.start).stopwatch(3), time.clock(log.utc_offset, 3))
}

fn details(kind: &'static str, title: &str, records: impl IntoIterator<Item = RecordId>) -> Details {
    let mut records = records.into_iter();
    let shown: Vec<RecordId> = records.by_ref().take(MOST_RECORDS).collect();
    Details {
        kind,
        title: title.into(),
        record_count: shown.len() + records.count(),
        records: shown,
        ..Details::default()
    }
}

fn boot(log: &Log, boot: &Boot) -> Details {
    let (ending, last) = match boot.ending {
        Ending::Fatal(record, message) => (format!("fatal: {}", &log.names[message]), Some(record)),
        Ending::Shutdown(record) => ("shut down".into(), Some(record)),
        Ending::Unknown if boot.next_start.is_some() => ("without a word, as when killed".into(), None),
        Ending::Unknown => ("not in the log".into(), None),
    };
    let mut records: Vec<RecordId> = [boot.first_record].into_iter().chain(last).chain([boot.last_record]).collect();
    records.dedup();
    let mut figures = vec![(if boot.start_seen { "Started" } else { "First record" }, when(log, boot.start))];
    figures.extend(boot.version.is_some().then(|| ("Version", log.names[boot.version].into())));
    figures
        .extend(boot.start_seen.then(|| {
            ("Serving after", boot.serving.map_or("not seen".into(), |time| (time - boot.start).to_string()))
        }));
    figures.extend([("Last record", when(log, boot.end)), ("End", ending)]);
    figures.extend(boot.next_start.map(|next| ("Next start", format!("{} later", next - boot.end))));
    let explanation = match (boot.start_seen, boot.new_cluster) {
        (false, _) => "This process started before the log begins.",
        (true, true) => {
            "It created the system objects, so the cluster was new. Serving means listening: at default verbosity no line says “ready”."
        }
        (true, false) => "Serving means listening: at default verbosity no line says “ready”.",
    };
    Details {
        figures,
        explanation: explanation.into(),
        ..details("Apiserver process", &log.servers[boot.server], records)
    }
}

fn phase(log: &Log, phase: &Phase, is_child: bool) -> Details {
    let mark = if phase.is_inferred() { "~" } else { "" };
    let figures = vec![
        ("Duration", format!("{mark}{}", phase.length())),
        ("Share of the log", words::percent(phase.length().share_of(log.span()))),
        ("Start", when(log, phase.start)),
        ("End", when(log, phase.end)),
    ];
    let (kind, explanation) = match is_child {
        true => ("Cache sync", "Measured from “Waiting for caches to sync” to “Caches are synced”.".into()),
        false if phase.name.contains(" + ") => (
            "Control-plane phase",
            format!("The log lacks the line between these phases, so they are one bar. {}", phase.kind.about().meaning),
        ),
        false => ("Control-plane phase", phase.kind.about().meaning.into()),
    };
    Details { figures, explanation, ..details(kind, &phase.name, phase.records) }
}

fn component(analysis: &Analysis, component: &Component) -> Details {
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
    let mut seen = foldhash::HashSet::default();
    let signs = || component.signs.iter().chain(&component.later_uses);
    let distinct: Vec<_> = signs().filter(|sign| seen.insert(sign.name)).collect();
    let reasons =
        distinct.iter().take(MOST_RECORDS).map(|sign| (log.names[sign.name].to_owned(), sign.reason)).collect();
    let shown = details("Component", &component.label, distinct.iter().map(|sign| sign.record));
    Details { figures, explanation, reasons, subjects: component.subjects(log), record_count: signs().count(), ..shown }
}

fn request(log: &Log, request: &Request) -> Details {
    let mut figures =
        vec![("Duration", format!("{:.6} s", request.duration.as_secs())), ("Start", when(log, request.start))];
    let parts = [
        ("In etcd", request.etcd()),
        ("In webhooks", request.webhooks()),
        ("Serialising, writing", request.writing()),
        ("Unexplained", request.unexplained()),
    ];
    let is_split = request.unexplained() < request.duration || request.is(Request::TRACED);
    figures.extend(
        parts
            .iter()
            .filter(|(_, took)| is_split && *took >= Span::millis(1))
            .map(|(name, took)| (*name, format!("{took} ({})", words::percent(took.share_of(request.duration))))),
    );
    let mut optional = |name, present: bool, value: &str| figures.extend(present.then(|| (name, value.to_owned())));
    optional("Webhook", request.webhook.is_some(), &log.names[request.webhook]);
    optional("Status", request.status > 0, &request.status.to_string());
    optional(
        if request.is(Request::FAILED) { "Error" } else { "Election lease" },
        request.detail.is_some(),
        &log.names[request.detail],
    );
    optional("Client", request.agent.is_some(), &log.names[request.agent]);
    optional("Server", log.servers.len() > 1, log.server_of(request.record).map_or("", |server| &log.servers[server]));
    optional("Trace", request.is(Request::TRACED), &request.trace_id.to_string());
    let explanation = match main_part(request) {
        _ if !is_split => "It has no trace, so only its total is known.",
        Part::Unexplained => {
            "Unexplained time is covered by no step, or only by steps that mix storage with admission or the watch cache."
        }
        _ => {
            "Steps are placed by their timestamps. They overlap and leave gaps, so they do not add up; the top bar does."
        }
    };
    let title = format!("{} {}", request.verb().label(), &log.names[request.resource]);
    Details {
        figures,
        explanation: explanation.into(),
        request: Some(*request),
        ..details("Request", &title, log.evidence_of(request))
    }
}

fn stall(log: &Log, stall: &Stall, run: usize) -> Details {
    let mut figures = vec![
        ("Length", stall.length().to_string()),
        ("Start", when(log, stall.start)),
        ("Cause", stall.cause.label(log)),
    ];
    figures.extend(
        (stall.shared_finish > 1)
            .then(|| ("Shared finish", format!("{} ended together", count(stall.shared_finish, "request")))),
    );
    figures.extend(
        Some(stall.clients(log))
            .filter(|clients| !clients.is_empty())
            .map(|clients| ("Clients", words::list(&clients, 8))),
    );
    let reason = match stall.cause {
        Cause::Etcd => "Much of it was spent in calls to etcd.",
        Cause::EtcdInferred => {
            "No step times etcd here. But reads, which skip admission, were released with the rest, or etcd calls failed meanwhile."
        }
        Cause::Webhook(_) => "Each of its requests spent most of its time in this webhook.",
        Cause::Unknown => "These slow requests overlap, but no step and no shared finish points to a cause.",
    };
    let explanation = format!(
        "{reason} {}",
        crate::analysis::findings::etcd_verdict(stall.etcd_log, stall.cause).unwrap_or_default()
    );
    let shown = details(
        "Stall",
        &format!("{} held up", count(stall.requests.len(), "request")),
        stall.members(log).map(|request| request.record),
    );
    Details { figures, explanation, lanes: waterfall::of_stall(log, stall, run), ..shown }
}

fn outage(log: &Log, outage: &Outage) -> Details {
    let effect = if outage.policy == Policy::Closed {
        "closed: requests were rejected"
    } else {
        "open: requests went ahead without it"
    };
    let figures = vec![
        ("Policy", effect.into()),
        ("Failed calls", words::number(outage.failures.len())),
        ("Cause", outages::causes(log, [outage])),
        ("First", when(log, outage.start)),
        ("Lasted at least", (outage.end - outage.start).to_string()),
    ];
    let explanation =
        "A failure is logged only when a request needs the webhook, so the outage may have been longer.".into();
    Details {
        figures,
        explanation,
        ..details("Webhook outage", &log.names[outage.webhook], outage.failures.iter().map(|failure| failure.0))
    }
}

fn warning(log: &Log, group: &Group) -> Details {
    let message = &log.messages[group.message];
    let figures = vec![
        ("Level", group.level.label().into()),
        ("Count", words::number(group.count)),
        ("First", when(log, group.first)),
        ("Last", when(log, group.last)),
    ];
    let records = log.order.iter().copied().filter(|id| log.record(*id).message() == Some(group.message));
    let explanation = message.harmless.as_ref().map(|reason| format!("Harmless. {reason}")).unwrap_or_default();
    Details { figures, explanation, ..details("Warning", &words::shorten(&log.names[message.text], 120), records) }
}

/// One record, or those from the first to the last of a burst.
fn records(log: &Log, target: Target) -> Option<Details> {
    let (start, end) = (log.start + target.start, log.start + target.start + target.length);
    let later = &log.order[log.order.partition_point(|id| log.record(*id).time < start)..];
    let records = &later[..later.partition_point(|id| log.record(*id).time <= end)];
    let mut figures = vec![("Time", when(log, start)), ("Level", log.record(*records.first()?).level().label().into())];
    figures.extend((end > start).then(|| ("Until", when(log, end))));
    Some(Details { figures, ..details("Log", &count(records.len(), "record"), records.iter().copied()) })
}
