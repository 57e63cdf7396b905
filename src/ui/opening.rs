//! Opens files, links and hosted logs. Until one has been read whole, what is on screen stays.

use super::files::{self, Batch, Input};
use super::state::{Dialog, Origin, State};
use super::worker::{Job, Parcel, Reply};
use super::{browser, history, preferences};
use crate::analysis::Run;
use crate::analysis::rules::Rules;
use crate::limits;
use crate::store::pack::ViewAndRules;
use crate::view::View;
use crate::workspace::relation::{self, Relation};
use leptos::prelude::*;
use std::cell::RefCell;
use std::sync::Arc;

pub const EXAMPLE: &str = "openstack-full.log";
const FRAME_MS: f64 = 16.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Intent {
    Replace,
    Compare,
    /// Add the files to the run on screen.
    Merge,
    /// Dropped or pasted: their times decide, or the user does.
    Decide,
}

/// Runs that have been read and are not on screen yet.
#[derive(Default)]
pub struct Opened {
    runs: Vec<Arc<Run>>,
    origins: Vec<Origin>,
    pub setting: Option<ViewAndRules>,
}

thread_local! {
    /// What the relation dialog is asking about.
    static UNDECIDED: RefCell<Option<(Batch, Opened)>> = const { RefCell::new(None) };
}

/// The error is the refusal and whether it was of an etcd log, or `None` after a cancellation.
async fn read(state: State, job: Job, batch: &Batch) -> Result<Opened, Option<(String, bool)>> {
    state.refusal.set(None);
    let blobs = batch.inputs.iter().map(|input| input.blob.clone()).collect();
    let Parcel { header, runs, texts } = state.loading.run(job, &[], &[blobs]).await.ok_or(None)?;
    let setting = match header {
        Reply::Runs { setting, wasm_bytes } => {
            browser::set_root_attribute("data-worker-bytes", &wasm_bytes.to_string());
            setting.and_then(|json| serde_json::from_str::<ViewAndRules>(&json).ok())
        }
        Reply::Refused { message, is_etcd_log } => return Err(Some((message, is_etcd_log))),
        _ => return Err(None),
    };
    let origin = |(run, texts): (&Run, Vec<web_sys::Blob>)| {
        let unpacked = || texts.iter().map(|blob| Input { path: run.log.title.clone(), blob: blob.clone() }).collect();
        Origin {
            inputs: if setting.is_some() { unpacked() } else { batch.inputs.clone() },
            url: batch.url.clone(),
            texts,
        }
    };
    let origins = runs.iter().zip(texts).map(origin).collect();
    Ok(Opened { runs: runs.into_iter().map(Arc::new).collect(), origins, setting })
}

async fn read_files(state: State, batch: &Batch, title: String) -> Result<Opened, Option<(String, bool)>> {
    state.loading_title.set(title.clone());
    let paths = batch.inputs.iter().map(|input| input.path.clone()).collect();
    read(state, Job::Load { title, paths, passed_over: batch.passed_over }, batch).await
}

fn or_refuse(state: State, result: Result<Opened, Option<(String, bool)>>) -> Option<Opened> {
    result.map_err(|refusal| refusal.map(|(message, _)| state.refusal.set(Some(message)))).ok()
}

pub async fn unpack(state: State, packed: &[u8]) -> Option<Opened> {
    state.loading_title.set("the run".into());
    or_refuse(state, read(state, Job::Unpack, &Batch::of("", browser::blob(packed)?)).await)
}

/// Reads a hosted log, which the user has agreed to if it is on another origin.
pub async fn fetch(state: State, url: &str) -> Option<Opened> {
    let Ok((url, abort)) = web_sys::Url::new_with_base(url, &browser::base_address())
        .and_then(|url| Ok((url, web_sys::AbortController::new()?)))
    else {
        return None;
    };
    state.loading_title.set(format!("from {}", url.host()));
    let (is_wanted, signal) = (state.loading.claim(), abort.signal());
    state.loading.on_cancel(browser::get(&abort, "abort"), &abort);
    let fetched = files::fetch(&url, &signal).await;
    if !is_wanted() {
        return None;
    }
    state.loading.cancel();
    let batch = fetched.map_err(|message| state.refusal.set(Some(message))).ok()?;
    or_refuse(state, read_files(state, &batch, batch.title()).await)
}

pub async fn open_example(state: State) {
    if let Some(mut opened) = fetch(state, EXAMPLE).await {
        opened.origins.iter_mut().for_each(|origin| origin.url = None);
        show(state, opened);
        history::push(state);
    }
}

pub async fn open(state: State, batch: Batch, intent: Intent) {
    let intent = if state.is_open.get_untracked() { intent } else { Intent::Replace };
    match read_files(state, &batch, batch.title()).await {
        Err(Some((_, true))) if intent == Intent::Decide => merge(state, batch).await,
        result => {
            let Some(opened) = or_refuse(state, result) else { return };
            let Some(opened) = separated(state, &batch, opened).await else { return };
            let relation = || {
                relation::of(
                    &state.aligned.get_untracked().analyses[state.aligned.get_untracked().main].run,
                    &opened.runs[0],
                )
            };
            let intent = match intent {
                Intent::Decide if opened.setting.is_some() || opened.runs.len() > 1 => Intent::Replace,
                Intent::Decide => match relation() {
                    Relation::SameRun => Intent::Merge,
                    Relation::AnotherRun if state.runs.read_untracked().len() < limits::RUNS => Intent::Compare,
                    _ => Intent::Decide,
                },
                chosen => chosen,
            };
            UNDECIDED.set(Some((batch, opened)));
            decide(state, intent).await;
        }
    }
}

/// Files that each create a cluster are runs to compare, not one run.
async fn separated(state: State, batch: &Batch, merged: Opened) -> Option<Opened> {
    let files = batch.inputs.len();
    if !(2..=limits::RUNS).contains(&files) || relation::runs_in(&merged.runs[0]) != files {
        return Some(merged);
    }
    let mut all = Opened::default();
    for input in &batch.inputs {
        let alone = Batch::of(&input.path, input.blob.clone());
        let opened = or_refuse(state, read_files(state, &alone, alone.title()).await)?;
        all.runs.extend(opened.runs);
        all.origins.extend(opened.origins);
    }
    Some(all)
}

/// Does with the files that were read last what `intent` says.
pub async fn decide(state: State, intent: Intent) {
    let Some((batch, opened)) = UNDECIDED.take() else { return };
    match intent {
        Intent::Decide => {
            state.dialog.set(Some(Dialog::Relation { title: batch.title() }));
            return UNDECIDED.set(Some((batch, opened)));
        }
        Intent::Merge => return merge(state, batch).await,
        Intent::Replace => {
            replace(state, opened);
            prepare(state).await;
            state.is_open.set(true);
        }
        Intent::Compare if state.runs.read_untracked().len() + opened.runs.len() > limits::RUNS => {
            return state
                .refusal
                .set(Some(format!("At most {} runs can be compared. Remove one first.", limits::RUNS)));
        }
        Intent::Compare => {
            state.origins.update_value(|origins| origins.extend(opened.origins));
            state.runs.update(|runs| runs.extend(opened.runs));
            state.view.update(|view| *view = View { baseline: view.baseline, clock: view.clock, ..View::default() });
            changed(state);
            state
                .tell_briefly(format!("{} is compared as another run. Click its name to see it alone.", batch.title()));
        }
    }
    history::push(state);
}

async fn merge(state: State, added: Batch) {
    let main = state.aligned.get_untracked().main;
    let inputs = state.origins.read_value()[main].inputs.iter().chain(&added.inputs).cloned().collect();
    let title = state.runs.read_untracked()[main].log.title.clone();
    let batch = Batch { inputs, passed_over: added.passed_over, url: None };
    let Some(mut opened) = or_refuse(state, read_files(state, &batch, title.clone()).await) else { return };
    let Some((run, origin)) =
        opened.runs.pop().zip(opened.origins.pop()).filter(|_| main < state.runs.read_untracked().len())
    else {
        return;
    };
    state.origins.update_value(|origins| origins[main] = origin);
    state.runs.update(|runs| runs[main] = run);
    state.view.update(|view| (view.zoom, view.selection) = (None, None));
    changed(state);
    state.tell_briefly(format!("{} was added to {title}.", added.title()));
    history::push(state);
}

pub fn remove(state: State, run: usize) {
    state.origins.update_value(|origins| _ = origins.remove(run));
    state.runs.update(|runs| _ = runs.remove(run));
    state.view.update(|view| *view = View { clock: view.clock, ..View::default() });
    changed(state);
    history::push(state);
}

/// Puts runs on screen in place of the others. Without a setting of their own they get the user's rules.
pub fn show(state: State, opened: Opened) {
    replace(state, opened);
    state.is_open.set(true);
}

/// Works out what the first charts need, and lets the browser in after each step that was slow.
async fn prepare(state: State) {
    let steps: [fn(State); 3] = [
        |state| _ = state.aligned.get_untracked(),
        |state| _ = state.rows.get_untracked(),
        |state| _ = state.dots.get_untracked(),
    ];
    for step in steps {
        let start = js_sys::Date::now();
        step(state);
        if js_sys::Date::now() - start > FRAME_MS {
            browser::pause(0).await;
        }
    }
}

fn replace(state: State, Opened { runs, origins, setting }: Opened) {
    state.origins.set_value(origins);
    state.runs.set(runs);
    apply(
        state,
        setting
            .unwrap_or_else(|| ViewAndRules { rules: preferences::rules().list().to_vec(), ..ViewAndRules::default() }),
    );
    changed(state);
}

pub fn apply(state: State, setting: ViewAndRules) {
    match Rules::new(setting.rules) {
        Ok(rules) => state.rules.set(rules),
        Err(problem) => state.refusal.set(Some(format!("The run's grouping rules were not applied. {problem}"))),
    }
    state.view.set(setting.view);
}

fn changed(state: State) {
    state.searching.cancel();
    state.matches.set(Arc::default());
    state.revealed.set(None);
    state.notice.set(None);
    state.dialog.set(None);
}
