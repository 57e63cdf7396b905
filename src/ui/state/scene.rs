//! The view, and what it makes of the runs.

use super::Loaded;
use crate::analysis::Analysis;
use crate::chart::dots::Dots;
use crate::chart::rows::{Folds, Rows};
use crate::model::RecordId;
use crate::view::filter::{Filtered, Matches};
use crate::view::{AlignedRuns, Selection, View, Window};
use leptos::prelude::*;
use std::sync::Arc;

/// The memos may be read only while there are runs.
#[derive(Clone, Copy)]
pub struct Scene {
    pub view: RwSignal<View>,
    pub matches: RwSignal<Arc<Vec<Matches>>>,
    /// A record that the log table is asked to scroll to.
    pub revealed: RwSignal<Option<(usize, RecordId)>>,
    pub aligned: Memo<Arc<AlignedRuns>>,
    pub filtered: Memo<Arc<Filtered>>,
    pub rows: Memo<Arc<Rows>>,
    pub dots: Memo<Arc<Dots>>,
    pub window: Memo<Window>,
    pub selection: Memo<Option<Selection>>,
    pub clock: Memo<bool>,
}

/// One part of the view, which changes only when that part does.
pub fn part<T: PartialEq + Send + Sync + 'static>(view: RwSignal<View>, pick: fn(&View) -> T) -> Memo<T> {
    Memo::new(move |_| view.with(pick))
}

/// A memo of something too large to compare or to clone.
pub fn derived<T: Send + Sync + 'static>(compute: impl Fn() -> T + Send + Sync + 'static) -> Memo<Arc<T>> {
    Memo::new_with_compare(move |_| Arc::new(compute()), |_, _| true)
}

impl Scene {
    pub(super) fn new(Loaded { runs, rules, .. }: Loaded) -> Scene {
        let (view, matches) = (RwSignal::new(View::default()), RwSignal::new(Arc::default()));
        let analyses = derived(move || {
            runs.get().into_iter().map(|run| Arc::new(Analysis::new(run, &rules.read()))).collect::<Vec<_>>()
        });
        let alignment = part(view, |view| View {
            baseline: view.baseline,
            align: view.align.clone(),
            solo: view.solo,
            ..View::default()
        });
        let facets = part(view, |view| view.filter.facets.clone());
        let (colour, zoom) = (part(view, |view| view.colour), part(view, |view| view.zoom));
        let aligned = derived(move || AlignedRuns::new(analyses.get().to_vec(), &alignment.get()));
        let folds = Memo::new(move |_| Folds::new(&aligned.get(), &view.read()));
        let filtered = derived(move || Filtered::new(&aligned.get(), &facets.get(), matches.get()));
        Scene {
            view,
            matches,
            revealed: RwSignal::new(None),
            aligned,
            filtered,
            rows: derived(move || Rows::new(&aligned.get(), &filtered.get(), &folds.get())),
            dots: derived(move || Dots::new(&aligned.get(), &filtered.get(), colour.get())),
            window: Memo::new(move |_| aligned.get().window(zoom.get())),
            selection: part(view, |view| view.selection),
            clock: part(view, |view| view.clock),
        }
    }

    pub fn zoom_to(self, window: Window) {
        let extent = self.aligned.get_untracked().extent();
        let zoom = Some(window.within(extent).rounded()).filter(|window| window.length() < extent.length() * 0.9999);
        self.view.update(|view| view.zoom = zoom);
    }

    /// Zooms about the selection if it is in view, else about the middle.
    pub fn zoom_by(self, factor: f64) {
        let (window, aligned) = (self.window.get_untracked(), self.aligned.get_untracked());
        let selected =
            self.selection.get_untracked().and_then(|selection| aligned.place(selection)).map(|place| place.start);
        let anchor = selected.filter(|at| window.overlaps(*at, *at)).unwrap_or(window.start + window.length() / 2.0);
        self.zoom_to(window.scaled(factor, anchor));
    }

    pub fn select(self, selection: Option<Selection>) {
        self.view.update(|view| view.selection = selection);
    }

    /// Selects something and zooms to it.
    pub fn show(self, selection: Selection) {
        self.select(Some(selection));
        if let Some(window) = self.aligned.get_untracked().around(selection) {
            self.zoom_to(window);
        }
    }
}
