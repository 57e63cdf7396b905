//! The lives of each server's process: when it started, when it served, and how it ended.

use super::phases::{self, Phase};
use super::{Figure, Kind, Target};
use crate::model::{Fact, Log, Name, Observation, RecordId};
use crate::time::{Span, Time};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Boot {
    pub server: usize,
    /// False where the log begins in the middle of a life.
    pub start_seen: bool,
    pub version: Name,
    pub start: Time,
    pub serving: Option<Time>,
    /// Its last record.
    pub end: Time,
    pub ending: Ending,
    /// When the same server started next.
    pub next_start: Option<Time>,
    pub first_record: RecordId,
    pub last_record: RecordId,
    /// It found an empty etcd.
    pub new_cluster: bool,
    pub phases: Vec<Phase>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    /// It still ran when the log ends, or was killed: a killed process logs nothing.
    Unknown,
    Shutdown(RecordId),
    Fatal(RecordId, Name),
}

impl Boot {
    pub fn target(&self, log: &Log) -> Target {
        Target::new(Kind::Boot, log, self.start, self.end)
    }

    /// The end of its last control-plane phase.
    pub fn settled(&self) -> Time {
        self.phases.last().map_or(self.start, |phase| phase.end)
    }

    /// The time until `end`, which is inferred if a phase is.
    pub fn figure(&self, end: Time) -> Figure {
        Figure::new(end - self.start, self.phases.iter().any(Phase::is_inferred))
    }

    fn new(log: &Log, server: usize, record: RecordId, start_seen: bool) -> Boot {
        let time = log.record(record).time;
        Boot {
            server,
            start_seen,
            version: Name::NONE,
            start: time,
            serving: None,
            end: time,
            ending: Ending::Unknown,
            next_start: None,
            first_record: record,
            last_record: record,
            new_cluster: false,
            phases: Vec::new(),
        }
    }
}

/// The order in which a starting process prints its markers. One that is not further on starts a new life.
fn progress(fact: Fact) -> Option<u8> {
    match fact {
        Fact::Flags => Some(1),
        Fact::ExternalHost(_) => Some(2),
        Fact::Version(_) => Some(3),
        Fact::AdmissionLoaded => Some(4),
        Fact::Serving { .. } => Some(5),
        _ => None,
    }
}

pub fn find(log: &Log) -> Vec<Boot> {
    let mut lives = starts(log);
    stretch_over_records(log, &mut lives);
    let mut events_by_server: Vec<Vec<&Observation>> = vec![Vec::new(); lives.len()];
    for event in
        log.observations.iter().filter(|event| !matches!(event.fact, Fact::Trouble(_) | Fact::StorageCall { .. }))
    {
        if let Some(server) = log.server_of(event.record) {
            events_by_server[server].push(event);
        }
    }
    for (boots, events) in lives.iter_mut().zip(&events_by_server) {
        let mut rest = events.as_slice();
        for index in 0..boots.len() {
            let next_start = boots.get(index + 1).map(|next| next.start);
            let own;
            (own, rest) = rest.split_at(rest.partition_point(|event| next_start.is_none_or(|next| event.time < next)));
            boots[index].next_start = next_start;
            describe(log, &mut boots[index], own);
        }
    }
    let mut boots = lives.concat();
    boots.sort_by_key(|boot| boot.start);
    boots
}

fn starts(log: &Log) -> Vec<Vec<Boot>> {
    let mut lives: Vec<Vec<Boot>> = vec![Vec::new(); log.servers.len()];
    let mut reached = vec![u8::MAX; log.servers.len()];
    for event in &log.observations {
        let Some((server, progress)) = log.server_of(event.record).zip(progress(event.fact)) else { continue };
        // Older releases build the admission chain several times in one start.
        let repeats = event.fact == Fact::AdmissionLoaded && progress == reached[server];
        if progress <= reached[server] && !repeats {
            lives[server].push(Boot::new(log, server, event.record, true));
        }
        reached[server] = progress;
    }
    add_unseen_starts(log, &mut lives);
    lives
}

/// Records in another file or long after a process ended are a successor's, even if its start was cut off.
fn add_unseen_starts(log: &Log, lives: &mut [Vec<Boot>]) {
    const LONGEST_SHUTDOWN: Span = Span::secs(300);
    let mut searched_to = vec![Time(i64::MIN); lives.len()];
    for ending in log.observations.iter().filter(|event| matches!(event.fact, Fact::ShuttingDown | Fact::Fatal(_))) {
        let Some(server) = log.server_of(ending.record).filter(|server| ending.time >= searched_to[*server]) else {
            continue;
        };
        let next = lives[server].partition_point(|boot| boot.start <= ending.time);
        let until = lives[server].get(next).map_or(Time(i64::MAX), |boot| boot.start - Span::secs(5));
        let later = &log.order[log.order.partition_point(|id| log.record(*id).time <= ending.time)..];
        let mut own = later
            .iter()
            .take_while(|id| log.record(**id).time < until)
            .filter(|id| log.server_of(**id) == Some(server));
        let successor = own.find(|id| {
            let after = log.record(**id).time - ending.time;
            after > LONGEST_SHUTDOWN
                || (after > Span::secs(1) && log.record(**id).stream != log.record(ending.record).stream)
        });
        searched_to[server] = successor.map_or(until, |id| log.record(*id).time);
        if let Some(id) = successor {
            lives[server].insert(next, Boot::new(log, server, *id, false));
        }
    }
}

/// Gives every record to a life, adding one for the records before a server's first start.
fn stretch_over_records(log: &Log, lives: &mut [Vec<Boot>]) {
    let mut current: Vec<Option<usize>> = vec![None; lives.len()];
    for &id in &log.order {
        let Some(server) = log.server_of(id) else { continue };
        let (boots, time) = (&mut lives[server], log.record(id).time);
        let mut index = current[server];
        while let Some(next) = boots.get(index.map_or(0, |index| index + 1)) {
            // A few lines come before the first marker. They follow a silence, and are close to it.
            let lead = next.start - time;
            let opens_next = match index {
                None => lead < Span::secs(5),
                Some(index) => {
                    lead <= Span::ZERO || (lead < Span::millis(100) && time - boots[index].end > lead.times(4.0))
                }
            };
            if !opens_next {
                break;
            }
            let opened = *index.insert(index.map_or(0, |index| index + 1));
            if time < boots[opened].start {
                (boots[opened].start, boots[opened].first_record) = (time, id);
            }
        }
        let index = *current[server].insert(index.unwrap_or_else(|| {
            boots.insert(0, Boot::new(log, server, id, false));
            0
        }));
        (boots[index].end, boots[index].last_record) = (time, id);
    }
}

fn describe(log: &Log, boot: &mut Boot, events: &[&Observation]) {
    for event in events {
        match (event.fact, boot.ending) {
            (Fact::Version(version), _) => boot.version = version,
            (Fact::Serving { .. }, _) => boot.serving = boot.serving.or(Some(event.time)),
            (Fact::NewCluster, _) => boot.new_cluster = true,
            (Fact::Service(name), _) => boot.new_cluster |= &log.names[name] == phases::API_SERVICE,
            (Fact::ShuttingDown, Ending::Unknown) => boot.ending = Ending::Shutdown(event.record),
            (Fact::Fatal(message), Ending::Unknown | Ending::Shutdown(_)) => {
                boot.ending = Ending::Fatal(event.record, message)
            }
            _ => {}
        }
    }
    if boot.start_seen {
        boot.phases = phases::of(log, boot, events);
    }
}
