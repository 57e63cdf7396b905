//! Browsers compile a function on its first call, which would be most of the wait for a small log. So while the welcome
//! page is idle, the example is read and drawn off screen. Only the compiled code is of any later use.

use super::charts::canvas;
use super::state::State;
use super::{app, browser, opening};
use crate::chart::picture::{self, Picture};
use crate::view::View;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

/// Gives way as soon as the user's own `page` has work.
pub async fn rehearse(page: State, unseen: State) -> Option<()> {
    let still_idle = async || {
        browser::pause(20).await;
        (!page.is_open.get_untracked() && page.loading.progress.get_untracked().is_none()).then_some(())
    };
    still_idle().await?;
    let opened = opening::fetch(unseen, opening::EXAMPLE).await?;
    still_idle().await?;
    opening::show(unseen, opened);
    let picture = Picture::new(&unseen.aligned.get_untracked(), &unseen.filtered.get_untracked(), &View::default());
    let detached = document().create_element("canvas").ok()?.unchecked_into();
    canvas::paint_on(&detached, (picture::WIDTH, 1.0), 1.0, unseen.theme.get_untracked(), &|pen| picture.draw(pen));
    still_idle().await?;
    let owner = Owner::new();
    let _unmounted = owner.with(|| app::workspace(unseen).build());
    // Lets its effects run before it is dropped.
    still_idle().await
}
