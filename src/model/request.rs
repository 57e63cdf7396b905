//! A served request, from a trace, a `-v=3` line or an audit event.

use super::{Name, RecordId};
use crate::time::{Span, Time};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// The apiserver traces a request from this duration on.
pub const SLOW: Span = Span::millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verb {
    Get,
    List,
    Post,
    Put,
    Patch,
    Apply,
    Delete,
    Other,
}

impl Verb {
    pub const ALL: [Verb; 8] =
        [Verb::Get, Verb::List, Verb::Post, Verb::Put, Verb::Patch, Verb::Apply, Verb::Delete, Verb::Other];

    /// Reads an HTTP method, a metrics verb, an audit verb or a handler's name.
    pub fn of(word: &str) -> Verb {
        match word {
            "GET" | "get" | "Get" => Verb::Get,
            "LIST" | "list" | "List" => Verb::List,
            "POST" | "create" | "Create" => Verb::Post,
            "PUT" | "update" | "Update" => Verb::Put,
            "PATCH" | "patch" | "Patch" => Verb::Patch,
            "APPLY" => Verb::Apply,
            "DELETE" | "DELETECOLLECTION" | "delete" | "deletecollection" | "Delete" => Verb::Delete,
            _ => Verb::Other,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Verb::Get => "GET",
            Verb::List => "LIST",
            Verb::Post => "POST",
            Verb::Put => "PUT",
            Verb::Patch => "PATCH",
            Verb::Apply => "APPLY",
            Verb::Delete => "DELETE",
            Verb::Other => "OTHER",
        }
    }

    /// Reads skip admission, so no admission webhook can delay them.
    pub fn is_read(self) -> bool {
        matches!(self, Verb::Get | Verb::List)
    }
}

/// Kept to 64 bytes: a `-v=3` log holds millions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Request {
    pub start: Time,
    pub call: Call,
}

impl Request {
    pub fn end(&self) -> Time {
        self.start + self.duration
    }
}

impl std::ops::Deref for Request {
    type Target = Call;
    fn deref(&self) -> &Call {
        &self.call
    }
}

/// All of a request but its place in time, which is known only once its log's year and zone are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Call {
    pub duration: Span,
    /// Its trace if it has one, else the record that timed it.
    pub record: RecordId,
    pub resource: Name,
    pub agent: Name,
    /// Only an audit event names it.
    pub user: Name,
    /// The webhook that it waited for longest.
    pub webhook: Name,
    /// The error of a failed write, or else the name of a leader-election lease.
    pub detail: Name,
    pub trace_id: u32,
    /// Microseconds in etcd, in webhooks, and writing the response. Together never more than `duration`.
    explained: [u32; 3],
    /// Microseconds of the rest in encryption or, if so flagged, waiting for the watch cache.
    inside: u32,
    /// The HTTP status; 0 where unknown.
    pub status: u16,
    verb: u8,
    flags: RequestFlags,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
    #[repr(transparent)]
    pub struct RequestFlags: u8 {
        const TRACED = 1;
        /// A step of its trace says that a write failed.
        const FAILED = 1 << 1;
        /// It reads or renews a leader-election lease.
        const ELECTION = 1 << 2;
        const AUDITED = 1 << 3;
        /// Its trace lacks its last line.
        const CUT = 1 << 4;
        const WATCH_CACHE = 1 << 5;
    }
}

impl Call {
    pub fn is(&self, flag: RequestFlags) -> bool {
        self.flags.contains(flag)
    }

    pub fn mark(&mut self, flag: RequestFlags) {
        self.flags |= flag;
    }

    pub fn names_mut(&mut self) -> [&mut Name; 5] {
        [&mut self.resource, &mut self.agent, &mut self.user, &mut self.webhook, &mut self.detail]
    }

    pub fn verb(&self) -> Verb {
        Verb::ALL[usize::from(self.verb & 7)]
    }

    pub fn set_verb(&mut self, verb: Verb) {
        self.verb = verb as u8;
    }

    pub fn etcd(&self) -> Span {
        Span::micros(self.explained[0].into())
    }

    pub fn webhooks(&self) -> Span {
        Span::micros(self.explained[1].into())
    }

    pub fn writing(&self) -> Span {
        Span::micros(self.explained[2].into())
    }

    pub fn encryption(&self) -> Span {
        if self.is(RequestFlags::WATCH_CACHE) { Span::ZERO } else { self.inside() }
    }

    pub fn watch_cache(&self) -> Span {
        if self.is(RequestFlags::WATCH_CACHE) { self.inside() } else { Span::ZERO }
    }

    /// Time in encryption or the watch cache.
    pub fn inside(&self) -> Span {
        Span::micros(self.inside.into()).min(self.unexplained())
    }

    /// Keeps the longer of the two. A request that is served from the cache decrypts nothing.
    pub fn explain_inside(&mut self, encryption: Span, watch_cache: Span) {
        self.inside = (encryption.max(watch_cache).0 / 1000).clamp(0, u32::MAX.into()) as u32;
        self.flags.set(RequestFlags::WATCH_CACHE, watch_cache > encryption);
    }

    /// Whether encryption or the watch cache took at least half of it.
    pub fn waited_inside(&self) -> bool {
        self.inside > 0 && self.inside() + self.inside() >= self.duration
    }

    /// What is not etcd, webhooks or writing. It holds [`Call::inside`].
    pub fn unexplained(&self) -> Span {
        self.duration - self.etcd() - self.webhooks() - self.writing()
    }

    /// Where the parts exceed the total, webhooks keep theirs: time in a webhook is never blamed on etcd.
    pub fn explain(&mut self, etcd: Span, webhooks: Span, writing: Span) {
        let mut left = self.duration.0.max(0) / 1000;
        for (slot, part) in [(1, webhooks), (0, etcd), (2, writing)] {
            let micros = (part.0 / 1000).clamp(0, left).min(u32::MAX.into());
            self.explained[slot] = micros as u32;
            left -= micros;
        }
    }

    /// Whether webhooks took at least half of it.
    pub fn waited_for_webhook(&self) -> bool {
        self.explained[1] > 0 && self.webhooks() + self.webhooks() >= self.duration
    }
}
