//! The page's signals, and what is derived from them.

use super::files::Input;
use super::preferences;
use super::reactive::derived;
use super::worker::{Job, Parcel, Reply, Slot};
use crate::analysis::rules::Rules;
use crate::analysis::{Analysis, Run};
use crate::chart::Theme;
use crate::chart::dots::Dots;
use crate::chart::rows::{Folds, Rows};
use crate::model::RecordId;
use crate::store::pack::ViewAndRules;
use crate::view::filter::{Filtered, Matches};
use crate::view::{AlignedRuns, Selection, View, Window};
use leptos::prelude::*;
use std::sync::Arc;
use web_sys::Blob;

/// Where a run came from.
#[derive(Clone, Default)]
pub struct Origin {
    /// Its decoded text, by source.
    pub texts: Vec<Blob>,
    /// The files as they were given, to read again with more.
    pub inputs: Vec<Input>,
    pub url: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    Share,
    Export,
    Rules,
    Notes,
    Keys,
    /// Whether to fetch a log from another origin.
    Fetch {
        url: String,
        setting: Box<ViewAndRules>,
    },
    /// Whether dropped files belong to the loaded run.
    Relation {
        title: String,
    },
}

#[derive(Clone, Copy)]
pub struct State {
    /// Whether runs are on screen. The signals below `theme` may be read only once there are runs.
    pub is_open: RwSignal<bool>,
    pub runs: RwSignal<Vec<Arc<Run>>>,
    pub origins: StoredValue<Vec<Origin>, LocalStorage>,
    pub view: RwSignal<View>,
    pub rules: RwSignal<Rules>,
    pub matches: RwSignal<Arc<Vec<Matches>>>,
    pub loading: Slot,
    pub loading_title: RwSignal<String>,
    pub searching: Slot,
    pub packing: Slot,
    pub refusal: RwSignal<Option<String>>,
    pub notice: RwSignal<Option<String>>,
    pub dialog: RwSignal<Option<Dialog>>,
    /// A record that the log table is asked to scroll to.
    pub revealed: RwSignal<Option<(usize, RecordId)>>,
    pub theme: RwSignal<Theme>,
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

impl State {
    pub fn new() -> State {
        let (runs, view) = (RwSignal::new(Vec::<Arc<Run>>::new()), RwSignal::new(View::default()));
        let (rules, matches) = (RwSignal::new(preferences::rules()), RwSignal::new(Arc::default()));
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
        State {
            is_open: RwSignal::new(false),
            runs,
            origins: StoredValue::new_local(Vec::new()),
            view,
            rules,
            matches,
            loading: Slot::new(),
            loading_title: RwSignal::default(),
            searching: Slot::new(),
            packing: Slot::new(),
            refusal: RwSignal::new(None),
            notice: RwSignal::new(None),
            dialog: RwSignal::new(None),
            revealed: RwSignal::new(None),
            theme: RwSignal::new(preferences::theme()),
            aligned,
            filtered,
            rows: derived(move || Rows::new(&aligned.get(), &filtered.get(), &folds.get())),
            dots: derived(move || Dots::new(&aligned.get(), &filtered.get(), colour.get())),
            window: Memo::new(move |_| aligned.get().window(zoom.get())),
            selection: part(view, |view| view.selection),
            clock: part(view, |view| view.clock),
        }
    }

    pub fn setting(self) -> ViewAndRules {
        ViewAndRules { view: self.view.get_untracked(), rules: self.rules.read_untracked().list().to_vec() }
    }

    pub fn setting_json(self) -> String {
        serde_json::to_string(&self.setting()).unwrap_or_default()
    }

    /// Runs a job on the loaded runs.
    pub async fn work(self, slot: Slot, job: Job) -> Option<Parcel<Reply>> {
        let runs = self.runs.get_untracked();
        let texts: Vec<Vec<Blob>> = self.origins.read_value().iter().map(|origin| origin.texts.clone()).collect();
        slot.run(job, &runs.iter().map(Arc::as_ref).collect::<Vec<_>>(), &texts).await
    }

    pub fn tell_briefly(self, text: String) {
        self.notice.set(Some(text.clone()));
        leptos::task::spawn_local(async move {
            super::browser::pause(6000).await;
            self.notice.update(|notice| _ = notice.take_if(|notice| *notice == text));
        });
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

    /// Reads a record's text from its source.
    pub async fn text(self, run: usize, id: RecordId) -> Option<String> {
        let (part, title) = {
            let runs = self.runs.read_untracked();
            let log = &runs.get(run)?.log;
            let (record, origins) = (log.records.get(id as usize)?, self.origins.read_value());
            let (start, blob) = (record.offset() as f64, origins.get(run)?.texts.get(log.stream_of(id).source)?);
            (blob.slice_with_f64_and_f64(start, start + f64::from(record.length)).ok()?, log.title.clone())
        };
        let text = super::browser::bytes(&part)
            .await
            .ok()
            .map(|bytes| crate::read::reread(&bytes))
            .filter(|text| !text.is_empty());
        if text.is_none() {
            self.refusal.set(Some(format!(
                "{title} was changed, moved or deleted after it was read, so its lines cannot be shown. The charts still hold. Open the file again for the lines."
            )));
        }
        text
    }
}
