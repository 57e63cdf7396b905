//! klog prints neither year nor zone. Times are kept as printed until something in the run gives both.

use crate::read::stamp::Stamp;
use crate::time::{Span, Time, YEARS};

/// Days before each month in a leap year, which has room for every date that can be printed.
const DAYS_BEFORE: [i64; 13] = [0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335, 366];
const ZONE_STEP: Span = Span::secs(900);

/// How far a stored time is from UTC.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Utc,
    /// Lacks the zone.
    Local,
    /// Lacks the zone, and counts from the start of the stream's first year, with every year 366 days long.
    Yearless,
}

/// What one stream has shown of its year and zone.
#[derive(Clone, Default)]
pub struct Clock {
    /// New Years since the first record, and the month of the last one.
    turns: i64,
    month: i8,
    has_leap_day: bool,
    pub has_printed_times: bool,
    pub first_year: Option<i16>,
    pub utc_offset: Option<Span>,
    /// Yearless times, each with the UTC time at which a wrapper or an audit log saw the same thing.
    pub witnesses: Vec<(Time, Time)>,
}

impl Clock {
    pub fn read(&mut self, stamp: Stamp) -> Option<(Time, Reading)> {
        match stamp {
            Stamp::Exact(exact) => {
                self.utc_offset = self.utc_offset.or(exact.utc_offset);
                Some((exact.time, Reading::Utc))
            }
            Stamp::Printed { year: Some(year), month, day, time } => {
                self.has_printed_times = true;
                Some((Time::of_date(year, month, day)? + time, Reading::Local))
            }
            Stamp::Printed { year: None, month, day, time } => {
                let index = usize::try_from(month - 1).ok().filter(|index| *index < 12)?;
                let day_of_year = Some(DAYS_BEFORE[index] + i64::from(day) - 1)
                    .filter(|day_of_year| (DAYS_BEFORE[index]..DAYS_BEFORE[index + 1]).contains(day_of_year))?;
                // A December line just after a January one is out of order, not eleven months later.
                let turn = i64::from(self.month - month > 6) - i64::from(self.month == 1 && month == 12);
                self.turns = (self.turns + turn).clamp(-20, 20);
                (self.month, self.has_printed_times) = (month, true);
                self.has_leap_day |= (month, day) == (2, 29);
                Some((Time((self.turns * 366 + day_of_year) * Span::DAY.0) + time, Reading::Yearless))
            }
        }
    }

    /// Takes the first year that brings `yearless` closest to `known`, unless the year is settled.
    pub fn date_by(&mut self, yearless: Time, known: Time) {
        if self.first_year.is_none() {
            let near = known.year(Span::ZERO) - yearless.0.div_euclid(Span::YEAR.0) as i16;
            self.first_year = (near - 1..=near + 1).min_by_key(|year| (in_year(yearless, *year) - known).abs());
        }
    }

    /// Uses the witnesses. They give the zone only if all agree: a CI console's times say when the log was dumped.
    pub fn settle(&mut self) {
        let Some(&(yearless, seen)) = self.witnesses.first() else { return };
        self.date_by(yearless, seen);
        let year = self.year();
        let offsets: Vec<Span> =
            self.witnesses.iter().map(|(yearless, seen)| in_year(*yearless, year) - *seen).collect();
        let zone = offsets[0] - offsets[0].beyond_multiple_of(ZONE_STEP);
        if zone.abs() <= Span::secs(14 * 3600) && offsets.iter().all(|offset| (*offset - zone).abs() < Span::secs(2)) {
            self.utc_offset = self.utc_offset.or(Some(zone));
        }
    }

    /// Without a year any will do, as long as it has the printed dates and no others between them.
    fn year(&self) -> i16 {
        self.first_year.unwrap_or(if self.has_leap_day { 2000 } else { 2001 })
    }

    /// A function from stored times to UTC. It remembers the last day, since date arithmetic is slow.
    pub fn resolver(&self) -> impl FnMut(Time, Reading) -> Time + use<> {
        let (year, offset) = (self.year(), self.utc_offset.unwrap_or_default());
        let (mut midnight, mut shift) = (Time(i64::MIN), Span::ZERO);
        move |time, reading| match reading {
            Reading::Utc => time,
            Reading::Local => time - offset,
            Reading::Yearless => {
                if time < midnight || time - midnight >= Span::DAY {
                    midnight = Time(time.0 - time.0.rem_euclid(Span::DAY.0));
                    shift = in_year(midnight, year) - midnight - offset;
                }
                time + shift
            }
        }
    }
}

fn in_year(yearless: Time, first_year: i16) -> Time {
    let day = yearless.0.div_euclid(Span::DAY.0);
    let year = first_year.saturating_add(day.div_euclid(366) as i16).clamp(*YEARS.start(), *YEARS.end());
    let month = DAYS_BEFORE.partition_point(|before| *before <= day.rem_euclid(366));
    let into_month = Span(yearless.0.rem_euclid(Span::YEAR.0) - DAYS_BEFORE[month - 1] * Span::DAY.0);
    Time::of_date(year, month as i8, 1).unwrap_or_default() + into_month
}
