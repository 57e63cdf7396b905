//! Where a link's text answers a search otherwise than the sender's did, because it is masked or pruned.

use super::filter::Matches;
use crate::model::{Log, RecordId};
use crate::time::Time;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// A record's time, and how many records of that time come before it in a link.
pub type Place = (Time, usize);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exceptions {
    /// They hold only for as long as this is the search.
    pub text: String,
    /// The records whose answer is to be reversed.
    pub places: Vec<Place>,
}

impl Exceptions {
    /// Puts right what a search for `text` found.
    pub fn apply(&self, text: &str, log: &Log, matches: &mut Matches) {
        if text != self.text || self.places.is_empty() {
            return;
        }
        let reversed: foldhash::HashSet<&Place> = self.places.iter().collect();
        for (id, _) in places(log, log.order.iter().copied()).filter(|(_, place)| reversed.contains(place)) {
            matches[id as usize] ^= 1;
        }
    }
}

/// The place of each of the records that a link holds.
pub fn places(log: &Log, records: impl Iterator<Item = RecordId>) -> impl Iterator<Item = (RecordId, Place)> {
    let sorted = records.map(|id| (log.record(id).time, log.record(id).stream, id)).sorted();
    sorted.scan(None, |last: &mut Option<Place>, (time, _, id)| {
        let earlier = last.filter(|last| last.0 == time).map_or(0, |last| last.1 + 1);
        Some((id, *last.insert((time, earlier))))
    })
}
