//! What the fuzz targets and the property tests do with arbitrary bytes: everything that the page would.

use crate::analysis::rules::Rules;
use crate::analysis::{Analysis, Run};
use crate::chart::Theme;
use crate::collect::Loader;
use crate::export::Export;
use crate::mask::Masker;
use crate::read::source::{Memory, Sources};
use crate::store::link::{self, Fragment};
use crate::store::pack;
use crate::view::filter::Filtered;
use crate::view::{AlignedRuns, Selection, View, details, waterfall};
use std::sync::Arc;

pub fn log(bytes: &[u8]) {
    let (mut loader, mut text) = (Loader::default(), Memory::default());
    let Ok(log) = loader.file("fuzz.log", &mut &*bytes, &mut text).and_then(|()| loader.finish("fuzz.log")) else {
        return;
    };
    let run = Run::new(log);
    Masker::learn(&[(&run, &text)]).expect("every record can be read again");
    for request in run.log.requests.iter().take(4) {
        let read = |id| {
            let (record, source) = (run.log.record(id), run.log.stream_of(id).source);
            (id, crate::read::reread(&text.slice(source, record.offset(), record.length as usize).unwrap_or_default()))
        };
        waterfall::of_request(&run.log, request, &run.log.evidence_of(request).map(read).collect::<Vec<_>>());
    }
    show(vec![run], &Rules::default(), &View::default());
}

/// As a fragment, as a saved file, and as the content of one, which a fuzzer could not get past the checksum.
pub fn link(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let from_address = match Fragment::parse(&text) {
        Ok(Some(Fragment::Packed(packed))) => Some(packed),
        _ => None,
    };
    for packed in [from_address, link::from_file(bytes).ok(), Some(pack::compress(&text))].into_iter().flatten() {
        if let Ok((runs, setting)) = pack::open::<Memory>(&packed) {
            show(
                runs.into_iter().map(|(log, _)| Run::new(log)).collect(),
                &Rules::new(setting.rules).unwrap_or_default(),
                &setting.view,
            );
        }
    }
}

pub fn rules(bytes: &[u8]) {
    if let Ok(rules) = Rules::from_file(bytes) {
        rules.matching("monitoring/loki-gateway");
        assert_eq!(Rules::from_file(rules.to_file().as_bytes()), Ok(rules));
    }
}

fn show(runs: Vec<Run>, rules: &Rules, view: &View) {
    let aligned =
        AlignedRuns::new(runs.into_iter().map(|run| Arc::new(Analysis::new(Arc::new(run), rules))).collect(), view);
    let filtered = Filtered::new(&aligned, &view.filter.facets, Arc::default());
    for export in [Export::Json, Export::Markdown, Export::Svg] {
        export.render(&aligned, &filtered, view, Theme::Light);
    }
    let evidence = aligned
        .findings()
        .into_iter()
        .filter_map(|finding| Some(Selection { run: finding.run, target: finding.evidence? }));
    for selection in evidence.chain(view.selection) {
        details::of(&aligned, selection);
        aligned.around(selection);
    }
}
