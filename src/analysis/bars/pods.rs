//! A pod's row, cut into its stages.

use super::{Bar, BarId, Bars, Caption, End, Exported, Hue, Outcome, Placement, Section, Segment, Subject, Texture};
use crate::analysis::cluster::{Pod, PodEnd, Stage, StageKind};
use crate::analysis::{Analysis, Description, Figure, Kind, Run, Target, when};
use crate::time::Time;
use crate::words;
use itertools::Itertools;

const SECTION: Section = Section { title: "Pods", columns: &["Pod", "Start", "Duration", "Longest stage", "Problem"] };

pub fn add(bars: &mut Bars, parent: BarId, run: &Run, index: usize) {
    let (log, pod) = (&run.log, &run.cluster.pods[index]);
    let segments = match pod.ending {
        PodEnd::Stuck => stuck(pod.stages.last().map_or(pod.start, |stage| stage.start)).into(),
        PodEnd::Failed => vec![Segment::instant(pod.end, Texture::Cross, Hue::Failure)],
        _ if pod.stages.is_empty() => vec![Segment::instant(pod.start, Texture::Tick, Hue::Muted)],
        _ => Vec::new(),
    };
    let bar = Bar {
        end: if pod.ending == PodEnd::Stuck { End::Open } else { End::Measured(pod.end) },
        figure: pod.figure(),
        outcome: if pod.problem.is_some() { Outcome::Failed } else { Outcome::Unknown },
        evidence: pod.records.clone(),
        target: Some(pod.target(log)),
        segments,
        ..Bar::new(String::new(), &log.names[pod.name], pod.start, pod.end, PodRow(index))
    };
    let id = bars.add(Some(parent), bar);
    for (number, stage) in pod.stages.iter().enumerate() {
        let is_stuck_here = pod.ending == PodEnd::Stuck && stage.end == pod.end;
        let drawn = segment(stage);
        let bar = Bar {
            placement: Placement::Part,
            target: Some(Target::new(Kind::Stage, log, stage.start, stage.end)),
            segments: vec![Segment { hue: if is_stuck_here { Hue::Failure } else { drawn.hue }, ..drawn }],
            ..Bar::new(String::new(), "", stage.start, stage.end, PodStage { pod: index, number })
        };
        bars.add(Some(id), bar);
    }
}

/// Red, from the start of what holds a pod back to the edge.
pub fn stuck(from: Time) -> [Segment; 2] {
    [Segment::to_the_edge(from, Texture::Pale, Hue::Failure), Segment::to_the_edge(from, Texture::Arrow, Hue::Failure)]
}

pub fn segment(stage: &Stage) -> Segment {
    let texture = match stage.kind {
        StageKind::Unexplained => Texture::Pale,
        _ if stage.is_inferred => Texture::Hatched,
        _ => Texture::Solid,
    };
    Segment::range(stage.start, stage.end, texture, hue(stage.kind))
}

pub fn hue(kind: StageKind) -> Hue {
    match kind {
        StageKind::Scheduling => Hue::Series(6),
        StageKind::Volumes => Hue::Series(5),
        StageKind::Sandbox => Hue::Series(8),
        StageKind::Pull => Hue::Series(4),
        StageKind::Init => Hue::Series(3),
        StageKind::Start => Hue::Series(0),
        StageKind::Readiness => Hue::Series(2),
        StageKind::Running => Hue::Series(9),
        StageKind::BackOff => Hue::Caution,
        StageKind::Unexplained => Hue::Muted,
    }
}

struct PodRow(usize);

impl Subject for PodRow {
    fn caption(&self, analysis: &Analysis, bar: &Bar) -> Caption {
        let pod = &analysis.run.cluster.pods[self.0];
        let note = match (&pod.problem, pod.longest_stage()) {
            (Some(problem), _) => words::shorten(&problem.to_string(), 90),
            (None, Some(stage)) if stage.kind != StageKind::Unexplained => {
                format!("{} {}", stage.kind.label(), stage.length())
            }
            _ => String::new(),
        };
        let tip = [format!("{} · {}", bar.label, bar.figure), ending(pod).into(), note.clone()];
        Caption {
            figures: [bar.figure.to_string(), String::new()],
            note,
            tip: tip.into_iter().filter(|line| !line.is_empty()).collect(),
        }
    }

    fn description(&self, analysis: &Analysis, bar: &Bar) -> Option<Description> {
        let (log, pod) = (analysis.log(), &analysis.run.cluster.pods[self.0]);
        let mut figures = vec![("Duration", bar.figure.to_string()), ("Namespace", log.names[pod.namespace].into())];
        figures.extend(pod.node.is_some().then(|| ("Node", log.names[pod.node].into())));
        let instants = [("Created", pod.created), ("Started", pod.started), ("Ready", pod.ready)];
        figures.extend(instants.into_iter().filter_map(|(name, time)| Some((name, when(log, time?)))));
        figures.extend((pod.restarts > 0).then(|| ("Restarts", pod.restarts.to_string())));
        figures.extend(pod.problem.as_ref().map(|problem| ("Problem", problem.to_string())));
        figures.extend(pod.stages.iter().map(|stage| (stage.kind.label(), length_and_detail(stage))));
        let explanation = format!("Its first start, {}.", ending(pod));
        Some(Description { figures, explanation, ..Description::new("Pod", &bar.label, pod.records.iter().copied()) })
    }

    fn exported(&self, analysis: &Analysis, bar: &Bar) -> Option<Exported> {
        let (log, pod) = (analysis.log(), &analysis.run.cluster.pods[self.0]);
        let longest = pod.longest_stage().map(|stage| format!("{} {}", stage.kind.label(), stage.length()));
        let problem = pod.problem.as_ref().map(|problem| problem.reason.clone());
        let name = format!("{}/{}", &log.names[pod.namespace], bar.label);
        let cells = vec![
            name,
            log.moment(pod.start),
            bar.figure.to_string(),
            longest.unwrap_or_default(),
            problem.unwrap_or_default(),
        ];
        let stages = pod.stages.iter().map(|stage| format!("{} {}", stage.kind.label(), stage.length())).join(", ");
        Some(Exported { section: &SECTION, cells, argument: ("stages", stages) })
    }
}

fn ending(pod: &Pod) -> &'static str {
    match pod.ending {
        PodEnd::Ready => "until it was first ready",
        PodEnd::Started => "until its containers ran; when it was first ready is not in the files",
        PodEnd::Completed => "until it had finished",
        PodEnd::Failed => "until it failed",
        PodEnd::Stuck => "which is not over when the files end",
        PodEnd::Unseen if pod.restarts > 0 => "as far as it is known: a restart has overwritten the rest",
        PodEnd::Unseen => "as far as the files show it",
    }
}

fn length_and_detail(stage: &Stage) -> String {
    let separator = if stage.detail.is_empty() { "" } else { " · " };
    format!("{}{separator}{}", Figure::new(stage.length(), stage.is_inferred), words::shorten(&stage.detail, 200))
}

struct PodStage {
    pod: usize,
    number: usize,
}

impl Subject for PodStage {
    fn caption(&self, analysis: &Analysis, _: &Bar) -> Caption {
        let stage = &analysis.run.cluster.pods[self.pod].stages[self.number];
        Caption { tip: vec![stage.kind.label().into(), length_and_detail(stage)], ..Caption::default() }
    }

    fn description(&self, analysis: &Analysis, _: &Bar) -> Option<Description> {
        let (log, pod) = (analysis.log(), &analysis.run.cluster.pods[self.pod]);
        let stage = &pod.stages[self.number];
        let mut figures = vec![("Duration", Figure::new(stage.length(), stage.is_inferred).to_string())];
        figures.extend((!stage.detail.is_empty()).then(|| ("Detail", stage.detail.clone())));
        figures.extend([("Start", when(log, stage.start)), ("End", when(log, stage.end))]);
        let title = format!("{} of {}", stage.kind.label(), &log.names[pod.name]);
        let records = if stage.records.is_empty() { &pod.records } else { &stage.records };
        let described = Description::new("Stage", &title, records.iter().copied());
        Some(Description { figures, explanation: meaning(stage).into(), ..described })
    }
}

fn meaning(stage: &Stage) -> &'static str {
    match stage.kind {
        StageKind::Scheduling => "From its creation until it had a node.",
        StageKind::Volumes => "Its kubelet attached and mounted its volumes.",
        StageKind::Sandbox if stage.is_inferred => {
            "Inferred: between a pod's arrival and its first image, the kubelet mounts volumes and makes the sandbox. The runtime's log would tell the two apart."
        }
        StageKind::Sandbox => "The runtime made its sandbox, and set up its network.",
        StageKind::Pull if stage.is_inferred => {
            "The runtime names no pod for a pull. This one is taken for this pod's because its container was made right after it."
        }
        StageKind::Pull => {
            "An image was pulled. By default a node pulls one at a time, and the wait for that counts here."
        }
        StageKind::Init => "An init container ran.",
        StageKind::Start => "A container was made and started, or could not be.",
        StageKind::Readiness => "Its containers ran, but were not yet ready.",
        StageKind::BackOff => "Failed attempts, and the kubelet's pauses between them.",
        StageKind::Running => "It did its work.",
        StageKind::Unexplained => {
            "Nothing in the files says what it waited for. Its Events, or its node's kubelet and runtime logs, would."
        }
    }
}
