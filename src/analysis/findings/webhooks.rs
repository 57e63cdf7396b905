//! Webhooks that were slow, or could not be called.

use super::claims::apiserver::{ApiserverClaim, WebhookFailures};
use super::{Finding, Tone};
use crate::analysis::outages::{self, Outage};
use crate::analysis::{Moment, Run, Target, grouped};
use crate::model::{Policy, Request, SLOW};

pub fn slow(run: &Run) -> Vec<Finding> {
    let log = &run.log;
    let finding = |requests: Vec<&Request>| {
        let (name, total) = (requests[0].webhook, requests.iter().map(|request| request.webhooks()).sum());
        let worst = requests.iter().max_by_key(|request| request.webhooks())?;
        let claim = ApiserverClaim::SlowWebhook {
            webhook: name.is_some().then(|| log.names[name].into()),
            requests: requests.len(),
            total,
            worst: worst.webhooks(),
            from: Moment::of(log, requests[0].start),
        };
        Some(Finding::new(claim, Tone::Delay, total, Target::request(log, worst)))
    };
    let held = log.requests.iter().filter(|request| request.webhooks() >= SLOW);
    grouped(held, |request| request.webhook).filter_map(finding).collect()
}

pub fn outages(run: &Run) -> Vec<Finding> {
    let log = &run.log;
    let finding = |outages: Vec<&Outage>| {
        let (first, last) = (outages.first()?, outages.last()?);
        let total = outages.iter().map(|outage| outage.length()).sum();
        let longest = outages.iter().max_by_key(|outage| outage.length())?;
        let failures = WebhookFailures {
            webhook: log.names[first.webhook].into(),
            requests: outages.iter().map(|outage| outage.failures.len()).sum(),
            causes: outages::causes(log, outages.iter().copied()),
            outages: outages.len(),
            total,
            from: Moment::of(log, first.start),
            to: Moment::of(log, last.end),
        };
        let (claim, tone) = match first.policy {
            Policy::Closed => (ApiserverClaim::WebhookRejected(failures), Tone::Failure),
            Policy::Open => (ApiserverClaim::WebhookBypassed(failures), Tone::Notice),
        };
        Some(Finding::new(claim, tone, total, longest.target(log)))
    };
    outages::by_webhook(&run.outages).filter_map(finding).collect()
}
