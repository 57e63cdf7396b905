//! The times of rows, as stores and spreadsheets spell them. Without a zone they are taken as UTC.

use super::row::Row;
use crate::read::stamp::{self, Stamp};
use crate::read::{klog, scan};
use crate::time::Time;
use chrono::{DateTime, Datelike, NaiveDateTime};

const CLOCKS: [&str; 4] = ["%I:%M:%S%.f %p", "%T%.f", "%I:%M %p", "%R"];
const SAMPLED_ROWS: usize = 1000;

/// How an export orders day and month.
#[derive(Clone, Copy, Default)]
pub struct Dates {
    is_day_first: bool,
}

impl Dates {
    /// The dates in the rows' klog headers settle it.
    pub fn of<'a>(rows: impl Iterator<Item = &'a Row> + Clone) -> Dates {
        let fitting = |dates: &Dates| rows.clone().take(SAMPLED_ROWS).filter(|row| dates.fit(row)).count();
        [true, false].map(|is_day_first| Dates { is_day_first }).into_iter().max_by_key(fitting).unwrap_or_default()
    }

    fn fit(self, row: &Row) -> bool {
        self.time(&row.time).is_some_and(|time| match klog::header(row.text.as_bytes()).map(|header| header.stamp) {
            Some(Stamp::Printed { month, .. }) => DateTime::from_timestamp_nanos(time.0).month() == month as u32,
            _ => true,
        })
    }

    pub fn time(self, text: &str) -> Option<Time> {
        let text = text.trim();
        match scan::count_digits(text.as_bytes()) {
            19 => stamp::epoch(text.get(..16)?).map(|exact| exact.time),
            10.. => stamp::epoch(text).map(|exact| exact.time),
            _ => stamp::rfc3339(text).map(|exact| exact.time).or_else(|| self.without_zone(text)),
        }
    }

    fn without_zone(self, text: &str) -> Option<Time> {
        let (date, clock) = text.split_once([' ', 'T'])?;
        let text = format!("{} {clock}", date.trim_end_matches(',').replace(['/', '.'], "-"));
        let order = match (scan::count_digits(date.as_bytes()), self.is_day_first) {
            (4, _) => "%F",
            (_, true) => "%d-%m-%Y",
            (_, false) => "%m-%d-%Y",
        };
        let parse = |clock| NaiveDateTime::parse_from_str(&text, &format!("{order} {clock}")).ok();
        Some(stamp::exact(CLOCKS.iter().find_map(parse)?.and_utc().fixed_offset())?.time)
    }
}
