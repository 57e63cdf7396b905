//! Decides whose log each origin is, and so whose each record is.

use super::Provenance;
use super::clock::Reading;
use super::pending::{Marks, PendingObservation, PendingRecord};
use super::shard::{Origin, Shard};
use crate::model::{Fact, Producer};
use crate::time::Span;
use strum::VariantArray;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Whole(Producer),
    /// One process logs for the apiserver and other components; only records that show their author count.
    Shared,
    LeftOut,
}

impl Verdict {
    /// `None` for a record that is no part of the run.
    pub fn producer_of(self, record: &PendingRecord) -> Option<Producer> {
        match self {
            _ if record.marks.contains(Marks::OBSERVED) => record.author,
            Verdict::Whole(producer) => Some(producer),
            // Whoever dies takes the whole process along.
            Verdict::Shared if record.marks.contains(Marks::EXIT) => Some(Producer::Apiserver),
            Verdict::Shared => record.author.filter(|author| *author == Producer::Apiserver),
            Verdict::LeftOut => None,
        }
    }
}

/// How surely a label names kube-apiserver: 2 for its container, 1 for its pod, which may have sidecars, else 0.
fn naming(label: &str) -> u8 {
    let is_container = label.split([' ', '/']).any(|word| word == "kube-apiserver" || word == "apiserver");
    if is_container { 2 } else { label.contains("kube-apiserver").into() }
}

fn is_named_file(path: &str) -> bool {
    path.rsplit('/').take(3).any(|part| part.starts_with("kube-apiserver"))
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

/// Whether its heading or its path says that it is the apiserver's container.
pub fn is_named_as_apiserver(shard: &Shard, origin: &Origin) -> bool {
    let path = &shard.texts[origin.text].path;
    match origin.is_in_section() {
        true => naming(&origin.label()) == 2,
        false => container(path).map_or(is_named_file(path), |name| name == "kube-apiserver"),
    }
}

/// The programs other than the apiserver that an origin's records show, each with its count.
pub fn others(origin: &Origin) -> impl Iterator<Item = (Producer, usize)> {
    let counts = Producer::VARIANTS.iter().map(|producer| (*producer, origin.authors.of(*producer)));
    counts.filter(|(producer, count)| *producer != Producer::Apiserver && *count > 0)
}

/// One verdict for each origin.
pub fn verdicts(shard: &Shard) -> Vec<Verdict> {
    // Sidecars and aggregated API servers print much the same, so where a name points to the real one, it decides.
    let mut best_naming = vec![0; shard.texts.len()];
    for origin in shard.origins.iter().filter(|origin| origin.channel == Producer::Apiserver) {
        best_naming[origin.text] = naming(&origin.label()).max(best_naming[origin.text]);
    }
    let has_container = shard.texts.iter().any(|text| container(&text.path) == Some("kube-apiserver"));
    let has_named_file = shard.texts.iter().any(|text| is_named_file(&text.path));
    let mut has_kubelet_sighting = vec![false; shard.origins.len()];
    for record in shard.records.iter().filter(|record| record.marks.contains(Marks::OBSERVED)) {
        has_kubelet_sighting[usize::from(record.origin)] |= record.author == Some(Producer::Kubelet);
    }
    let verdict = |(origin, has_kubelet_sighting): (&Origin, bool)| {
        let (text, label) = (&shard.texts[origin.text], origin.label());
        let (own, others): (_, usize) = (origin.authors.of(origin.channel), others(origin).map(|other| other.1).sum());
        let is_named = naming(&label) > 0;
        let labelled_as_other = (!label.is_empty() && naming(&label) < best_naming[origin.text])
            || (has_container && container(&text.path).is_some_and(|name| name != "kube-apiserver"));
        let is_hinted = is_named || (text.path.contains("apiserver") && !origin.is_in_section());
        // Any controller has a `controller.go`, so library records prove an API server only in bulk.
        let is_mostly_api = origin.authors.api_library * 2 >= origin.authors.records && !origin.is_in_section();
        let keep = |keep| if keep { Verdict::Whole(origin.channel) } else { Verdict::LeftOut };
        let is_stray =
            has_named_file && matches!(text.provenance, Provenance::Found) && !is_named && !is_named_file(&text.path);
        let file = text.path.rsplit('/').next().filter(|_| label.is_empty()).unwrap_or_default();
        let is_kubelet = has_kubelet_sighting
            || label.split(' ').any(|word| word.ends_with("kubelet"))
            || file.starts_with("kubelet");
        match (origin.channel, &text.provenance) {
            // A line that a console might print as well, which was kept as the apiserver's last words.
            (Producer::Installer, Provenance::Stored(stored)) if stored.producer.is_none() => {
                Verdict::Whole(Producer::Apiserver)
            }
            (channel, Provenance::Stored(stored)) => Verdict::Whole(stored.producer.unwrap_or(channel)),
            (Producer::Apiserver, _) if is_kubelet && own == 0 && !is_named => Verdict::Whole(Producer::Kubelet),
            (Producer::Apiserver, _) if labelled_as_other => Verdict::LeftOut,
            (Producer::Apiserver, _) if own > 0 && others >= 3 && !is_named => Verdict::Shared,
            (Producer::Apiserver, _) if is_stray => Verdict::LeftOut,
            (Producer::Apiserver, _) => keep(own > 0 || (others == 0 && (is_hinted || is_mostly_api))),
            // A section is a container's log, or minikube quoting kubeadm.
            (Producer::Installer, _) if origin.is_in_section() => Verdict::LeftOut,
            (Producer::Fragment, _) => keep(is_named || !origin.is_in_section()),
            _ => keep(own > 0),
        }
    };
    shard.origins.iter().zip(has_kubelet_sighting).map(verdict).collect()
}

/// Several components print their version; the apiserver's is the one that its other start-up lines frame.
pub fn claim_versions(shard: &mut Shard) {
    let starts = shard.observations.iter().filter_map(|PendingObservation { record, sighting }| {
        let Reading::Utc(time) = shard.records[*record as usize].reading() else { return None };
        let is_start = matches!(sighting.fact, Fact::ExternalHost(_) | Fact::Version(_) | Fact::AdmissionLoaded);
        is_start.then_some((sighting.fact, time, *record))
    });
    for pair in starts.collect::<Vec<_>>().windows(2).filter(|pair| (pair[1].1 - pair[0].1).abs() < Span::secs(60)) {
        let (.., version) = match (pair[0].0, pair[1].0) {
            (Fact::ExternalHost(_), Fact::Version(_)) => pair[1],
            (Fact::Version(_), Fact::AdmissionLoaded) => pair[0],
            _ => continue,
        };
        shard.records[version as usize].author = Some(Producer::Apiserver);
    }
}

/// The component that an origin's records or its section name point to.
pub fn component(origin: &Origin) -> Option<String> {
    let by_author = others(origin).max_by_key(|(producer, count)| (*count, producer.label())).map(|other| other.0);
    let label = origin.label();
    let by_section = label.rsplit(' ').next().filter(|_| origin.is_in_section() && by_author != Some(Producer::Etcd));
    by_section.or(by_author.map(Producer::label)).map(str::to_owned)
}
