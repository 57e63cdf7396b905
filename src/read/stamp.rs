//! Times as logs print them.

use super::scan;
use crate::time::{Span, Time, YEARS};
use chrono::{DateTime, FixedOffset};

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
    /// A document or a line that has no time as a whole.
    Absent,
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
    let (Stamp::Printed { year, month, day, time }, zone) = date_time(text)? else { return None };
    let offset = utc_offset(zone)?;
    Some(Exact { time: Time::of_date(year?, month, day)? + time - offset, utc_offset: Some(offset) })
}

/// Reads `2025-03-14 10:15:02.4 +0100 CET`, as Go prints a time. Its zero, in the year 1, is `None`.
pub fn go_time(text: &str) -> Option<Exact> {
    let (time, _) = DateTime::parse_and_remainder(text, "%F %T%.f %z").ok()?;
    exact(time)
}

pub fn exact(time: DateTime<FixedOffset>) -> Option<Exact> {
    let utc_offset = Some(Span::secs(time.offset().local_minus_utc().into()));
    let time = Time(time.timestamp_nanos_opt()?);
    YEARS.contains(&time.year(Span::ZERO)).then_some(Exact { time, utc_offset })
}

/// Reads a leading `Z`, `+01:00`, or `+0100` as Go prints it.
pub fn utc_offset(text: &str) -> Option<Span> {
    let ([sign @ (b'+' | b'-'), h0, h1, b':', m0, m1, ..] | [sign @ (b'+' | b'-'), h0, h1, m0, m1, ..]) =
        text.as_bytes()
    else {
        return text.starts_with('Z').then_some(Span::ZERO);
    };
    let offset = Span::secs(scan::two_digits(*h0, *h1)? * 3600 + scan::two_digits(*m0, *m1)? * 60);
    Some(if *sign == b'-' { -offset } else { offset })
}

/// Reads seconds, milliseconds or microseconds since the epoch, told apart by their size.
pub fn epoch(text: &str) -> Option<Exact> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let (count, billionths) = (scan::digits(whole.as_bytes())?, scan::fraction(fraction.as_bytes()).0);
    let unit: i64 = match whole.len() {
        15.. => 1_000,
        12.. => 1_000_000,
        _ => 1_000_000_000,
    };
    // The count was a float, whose digits past the microsecond are noise.
    let nanos = count.checked_mul(unit)?.checked_add(billionths / (1_000_000_000 / unit) + 500)?;
    Some(Time(nanos / 1000 * 1000))
        .filter(|time| YEARS.contains(&time.year(Span::ZERO)))
        .map(|time| Exact { time, utc_offset: None })
}
