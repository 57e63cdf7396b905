//! Sorts the records into streams: what one producer wrote in one origin, for as long as time runs forwards.

use super::authorship::Verdict;
use super::clock::Reading;
use super::pending::{Marks, PendingRecord};
use super::repeats::Recent;
use crate::model::{Producer, Record};

/// The stream of the records that are no part of the run.
pub const LEFT_OUT: u16 = 0;
const MOST_STRETCHES: usize = 64;

#[derive(Clone, Copy)]
pub struct Stretch {
    pub origin: usize,
    pub producer: Producer,
}

#[derive(Default)]
struct Open {
    streams: Vec<(Producer, u16)>,
    recent: Recent,
    restarts: usize,
}

/// `pending` has been dated. `verdicts` are by origin.
pub fn assign(pending: Vec<PendingRecord>, verdicts: &[Verdict]) -> (Vec<Record>, Vec<Stretch>) {
    let mut stretches = vec![Stretch { origin: 0, producer: Producer::Other }];
    let mut open: Vec<Open> = verdicts.iter().map(|_| Open::default()).collect();
    let place = |record: PendingRecord| {
        let origin = usize::from(record.origin);
        let time = if let Reading::Utc(time) = record.reading() { time } else { Default::default() };
        let Some(producer) = verdicts[origin].producer_of(&record) else { return record.into_record(time, LEFT_OUT) };
        let open = &mut open[origin];
        let starts_over = record.marks.contains(Marks::KLOG) && open.recent.starts_over(time, record.fingerprint);
        if starts_over && open.restarts < MOST_STRETCHES && stretches.len() < usize::from(u16::MAX) / 4 {
            open.restarts += 1;
            open.streams.clear();
        }
        let stream = open.streams.iter().find(|stream| stream.0 == producer).map(|stream| stream.1);
        let stream = stream.or_else(|| {
            let stream = u16::try_from(stretches.len()).ok()?;
            open.streams.push((producer, stream));
            stretches.push(Stretch { origin, producer });
            Some(stream)
        });
        record.into_record(time, stream.unwrap_or(LEFT_OUT))
    };
    (pending.into_iter().map(place).collect(), stretches)
}
