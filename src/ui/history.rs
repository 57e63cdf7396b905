//! Reload and Back. Each history entry holds its view, and for files also the packed runs, so that no log is ever put
//! in the address or in lasting storage.

use super::opening::{self, Opened};
use super::state::{Dialog, State};
use super::worker::{Job, Parcel, Reply};
use super::{browser, preferences};
use crate::store::link::Fragment;
use crate::store::pack::ViewAndRules;
use crate::ui::reactive::effect;
use js_sys::{Object, Reflect, Uint8Array};
use leptos::prelude::*;
use leptos::task::spawn_local;
use std::cell::Cell;
use wasm_bindgen::JsValue;

/// Runs with more text than this are not kept: browsers limit the size of an entry.
const KEPT_BYTES: f64 = 32e6;
/// Browsers also limit how often an entry may be rewritten.
const SAVE_EVERY_MS: i32 = 320;

thread_local! {
    /// Marks the entry whose runs are on screen.
    static SHOWN: Cell<f64> = const { Cell::new(0.0) };
}

fn entry() -> JsValue {
    window().history().and_then(|history| history.state()).unwrap_or_default()
}

fn is_shown(entry: &JsValue) -> bool {
    browser::get(entry, "id").as_f64() == Some(SHOWN.get())
}

/// A failure costs only the ability to reload, which says so when it is tried.
fn amend(key: &str, value: &JsValue) {
    let entry = entry();
    if is_shown(&entry) && Reflect::set(&entry, &key.into(), value).is_ok() {
        _ = window().history().and_then(|history| history.replace_state(&entry, ""));
    }
}

fn new_entry(state: State) -> Object {
    SHOWN.set(js_sys::Math::random());
    let entry = Object::new();
    _ = Reflect::set(&entry, &"id".into(), &SHOWN.get().into());
    _ = Reflect::set(&entry, &"setting".into(), &state.setting_json().into());
    entry
}

/// Adds an entry for runs that came from files.
pub fn push(state: State) {
    _ = window()
        .history()
        .and_then(|history| history.push_state_with_url(&new_entry(state), "", Some(&browser::base_address())));
    let id = SHOWN.get();
    if state.origins.read_value().iter().flat_map(|origin| &origin.texts).map(web_sys::Blob::size).sum::<f64>()
        > KEPT_BYTES
    {
        return;
    }
    spawn_local(async move {
        // The charts come first.
        browser::pause(30).await;
        if let Some(Parcel { header: Reply::Packed(packed), .. }) =
            state.work(state.packing, Job::Pack).await.filter(|_| SHOWN.get() == id)
        {
            amend("packed", &Uint8Array::from(packed.as_slice()));
        }
    });
}

/// Lets Back return to the view as it is now.
pub fn mark_place(state: State) {
    amend("setting", &state.setting_json().into());
    _ = window().history().and_then(|history| history.push_state(&entry(), ""));
}

/// Shows runs that the current entry's address leads to.
fn adopt(state: State, opened: Opened) {
    opening::show(state, opened);
    _ = window().history().and_then(|history| history.replace_state(&new_entry(state), ""));
}

pub async fn open_hosted(state: State, url: String, mut setting: ViewAndRules) {
    if let Some(mut opened) = opening::fetch(state, &url).await {
        if setting == ViewAndRules::default() {
            setting.rules = preferences::rules().list().to_vec();
        }
        opened.setting = opened.setting.or(Some(setting));
        adopt(state, opened);
    }
}

/// Shows what the current entry stands for.
async fn restore(state: State) -> Option<()> {
    let entry = entry();
    let saved =
        browser::get(&entry, "setting").as_string().and_then(|json| serde_json::from_str::<ViewAndRules>(&json).ok());
    let (id, packed) = (browser::get(&entry, "id").as_f64(), browser::get(&entry, "packed"));
    state.loading.cancel();
    state.refusal.set(None);
    state.dialog.set(None);
    if is_shown(&entry) {
        opening::apply(state, saved?);
        state.is_open.set(true);
    } else if packed.is_object() {
        let mut opened = opening::unpack(state, &Uint8Array::new(&packed).to_vec()).await?;
        opened.setting = saved;
        SHOWN.set(id?);
        opening::show(state, opened);
    } else {
        match Fragment::parse(&window().location().hash().ok()?) {
            Ok(Some(Fragment::Packed(packed))) => {
                let mut opened = opening::unpack(state, &packed).await?;
                opened.setting = saved.or(opened.setting);
                adopt(state, opened);
            }
            Ok(Some(Fragment::Hosted { url, setting })) => ask_or_fetch(state, url, saved.unwrap_or(*setting)).await,
            Ok(None) => {
                state.is_open.set(false);
                state
                    .notice
                    .set(id.map(|_| "That run was too large for the browser to keep. Drop its files again.".into()));
            }
            Err(refusal) => state.refusal.set(Some(refusal.to_string())),
        }
    }
    Some(())
}

async fn ask_or_fetch(state: State, url: String, setting: ViewAndRules) {
    let parsed = web_sys::Url::new_with_base(&url, &browser::base_address()).ok();
    match parsed.filter(|parsed| !url.is_empty() && matches!(parsed.protocol().as_str(), "http:" | "https:")) {
        None => state
            .refusal
            .set(Some("#url= needs an http or https address. For a file on this machine, drop it on the page.".into())),
        Some(parsed) if Ok(parsed.origin()) == window().location().origin() => open_hosted(state, url, setting).await,
        Some(parsed) => state.dialog.set(Some(Dialog::Fetch { url: parsed.href(), setting: Box::new(setting) })),
    }
}

pub fn follow(state: State) {
    let restore = move || spawn_local(async move { _ = restore(state).await });
    window_event_listener(leptos::ev::popstate, move |_| restore());
    restore();
    // Saves at once, and again after each pause for as long as the view keeps changing.
    let (is_saving, is_stale) = (StoredValue::new(false), StoredValue::new(false));
    effect(move || {
        state.view.track();
        state.rules.track();
        is_stale.set_value(true);
        if !is_saving.get_value() {
            is_saving.set_value(true);
            spawn_local(async move {
                while is_stale.get_value() {
                    is_stale.set_value(false);
                    amend("setting", &state.setting_json().into());
                    browser::pause(SAVE_EVERY_MS).await;
                }
                is_saving.set_value(false);
            });
        }
    });
}
