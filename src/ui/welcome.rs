//! Brings the welcome text to life. It is in `index.html`, so that it shows before the module arrives.

use super::browser;
use super::state::State;
use super::widgets::copy_button;
use leptos::prelude::*;

pub fn follow(state: State) {
    for command in ["#fetch-log", "#fetch-objects"].into_iter().filter_map(browser::element) {
        let line = StoredValue::new(command.inner_text().trim().to_owned());
        leptos::mount::mount_to(command, move || copy_button("", "Copy", move || line.try_get_value())).forget();
    }
    Effect::new(move |_| browser::element(".welcome").map(|welcome| welcome.set_hidden(state.loaded.is_open.get())));
}
