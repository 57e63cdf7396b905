//! A summary to paste into a ticket.

use super::sections;
use crate::analysis::Analysis;
use crate::analysis::compare::{Change, Comparison, Entry};
use crate::model::NoteKind;
use crate::parse::cause;
use crate::time::Span;
use crate::view::AlignedRuns;
use crate::words::{self, count};
use itertools::Itertools;

const MOST_ROWS: usize = 50;
const SLOWEST_REQUESTS: usize = 5;
const LARGEST_WARNINGS: usize = 10;

/// Log text as plain text: no markup, HTML, link or mention survives.
fn plain(text: &str) -> String {
    let mut escaped = String::new();
    for char in words::one_line(text).replace("://", ":\u{200b}//").replace("www.", "www\u{200b}.").chars() {
        match char {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '@' => escaped.push_str("@\u{200b}"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => escaped.extend(['\\', char]),
            other => escaped.push(other),
        }
    }
    escaped
}

fn table<Row: AsRef<[String]>>(title: &str, header: &[&str], rows: impl IntoIterator<Item = Row>) -> String {
    let mut rows = rows.into_iter();
    let line = |cells: Row| format!("| {} |\n", cells.as_ref().iter().map(|cell| plain(cell)).join(" | "));
    let body: String = rows.by_ref().take(MOST_ROWS).map(line).collect();
    let more = Some(rows.count()).filter(|more| *more > 0).map(|more| format!("\nAnd {}.\n", count(more, "more row")));
    match body.is_empty() {
        true => body,
        false => format!(
            "\n## {}\n\n| {} |\n|{}\n{body}{}",
            plain(title),
            header.join(" | "),
            " --- |".repeat(header.len()),
            more.unwrap_or_default()
        ),
    }
}

pub fn summary(aligned: &AlignedRuns) -> String {
    let mut text = format!("# {}\n\n", plain(&aligned.title()));
    for run in aligned.shown() {
        let (analysis, log) = (&aligned.analyses[run], aligned.log(run));
        let mut facts: Vec<String> = aligned.comparison.iter().map(|comparison| comparison.name(run)).collect();
        facts.extend(analysis.run.versions().into_iter().map(str::to_owned));
        facts.extend([
            log.date(),
            log.span().to_string(),
            count(log.summary.records(), "record"),
            count(log.requests.len(), "timed request"),
        ]);
        text += &format!("{}\n\n", plain(&facts.join(" · ")));
    }
    text += "## Findings\n\n";
    for (rank, finding) in aligned.findings().iter().enumerate() {
        text += &format!("{}. {} _{}_\n", rank + 1, plain(&finding.text), plain(&finding.next));
    }
    text + &aligned.comparison.as_ref().map_or_else(|| run(&aligned.analyses[aligned.main]), differences)
}

fn run(analysis: &Analysis) -> String {
    let log = analysis.log();
    let bars = sections::of(analysis).into_iter().map(|(section, bars)| {
        table(section.title, section.columns, bars.into_iter().map(|(_, exported)| exported.cells))
    });
    let slowest = log
        .requests
        .iter()
        .k_smallest_by_key(SLOWEST_REQUESTS, |request| (std::cmp::Reverse(request.duration), request.start));
    let requests = slowest.map(|request| {
        let what = format!("{} {}", request.verb().label(), &log.names[request.resource]);
        [
            log.moment(request.start),
            request.duration.to_string(),
            what,
            log.client(request).into(),
            request.etcd().to_string(),
        ]
    });
    let largest = analysis.run.warnings.iter().k_smallest_by_key(LARGEST_WARNINGS, |group| {
        (group.harmless(log).is_some(), std::cmp::Reverse(group.count), group.first)
    });
    let warnings = largest.map(|group| {
        let level = if group.harmless(log).is_some() { "harmless" } else { group.level.label() };
        let message = cause::abridged(group.text(log), 240).into();
        [level.into(), words::number(group.count), log.moment(group.first), log.moment(group.last), message]
    });
    let notes = log.summary.notes.iter().filter(|note| note.kind != NoteKind::Recognised);
    [
        bars.collect(),
        table("Slowest requests", &["Start", "Duration", "Request", "Client", "In etcd"], requests),
        table("Warnings", &["Level", "Count", "First", "Last", "Message"], warnings),
        table("Assumed and skipped", &["Note"], notes.map(|note| [note.text.clone()])),
    ]
    .concat()
}

fn differences(comparison: &Comparison) -> String {
    let of_run = |run| {
        let figure = |entry: Option<&Entry>| entry.map_or("–".into(), |entry| entry.figure.to_string());
        let (small, changed): (Vec<_>, Vec<_>) = comparison
            .differences(run)
            .into_iter()
            .partition(|difference| difference.change == Change::Same && !difference.reordered);
        let rows = changed.iter().map(|difference| {
            let (name, change) = (difference.line.label.clone(), difference.change.label().into());
            [
                name,
                figure(difference.baseline),
                figure(difference.other),
                difference.delta.signed(),
                change,
                difference.caveat(),
            ]
        });
        let sum = |name: String, delta: Span| {
            [name, String::new(), String::new(), delta.signed(), String::new(), String::new()]
        };
        let rest = sum(count(small.len(), "unchanged row"), small.iter().map(|difference| difference.delta).sum());
        let title = format!("{} against {}", comparison.name(run), comparison.name(comparison.baseline));
        let total = sum("whole span".into(), comparison.span_delta(run));
        table(
            &title,
            &["Name", "Baseline", "This run", "Difference", "Change", "Note"],
            [total].into_iter().chain(rows).chain([rest]),
        )
    };
    comparison.others().map(of_run).collect()
}
