//! Turns what was gathered into a [`Log`], once every file has been read.

use super::clock::Reading;
use super::gather::{Gatherer, flag};
use super::notes::Notes;
use super::roles::{self, Verdict};
use super::{join, servers};
use crate::model::{Fact, Log, Observation, Record, RecordId, Request, Role, Stream, Summary};
use crate::refusal::Refusal;
use crate::time::Span;
use foldhash::HashMap;

pub fn log(mut gatherer: Gatherer, mut notes: Notes, broken: Vec<Refusal>, title: &str) -> Result<Log, Refusal> {
    let verdicts = roles::verdicts(&gatherer);
    roles::mark_kept(&mut gatherer, &verdicts);
    for stretch in gatherer.stretches.iter_mut().filter(|stretch| verdicts[stretch.origin] == Verdict::LeftOut) {
        stretch.role = Role::Other;
    }
    let has_role =
        |role| gatherer.records.iter().any(|record| gatherer.stretches[usize::from(record.stream)].role == role);
    // An audit log is the apiserver's own too, so it can stand alone.
    let Some(main_role) = [Role::Apiserver, Role::Audit].into_iter().find(|role| has_role(*role)) else {
        return Err(roles::refusal(&gatherer, broken, title));
    };
    for (role, form) in [(Role::Etcd, "etcd log"), (Role::Audit, "audit log")] {
        notes.forms.extend(gatherer.stretches.iter().any(|stretch| stretch.role == role).then_some(form));
    }
    notes.forms.append(&mut gatherer.forms);
    (notes.broken_files, notes.unreadable) = (broken.len(), gatherer.unreadable);
    note_left_out(&gatherer, &verdicts, &mut notes);

    resolve_times(&mut gatherer, &verdicts, &mut notes);
    let mut order = Vec::with_capacity(gatherer.records.len() - notes.left_out_records);
    order.extend((0..gatherer.records.len() as RecordId).filter(|id| is_kept(&gatherer.records, *id)));
    order.sort_by_key(|id| gatherer.records[*id as usize].time);
    let servers = servers::assign(&gatherer, &order);
    if gatherer.stretches.len() > 1 {
        notes.copies = servers::drop_copies(&mut gatherer, &mut order, &servers);
    }
    let evidence = join_requests(&mut gatherer, &mut notes);

    let stream = |(stretch, server): (&super::gather::Stretch, usize)| {
        let origin = &gatherer.origins[stretch.origin];
        Stream {
            source: origin.source,
            role: stretch.role,
            server,
            utc_offset: origin.clock.utc_offset.unwrap_or_default(),
        }
    };
    let mut log = Log {
        title: title.into(),
        streams: gatherer.stretches.iter().zip(servers.server_of).map(stream).collect(),
        servers: servers.names,
        records: gatherer.records,
        order,
        requests: gatherer.requests,
        evidence,
        observations: gatherer.observations,
        messages: gatherer.messages,
        names: gatherer.names.names,
        ..Log::default()
    };
    summarise(&mut log, main_role, notes);
    Ok(log)
}

fn is_kept(records: &[Record], id: RecordId) -> bool {
    records[id as usize].flags & flag::KEPT != 0
}

fn note_left_out(gatherer: &Gatherer, verdicts: &[Verdict], notes: &mut Notes) {
    notes.left_out_records = gatherer.records.iter().filter(|record| record.flags & flag::KEPT == 0).count();
    for (origin, verdict) in gatherer.origins.iter().zip(verdicts) {
        match verdict {
            Verdict::Whole => {}
            Verdict::Shared => notes.left_out_components.extend(origin.others.keys().map(|name| (*name).to_owned())),
            Verdict::LeftOut => notes.left_out_components.extend(roles::component(origin)),
        }
    }
    notes.shared_process = verdicts.contains(&Verdict::Shared);
}

/// An audit event is a witness to the UTC time of the line with the same audit id.
fn add_audit_witnesses(gatherer: &mut Gatherer) {
    const SAMPLE: usize = 2000;
    let with_ids = || gatherer.requests.iter().zip(&gatherer.audit_ids).filter(|(_, id)| **id != 0);
    if !gatherer.stretches.iter().any(|stretch| stretch.role == Role::Audit) {
        return;
    }
    let printed =
        with_ids().filter(|(request, _)| gatherer.records[request.record as usize].flags & flag::YEARLESS != 0);
    let printed: HashMap<u64, RecordId> = printed.take(SAMPLE).map(|(request, id)| (*id, request.record)).collect();
    for (audited, id) in with_ids().filter(|(request, _)| request.is(Request::AUDITED)) {
        let Some(line) = printed.get(id).map(|id| &gatherer.records[*id as usize]) else { continue };
        let clock = &mut gatherer.origins[gatherer.stretches[usize::from(line.stream)].origin].clock;
        if clock.witnesses.is_empty() {
            clock.witnesses.push((line.time, gatherer.records[audited.record as usize].time));
        }
    }
}

fn resolve_times(gatherer: &mut Gatherer, verdicts: &[Verdict], notes: &mut Notes) {
    add_audit_witnesses(gatherer);
    gatherer.origins.iter_mut().for_each(|origin| origin.clock.settle());
    let dated_record =
        gatherer.records.iter().find(|record| record.flags & flag::YEARLESS == 0).map(|record| record.time);
    let resolve_first =
        |origin: &super::gather::Origin| Some(origin.clock.resolver()(origin.first_yearless?, Reading::Yearless));
    let dated = gatherer
        .origins
        .iter()
        .filter(|origin| origin.clock.first_year.is_some())
        .find_map(resolve_first)
        .or(dated_record);
    // Without any year, the files still need the same one, or the next after New Year.
    let reference = dated.or_else(|| gatherer.origins.iter().find_map(resolve_first));
    // Audit logs are in UTC wherever the server is.
    let zoned = gatherer.stretches.iter().filter(|stretch| matches!(stretch.role, Role::Apiserver | Role::Etcd));
    let any_zone = zoned.filter_map(|stretch| gatherer.origins[stretch.origin].clock.utc_offset).next();
    notes.year_unknown = dated.is_none();
    for (origin, verdict) in gatherer.origins.iter_mut().zip(verdicts) {
        if let Some((yearless, reference)) = origin.first_yearless.zip(reference) {
            origin.clock.date_by(yearless, reference);
        }
        if origin.clock.has_printed_times && origin.clock.utc_offset.is_none() && *verdict != Verdict::LeftOut {
            origin.clock.utc_offset = any_zone;
            notes.zone_unknown |= any_zone.is_none();
            notes.zone_borrowed |= any_zone.is_some();
        }
    }

    let mut resolvers: Vec<_> =
        gatherer.stretches.iter().map(|stretch| gatherer.origins[stretch.origin].clock.resolver()).collect();
    for record in &mut gatherer.records {
        let reading = [Reading::Utc, Reading::Local, Reading::Yearless]
            [usize::from(record.flags & (flag::LOCAL | flag::YEARLESS))];
        record.time = resolvers[usize::from(record.stream)](record.time, reading);
    }
    let timings = gatherer.requests.iter_mut().chain(gatherer.blocks.iter_mut().map(|block| &mut block.timing));
    for request in timings {
        request.start = gatherer.records[request.record as usize].time + Span(request.start.0);
    }
    for event in &mut gatherer.observations {
        event.time = gatherer.records[event.record as usize].time;
    }
}

/// Drops what belongs to no kept record, joins the rest, and puts requests and events in order of time.
fn join_requests(gatherer: &mut Gatherer, notes: &mut Notes) -> Vec<[RecordId; 2]> {
    let Gatherer { records, requests, audit_ids, blocks, observations: events, names, .. } = gatherer;
    let mut kept = requests.iter().map(|request| is_kept(records, request.record));
    audit_ids.retain(|_| kept.next() == Some(true));
    requests.retain(|request| is_kept(records, request.record));
    blocks.retain(|block| is_kept(records, block.timing.record));
    events.retain(|event| is_kept(records, event.record));

    let mut evidence = Vec::new();
    for alone in join::blocks(requests, audit_ids, std::mem::take(blocks), (records, &names.names), &mut evidence) {
        let (record, took) = (alone.timing.record, alone.timing.etcd());
        notes.other_traces += 1;
        events.push(Observation { time: records[record as usize].time, record, fact: Fact::StorageCall { took } });
    }
    join::duplicates(requests, std::mem::take(audit_ids), &mut evidence);
    evidence.sort();
    // Ties are broken by content, so that the order does not depend on the order of the files.
    requests.sort_by_key(|request| (request.start, request.duration));
    events.sort_by_key(|event| (event.time, event.record));
    evidence
}

fn summarise(log: &mut Log, main_role: Role, mut notes: Notes) {
    let mut summary = Summary { year_known: !notes.year_unknown, ..Summary::default() };
    for record in log.order.iter().map(|id| &log.records[*id as usize]) {
        let stream = &log.streams[usize::from(record.stream)];
        notes.streams += usize::from(record.flags & flag::STREAM != 0);
        notes.other_traces += usize::from(record.flags & flag::OTHER_TRACE != 0);
        notes.damaged += usize::from(record.flags & flag::DAMAGED != 0);
        if stream.role == main_role {
            if summary.records() == 0 {
                (log.start, log.utc_offset) = (record.time, stream.utc_offset);
            }
            summary.levels[record.level() as usize] += 1;
            log.end = record.time;
        }
    }
    summary.notes = notes.word();
    log.summary = summary;
}
