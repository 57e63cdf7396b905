//! Puts the rows of one stream back in the order in which they were printed.
//!
//! Their times are too coarse for that: the lines of a trace share a millisecond, and a spreadsheet may keep only the
//! minute. So what the lines themselves say decides among rows of one time.

use crate::read::stamp::Stamp;
use crate::read::{Entry, klog, scan};
use crate::time::{Span, Time};
use foldhash::HashMap;
use itertools::Itertools;
use std::cmp::{Ordering, Reverse};

/// When the store saw a row, and its text.
type Row<'a> = (Option<Time>, &'a str);

pub fn as_printed(mut rows: Vec<Row>) -> Vec<Row> {
    if is_newest_first(&rows) {
        rows.reverse();
    }
    if rows.iter().all(|(time, _)| time.is_some()) {
        rows.sort_by_key(|(time, _)| *time);
    }
    let mut records = records(rows);
    // Many traces out of order show that the store keeps none, so that the steps of the others are mixed too.
    let traces = records.iter().filter(|record| record.rows.len() > 1);
    let is_shuffled = traces.clone().filter(|trace| !trace.is_in_order()).count() * 10 > traces.count();
    records.iter_mut().filter(|record| is_shuffled || !record.is_in_order()).for_each(Record::sort_steps);
    records.into_iter().flat_map(|record| record.rows).collect()
}

/// Whether a line is more of a record, and never had a header.
pub fn continues(line: &str) -> bool {
    step_of(line).is_some() || line.starts_with(['\t', ' ']) || line.starts_with("[+]") || line.starts_with("[-]")
}

/// A store may list times backwards and the rows of one time forwards. Sorting mends the first, so the second counts.
fn is_newest_first(rows: &[Row]) -> bool {
    let (mut by_text, mut by_time) = (0, 0);
    for ((time, text), (next_time, next_text)) in rows.iter().tuple_windows() {
        match time.zip(*next_time).map(|(time, next)| time.cmp(&next)) {
            Some(Ordering::Equal) | None => by_text += order_of(text, next_text) as i64,
            Some(order) => by_time += order as i64,
        }
    }
    if by_text == 0 { by_time > 0 } else { by_text > 0 }
}

/// Which of two neighbours was printed first; `Equal` if they do not show it.
fn order_of(first: &str, second: &str) -> Ordering {
    if let Some((first, second)) = place_in_trace(first).zip(place_in_trace(second)).filter(|(a, b)| a.0 == b.0) {
        return first.1.cmp(&second.1);
    }
    match [first, second].map(|text| Entry::parse(text).map(|entry| entry.stamp)) {
        [Some(Stamp::Exact(first)), Some(Stamp::Exact(second))] => first.time.cmp(&second.time),
        [Some(Stamp::Printed { time: first, .. }), Some(Stamp::Printed { time: second, .. })] => first.cmp(&second),
        _ => Ordering::Equal,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Header,
    Step,
    End,
}

/// The tag of the trace that a line is part of, and which part it is.
fn place_in_trace(line: &str) -> Option<(&str, Place)> {
    if let Some(tag) = step_of(line) {
        return Some((tag, if line.trim_ascii_end().ends_with("] END") { Place::End } else { Place::Step }));
    }
    let message = line[klog::header(line.as_bytes())?.length..].trim_ascii_start();
    Some((&message[..klog::trace_tag(message)?], Place::Header))
}

/// The tag of a trace's further line.
fn step_of(line: &str) -> Option<&str> {
    let (tag, rest) = line.split_at(klog::trace_tag(line)?);
    (!rest.starts_with(" \"")).then_some(tag)
}

struct Record<'a> {
    rows: Vec<Row<'a>>,
}

impl Record<'_> {
    fn is_in_order(&self) -> bool {
        self.rows.iter().filter_map(|(_, text)| place_in_trace(text)).map(|(_, place)| place).is_sorted()
    }

    /// A step ends with its time of day, or up to 1.18 starts with the time since the trace began.
    fn sort_steps(&mut self) {
        let instant = |text: &str| {
            let since_start = || scan::go_duration(scan::between(text, ": [", ']')?);
            since_start().or_else(|| Some(scan::time_of_day(text.rsplit_once('(')?.1.as_bytes())?.0))
        };
        self.rows.sort_by_cached_key(|(_, text)| {
            // Within a millisecond, inner spans end before outer ones, and then the next one opens.
            let indented = text.split_once(':').map_or("", |(_, rest)| rest);
            let step = indented.trim_ascii_start();
            let nesting = (step.starts_with("[\""), Reverse(indented.len() - step.len()), step.ends_with(']'));
            (place_in_trace(text).map(|(_, place)| place), instant(text).unwrap_or(Span::DAY), nesting)
        });
    }
}

/// Gathers the rows of each trace. Any other row stands alone.
fn records(rows: Vec<Row>) -> Vec<Record> {
    let mut records: Vec<Record> = Vec::with_capacity(rows.len());
    // By tag: its latest record, and whether that has its header.
    let mut traces: HashMap<&str, (usize, bool)> = HashMap::default();
    for row in rows {
        let mut index = records.len();
        if let Some((tag, place)) = place_in_trace(row.1) {
            let (open, has_header) = traces.entry(tag).or_insert((index, false));
            if place == Place::Header && std::mem::replace(has_header, true) {
                *open = index;
            }
            index = *open;
        }
        match records.get_mut(index) {
            Some(record) => record.rows.push(row),
            None => records.push(Record { rows: vec![row] }),
        }
    }
    records
}
