//! Times as logs print them.

use super::scan;
use crate::time::{Span, Time};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stamp {
    /// A reading of the process's own clock, whose zone is not printed.
    Printed {
        year: Option<i16>,
        month: i8,
        day: i8,
        time: Span,
    },
    Exact(Exact),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exact {
    pub time: Time,
    /// The printed offset from UTC. An epoch count has none.
    pub utc_offset: Option<Span>,
}

/// Reads `2025-03-14 09:15:02.4`, with `T` or `/` too. Returns the rest as well.
pub fn date_time(text: &str) -> Option<(Stamp, &str)> {
    let bytes = text.as_bytes();
    let [_, _, _, _, b'-' | b'/', _, _, b'-' | b'/', _, _, b'T' | b' ', rest @ ..] = bytes else { return None };
    let (year, month, day) = (scan::digits(&bytes[..4])?, scan::digits(&bytes[5..7])?, scan::digits(&bytes[8..10])?);
    let (time, used) = scan::time_of_day(rest)?;
    Some((Stamp::Printed { year: Some(year as i16), month: month as i8, day: day as i8, time }, &text[11 + used..]))
}

/// Reads a date and time with `Z` or an offset.
pub fn rfc3339(text: &str) -> Option<Exact> {
    let pieces = jiff::fmt::temporal::Pieces::parse(text).ok()?;
    let (date, time) = (pieces.date(), pieces.time()?);
    let offset = Span::secs(pieces.to_numeric_offset()?.seconds().into());
    let since_midnight = Span(time.duration_since(jiff::civil::Time::MIN).as_nanos() as i64);
    let local = Time::of_date(date.year(), date.month(), date.day())? + since_midnight;
    Some(Exact { time: local - offset, utc_offset: Some(offset) })
}

/// Reads seconds, milliseconds or microseconds since the epoch, told apart by their size.
pub fn epoch(text: &str) -> Option<Exact> {
    let count: f64 = text.parse().ok()?;
    let micros = match count {
        1e14.. => count,
        1e11.. => count * 1e3,
        _ => count * 1e6,
    };
    (0.0..7e15).contains(&micros).then(|| Exact { time: Time(Span::micros(micros.round() as i64).0), utc_offset: None })
}
