//! Claims in words, one file for each area.

mod apiserver;
mod clients;
mod cluster;
mod comparison;
mod failures;
mod installer;
mod summary;

pub use apiserver::etcd_verdict;

use super::Claim;

pub struct Sentence {
    pub text: String,
    /// What to look at next.
    pub next: String,
}

fn say(text: String, next: impl Into<String>) -> Sentence {
    Sentence { text, next: next.into() }
}

fn on(server: &Option<String>) -> String {
    server.as_ref().map(|server| format!(" on {server}")).unwrap_or_default()
}

/// A long message loses its middle, never its cause.
fn quote(message: &str) -> String {
    const MOST_BYTES: usize = 280;
    format!("“{}”", crate::parse::cause::abridged(message, MOST_BYTES))
}

pub fn of(claim: &Claim) -> Sentence {
    match claim {
        Claim::Summary(claim) => summary::of(claim),
        Claim::Apiserver(claim) => apiserver::of(claim),
        Claim::Installer(claim) => installer::of(claim),
        Claim::Cluster(claim) => cluster::of(claim),
        Claim::Failure(claim) => failures::of(claim),
        Claim::Client(claim) => clients::of(claim),
        Claim::Comparison(claim) => comparison::of(claim),
    }
}
