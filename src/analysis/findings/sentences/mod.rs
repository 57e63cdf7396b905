//! Claims in words, one file for each area.

mod apiserver;
mod cluster;
mod comparison;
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

pub fn of(claim: &Claim) -> Sentence {
    match claim {
        Claim::Summary(claim) => summary::of(claim),
        Claim::Apiserver(claim) => apiserver::of(claim),
        Claim::Installer(claim) => installer::of(claim),
        Claim::Cluster(claim) => cluster::of(claim),
        Claim::Comparison(claim) => comparison::of(claim),
    }
}
