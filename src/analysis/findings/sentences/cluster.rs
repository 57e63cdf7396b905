//! The wording of claims about nodes and pods.

use super::{Sentence, say};
use crate::analysis::Figure;
use crate::analysis::cluster::{PodEnd, Stage, StageKind};
use crate::analysis::findings::claims::cluster::{BringUp, ClusterClaim, Last, NotReady, Part};
use crate::model::Hindrance;
use crate::parse::cause::abridged;
use crate::words::{self, count};
use itertools::Itertools;

const QUOTED_BYTES: usize = 260;
const FETCH_PODS: &str = "Add kubectl get pods,nodes,events -A -o json, or the kubelet's and the runtime's logs.";

/// What to do about a kubelet's exit, by a phrase of its reason.
const KUBELET_CAUSES: &[(&str, &str)] = &[
    ("cgroup v1", "Boot the host with cgroup v2, or set failCgroupV1: false in the kubelet's configuration."),
    ("swap on", "Turn swap off, or set failSwapOn: false in the kubelet's configuration."),
    ("cgroup driver", "Give the kubelet and the container runtime the same cgroup driver."),
    (
        "kubelet config file",
        "That is usual until kubeadm init or join has written the file. See whether either got that far.",
    ),
    ("CRI v1", "Check that the container runtime is running, with its CRI plugin enabled."),
    ("unknown flag", "This release has dropped the flag. Remove it from the kubelet's arguments."),
];

pub fn of(claim: &ClusterClaim) -> Sentence {
    let and_others = |node: &str, others: usize| match others {
        0 => node.to_owned(),
        _ => format!("{node} (and {})", count(others, "other node")),
    };
    match claim {
        ClusterClaim::BringUp(claim) => bring_up(claim),
        ClusterClaim::NoPods { nodes, last_ready, releases, pods_made } => {
            let counts = [(*nodes, "node"), (*releases, "Helm release"), (*pods_made, "pod")];
            let seen = counts
                .into_iter()
                .filter(|(number, _)| *number > 0)
                .map(|(number, noun)| count(number, noun))
                .collect_vec();
            let ready = last_ready.as_ref().map(|(node, at)| format!("; {node} was ready at {at}")).unwrap_or_default();
            say(format!("The files show {}, but no pod's start{ready}.", words::list(&seen, 3)), FETCH_PODS)
        }
        ClusterClaim::KubeletExits { node, other_nodes, times, from, over, reason, has_pods } => {
            let when = if *times > 1 {
                format!("{} over {over} from {from}", words::times(*times))
            } else {
                format!("at {from}")
            };
            let pods = if *has_pods { "" } else { ", and no pod is seen to start there" };
            let next = KUBELET_CAUSES
                .iter()
                .find(|row| reason.contains(row.0))
                .map_or("Read the lines before an exit.", |row| row.1);
            say(
                format!(
                    "The kubelet on {} exited {when}{pods}: “{}”.",
                    and_others(node, *other_nodes),
                    abridged(reason, QUOTED_BYTES)
                ),
                next,
            )
        }
        ClusterClaim::NodeNotReady { node, other_nodes, is_registered, since, message } => {
            let (state, next) = match is_registered {
                true => ("is not ready", "If it names the network, check the CNI's pods. Else read its kubelet's log."),
                false => ("could not register", "Check that the apiserver is up, and that the node can reach it."),
            };
            say(
                format!(
                    "Node {} {state}, from {since} to the end: “{}”.",
                    and_others(node, *other_nodes),
                    abridged(message, QUOTED_BYTES)
                ),
                next,
            )
        }
        ClusterClaim::PodNotReady(claim) => not_ready(claim),
        ClusterClaim::ReleaseFailed { name, at } => say(
            format!("Helm records the install of {name}, begun at {at}, as failed."),
            format!("helm history {name} gives the reason."),
        ),
        ClusterClaim::SlowComponent { label, took, parts, pods } => {
            let is_unexplained = parts
                .iter()
                .max_by_key(|part| part.length)
                .is_some_and(|part| part.kind == Some(StageKind::Unexplained));
            let text = match parts.as_slice() {
                [] => format!("{label} took {took}, in many short stages."),
                _ => format!("{label} took {took}: {}.", parts.iter().map(part).join(", then ")),
            };
            let next = match pods {
                _ if is_unexplained => "Its Events, or its node's kubelet and runtime logs, would explain it.".into(),
                1 => String::new(),
                _ => format!("That is over {pods} pods, one after another."),
            };
            say(text, next)
        }
        ClusterClaim::PullTime { total, pods, slowest } => {
            let named = slowest.iter().map(|(image, took)| format!("{} ({took})", short_image(image))).collect_vec();
            let slowest = match named.len() {
                0 => String::new(),
                1 => format!("; the slowest was {}", named[0]),
                _ => format!("; the slowest were {}", words::list(&named, 3)),
            };
            let next = "Images that are on the node already, or in a mirror nearby, come faster.";
            say(format!("Images were being pulled for {total}, for {}{slowest}.", count(*pods, "pod")), next)
        }
        ClusterClaim::WaitTime { by, total, pods, longest: (pod, longest), detail } => {
            let who = match pods {
                1 => format!("{pod} spent {total} {}", waiting(*by)),
                _ => format!(
                    "For {total}, one or more of {} were {}; {pod} for {longest}",
                    count(*pods, "pod"),
                    waiting(*by)
                ),
            };
            let why = if detail.is_empty() {
                String::new()
            } else {
                format!(": “{}”", abridged(detail.trim_end_matches('.'), 160))
            };
            say(format!("{who}{why}."), "")
        }
        ClusterClaim::Idle { total, stretches, longest, at, after, before } => {
            let between = if after == before {
                format!("between two pods of {after}")
            } else {
                format!("between {after} and {before}")
            };
            let text = match stretches {
                1 => format!("Nothing in the files was starting for {longest} from {at}, {between}."),
                _ => format!(
                    "Nothing in the files was starting for {total} in {stretches} stretches; the longest, {longest} from {at}, was {between}."
                ),
            };
            say(text, "The installer's log would show what it did or waited for then.")
        }
        ClusterClaim::Sequential { labels, total, longest } => say(
            format!(
                "{} came up one after another, in {total}; the longest alone took {longest}.",
                words::list(labels, 4)
            ),
            "The files do not say whether each needs the one before.",
        ),
        ClusterClaim::OtherStarts { pods, span, is_bring_up, date } => {
            let shown = if *is_bring_up { "the bring-up" } else { "the latest burst of starts" };
            say(
                format!(
                    "Pods were made over {span}. The view and the figures are of {shown}, on {date}, without {} from other times.",
                    count(*pods, "pod")
                ),
                "Zoom out to see them all.",
            )
        }
        ClusterClaim::ClockAhead { node, by } => say(
            format!(
                "The clock of {node} ran at least {by} ahead of the apiserver's, so its pods' times were moved back by that."
            ),
            "Check its time synchronisation.",
        ),
        ClusterClaim::ClocksDisagree { pods, by } => say(
            format!(
                "For {}, the node's times come up to {by} before the pod was made, so the clocks or zones disagree and those stages are too short.",
                count(*pods, "pod")
            ),
            "Check the nodes' time synchronisation, and add a log that prints its zone, such as the runtime's.",
        ),
    }
}

fn bring_up(claim: &BringUp) -> Sentence {
    let BringUp { pods, ready, only_started, stuck, .. } = claim;
    let verb = if *only_started > 0 { "started" } else { "came up" };
    let up = ready + only_started;
    let outcome = match (up, stuck.len()) {
        (0, 0) => "No pod's first start is in the files".into(),
        (0, _) => "No pod is seen to come up".into(),
        (_, 0) if claim.uncounted > 0 => format!("{} {verb} and none is seen stuck", count(up, "pod")),
        (1, 0) => format!("The one pod in the files {verb}"),
        (_, 0) => format!("All {} pods in the files {verb}", words::number(up)),
        _ => format!("{} of {} pods {verb}", words::number(up), words::number(*pods)),
    };
    let last = claim.last.as_ref().map(|last| last_pod(last, up)).unwrap_or_default();
    let not_ready = stuck.iter().map(|(pod, reason)| format!("{pod} ({reason})")).collect_vec();
    let longest = claim.longest.iter().map(|(label, took)| format!("{label} ({took})")).collect_vec();
    let later = if claim.are_stuck_later { ", made later," } else { "" };
    let crashes = match claim.fatal_exits {
        0 => String::new(),
        exits => format!(", but the apiserver died {}", words::times(exits)),
    };
    let rest = match (not_ready.len(), longest.len()) {
        (1, _) => format!("; {}{later} is not ready", not_ready[0]),
        (2.., _) => format!("; {}{later} are not ready", words::list(&not_ready, 2)),
        (0, 0) => String::new(),
        (0, 1) => format!("; the longest was {}", longest[0]),
        (0, _) => format!("; the longest were {}", words::list(&longest, 3)),
    };
    let next = match only_started {
        0 => String::new(),
        _ => format!(
            "The files do not show {} becoming ready; Pod objects would.",
            if *ready == 0 { "them".into() } else { words::number(*only_started) + " of them" }
        ),
    };
    let others = (claim.uncounted > 0 && *pods > 0)
        .then(|| format!(" Not counted: {} deleted, replaced or only mentioned.", count(claim.uncounted, "pod")));
    say(format!("{outcome}{last}{crashes}{rest}."), (next + &others.unwrap_or_default()).trim_start())
}

fn last_pod(last: &Last, pods: usize) -> String {
    let did = match last.ending {
        PodEnd::Ready => "ready",
        PodEnd::Completed => "done",
        _ => "running",
    };
    match last.of_burst {
        _ if pods == 1 => format!(", and was {did} at {}", last.at),
        Some(true) => format!(", the last of the bring-up ({}) {did} at {}", last.label, last.at),
        Some(false) => format!(", the last of the latest burst ({}) {did} {} after that began", last.label, last.after),
        None => format!(", the last ({}) {did} at {}", last.label, last.at),
    }
}

fn not_ready(claim: &NotReady) -> Sentence {
    let NotReady { namespace, pod, problem, since, .. } = claim;
    let others =
        if claim.others > 0 { format!(" (and {} like it)", words::number(claim.others)) } else { String::new() };
    let state = match claim {
        NotReady { has_ended: true, .. } => format!("failed at {since}"),
        NotReady { has_run: false, .. } => "never started".into(),
        NotReady { restarts: 0, .. } => format!("has not been ready since {since}"),
        NotReady { restarts, .. } => format!("is not ready after {}", count(*restarts as usize, "restart")),
    };
    let next = match problem.by {
        Some(Hindrance::Crash) if claim.is_static => {
            "Read its log on the node, under /var/log/pods or with crictl logs.".into()
        }
        Some(Hindrance::Crash) => format!("Read why it exits: kubectl -n {namespace} logs {pod} --previous."),
        Some(Hindrance::Scheduler) => "Check the nodes' free resources and taints against what it asks for.".into(),
        Some(Hindrance::Volume) => "Check that its Secret, ConfigMap or claim exists and is bound.".into(),
        Some(Hindrance::Network | Hindrance::Sandbox) => {
            "Check the CNI's pods, and the runtime's log on its node.".into()
        }
        Some(Hindrance::Pull) => "Check the image's name and tag, and the node's access to the registry.".into(),
        _ if claim.has_run => format!("Read its log: kubectl -n {namespace} logs {pod}."),
        _ => format!("See kubectl -n {namespace} describe pod {pod}."),
    };
    say(
        format!(
            "{namespace}/{pod}{others} {state}: {}.",
            abridged(&problem.to_string(), QUOTED_BYTES).trim_end_matches('.')
        ),
        next,
    )
}

fn waiting(by: Hindrance) -> &'static str {
    match by {
        Hindrance::Scheduler => "waiting to be scheduled",
        Hindrance::Volume => "waiting for volumes",
        Hindrance::Network => "waiting for the pod network",
        Hindrance::Sandbox => "waiting for a sandbox",
        Hindrance::Pull => "in back-off after failed pulls",
        Hindrance::Crash => "in back-off after crashes",
        Hindrance::Start | Hindrance::Probe | Hindrance::Registration => "failing to start",
    }
}

fn part(part: &Part) -> String {
    let named = part.details.iter().filter(|detail| *detail != Stage::QUEUED).collect_vec();
    let what = match (part.kind, part.by, named.as_slice()) {
        (None, ..) => "with none of its pods starting".into(),
        (_, Some(by), []) => waiting(by).into(),
        (_, Some(by), [detail, ..]) => format!("{} (“{}”)", waiting(by), abridged(detail, 110).trim_end_matches('.')),
        (Some(StageKind::Pull), _, []) if !part.details.is_empty() => Stage::QUEUED.into(),
        (Some(StageKind::Pull), _, [_]) => "pulling its image".into(),
        (Some(StageKind::Init), _, [name]) => format!("in init container {name}"),
        (Some(StageKind::Init), _, [_, _, ..]) => format!("in init containers {}", words::list(&named, 2)),
        (Some(kind), ..) => in_stage(kind).into(),
    };
    format!("{} {what}", Figure::new(part.length, part.is_inferred))
}

pub fn in_stage(kind: StageKind) -> &'static str {
    match kind {
        StageKind::Scheduling => "waiting to be scheduled",
        StageKind::Volumes => "mounting volumes",
        StageKind::Sandbox => "setting up its sandbox",
        StageKind::Pull => "pulling images",
        StageKind::Init => "in init containers",
        StageKind::Start => "starting containers",
        StageKind::Readiness => "becoming ready",
        StageKind::BackOff => "in back-off",
        StageKind::Running => "running its job",
        StageKind::Unexplained => "unexplained",
    }
}

/// Without the registry and the digest, which are long and seldom tell images apart.
fn short_image(image: &str) -> &str {
    let named = image.split('@').next().unwrap_or(image);
    named.rsplit('/').next().unwrap_or(named)
}
