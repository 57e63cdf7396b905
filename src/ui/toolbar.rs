//! Above the charts: the filter, the key to the bars, and the controls of the axis.

use super::state::{State, part};
use super::widgets::{button, glyph, icon_button, toggle};
use crate::analysis::bars::Texture;
use crate::chart::keys::{self, Key};
use crate::time::Span;
use crate::view::{Tab, lines};
use leptos::prelude::*;
use plotters::style::RGBAColor;

pub fn toolbar(state: State) -> AnyView {
    let view = state.scene.view;
    let clock = move |label, is_clock| {
        toggle(label, move || state.scene.clock.get() == is_clock, move || view.update(|view| view.clock = is_clock))
    };
    let longest_first = part(view, |view| view.longest_first);
    let order = move |label, is_longest| {
        toggle(
            label,
            move || longest_first.get() == is_longest,
            move || view.update(|view| view.longest_first = is_longest),
        )
    };
    let is_unzoomed = part(view, |view| view.zoom.is_none());
    let opening = move || {
        let aligned = state.scene.aligned.get();
        let [shown, whole] = [aligned.window(None), aligned.extent()].map(|window| Span::from_secs(window.length()));
        (is_unzoomed.get() && shown < whole)
            .then(|| button("link", format!("Showing {shown}; show all"), move || state.scene.show_all()))
    };
    view! {
        <div class="toolbar">
            {filter(state)}
            {opening}
            <div class="bar-keys">{move || keys::of(&state.scene.aligned.get()).into_iter().map(|it| key(state, it)).collect_view()}</div>
            <div class="group" role="group" aria-label="Order of the rows">{order("By start", false)} {order("Longest first", true)}</div>
            <div class="group" role="group" aria-label="Time shown">{clock("Elapsed", false)} {clock("Clock", true)}</div>
            <div class="group" role="group" aria-label="Zoom">
                {icon_button("Zoom out", glyph::MINUS, move || state.scene.zoom_by(2.0))}
                {icon_button("Zoom in", glyph::PLUS, move || state.scene.zoom_by(0.5))}
                {icon_button("Show the whole log", glyph::FIT, move || state.scene.show_all())}
            </div>
        </div>
    }
    .into_any()
}

fn key(state: State, Key { label, texture, ink }: Key) -> AnyView {
    let class = match texture {
        Texture::Hatched => "swatch hatched",
        Texture::Arrow => "swatch arrow",
        Texture::Diamond => "swatch diamond",
        Texture::Pale => "swatch pale",
        Texture::Solid | Texture::Tick | Texture::Cross => "swatch",
    };
    let RGBAColor(red, green, blue, _) = state.theme.get().colour(ink, 1.0);
    view! { <span><i class=class style:color=format!("rgb({red} {green} {blue})")></i>{label}</span> }.into_any()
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
    let found = move || {
        let found = lines::matches(&state.scene.aligned.get(), &state.scene.filtered.get(), state.scene.rested.get())?;
        let list_all = move || {
            state.scene.show_all();
            view.update(|view| view.tab = Some(Tab::Log));
        };
        Some(button("link", found, list_all))
    };
    view! {
        <div class="filter" role="search">
            <div class="group">
                <input
                    id="search" type="search" placeholder="Filter by any text" aria-label="Filter by text" spellcheck="false" autocomplete="off"
                    aria-invalid=move || problem.read().is_some().to_string()
                    prop:value=move || filter.get().text
                    on:input=move |event| set_text(event_target_value(&event))
                    on:keydown=leave
                />
                {toggle("Regex", move || filter.read().regex, move || view.update(|view| view.filter.regex = !view.filter.regex))}
            </div>
            {found}
            {chips}
            {move || is_searching.get().then(searching)}
            {move || problem.get().map(|problem| view! { <p class="problem" role="alert">"Not a valid pattern: " {problem}</p> })}
        </div>
    }
    .into_any()
}
