//! Downloads of what the page shows.

use super::file_name;
use crate::analysis::Analysis;
use crate::analysis::rules::Rules;
use crate::chart::picture::{self, Picture};
use crate::export::Export;
use crate::store::pack::ViewAndRules;
use crate::ui::browser;
use crate::ui::charts::canvas;
use crate::ui::state::State;
use crate::ui::widgets::checkbox;
use crate::ui::worker::{Job, Parcel, Reply};
use crate::view::AlignedRuns;
use crate::view::filter::Filtered;
use leptos::prelude::*;
use std::sync::Arc;
use wasm_bindgen::JsCast;

/// What to render (`None` for PNG), its name, what it is for, its file suffix and its media type.
type Choice = (Option<Export>, &'static str, &'static str, &'static str, &'static str);

const CHOICES: [Choice; 7] = [
    (Some(Export::Json), "JSON report", "every figure, for scripts", ".json", "application/json"),
    (Some(Export::Markdown), "Markdown summary", "for a ticket", ".md", "text/markdown"),
    (Some(Export::Svg), "SVG picture", "both charts, as zoomed and filtered", ".svg", "image/svg+xml"),
    (None, "PNG picture", "the same, for a chat", ".png", "image/png"),
    (Some(Export::PhasesCsv), "CSV of phases", "for a spreadsheet", "-phases.csv", "text/csv"),
    (Some(Export::RequestsCsv), "CSV of requests", "for a spreadsheet", "-requests.csv", "text/csv"),
    (Some(Export::TraceEvents), "Trace events", "for Perfetto", ".trace.json", "application/json"),
];

pub fn export(state: State) -> AnyView {
    let mask = RwSignal::new(false);
    let entry = move |choice: Choice| {
        let start = move |_| {
            let mask = mask.get_untracked();
            state.messages.dialog.set(None);
            leptos::task::spawn_local(async move { _ = download(state, choice, mask).await });
        };
        view! { <button on:click=start><strong>{choice.1}</strong> " " <span class="muted">{choice.2}</span></button> }
    };
    view! { <div class="menu">{CHOICES.map(entry)}</div> {checkbox("Mask addresses, host, node and user names", mask)} }
        .into_any()
}

async fn masked(state: State) -> Option<(Arc<AlignedRuns>, ViewAndRules)> {
    let Parcel { header, runs, .. } =
        state.loaded.work(state.jobs.masking, Job::Mask { setting: state.setting_json() }).await?;
    let setting: ViewAndRules = match header {
        Reply::Runs { setting, .. } => serde_json::from_str(&setting?).ok()?,
        Reply::Refused { message, .. } => {
            state.messages.refusal.set(Some(message));
            return None;
        }
        _ => return None,
    };
    let rules = Rules::new(setting.rules.clone()).unwrap_or_default();
    let analyses = runs.into_iter().map(|run| Arc::new(Analysis::new(Arc::new(run), &rules))).collect();
    Some((Arc::new(AlignedRuns::new(analyses, &setting.view)), setting))
}

async fn download(state: State, (export, _, _, suffix, media_type): Choice, mask: bool) -> Option<()> {
    let (aligned, ViewAndRules { view, .. }) =
        if mask { masked(state).await? } else { (state.scene.aligned.get_untracked(), state.setting()) };
    let (filtered, theme) = (
        Filtered::new(&aligned, &view.filter.facets, state.scene.matches.get_untracked()),
        state.theme.get_untracked(),
    );
    let content = match export {
        Some(export) => export.render(&aligned, &filtered, &view, theme).into(),
        None => {
            let sheet = Picture::new(&aligned, &filtered, &view);
            let picture: web_sys::HtmlCanvasElement = document().create_element("canvas").ok()?.unchecked_into();
            canvas::paint_on(&picture, (picture::WIDTH, sheet.height()), 2.0, theme, &|pen| sheet.draw(pen))?;
            wasm_bindgen_futures::JsFuture::from(js_sys::Promise::new(&mut |resolve, _| _ = picture.to_blob(&resolve)))
                .await
                .ok()?
        }
    };
    let title = if aligned.comparison.is_some() { "comparison" } else { &aligned.log(aligned.main).title };
    browser::download(&file_name(title, suffix), media_type, &content);
    Some(())
}
