//! Warnings and errors, grouped by message.

use super::{Kind, Target};
use crate::model::{Level, Log, RecordId};
use crate::time::Time;
use serde::{Deserialize, Serialize};

const DENSITY_BINS: usize = 240;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// An index into [`Log::messages`].
    pub message: usize,
    pub level: Level,
    pub count: usize,
    pub first: Time,
    pub last: Time,
}

impl Group {
    pub fn target(&self, log: &Log) -> Target {
        Target::new(Kind::Warning, log, self.first, self.last)
    }
}

/// For equal slices of the log's span: how many records, and how many warnings that are not known to be harmless.
pub type Density = Vec<[u32; 2]>;

/// The groups among the wanted records, in order of first occurrence.
pub fn survey(log: &Log, wanted: impl Fn(RecordId) -> bool) -> (Vec<Group>, Density) {
    let mut groups: Vec<Option<Group>> = vec![None; log.messages.len()];
    let mut density = vec![[0; 2]; DENSITY_BINS];
    let bins_per_nano = DENSITY_BINS as f64 / log.span().0.max(1) as f64;
    for record in log.order.iter().filter(|id| wanted(**id)).map(|id| log.record(*id)) {
        let bin = (((record.time - log.start).0 as f64 * bins_per_nano) as usize).min(DENSITY_BINS - 1);
        density[bin][0] += u32::from((log.start..=log.end).contains(&record.time));
        let Some(message) = record.message() else { continue };
        density[bin][1] += u32::from(log.messages[message].harmless.is_none());
        let (level, time) = (record.level(), record.time);
        let group = groups[message].get_or_insert(Group { message, level, count: 0, first: time, last: time });
        (group.count, group.last, group.level) = (group.count + 1, time, group.level.max(level));
    }
    let mut groups: Vec<Group> = groups.into_iter().flatten().collect();
    groups.sort_by_key(|group| group.first);
    (groups, density)
}
