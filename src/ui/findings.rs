//! The sentences on top, and in a comparison the runs that they speak of.

use super::driver;
use super::state::{State, derived};
use super::widgets::{choice, glyph, icon_button, series_key, toggle};
use crate::analysis::compare::{EntryKind, letter};
use crate::analysis::findings::Finding;
use crate::view::{Selection, View};
use crate::workspace::Event;
use leptos::prelude::*;

const SHOWN_AT_FIRST: usize = 5;

pub fn findings(state: State) -> AnyView {
    let (findings, shows_all) = (derived(move || state.scene.aligned.get().findings()), RwSignal::new(false));
    // An open table needs the room.
    let has_table = super::state::part(state.scene.view, |view| view.tab.is_some());
    let at_first =
        move || if has_table.get() { (state.scene.aligned.get().shown().len() - 1).max(1) } else { SHOWN_AT_FIRST };
    let items = move || {
        let shown = if shows_all.get() { usize::MAX } else { at_first() };
        findings.get().iter().take(shown).map(|finding| item(state, finding)).collect_view()
    };
    let more = move || {
        let hidden = findings.get().len().saturating_sub(at_first());
        let label =
            move || if shows_all.get() { "Show fewer".into() } else { crate::words::count(hidden, "more finding") };
        (hidden > 0).then(|| view! { <button class="link more" aria-expanded=move || shows_all.get().to_string() on:click=move |_| shows_all.update(|all| *all = !*all)>{label}</button> })
    };
    view! {
        {move || (state.loaded.runs.read().len() > 1).then(|| runs(state))}
        <section class="card findings" aria-label="Findings"><ol>{items}</ol> {more}</section>
    }
    .into_any()
}

fn item(state: State, finding: &Finding) -> AnyView {
    let evidence = finding.evidence.map(|target| Selection { run: finding.run, target });
    let words =
        view! { <span class="text">{finding.text.clone()}</span> " " <span class="next">{finding.next.clone()}</span> };
    let content = match evidence {
        Some(evidence) => {
            view! { <button title="Zoom to the evidence" on:click=move |event| follow(state, evidence, &event)>{words}</button> }
                .into_any()
        }
        None => view! { <p>{words}</p> }.into_any(),
    };
    view! { <li class=finding.tone.label()>{content}</li> }.into_any()
}

fn follow(state: State, evidence: Selection, click: &leptos::ev::MouseEvent) {
    super::history::mark_place(state);
    state.scene.show(evidence);
    // From the keyboard, the details would be many stops away.
    if click.detail() == 0 {
        request_animation_frame(|| super::browser::focus(".details"));
    }
}

fn runs(state: State) -> AnyView {
    let aligned = state.scene.aligned.get();
    // What was in view and selected lies elsewhere, or nowhere, on the new axis.
    let realign = move |change: &dyn Fn(&mut View)| {
        state.scene.view.update(|view| {
            change(view);
            (view.zoom, view.selection) = (None, None);
        });
    };
    let chip = |run: usize| {
        let (log, is_solo) = (aligned.log(run), aligned.comparison.is_none() && aligned.main == run);
        let label = format!("{}  {} · {}", letter(run), log.title, log.span());
        view! {
            <span class="run" title="Show this run alone">
                {series_key(crate::chart::dots::series_of_run(run))}
                {toggle(label, move || is_solo, move || realign(&|view| view.solo = (!is_solo).then_some(run)))}
                {icon_button(format!("Remove run {}", letter(run)), glyph::CLOSE, move || driver::send(state, Event::Remove(run)))}
            </span>
        }
    };
    let controls = match &aligned.comparison {
        None => super::widgets::button("link", "Back to the comparison", move || realign(&|view| view.solo = None)),
        Some(comparison) => {
            let in_several = comparison
                .lines
                .iter()
                .filter(|line| line.kind == EntryKind::Component && line.entries.iter().flatten().count() > 1);
            let anchors: Vec<String> = ["process start".to_owned()]
                .into_iter()
                .chain(in_several.map(|line| line.label.clone()).take(500))
                .collect();
            let anchor = anchors
                .iter()
                .position(|label| Some(label) == state.scene.view.read_untracked().align.as_ref())
                .unwrap_or(0);
            let letters = aligned.shown().map(|run| letter(run).to_string()).collect();
            view! {
                {choice("Baseline", letters, aligned.main, move |run| realign(&|view| view.baseline = run))}
                {choice("Align at", anchors.clone(), anchor, move |index| realign(&|view| view.align = anchors.get(index).filter(|_| index > 0).cloned()))}
            }
            .into_any()
        }
    };
    view! { <section class="runs" aria-label="Runs">{(0..aligned.analyses.len()).map(chip).collect_view()} {controls}</section> }.into_any()
}
