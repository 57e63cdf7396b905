//! Scrolls the Gantt to what matters: the selection, or the first match.

use super::canvas::Canvas;
use crate::chart::rows::Rows;
use crate::ui::browser;
use crate::ui::state::State;
use leptos::html::Div;
use leptos::prelude::*;

pub fn follow(state: State, scroller: NodeRef<Div>, canvas: Canvas) {
    let (scene, height) = (state.scene, Memo::new(move |_| canvas.size.get().1));
    // After the next layout, because the rows may have just changed.
    let scroll_to = move |find: fn(State, &Rows) -> Option<usize>| {
        request_animation_frame(move || {
            let Some(scroller) = scroller.try_get_untracked().flatten() else { return };
            let rows = scene.rows.get_untracked();
            let Some(row) = untrack(|| find(state, &rows)) else { return };
            let (visible, scrolled) = (f64::from(scroller.client_height()), f64::from(scroller.scroll_top()));
            scroller.set_scroll_top(rows.scroll_to_show(row, scrolled, visible).ceil() as i32);
        })
    };
    Effect::new(move |_| {
        state.loaded.runs.track();
        scroller.get_untracked().inspect(|scroller| scroller.set_scroll_top(0));
    });
    Effect::new(move |_| {
        scene.matches.track();
        scroll_to(|_, rows| rows.first_match());
    });
    Effect::new(move |_| {
        height.track();
        scene.selection.get()?;
        scroll_to(|State { scene, .. }, rows| rows.nearest(&scene.aligned.get(), scene.selection.get()?));
        Some(())
    });
    // On a phone the page scrolls, and the details cover its lower half.
    Effect::new(move |_| {
        let plots = scene.selection.get().filter(|_| browser::is_phone()).and(scroller.get())?.parent_element()?;
        request_animation_frame(move || plots.scroll_into_view());
        Some(())
    });
}
