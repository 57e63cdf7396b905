//! What traces, request lines and audit events have in common.

use super::route;
use crate::model::{Call, Interner, RequestFlags, Verb};
use crate::parse::Timed;
use crate::time::Span;
use std::hash::BuildHasher;

pub struct Served<'a> {
    pub verb: &'a str,
    pub url: &'a str,
    pub user_agent: &'a str,
    pub audit_id: &'a str,
    pub duration: Span,
}

impl Served<'_> {
    /// The request, taken to end at the time of its record; `None` for watches and streams.
    pub fn timed(&self, names: &mut Interner) -> Option<Timed> {
        let route = route::Route::of(self.url);
        if route.is_stream || ["WATCH", "WATCHLIST", "watch", "CONNECT"].contains(&self.verb) {
            return None;
        }
        let mut request = Call::default();
        request.duration = self.duration;
        (request.resource, request.agent) = (names.intern(route.resource), names.intern(self.user_agent));
        request.set_verb(match Verb::of(self.verb) {
            Verb::Get if route.is_collection() => Verb::List,
            verb => verb,
        });
        if request.verb() != Verb::List && route.is_election_lock(self.user_agent) {
            request.mark(RequestFlags::ELECTION);
            request.detail = names.intern(route.name);
        }
        Some(Timed { call: request, lead: self.duration, audit_id: audit_hash(self.audit_id) })
    }
}

pub fn audit_hash(id: &str) -> u64 {
    if id.is_empty() { 0 } else { foldhash::quality::FixedState::with_seed(0).hash_one(id) | 1 }
}
