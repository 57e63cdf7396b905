//! Webhooks that were slow, or could not be called.

use super::{Finding, Tone};
use crate::analysis::outages::{self, Outage};
use crate::analysis::{Run, Target};
use crate::model::{Policy, Request, SLOW};
use crate::time::Span;
use crate::words::{self, count};
use itertools::Itertools;

pub fn slow(run: &Run) -> Vec<Finding> {
    let log = &run.log;
    let by_webhook = log
        .requests
        .iter()
        .filter(|request| request.webhooks() >= SLOW)
        .into_group_map_by(|request| request.webhook)
        .into_iter()
        .sorted_by_key(|(key, _)| *key)
        .map(|(_, group)| group);
    let finding = |requests: Vec<&Request>| {
        let name = requests[0].webhook;
        let total: Span = requests.iter().map(|request| request.webhooks()).sum();
        let worst = requests.iter().max_by_key(|request| request.webhooks())?;
        let webhook = if name.is_some() {
            format!("Webhook {}", &log.names[name])
        } else {
            "A webhook that the log does not name".into()
        };
        let text = format!(
            "{webhook} held {} for {total} in all, up to {} each, from {}.",
            count(requests.len(), "request"),
            worst.webhooks(),
            log.moment(requests[0].start)
        );
        Some(Finding::new(
            Tone::Delay,
            total,
            Target::request(log, worst),
            text,
            "Check the CPU limits and the log of the pod behind it.",
        ))
    };
    by_webhook.into_iter().filter_map(finding).collect()
}

pub fn outages(run: &Run) -> Vec<Finding> {
    let log = &run.log;
    let by_webhook = outages::by_webhook(&run.outages);
    let finding = |outages: Vec<&Outage>| {
        let (name, policy) = (&log.names[outages[0].webhook], outages[0].policy);
        let failures: usize = outages.iter().map(|outage| outage.failures.len()).sum();
        let total: Span = outages.iter().map(|outage| outage.end - outage.start).sum();
        let longest = outages.iter().max_by_key(|outage| outage.end - outage.start)?;
        let (requests, causes) = (count(failures, "request"), outages::causes(log, outages.iter().copied()));
        let moment = log.moment(outages[0].start);
        let when = match outages.as_slice() {
            [_, .., last] => {
                format!("in {} outages from {moment} to {}", words::number(outages.len()), log.moment(last.end))
            }
            _ if total < Span::secs(1) => format!("at {moment}"),
            _ => format!("over {total} from {moment}"),
        };
        let (tone, text, next) = match policy {
            Policy::Closed => (
                Tone::Failure,
                format!(
                    "{requests} {} rejected {when} because webhook {name} could not be called ({causes}).",
                    if failures == 1 { "was" } else { "were" }
                ),
                "Check that the client retried, and make it wait until the webhook's pod is ready.",
            ),
            Policy::Open => (
                Tone::Notice,
                format!("{requests} went ahead {when} without webhook {name}, which could not be called ({causes})."),
                "Those objects were not checked or changed by it. Check that its pod was only starting.",
            ),
        };
        Some(Finding::new(tone, total, longest.target(log), text, next))
    };
    by_webhook.into_iter().filter_map(finding).collect()
}
