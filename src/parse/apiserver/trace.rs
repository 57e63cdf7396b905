//! The syntax of a trace block, in all its shapes, with every step placed by its timestamp.

use crate::limits;
use crate::parse::DateHint;
use crate::read::scan;
use crate::read::stamp::{self, Stamp};
use crate::time::Span;
use chrono::{Month, NaiveDate};
use memchr::memmem::Finder;
use std::sync::LazyLock;

static TAG: LazyLock<Finder> = LazyLock::new(|| Finder::new("Trace["));
/// Steps print whole milliseconds, so neighbours may seem to overlap by this much.
const ROUNDING: Span = Span::millis(3);

pub struct Trace<'a> {
    pub id: u32,
    pub name: &'a str,
    pub fields: &'a str,
    pub date: Option<DateHint>,
    /// The time of day at which it started.
    pub started: Span,
    pub total: Span,
    pub items: Vec<Item<'a>>,
    /// Its `END` line is missing, which from 1.19 is always printed.
    pub is_cut: bool,
}

/// A step or a nested span. Times count from the start of the trace.
#[derive(Debug)]
pub struct Item<'a> {
    pub name: &'a str,
    pub fields: &'a str,
    pub depth: usize,
    pub is_span: bool,
    pub start: Span,
    /// For a span this is only an upper bound: its printed duration runs until the block was printed.
    pub end: Span,
}

impl<'a> Trace<'a> {
    pub fn parse(message: &'a str) -> Option<Trace<'a>> {
        let mut trace = match message.strip_prefix("Trace ") {
            Some(rest) => Trace::untagged(rest)?,
            None => Trace::tagged(message)?,
        };
        for item in &mut trace.items {
            item.end = item.end.clamp(Span::ZERO, trace.total);
            item.start = item.start.clamp(Span::ZERO, item.end);
        }
        Some(trace)
    }

    /// Up to 1.6: `"name" (started …):`, steps without an id, and the total only in `"name" [total] [rest] END`.
    fn untagged(text: &'a str) -> Option<Trace<'a>> {
        let mut lines = text.lines();
        let (name, rest) = scan::quoted(lines.next()?)?;
        let (date, started) = long_start(rest.split_once("(started")?.1.trim_start_matches([':', ' ']))?;
        let mut trace =
            Trace { id: 0, name, fields: "", date, started, total: Span::ZERO, items: Vec::new(), is_cut: true };
        for line in lines.map(|line| scan::quoted(line).map_or(line, |(_, rest)| rest)) {
            let Some(reached) = scan::between(line, "[", ']').and_then(scan::go_duration) else { continue };
            trace.total = trace.total.max(reached);
            trace.counted(line);
        }
        Some(trace).filter(|trace| trace.total > Span::ZERO)
    }

    fn tagged(message: &'a str) -> Option<Trace<'a>> {
        let digits = scan::count_digits(message.as_bytes().get(6..)?);
        let tag = message.get(..6 + digits + 2).filter(|tag| tag.ends_with("]:"))?;
        let mut rest = Some(&message[tag.len()..]);
        let mut lines = std::iter::from_fn(|| {
            let line;
            (line, rest) = split_at_tag(rest?, tag);
            Some(line.trim_ascii())
        });
        let mut trace = Trace::header(lines.next()?)?;
        trace.id = u32::try_from(scan::digits(&tag.as_bytes()[6..6 + digits])?).ok()?;
        let mut depth = 0;
        for line in lines {
            _ = match line.as_bytes() {
                [b'[', b'"', ..] => trace.clocked(&line[1..], true, &mut depth),
                [b'-', b'-', b'-', ..] => trace.clocked(&line[3..], false, &mut depth),
                _ => trace.counted(line),
            };
        }
        Some(trace)
    }

    /// `"name" fields (start) (total time: 900ms):`. Fields are unquoted, so the fixed tail is cut from the right.
    fn header(line: &'a str) -> Option<Trace<'a>> {
        let (name, rest) = scan::quoted(line)?;
        let (rest, total) = last_parentheses(rest)?;
        let total = scan::go_duration(total.strip_prefix("total time: ")?).filter(|total| *total >= Span::ZERO)?;
        let (fields, start) = last_parentheses(rest)?;
        let (date, started) = match start.strip_prefix("started: ") {
            Some(start) => long_start(start)?,
            None => short_start(start)?,
        };
        let (fields, is_cut) = (fields.trim_ascii(), !start.starts_with("started: "));
        Some(Trace { id: 0, name, fields, date, started, total, items: Vec::with_capacity(4), is_cut })
    }

    /// From 1.19: `"name" fields 760ms (09:15:02.300)`, then a bracket for each span that ends here.
    fn clocked(&mut self, line: &'a str, is_span: bool, depth: &mut usize) -> Option<()> {
        let body = &line[..line.bytes().rposition(|byte| byte != b']').map_or(0, |last| last + 1)];
        let own_depth = (*depth).min(limits::SPAN_DEPTH);
        *depth = (*depth + usize::from(is_span)).saturating_sub(line.len() - body.len());
        let (name, rest) = scan::quoted(body)?;
        let (rest, clock) = last_parentheses(rest)?;
        let (fields, length) = rest.split_at(memchr::memrchr(b' ', rest.trim_ascii_end().as_bytes())?);
        let length = scan::go_duration(length.trim_ascii())?.max(Span::ZERO);
        let clock = scan::time_of_day(clock.as_bytes())?.0;
        let at = self.place(clock, if is_span { Span::ZERO } else { length });
        let (start, end) = if is_span { (at, at + length) } else { (at - length, at) };
        self.items.push(Item { name, fields: fields.trim_ascii(), depth: own_depth, is_span, start, end });
        Some(())
    }

    /// The time since the start at which the clock read `clock`, at the end of a step of `length`.
    fn place(&self, clock: Span, length: Span) -> Span {
        let at = (clock - self.started).beyond_multiple_of(Span::DAY);
        let fits = at + ROUNDING >= length && at <= self.total + ROUNDING;
        if fits || clock.0 % Span::secs(60).0 >= Span::secs(1).0 {
            return at;
        }
        // 1.19 to 1.21 print every step's seconds as 00: take the first second that leaves room for the step.
        let earliest =
            self.items.last().map_or(Span::ZERO, |last| if last.is_span { last.start } else { last.end }) + length;
        (0..60).map(|second| at + Span::secs(second)).find(|at| *at + ROUNDING >= earliest).unwrap_or(earliest)
    }

    /// `[since start] [since previous step] message`: every step up to 1.18, and `END` in all shapes.
    fn counted(&mut self, line: &'a str) -> Option<()> {
        let bracketed = |text: &'a str| {
            let close = memchr::memchr(b']', text.as_bytes())?;
            Some((text[..close].trim_ascii_start().strip_prefix('[')?, &text[close + 1..]))
        };
        let (end, rest) = bracketed(line)?;
        let (length, name) = bracketed(rest)?;
        let (end, name) = (scan::go_duration(end)?, name.trim_ascii_start());
        self.is_cut &= !name.starts_with("END");
        if !name.starts_with("END") {
            let start = end - scan::go_duration(length)?;
            self.items.push(Item { name, fields: "", depth: 0, is_span: false, start, end });
        } else if (end - self.total).abs() <= ROUNDING && self.total.0 % Span::millis(1).0 == 0 {
            self.total = end.max(Span::ZERO);
        }
        Some(())
    }
}

/// The text up to the next `tag`, and what follows that.
fn split_at_tag<'a>(text: &'a str, tag: &str) -> (&'a str, Option<&'a str>) {
    let mut from = 0;
    while let Some(found) = TAG.find(&text.as_bytes()[from..]) {
        let (line, rest) = text.split_at(from + found);
        if let Some(rest) = rest.strip_prefix(tag) {
            return (line, Some(rest));
        }
        from += found + 1;
    }
    (text, None)
}

/// Splits `before (inside)…` at its last opening parenthesis.
fn last_parentheses(text: &str) -> Option<(&str, &str)> {
    let open = memchr::memrchr(b'(', text.as_bytes())?;
    let inside = &text[open + 1..];
    Some((&text[..open], &inside[..memchr::memchr(b')', inside.as_bytes())?]))
}

/// `14-Mar-2025 09:15:01.500`
fn short_start(text: &str) -> Option<(Option<DateHint>, Span)> {
    let bytes = text.as_bytes();
    let started = scan::time_of_day(bytes.get(12..)?)?.0;
    // By position, not through a format string: this is on the per-record path.
    let month = text.get(3..6)?.parse::<Month>().ok()?.number_from_month();
    let date = NaiveDate::from_ymd_opt(scan::digits(&bytes[7..11])? as i32, month, scan::digits(&bytes[..2])? as u32);
    Some((date.map(|date| DateHint { date, utc_offset: None }), started))
}

/// `2019-03-14 09:15:01.6 +0100 CET m=+42.1`
fn long_start(text: &str) -> Option<(Option<DateHint>, Span)> {
    let (Stamp::Printed { year, month, day, time }, rest) = stamp::date_time(text)? else { return None };
    let utc_offset = stamp::utc_offset(rest.trim_ascii_start());
    let date = NaiveDate::from_ymd_opt(year?.into(), month as u32, day as u32);
    Some((date.map(|date| DateHint { date, utc_offset }), time))
}

/// The value of a field that clients do not control, and that holds no comma.
pub fn field<'a>(fields: &'a str, key: &str) -> Option<&'a str> {
    fields.split(',').find_map(|field| field.strip_prefix(key)?.strip_prefix(':'))
}
