//! Tells a history from the files of one run, and sorts its files into runs.

use super::{Batch, Input};
use crate::limits;
use std::collections::BTreeMap;

/// What a look at the first bytes of some files found.
#[derive(Default)]
pub struct Census {
    pub files: usize,
    pub reports: usize,
    pub saved_runs: usize,
}

impl Census {
    /// A CI job's artefact may hold its report and its digest beside its logs, and is still one run.
    pub fn is_history(&self) -> bool {
        let stored = self.reports + self.saved_runs;
        let is_mostly_stored = stored == self.files || (stored >= 2 && stored * 2 >= self.files) || stored >= 3;
        (self.reports > 0 && is_mostly_stored) || self.saved_runs > limits::RUNS
    }
}

impl<B: Clone> Batch<B> {
    /// The one folder that all files are in.
    pub fn folder(&self) -> Option<&str> {
        let top = self.inputs.first()?.path.split_once('/')?.0;
        self.inputs.iter().all(|input| input.path.split_once('/').is_some_and(|(own, _)| own == top)).then_some(top)
    }

    /// As a history: each file or folder at the top is a run, unless it is hidden.
    pub fn nights(&self) -> BTreeMap<String, Vec<Input<B>>> {
        let depth = usize::from(self.folder().is_some());
        let mut nights: BTreeMap<String, Vec<Input<B>>> = BTreeMap::new();
        for input in &self.inputs {
            if let Some(name) = input.path.split('/').nth(depth).filter(|name| !name.starts_with('.')) {
                nights.entry(name.into()).or_default().push(input.clone());
            }
        }
        nights
    }
}
