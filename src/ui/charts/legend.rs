//! The line above the scatter: what its dots are, or why there are none.

use crate::chart::dots::Series;
use crate::ui::state::{State, part};
use crate::ui::widgets::{choice, series_key};
use crate::view::facet::Facet;
use crate::words::{self, count};
use leptos::prelude::*;

pub fn legend(state: State) -> AnyView {
    let (colour, facets) =
        (part(state.scene.view, |view| view.colour), part(state.scene.view, |view| view.filter.facets.clone()));
    let total = move || {
        let dots = state.scene.dots.get();
        let (shown, all) = (dots.points.len(), dots.total);
        if dots.absence.is_some() {
            if dots.is_folded { "No requests to plot" } else { "No requests, only etcd" }.into()
        } else if shown == all {
            count(all, "request")
        } else {
            format!("{} of {}", words::number(shown), count(all, "request"))
        }
    };
    let entry = move |series: &Series| {
        let (label, facet) = (series.label.clone(), colour.get_untracked());
        let content = view! { {series_key(series.index)} <span>{label.clone()}</span> <small>{words::number(series.count)}</small> };
        if !series.is_value {
            return view! { <span class="entry">{content}</span> }.into_any();
        }
        let is_chosen = facets.read().contains(&(facet, label.clone()));
        let choose = move |_| state.scene.view.update(|view| view.filter.toggle(facet, &label));
        view! { <button class="entry" title="Filter by this" aria-pressed=is_chosen.to_string() on:click=choose>{content}</button> }.into_any()
    };
    let colour_by = move || {
        let (options, has_series) =
            (Facet::ALL.map(|facet| facet.label().to_owned()).to_vec(), !state.scene.dots.get().series.is_empty());
        let choose = move |index: usize| state.scene.view.update(|view| view.colour = Facet::ALL[index]);
        (has_series && state.scene.aligned.get().comparison.is_none())
            .then(|| choice("Colour by", options, colour.get() as usize, choose))
    };
    let etcd = move || {
        let operations = Some(state.scene.dots.get().operations.len()).filter(|operations| *operations > 0)?;
        Some(
            view! { <span class="entry"><i class="key ring"></i> <span>"slow applies and syncs in etcd"</span> <small>{words::number(operations)}</small></span> },
        )
    };
    let entries = move || match state.scene.dots.get().absence {
        Some(reason) => view! { <span class="muted">{reason}</span> {etcd} }.into_any(),
        None => view! { {state.scene.dots.get().series.iter().map(entry).collect_view()} {etcd} }.into_any(),
    };
    view! {
        <div class="legend">
            <h2>{total}</h2>
            <div class="entries">{entries}</div>
            {colour_by}
        </div>
    }
    .into_any()
}
