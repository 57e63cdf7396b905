//! The overview strip, the Gantt and the scatter, on one time axis.

pub mod canvas;
mod pointer;

use super::state::{State, part};
use super::widgets::{choice, series_key};
use crate::chart::dots::Series;
use crate::chart::gantt::{self, Gantt};
use crate::chart::rows::Rows;
use crate::chart::scatter::Scatter;
use crate::chart::{Frame, Hit, overview};
use crate::view::facet::Facet;
use crate::words::{self, count};
use canvas::Canvas;
use leptos::html::Div;
use leptos::prelude::*;
use pointer::Pointer;

/// As in the style sheets.
const PHONE_WIDTH: f64 = 860.0;

pub fn charts(state: State) -> AnyView {
    let (top, rows_canvas, dots_canvas) = (Canvas::new(state), Canvas::new(state), Canvas::new(state));
    let (scroller, scroll) = (NodeRef::<Div>::new(), RwSignal::new(0.0));
    // All three take the width of the Gantt, which may be narrower by a scroll bar.
    let frame = Memo::new(move |_| {
        Frame::new(
            &state.scene.aligned.get(),
            rows_canvas.size.get().0,
            state.scene.window.get(),
            state.scene.clock.get(),
        )
    });
    let with_gantt = move |action: &mut dyn FnMut(Gantt)| {
        action(Gantt {
            rows: &state.scene.rows.get(),
            frame: frame.get(),
            scroll: scroll.get(),
            height: rows_canvas.size.get().1,
            selection: state.scene.selection.get(),
        });
    };
    let with_scatter = move |action: &mut dyn FnMut(Scatter)| {
        let (selection, height) = (state.scene.selection.get(), dots_canvas.size.get().1);
        let selected_at =
            selection.and_then(|selection| state.scene.aligned.get().place(selection)).map(|place| place.start);
        action(Scatter {
            dots: &state.scene.dots.get(),
            stalls: &state.scene.rows.get().stalls,
            frame: frame.get(),
            height,
            selection,
            selected_at,
        });
    };
    top.paint(move |pen| {
        overview::draw(pen, &state.scene.aligned.get(), &frame.get());
        gantt::draw_header(pen.below(overview::HEIGHT), &frame.get(), &state.scene.rows.get());
    });
    rows_canvas.paint(move |pen| with_gantt(&mut |gantt| gantt.draw(pen)));
    dots_canvas.paint(move |pen| with_scatter(&mut |scatter| scatter.draw(pen)));

    keep_selection_in_view(state, scroller, rows_canvas);

    let pointer = Pointer::new(state, frame);
    pointer.attach(top, true, |_, _| None);
    pointer.attach(rows_canvas, false, move |x, y| {
        let mut hit = None;
        with_gantt(&mut |gantt| hit = gantt.hit(x, y));
        hit
    });
    pointer.attach(dots_canvas, false, move |x, y| {
        let mut hit: Option<Hit> = None;
        with_scatter(&mut |scatter| hit = scatter.hit(&state.scene.aligned.get(), x, y));
        hit
    });
    let pixels = |length: f64| format!("{length}px");
    view! {
        <div class="plots">
            {top.element("overview", "Overview of the whole log, and the time axis")}
            <div
                class="scroller" node_ref=scroller tabindex="0" role="group" aria-label="Gantt chart rows"
                style:flex-basis=move || pixels(state.scene.rows.get().height() + 1.0)
                on:scroll=move |event| scroll.set(event_target::<web_sys::Element>(&event).scroll_top().into())
            >
                {rows_canvas.element("gantt", "Gantt chart of the bring-up. The Phases table has the same content.")}
                <div style:height=move || pixels((state.scene.rows.get().height() - rows_canvas.size.get().1).max(0.0))></div>
            </div>
            {legend(state)}
            <div class="scatter-box">{dots_canvas.element("scatter", "Scatter chart of request durations. The Requests table has the same content.")}</div>
            {pointer.overlays()}
        </div>
    }
    .into_any()
}

fn keep_selection_in_view(state: State, scroller: NodeRef<Div>, canvas: Canvas) {
    let height = Memo::new(move |_| canvas.size.get().1);
    let scroll_to = move |row: usize, rows: &Rows| {
        let (top, height, scroller) = (row as f64 * rows.row_height, height.get_untracked(), scroller.get()?);
        let pinned_below = rows.rows[row + 1..].iter().filter(|row| row.is_pinned).count();
        let (bottom, scrolled) =
            (top + rows.row_height * (pinned_below as f64 + 0.5), f64::from(scroller.scroll_top()));
        (top + rows.row_height / 2.0 < scrolled || bottom > scrolled + height)
            .then(|| scroller.set_scroll_top((top - height / 2.0) as i32))
    };
    Effect::new(move |_| {
        state.loaded.runs.track();
        scroller.get_untracked().inspect(|scroller| scroller.set_scroll_top(0));
    });
    Effect::new(move |_| {
        state.scene.matches.track();
        let rows = state.scene.rows.get_untracked();
        scroll_to(rows.first_match()?, &rows)
    });
    Effect::new(move |_| {
        let (rows, selection) =
            (state.scene.rows.get_untracked(), state.scene.selection.get().filter(|_| height.get() > 0.0)?);
        let during = || rows.first_during(state.scene.aligned.get_untracked().place(selection)?);
        scroll_to(rows.position(selection).or_else(during)?, &rows)
    });
    // On a phone the page scrolls, and the details cover its lower half.
    Effect::new(move |_| {
        let is_phone = window().inner_width().is_ok_and(|width| width.as_f64() <= Some(PHONE_WIDTH));
        let plots = state.scene.selection.get().filter(|_| is_phone).and(scroller.get())?.parent_element()?;
        request_animation_frame(move || plots.scroll_into_view());
        Some(())
    });
}

fn legend(state: State) -> AnyView {
    let (colour, facets) =
        (part(state.scene.view, |view| view.colour), part(state.scene.view, |view| view.filter.facets.clone()));
    let total = move || {
        let dots = state.scene.dots.get();
        let (shown, all) = (dots.points.len(), dots.series.iter().map(|series| series.count).sum());
        if shown == all {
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
    view! {
        <div class="legend">
            <h2>{total}</h2>
            <div class="entries">{move || state.scene.dots.get().series.iter().map(entry).collect_view()}</div>
            {colour_by}
        </div>
    }
    .into_any()
}
