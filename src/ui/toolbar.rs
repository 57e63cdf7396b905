//! Above the charts: the filter, the key to the bars, and the controls of the axis.

use super::state::{State, part};
use super::widgets::{button, glyph, icon_button, toggle};
use leptos::prelude::*;

pub fn toolbar(state: State) -> AnyView {
    let view = state.scene.view;
    let clock = move |label, is_clock| {
        toggle(label, move || state.scene.clock.get() == is_clock, move || view.update(|view| view.clock = is_clock))
    };
    let keys = [
        ("measured", "measured"),
        ("inferred", "inferred (~)"),
        ("open", "open-ended"),
        ("later", "later use"),
        ("stall", "stall"),
    ];
    view! {
        <div class="toolbar">
            {filter(state)}
            <div class="bar-keys">{keys.map(|(class, label)| view! { <span><i class=format!("swatch {class}")></i>{label}</span> })}</div>
            <div class="group" role="group" aria-label="Time shown">{clock("Elapsed", false)} {clock("Clock", true)}</div>
            <div class="group" role="group" aria-label="Zoom">
                {icon_button("Zoom out", glyph::MINUS, move || state.scene.zoom_by(2.0))}
                {icon_button("Zoom in", glyph::PLUS, move || state.scene.zoom_by(0.5))}
                {icon_button("Show the whole log", glyph::FIT, move || view.update(|view| view.zoom = None))}
            </div>
        </div>
    }
    .into_any()
}

fn filter(state: State) -> AnyView {
    let (view, filter) = (state.scene.view, part(state.scene.view, |view| view.filter.clone()));
    let problem = Memo::new(move |_| filter.read().matcher().err());
    let set_text = move |text: String| view.update(|view| view.filter.text = text);
    let leave = move |event: leptos::ev::KeyboardEvent| {
        if event.key() == "Escape" {
            set_text(String::new());
            super::browser::focus(".scroller");
        }
    };
    let chips = move || {
        let chip = |(facet, value): (crate::view::facet::Facet, String)| {
            let label = format!("{}: {value}", facet.label());
            let remove = icon_button(format!("Remove the filter {label}"), glyph::CLOSE, move || {
                view.update(|view| view.filter.toggle(facet, &value))
            });
            view! { <span class="chip"><span>{label}</span> {remove}</span> }
        };
        filter.get().facets.into_iter().map(chip).collect_view()
    };
    let is_searching = Memo::new(move |_| state.jobs.searching.progress.get().is_some());
    let searching = move || {
        view! {
            <span class="searching">
                <progress aria-label="Searching" value=move || state.jobs.searching.progress.get()></progress>
                {button("link", "Cancel", move || set_text(String::new()))}
            </span>
        }
    };
    view! {
        <div class="filter" role="search">
            <div class="group">
                <input
                    id="search" type="search" placeholder="Filter by any text in the log" aria-label="Filter by text" spellcheck="false" autocomplete="off"
                    aria-invalid=move || problem.read().is_some().to_string()
                    prop:value=move || filter.get().text
                    on:input=move |event| set_text(event_target_value(&event))
                    on:keydown=leave
                />
                {toggle("Regex", move || filter.read().regex, move || view.update(|view| view.filter.regex = !view.filter.regex))}
            </div>
            {chips}
            {move || is_searching.get().then(searching)}
            {move || problem.get().map(|problem| view! { <p class="problem" role="alert">"Not a valid pattern: " {problem}</p> })}
        </div>
    }
    .into_any()
}
