//! What a finding says, as data. A claim owns its figures, so it can be worded without the log.

pub mod apiserver;
pub mod clients;
pub mod cluster;
pub mod comparison;
pub mod failures;
pub mod installer;
pub mod summary;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Claim {
    Summary(summary::SummaryClaim),
    Apiserver(apiserver::ApiserverClaim),
    Installer(installer::InstallerClaim),
    Cluster(cluster::ClusterClaim),
    Failure(failures::FailureClaim),
    Client(clients::ClientClaim),
    Comparison(comparison::ComparisonClaim),
}

impl Claim {
    /// It must stand wherever the first finding does.
    pub fn is_doubt(&self) -> bool {
        matches!(self, Claim::Summary(summary::SummaryClaim::InputLoss(_) | summary::SummaryClaim::ClockDoubt(_)))
    }

    /// The name of its variant in kebab case. Reports carry it, so a variant that is renamed must keep its word.
    pub fn kind(&self) -> &'static str {
        match self {
            Claim::Summary(claim) => claim.into(),
            Claim::Apiserver(claim) => claim.into(),
            Claim::Installer(claim) => claim.into(),
            Claim::Cluster(claim) => claim.into(),
            Claim::Failure(claim) => claim.kind(),
            Claim::Client(claim) => claim.into(),
            Claim::Comparison(claim) => claim.into(),
        }
    }
}
