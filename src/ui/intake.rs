//! Takes what the user drops, pastes or picks. `start.js` catches that, also before the module has arrived.

use super::state::State;
use super::{browser, driver, files, trend};
use crate::workspace::{Batch, Event, Intent};
use js_sys::Array;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

/// Takes the offers that were kept so far, and each later one.
pub fn follow(state: State) {
    let take = Closure::<dyn Fn(JsValue)>::new(move |offer| take(state, &offer));
    let subscribe: js_sys::Function = browser::get(&window(), "takeOffers").unchecked_into();
    _ = subscribe.call1(&JsValue::NULL, &take.into_js_value());
}

/// `offer` is an `Offer` of `start.js`.
fn take(state: State, offer: &JsValue) {
    let text = |key| browser::get(offer, key).as_string().unwrap_or_default();
    let list = |key| browser::get(offer, key).dyn_into::<Array>().unwrap_or_default();
    let (picked, folders, pasted) = (list("files"), list("folders"), text("text"));
    let intent = match text("intent").as_str() {
        "replace" => Intent::Replace,
        "compare" => Intent::Compare,
        _ => Intent::Decide,
    };
    if let Some(url) = browser::get(offer, "example").as_string() {
        driver::send(state, Event::OpenExample(url));
    } else if picked.length() > 0 {
        leptos::task::spawn_local(async move {
            let batch = files::gather(picked, folders).await;
            if trend::is_history(&batch).await {
                driver::send(state, Event::Cancel);
                trend::open(state, batch).await
            } else {
                driver::send(state, Event::Open(batch, intent))
            }
        });
    } else if let Some((_, fragment)) =
        pasted.trim().split_once("#run=").filter(|(base, _)| !base.contains(char::is_whitespace))
    {
        _ = window().location().set_hash(&format!("run={fragment}"));
    } else if let Some(blob) = browser::blob(pasted.as_bytes()).filter(|_| !pasted.is_empty()) {
        driver::send(state, Event::Open(Batch::of("Pasted text", blob), intent));
    }
}
