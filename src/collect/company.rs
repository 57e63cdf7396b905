//! Logs that say something only beside the apiserver's.

use super::authorship::Verdict;
use super::clock::Reading;
use super::shard::Shard;
use crate::model::{Fact, Producer};
use crate::time::{Span, Time};

/// etcd may have died a while before the apiserver started, and is then the reason why that failed.
const NEAR: Span = Span::secs(600);

/// Leaves out etcd's logs of another time, and systemd's lines where they show neither a server nor a failure. Returns how many records
/// of etcd's that were. `shard` has been dated.
pub fn leave_out_strangers(shard: &Shard, verdicts: &mut [Verdict]) -> usize {
    let mut ranges: Vec<Option<(Time, Time)>> = vec![None; verdicts.len()];
    for record in &shard.records {
        let Reading::Utc(time) = record.reading() else { continue };
        let (first, last) = ranges[usize::from(record.origin)].get_or_insert((time, time));
        (*first, *last) = (time.min(*first), time.max(*last));
    }
    let is_server =
        |verdict: &Verdict| matches!(verdict, Verdict::Shared | Verdict::Whole(Producer::Apiserver | Producer::Audit));
    let of_servers = verdicts.iter().zip(&ranges).filter(|(verdict, _)| is_server(verdict));
    let run = of_servers.filter_map(|(_, range)| *range).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let has_failed_unit = shard.observations.iter().any(|seen| matches!(seen.sighting.fact, Fact::UnitFailed(_)));
    let mut strangers = 0;
    for ((verdict, range), origin) in verdicts.iter_mut().zip(ranges).zip(&shard.origins) {
        match (*verdict, run, range) {
            (Verdict::Whole(Producer::Systemd), None, _) if !has_failed_unit => *verdict = Verdict::LeftOut,
            (Verdict::Whole(Producer::Etcd), Some((start, end)), Some((first, last)))
                if last < start - NEAR || first > end + NEAR =>
            {
                (*verdict, strangers) = (Verdict::LeftOut, strangers + origin.authors.records);
            }
            _ => {}
        }
    }
    strangers
}
