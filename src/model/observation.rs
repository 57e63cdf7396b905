//! The records that mean something other than a request.

use super::{Name, RecordId};
use crate::time::{Span, Time};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub time: Time,
    pub record: RecordId,
    pub fact: Fact,
}

/// What a record proves. `docs/reading-the-charts.md` says how each is used.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fact {
    /// The first line of the flag dump that opens a verbose log.
    Flags,
    ExternalHost(Name),
    Version(Name),
    AdmissionLoaded,
    Serving {
        port: u16,
    },
    CacheWait(Name),
    CacheSynced(Name),
    /// A system PriorityClass was missing, so the cluster is new.
    NewCluster,
    EndpointsReset,
    ShuttingDown,
    /// The process exits with this message.
    Fatal(Name),
    /// An API group's discovery entry was set.
    Group(Name),
    /// A Service, as `namespace/name`, got a cluster IP.
    Service(Name),
    /// The first write of a kind in this process, as `resource.group`.
    FirstUse(Name),
    WebhookFailure {
        webhook: Name,
        policy: Policy,
        cause: Name,
    },
    Trouble(Trouble),
    /// A storage trace outside any logged request, and how much of it was etcd.
    StorageCall {
        took: Span,
    },
    Etcd {
        event: EtcdEvent,
        took: Span,
    },
}

/// What happened to a request whose webhook could not be called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Policy {
    /// It was let through.
    Open,
    /// It was rejected.
    Closed,
}

impl Policy {
    pub fn label(self) -> &'static str {
        ["open", "closed"][self as usize]
    }
}

/// Errors that show slowness even where nothing is traced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Trouble {
    Timeout,
    StorageError,
    EtcdUnreachable,
}

impl Trouble {
    pub fn label(self) -> &'static str {
        ["request timed out", "storage error", "etcd unreachable"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum EtcdEvent {
    Start,
    SlowApply,
    SlowSync,
    Election,
}

impl EtcdEvent {
    pub fn label(self) -> &'static str {
        ["start", "slow apply", "slow sync", "election"][self as usize]
    }
}
