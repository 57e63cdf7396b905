//! Makes a link's search find the records that the sender's found.

use super::pack::{self, Sourced};
use crate::model::{Log, RecordId};
use crate::refusal::Refusal;
use crate::view::exceptions::{self, Exceptions, Place};
use crate::view::filter::{Filter, Matches};

/// What the sender's search finds in a run; `None` without a search.
pub fn found(filter: &Filter, (run, sources): Sourced) -> Result<Option<Matches>, Refusal> {
    let Ok(Some(matcher)) = filter.matcher() else { return Ok(None) };
    let mut matches =
        matcher.search(&run.log, sources, &mut |_| {}).map_err(|error| pack::unreadable(&run.log, &error))?;
    filter.exceptions.apply(&filter.text, &run.log, &mut matches);
    Ok(Some(matches))
}

/// A record that leaves: where its text is in the link's, and whether the sender's search found it.
pub struct Sent {
    place: Place,
    text: std::ops::Range<usize>,
    was_found: bool,
}

/// `texts` gives each record's range in the link's text.
pub fn sent(log: &Log, texts: &foldhash::HashMap<RecordId, std::ops::Range<usize>>, found: &Matches) -> Vec<Sent> {
    let sent = |(id, place)| Sent { place, text: texts[&id].clone(), was_found: found[id as usize] == 1 };
    exceptions::places(log, texts.keys().copied()).map(sent).collect()
}

/// The first of the filters that misses the fewest records, with exceptions for all that it gets wrong.
pub fn closest(filters: Vec<Filter>, sent: &[Sent], text: &str) -> Filter {
    let mut best: Option<(usize, Filter)> = None;
    for mut filter in filters {
        let matcher = filter.matcher().ok().flatten();
        let finds =
            |record: &Sent| matcher.as_ref().is_some_and(|matcher| matcher.is_match(&text[record.text.clone()]));
        let wrong: Vec<&Sent> = sent.iter().filter(|record| finds(record) != record.was_found).collect();
        let missed = wrong.iter().filter(|record| record.was_found).count();
        let places: Vec<Place> = wrong.iter().map(|record| record.place).collect();
        filter.exceptions =
            if places.is_empty() { Exceptions::default() } else { Exceptions { text: filter.text.clone(), places } };
        if best.as_ref().is_none_or(|(fewest, _)| missed < *fewest) {
            best = Some((missed, filter));
        }
        if missed == 0 {
            break;
        }
    }
    best.map(|(_, filter)| filter).unwrap_or_default()
}
