//! Decides whose log each origin is, and says why nothing can be shown if none is an apiserver's.

use super::gather::{Gatherer, Origin, flag};
use crate::model::{Fact, Role};
use crate::read::text;
use crate::refusal::Refusal;
use crate::time::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Whole,
    /// One process logs for several components; only the apiserver's records count.
    Shared,
    LeftOut,
}

/// How surely a label names kube-apiserver: 2 for its container, 1 for its pod, which may have sidecars, else 0.
fn naming(label: &str) -> u8 {
    let is_container = label.split([' ', '/']).any(|word| word == "kube-apiserver" || word == "apiserver");
    if is_container { 2 } else { label.contains("kube-apiserver").into() }
}

/// The container in a path of the kubelet's: `<container>/0.log`, or `<pod>_<namespace>_<container>-<id>.log`.
fn container(path: &str) -> Option<&str> {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.split_once(".log")?.0;
    if stem.parse::<u32>().is_ok() {
        let (pod, container) = folder.rsplit_once('/')?;
        return pod.contains('_').then_some(container);
    }
    stem.splitn(3, '_').nth(2)?.rsplit_once('-').filter(|(_, id)| id.len() == 64).map(|(container, _)| container)
}

/// One verdict for each origin.
pub fn verdicts(gatherer: &Gatherer) -> Vec<Verdict> {
    let mut roles = vec![Role::Other; gatherer.origins.len()];
    for stretch in &gatherer.stretches {
        roles[stretch.origin] = stretch.role;
    }
    let origins = || gatherer.origins.iter().zip(&roles);
    // Sidecars and aggregated API servers print much the same, so where a name points to the real one, it decides.
    let mut best_naming = vec![0; gatherer.texts.len()];
    for (origin, _) in origins().filter(|(_, role)| **role == Role::Apiserver) {
        best_naming[origin.source] = naming(&origin.label).max(best_naming[origin.source]);
    }
    let has_container = gatherer.texts.iter().any(|text| container(&text.path) == Some("kube-apiserver"));
    let verdict = |(origin, role): (&Origin, &Role)| {
        let text = &gatherer.texts[origin.source];
        let others: usize = origin.others.values().sum();
        let is_named = naming(&origin.label) > 0;
        let labelled_as_other = (!origin.label.is_empty() && naming(&origin.label) < best_naming[origin.source])
            || (has_container && container(&text.path).is_some_and(|name| name != "kube-apiserver"));
        let is_hinted = is_named || (text.path.contains("apiserver") && !origin.in_section);
        let keep = |keep| if keep { Verdict::Whole } else { Verdict::LeftOut };
        match role {
            _ if text.known.is_some() => Verdict::Whole,
            Role::Audit => Verdict::Whole,
            Role::Etcd => keep(origin.is_etcd),
            _ if labelled_as_other => Verdict::LeftOut,
            _ if origin.apiserver > 0 && others >= 3 && !is_named => Verdict::Shared,
            _ => keep(
                origin.apiserver > 0
                    || (others == 0
                        && (is_hinted || (origin.api_library > 0 && !origin.in_section && is_mostly_api(origin)))),
            ),
        }
    };
    origins().map(verdict).collect()
}

/// Any controller has a `controller.go`, so library records prove an API server only in bulk.
fn is_mostly_api(origin: &Origin) -> bool {
    origin.api_library * 2 >= origin.records
}

/// Sets [`flag::KEPT`] on the records that belong to the run.
pub fn mark_kept(gatherer: &mut Gatherer, verdicts: &[Verdict]) {
    let verdict_of: Vec<Verdict> = gatherer.stretches.iter().map(|stretch| verdicts[stretch.origin]).collect();
    // Several components print their version; the apiserver's is the one that its other start-up lines frame.
    let lifecycle: Vec<_> = (gatherer.observations.iter())
        .filter(|event| matches!(event.fact, Fact::ExternalHost(_) | Fact::Version(_) | Fact::AdmissionLoaded))
        .collect();
    for pair in lifecycle.windows(2).filter(|pair| (pair[1].time - pair[0].time).abs() < Span::secs(60)) {
        let version = match (pair[0].fact, pair[1].fact) {
            (Fact::ExternalHost(_), Fact::Version(_)) => pair[1],
            (Fact::Version(_), Fact::AdmissionLoaded) => pair[0],
            _ => continue,
        };
        gatherer.records[version.record as usize].flags |= flag::APISERVER;
    }
    for record in &mut gatherer.records {
        let kept = match verdict_of[usize::from(record.stream)] {
            Verdict::Whole => true,
            Verdict::Shared => record.flags & flag::APISERVER != 0,
            Verdict::LeftOut => false,
        };
        record.flags |= if kept { flag::KEPT } else { 0 };
    }
}

/// The component that an origin's records or its section name point to.
pub fn component(origin: &Origin) -> Option<String> {
    let by_author = origin.others.iter().max_by_key(|(name, count)| (**count, **name)).map(|(name, _)| *name);
    let by_section = origin.label.rsplit(' ').next().filter(|_| origin.in_section);
    origin.is_etcd.then_some("etcd").or(by_section).or(by_author).map(str::to_owned)
}

pub fn refusal(gatherer: &Gatherer, broken: Vec<Refusal>, title: &str) -> Refusal {
    let name = title.to_owned();
    let heads = || gatherer.texts.iter().map(|text| text.head.as_slice());
    let is_page = |head: &[u8]| {
        let start = head.trim_ascii_start().to_ascii_lowercase();
        start.starts_with(b"<!doctype html") || start.starts_with(b"<html")
    };
    let is_binary = |head: &[u8]| head.iter().filter(|byte| matches!(byte, 0..=8 | 14..=26)).count() * 32 > head.len();
    let named = gatherer.origins.iter().filter_map(|origin| Some((origin.records, component(origin)?))).max();
    if let Some((_, component)) = named {
        Refusal::OtherComponent { name, component }
    } else if let Some(refusal) = broken.into_iter().next() {
        refusal
    } else if gatherer.texts.is_empty() {
        Refusal::Unrelated { name }
    } else if heads()
        .all(|head| text::lossy(head).trim_matches(|char: char| char.is_whitespace() || char == '\u{feff}').is_empty())
    {
        Refusal::Empty { name }
    } else if heads().all(is_binary) {
        Refusal::Binary { name }
    } else if heads().all(is_page) {
        Refusal::WebPage { name }
    } else {
        Refusal::Unrelated { name }
    }
}
