//! The frame of the page, and the events that the whole window takes: drop, paste and keys.

use super::files::{self, Batch};
use super::opening::{self, Intent};
use super::state::State;
use super::widgets::{button, glyph, icon_button};
use super::{
    browser, charts, details, dialogs, findings, header, history, keys, preferences, rehearsal, search, toolbar,
    welcome, workbench, worker,
};
use crate::ui::reactive::effect;
use crate::ui::reactive::live;
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;

pub fn app() -> AnyView {
    let state = State::new();
    let is_open = Memo::new(move |_| state.is_open.get());
    let is_dragging = take_drops_and_pastes(state);
    window_event_listener(ev::keydown, move |event| keys::handle(state, &event));
    follow_theme(state);
    worker::warm_up();
    search::follow(state);
    history::follow(state);
    mark_when_drawn(state, is_open);
    let unseen = State::new();
    spawn_local(async move { _ = rehearsal::rehearse(state, unseen).await });
    effect(move || {
        document().set_title(&if is_open.get() {
            format!("{} · kube-bringup", state.aligned.get().title())
        } else {
            "kube-bringup".into()
        })
    });
    view! {
        {picker(state, "browse", Intent::Replace)}
        {picker(state, "browse-compare", Intent::Compare)}
        {header::header(state, is_open)}
        <main class:dragging=is_dragging>
            {messages(state)}
            {live(move || if is_open.get() { workspace(state) } else { welcome::welcome(state) })}
            {live(move || dialogs::dialog(state))}
        </main>
    }
    .into_any()
}

pub fn workspace(state: State) -> AnyView {
    view! {
        <div class="workspace">
            <div class="column">
                {findings::findings(state)}
                <section class="card charts" aria-label="Charts">{toolbar::toolbar(state)} {charts::charts(state)}</section>
                {workbench::workbench(state)}
            </div>
            {details::panel(state)}
        </div>
    }
    .into_any()
}

fn picker(state: State, id: &'static str, intent: Intent) -> AnyView {
    let picked = move |event: ev::Event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        let batch = Batch::of_list(input.files());
        // Otherwise the same file could not be picked twice.
        input.set_value("");
        if !batch.inputs.is_empty() {
            spawn_local(opening::open(state, batch, intent));
        }
    };
    view! { <input id=id type="file" multiple hidden on:change=picked /> }.into_any()
}

fn messages(state: State) -> AnyView {
    let is_loading = Memo::new(move |_| state.loading.progress.get().is_some());
    let loading = move || {
        view! {
            <div class="message loading">
                <span role="status">"Reading " {state.loading_title}</span>
                <progress aria-label="Progress" value=move || state.loading.progress.get().filter(|share| *share > 0.0)></progress>
                {button("", "Cancel", move || state.loading.cancel())}
            </div>
        }
    };
    let message = move |class: &'static str, role: &'static str, signal: RwSignal<Option<String>>| {
        let command = crate::refusal::FETCH_COMMAND;
        signal.get().map(|text| {
            let (prose, command) = text.strip_suffix(command).map_or((text.clone(), None), |prose| (prose.into(), Some(view! { <code>{command}</code> })));
            view! { <div class=class><p role=role>{prose} {command}</p> {icon_button("Dismiss", glyph::CLOSE, move || signal.set(None))}</div> }
        })
    };
    view! {
        <div class="messages">
            {live(move || is_loading.get().then(loading))}
            {live(move || message("message refusal", "alert", state.refusal))}
            {live(move || message("message notice", "status", state.notice))}
        </div>
    }
    .into_any()
}

/// Returns whether files are being dragged over the page.
fn take_drops_and_pastes(state: State) -> RwSignal<bool> {
    let is_dragging = RwSignal::new(false);
    let take = move |transfer: Option<web_sys::DataTransfer>| {
        let Some(transfer) = transfer else { return };
        let text = transfer.get_data("text/plain").unwrap_or_default();
        if transfer.files().is_some_and(|files| files.length() > 0) {
            let batch = files::dropped(&transfer);
            spawn_local(async move { opening::open(state, batch.await, Intent::Decide).await });
        } else if let Some((_, fragment)) =
            text.trim().split_once("#run=").filter(|(base, _)| !base.contains(char::is_whitespace))
        {
            _ = window().location().set_hash(&format!("run={fragment}"));
        } else if let Some(blob) = browser::blob(text.as_bytes()).filter(|_| !text.is_empty()) {
            spawn_local(opening::open(state, Batch::of("Pasted text", blob), Intent::Decide));
        }
    };
    window_event_listener(ev::dragover, move |event| {
        event.prevent_default();
        is_dragging.set(event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0)));
    });
    window_event_listener(ev::dragleave, move |event| {
        is_dragging.set(event.related_target().is_some() && is_dragging.get_untracked())
    });
    window_event_listener(ev::drop, move |event| {
        let has_files =
            event.data_transfer().and_then(|transfer| transfer.files()).is_some_and(|files| files.length() > 0);
        is_dragging.set(false);
        if has_files || !keys::is_typing(&event) {
            event.prevent_default();
            take(event.data_transfer());
        }
    });
    window_event_listener(ev::paste, move |event| {
        if !keys::is_typing(&event) {
            take(event.clipboard_data());
        }
    });
    is_dragging
}

/// Sets the `charts-drawn` mark for each new set of runs, after the frame that shows them.
fn mark_when_drawn(state: State, is_open: Memo<bool>) {
    let mark = || _ = window().performance().map(|performance| performance.mark("charts-drawn"));
    effect(move || {
        state.runs.track();
        is_open.get().then(|| request_animation_frame(move || set_timeout(mark, std::time::Duration::ZERO)))
    });
}

fn follow_theme(state: State) {
    if let Some(query) = preferences::dark_scheme() {
        let on_change = Closure::<dyn Fn()>::new(move || state.theme.set(preferences::theme()));
        query.set_onchange(Some(on_change.into_js_value().unchecked_ref()));
    }
    effect(move || browser::set_root_attribute("data-theme", preferences::theme_name(state.theme.get())));
}
