//! One record to one typed [`Meaning`]. Knows nothing of other records.
//!
//! What a message proves is stated once, in the tables of `markers`, `warning` and `attribution`.

pub mod attribution;
pub mod audit;
pub mod author;
mod etcd;
mod markers;
pub mod request_line;
mod route;
pub mod trace;
mod traced;
pub mod warning;

pub use etcd::is_etcd;
pub use markers::{is_apiserver_port, is_exit};
pub use traced::{Block, BlockKind, lead};

use crate::model::{Fact, Interner, Request, Role, Verb};
use crate::read::{Entry, Syntax};
use crate::time::{Span, Time};
use std::hash::BuildHasher;

pub enum Meaning {
    Nothing,
    Fact(Fact),
    Request(Timed),
    /// A storage, webhook or serialisation trace, which up to 1.25 is printed apart from its request.
    Block(Block),
    Uncharted(Uncharted),
}

/// A request whose `start` still counts from the time of its record.
pub struct Timed {
    pub request: Request,
    /// A hash of its audit id; 0 if it has none.
    pub audit_id: u64,
}

/// Records that time something which is not drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Uncharted {
    /// A watch, or a log, exec or proxy stream, whose duration is its lifetime.
    Stream,
    /// A trace of something other than a served request.
    OtherTrace,
    /// A trace, request line or audit event that is cut or damaged.
    Damaged,
}

/// The date that a trace prints, which klog headers lack.
#[derive(Clone, Copy)]
pub struct DateHint {
    pub midnight: Time,
    pub utc_offset: Option<Span>,
}

/// Whose record this is, by its syntax alone. An apiserver's may still turn out to be another component's.
pub fn role(entry: &Entry) -> Role {
    match entry.syntax {
        Syntax::Audit => Role::Audit,
        Syntax::Zap
            if entry.message.contains("logger=\"etcd-client\"") || entry.caller.ends_with("retry_interceptor.go") =>
        {
            Role::Apiserver
        }
        Syntax::Zap | Syntax::Capnslog => Role::Etcd,
        Syntax::Klog | Syntax::KlogJson => Role::Apiserver,
    }
}

pub fn meaning(entry: &Entry, role: Role, names: &mut Interner, date: &mut Option<DateHint>) -> Meaning {
    let fact = |fact: Option<Fact>| fact.map_or(Meaning::Nothing, Meaning::Fact);
    match role {
        Role::Audit => audit::meaning(&entry.message, names),
        Role::Etcd => fact(etcd::fact(&entry.message)),
        _ if entry.message.starts_with("Trace[") => traced::meaning(entry, names, date),
        _ if entry.message.starts_with("\"HTTP\"") || matches!(entry.caller, "httplog.go" | "wrap.go") => {
            request_line::meaning(&entry.message, names).unwrap_or_else(|| fact(markers::fact(entry, names)))
        }
        _ => fact(markers::fact(entry, names)),
    }
}

/// What traces, request lines and audit events all say about a request.
struct Served<'a> {
    verb: &'a str,
    url: &'a str,
    user_agent: &'a str,
    audit_id: &'a str,
    duration: Span,
}

impl Served<'_> {
    /// The request, taken to end at the time of its record; `None` for watches and streams.
    fn timed(&self, names: &mut Interner) -> Option<Timed> {
        let route = route::Route::of(self.url);
        if route.is_stream || ["WATCH", "WATCHLIST", "watch", "CONNECT"].contains(&self.verb) {
            return None;
        }
        let mut request = Request::default();
        (request.start, request.duration) = (Time(0) - self.duration, self.duration);
        (request.resource, request.agent) = (names.intern(route.resource), names.intern(self.user_agent));
        request.set_verb(match Verb::of(self.verb) {
            Verb::Get if route.is_collection() => Verb::List,
            verb => verb,
        });
        if request.verb() != Verb::List && route.is_election_lock(self.user_agent) {
            request.mark(Request::ELECTION);
            request.detail = names.intern(route.name);
        }
        Some(Timed { request, audit_id: audit_hash(self.audit_id) })
    }
}

fn audit_hash(id: &str) -> u64 {
    if id.is_empty() { 0 } else { foldhash::quality::FixedState::with_seed(0).hash_one(id) | 1 }
}
