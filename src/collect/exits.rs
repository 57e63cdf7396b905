//! Decides which lines without a header are a process's last words, and keeps a text that holds nothing else.

use super::authorship::{self, Verdict};
use super::pending::{Marks, PendingObservation};
use super::shard::Shard;
use crate::model::{Fact, Producer};
use crate::parse::apiserver::is_of_a_tool;

/// Makes a fatal exit of each such line that is one. Anything may print `Error:`, but a server does so only until it
/// serves.
pub fn settle(shard: &mut Shard, verdicts: &mut [Verdict]) {
    keep_anonymous(shard, verdicts);
    let mut is_serving = vec![false; shard.origins.len()];
    let mut has_started = vec![false; shard.origins.len()];
    let mut has_served = vec![false; shard.origins.len()];
    for request in &shard.work.requests {
        has_served[usize::from(shard.records[request.call.record as usize].origin)] = true;
    }
    shard.observations.retain_mut(|PendingObservation { record, sighting }| {
        let record = &mut shard.records[*record as usize];
        let origin = usize::from(record.origin);
        match sighting.fact {
            Fact::Version(_) | Fact::ExternalHost(_) => (is_serving[origin], has_started[origin]) = (false, true),
            Fact::Serving { .. } | Fact::FirstUse(_) | Fact::Service(_) => is_serving[origin] = true,
            Fact::ExitLine(_) if verdicts[origin] == Verdict::Whole(Producer::Installer) => return false,
            Fact::Step(_) if verdicts[origin] == Verdict::Whole(Producer::Apiserver) => return false,
            Fact::ExitLine(name) => {
                let line = &shard.names.names[name];
                let is_running = is_serving[origin] || (has_served[origin] && !has_started[origin]);
                let is_error = line.starts_with("Error: ") || line.starts_with("error: ");
                if is_error && (is_running || is_of_a_tool(line)) {
                    return false;
                }
                (sighting.fact, record.marks) = (Fact::Fatal(name), record.marks | Marks::EXIT);
                is_serving[origin] = false;
            }
            _ => {}
        }
        true
    });
}

/// A process that dies at once prints nothing to know it by. It is the apiserver where a name says so, or where the
/// input holds nothing else.
fn keep_anonymous(shard: &Shard, verdicts: &mut [Verdict]) {
    const MOST_RECORDS: usize = 200;
    let is_alone =
        verdicts.iter().all(|verdict| matches!(verdict, Verdict::LeftOut | Verdict::Whole(Producer::Systemd)));
    let exits =
        shard.observations.iter().filter(|seen| matches!(seen.sighting.fact, Fact::Fatal(_) | Fact::ExitLine(_)));
    for index in exits.map(|seen| usize::from(shard.records[seen.record as usize].origin)) {
        let origin = &shard.origins[index];
        let is_anonymous = || authorship::component(origin).is_none() && origin.authors.records <= MOST_RECORDS;
        let is_named = || origin.channel == Producer::Installer && authorship::is_named_as_apiserver(shard, origin);
        if verdicts[index] == Verdict::LeftOut && ((is_alone && is_anonymous()) || is_named()) {
            verdicts[index] = Verdict::Whole(Producer::Apiserver);
        }
    }
}
