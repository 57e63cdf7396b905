//! The overview strip, the Gantt and the scatter, on one time axis.

pub mod canvas;
mod legend;
mod pointer;
mod scrolling;

use super::state::State;
use crate::chart::gantt::{self, Gantt};
use crate::chart::scatter::{self, Scatter};
use crate::chart::{Frame, Hit, overview};
use canvas::Canvas;
use leptos::html::Div;
use leptos::prelude::*;
use pointer::Pointer;

/// Its borders, and a pixel for rounding.
const SCROLLER_EDGES: f64 = 3.0;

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

    // The two charts divide one height, so their sum does not depend on how many rows there are.
    let scatter_box = NodeRef::<Div>::new();
    let shared = Memo::new(move |_| {
        rows_canvas.size.track();
        dots_canvas.size.track();
        let heights =
            [scroller, scatter_box].map(|node| node.get().map_or(0.0, |node| node.get_bounding_client_rect().height()));
        heights.iter().sum::<f64>().round()
    });
    let least_scatter = Memo::new(move |_| scatter::least_height(&state.scene.dots.get(), shared.get()));
    Effect::new(move |_| state.scene.room.set(shared.get() - least_scatter.get() - SCROLLER_EDGES));
    scrolling::follow(state, scroller, rows_canvas);

    let page_moved = Trigger::new();
    let listener = window_event_listener(leptos::ev::scroll, move |_| page_moved.notify());
    on_cleanup(move || listener.remove());
    let rows_in_view = move || {
        page_moved.track();
        let (top, mut labels) = (rows_canvas.node.get()?.get_bounding_client_rect().top(), None);
        let bottom = super::browser::window_size().1 - top;
        with_gantt(&mut |gantt| labels = serde_json::to_string(&gantt.labels_between(-top, bottom)).ok());
        labels
    };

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
                data-testid="gantt" data-rows-in-view=rows_in_view
                style:flex-basis=move || pixels(state.scene.rows.get().height() + 1.0)
                on:scroll=move |event| scroll.set(event_target::<web_sys::Element>(&event).scroll_top().into())
            >
                {rows_canvas.element("gantt", "Gantt chart of the bring-up. The Phases table has the same content.")}
                <div style:height=move || pixels((state.scene.rows.get().height() - rows_canvas.size.get().1).max(0.0))></div>
            </div>
            {legend::legend(state)}
            <div class="scatter-box" node_ref=scatter_box style:flex-basis=move || pixels(least_scatter.get())>
                {dots_canvas.element("scatter", "Scatter chart of request durations. The Requests table has the same content.")}
            </div>
            {pointer.overlays()}
        </div>
    }
    .into_any()
}
