//! The page before a log is open.

use super::state::State;
use super::widgets::{button, copy_button};
use super::{header, opening};
use crate::refusal::FETCH_COMMAND;
use leptos::prelude::*;

pub fn welcome(state: State) -> AnyView {
    view! {
        <section class="welcome">
            <h2>"Where did the cluster's bring-up time go?"</h2>
            <p class="lead">"Open a kube-apiserver log to see what was installed when, which requests were slow, and why."</p>
            <div class="drop">
                <div class="sketch" aria-hidden="true"><i></i><i></i><i></i><i></i><i></i></div>
                <p><strong>"Drop a log anywhere"</strong> ", or paste it"</p>
                <p class="muted">"Text or JSON, gzip, a folder or an archive. Add etcd and audit logs for more."</p>
                <div class="actions">
                    {button("primary", "Browse", || header::browse("browse"))}
                    {button("", "Try an example", move || leptos::task::spawn_local(opening::open_example(state)))}
                </div>
            </div>
            <div class="command">
                <code>{FETCH_COMMAND}</code>
                {copy_button("", "Copy", || Some(FETCH_COMMAND.into()))}
            </div>
            <p class="muted">"Nothing is uploaded: the log is read in this browser tab."</p>
        </section>
    }
    .into_any()
}
