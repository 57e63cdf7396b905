//! A sortable table that has only its visible rows in the DOM.

use super::state::State;
use crate::model::RecordId;
use crate::view::tables::{Action, Column, Sort, Table, Width};
use crate::words;
use foldhash::HashMap;
use leptos::html::Div;
use leptos::prelude::*;
use std::sync::Arc;

/// As in `style/tables.css`.
const ROW_HEIGHT: f64 = 24.0;
const ROWS_DRAWN: usize = 28;
/// Browsers limit an element's height, so a longer table scrolls faster than its rows are high.
const TALLEST: f64 = 8e6;

/// Converts between rows and scroll positions.
#[derive(Clone, Copy, PartialEq)]
struct Scale {
    height: f64,
    pixels_per_row: f64,
}

impl Scale {
    fn of(rows: usize, visible: f64) -> Scale {
        let height = (rows as f64 * ROW_HEIGHT).min(TALLEST);
        let pixels_per_row =
            if height < TALLEST { ROW_HEIGHT } else { (height - visible) / (rows as f64 - visible / ROW_HEIGHT) };
        Scale { height, pixels_per_row }
    }
}

pub fn table(
    state: State,
    label: &'static str,
    table: Memo<Arc<Table>>,
    sort: RwSignal<Option<Sort>>,
    revealed: Memo<Option<usize>>,
) -> AnyView {
    let (node, scroll, cursor) = (NodeRef::<Div>::new(), RwSignal::new(0.0), RwSignal::new(None::<usize>));
    let visible = move || node.get().map_or(0.0, |node| f64::from(node.client_height()) - ROW_HEIGHT);
    let scale = Memo::new(move |_| Scale::of(table.get().length, visible()));
    let position = move || scroll.get() / scale.get().pixels_per_row;
    let range = Memo::new(move |_| {
        (position() as usize).min(table.get().length)..(position() as usize + ROWS_DRAWN).min(table.get().length)
    });
    let texts = record_texts(state, table, range);
    let move_to = move |index: usize| {
        cursor.set(Some(index));
        let (first, rows) = untrack(|| (position(), visible() / ROW_HEIGHT));
        if let Some(node) = node.get_untracked().filter(|_| (index as f64) < first || index as f64 + 1.0 > first + rows)
        {
            node.set_scroll_top(((index as f64 - rows / 2.0).floor() * scale.get_untracked().pixels_per_row) as i32);
        }
    };
    Effect::new(move |_| {
        table.track();
        cursor.set(None);
        revealed.get().map(|index| request_animation_frame(move || _ = (!cursor.is_disposed()).then(|| move_to(index))))
    });
    let activate = move |index: usize| {
        let table = table.get_untracked();
        cursor.set(Some(index));
        match (index < table.length).then(|| (table.row)(index).action).flatten() {
            Some(Action::Select(selection)) => state.scene.select(Some(selection)),
            Some(Action::Filter(facet, value)) => state.scene.view.update(|view| view.filter.toggle(facet, &value)),
            None => {}
        }
    };
    let on_key = move |event: leptos::ev::KeyboardEvent| {
        let (Some(last), at) = (table.get_untracked().length.checked_sub(1), cursor.get_untracked()) else { return };
        let step = |by: isize| at.map_or(range.get_untracked().start, |at| at.saturating_add_signed(by)).min(last);
        match event.key().as_str() {
            "ArrowDown" => move_to(step(1)),
            "ArrowUp" => move_to(step(-1)),
            "PageDown" => move_to(step(8)),
            "PageUp" => move_to(step(-8)),
            "Home" => move_to(0),
            "End" => move_to(last),
            "Enter" | " " if event.target() == event.current_target() => activate(step(0)),
            _ => return,
        }
        event.prevent_default();
    };
    let row = move |index: usize, table: &Table| {
        let mut row = (table.row)(index);
        if let Some((text, cell)) =
            row.record.and_then(|record| texts.read().get(&record).cloned()).zip(row.cells.last_mut())
        {
            *cell = text;
        }
        let is_selected =
            state.scene.selection.get().is_some_and(|selection| row.action == Some(Action::Select(selection)));
        let cell = |(text, column): (String, &Column)| view! { <div role="gridcell" class=class(column) title=text.clone()>{text.clone()}</div> };
        view! {
            <div
                role="row" id=format!("row-{index}") aria-rowindex=index + 2 aria-selected=is_selected.to_string()
                data-level=row.level.map(|level| level.label()) class:cursor={cursor.get() == Some(index)} on:click=move |_| activate(index)
            >
                {row.cells.into_iter().zip(table.columns).map(cell).collect_view()}
            </div>
        }
    };
    let offset = move || format!("{}px", scroll.get() - position().fract() * ROW_HEIGHT);
    view! {
        <div
            class="table" node_ref=node role="grid" tabindex="0" aria-label=label aria-rowcount=move || table.get().length + 1
            aria-activedescendant=move || cursor.get().filter(|index| range.get().contains(index)).map(|index| format!("row-{index}"))
            on:scroll=move |event| scroll.set(event_target::<web_sys::Element>(&event).scroll_top().into())
            on:keydown=on_key
        >
            <div role="row" class="heads" aria-rowindex="1">
                {table.get_untracked().columns.iter().enumerate().map(|(index, column)| head(index, column, sort)).collect_view()}
            </div>
            <div role="rowgroup" style:height=move || format!("{}px", scale.get().height) style:padding-top=offset>
                {move || range.get().map(|index| row(index, &table.get())).collect_view()}
            </div>
        </div>
    }
    .into_any()
}

fn class(column: &Column) -> &'static str {
    match column.1 {
        Width::Number => "number",
        Width::Short => "short",
        Width::Medium => "medium",
        Width::Wide => "wide",
    }
}

fn head(index: usize, column: &'static Column, sort: RwSignal<Option<Sort>>) -> AnyView {
    let own = move || sort.get().filter(|sort| sort.column == index);
    let order = move || own().map(|sort| if sort.descending { "descending" } else { "ascending" });
    // Figures are looked up from the largest, and names and times from the first.
    let starts_descending = column.1 == Width::Number && !["Start", "First", "Last"].contains(&column.0);
    let resort = move |_| {
        sort.set(Some(Sort { column: index, descending: own().map_or(starts_descending, |sort| !sort.descending) }))
    };
    view! { <div role="columnheader" class=class(column) aria-sort=order><button on:click=resort>{column.0}</button></div> }.into_any()
}

/// The text of the visible rows' records, read as they come into view.
fn record_texts(
    state: State,
    table: Memo<Arc<Table>>,
    range: Memo<std::ops::Range<usize>>,
) -> RwSignal<HashMap<(usize, RecordId), String>> {
    let (texts, turn) = (RwSignal::new(HashMap::default()), StoredValue::new(0_u64));
    Effect::new(move |_| {
        state.loaded.runs.track();
        texts.update(HashMap::clear);
    });
    Effect::new(move |_| {
        let table = table.get();
        let wanted: Vec<_> = range.get().filter_map(|index| (table.row)(index).record).collect();
        turn.update_value(|turn| *turn += 1);
        let this_turn = turn.get_value();
        texts.update_untracked(|texts| texts.retain(|record, _| wanted.contains(record)));
        leptos::task::spawn_local(async move {
            for (run, id) in wanted {
                if turn.try_get_value() != Some(this_turn) {
                    return;
                }
                if !texts.read_untracked().contains_key(&(run, id)) {
                    let Some(text) = state.text(run, id).await else { return };
                    texts.try_update(|texts| texts.insert((run, id), words::one_line(&words::shorten(&text, 600))));
                }
            }
        });
    });
    texts
}
