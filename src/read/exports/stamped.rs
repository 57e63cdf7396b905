//! Finds the rows in text where each starts with its time.

use super::row::{Row, Rows};
use super::stores;
use crate::read::{entry, scan, stamp};
use itertools::Itertools;

/// Logs that were joined step back once each. An unsorted export does so all the time.
const STEPS_BACK: usize = 4;

pub enum Style {
    /// CloudWatch's export to S3, with the stream that its folder names.
    S3(String),
    /// The default output of `logcli`: `2025-03-14T09:15:02Z {pod="a"} line`.
    Logcli,
}

impl Style {
    pub fn of(path: &str, head: &str) -> Option<Style> {
        let (time, rest) = stamped(head.lines().next()?)?;
        if labelled(rest).is_some() {
            return Some(Style::Logcli);
        }
        if time.len() != "2025-03-14T09:15:02.400Z".len() {
            return None;
        }
        let mut parts = path.rsplit(['/', '\\']);
        let name = parts.next()?.strip_suffix(".gz").unwrap_or_default();
        if name.len() == 6 && scan::count_digits(name.as_bytes()) == 6 {
            return Some(Style::S3(parts.next().unwrap_or_default().into()));
        }
        let records = head.lines().filter_map(stamped).filter(|(_, rest)| entry::starts_record(rest));
        let steps_back = records.tuple_windows().filter(|((before, _), (after, _))| after < before).count();
        (steps_back >= STEPS_BACK).then(|| Style::S3(String::new()))
    }

    pub fn gather(&self, text: &str, rows: &mut Rows) {
        let mut lines = text.lines().peekable();
        while let Some(line) = lines.next() {
            let (time, first) = stamped(line).unwrap_or(("", line));
            let (form, stream, first) = match self {
                Style::S3(stream) => ("CloudWatch Logs export to S3", stream.clone(), first),
                Style::Logcli => {
                    let (labels, first) = labelled(first).unwrap_or(("", first));
                    let labels = labels.split(", ").filter_map(|label| label.split_once('='));
                    let labels = labels.map(|(name, value)| (name, value.trim_matches('"'))).collect();
                    (stores::LOKI, stores::loki_stream(labels), first)
                }
            };
            let further = lines.peeking_take_while(|line| stamped(line).is_none());
            let text = std::iter::once(first).chain(further).join("\n");
            rows.add(form, stream, Row { time: time.into(), text, ..Row::default() });
        }
    }
}

fn stamped(line: &str) -> Option<(&str, &str)> {
    line.split_once(' ').filter(|(time, _)| stamp::rfc3339(time).is_some())
}

/// The labels are padded to one width.
fn labelled(text: &str) -> Option<(&str, &str)> {
    let (labels, line) = text.strip_prefix('{')?.split_once("} ")?;
    let is_labels = labels.is_empty() || (labels.starts_with(char::is_alphabetic) && labels.ends_with('"'));
    is_labels.then(|| (labels, line.trim_start_matches(' ')))
}
