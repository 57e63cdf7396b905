//! Renaming, merging and hiding a bar. Each makes a rule.

use super::preferences;
use super::state::{Dialog, State};
use super::widgets::{button, choice};
use crate::analysis::rules::{self, Rule, Rules};
use leptos::prelude::*;

/// Puts rules in force and remembers them. If one is invalid, nothing changes.
pub fn set_rules(state: State, list: Vec<Rule>) -> Result<(), String> {
    let (rules, before) = (Rules::new(list)?, state.rules.get_untracked());
    // While a link's rules are in force, the user's own are not, and must not be lost.
    let stored = preferences::rules();
    let own = stored.list().iter().filter(|rule| !before.list().contains(rule) && !rules.list().contains(rule));
    let remembered = Rules::new(rules.list().iter().chain(own).cloned().collect())?;
    if !preferences::save_rules(&remembered) {
        state.notice.set(Some("The rules apply, but the browser's storage is full or disabled, so it will not remember them. Save them to a file under Rules.".into()));
    }
    state.rules.set(rules);
    Ok(())
}

pub fn form(state: State, run: usize, label: String, subjects: Vec<String>) -> AnyView {
    let (pattern, name) = (StoredValue::new(rules::exactly(&subjects)), RwSignal::new(label.clone()));
    let correct = move |name: String, hide: bool| {
        let rule = Rule { pattern: pattern.get_value(), name, hide };
        let earlier = state
            .rules
            .read_untracked()
            .list()
            .iter()
            .filter(|old| old.pattern != rule.pattern)
            .cloned()
            .collect::<Vec<_>>();
        if let Err(problem) = set_rules(state, [rule].into_iter().chain(earlier).collect()) {
            state.refusal.set(Some(problem));
        }
    };
    let aligned = state.aligned.get_untracked();
    let others = aligned.analyses[run]
        .components
        .iter()
        .map(|component| component.label.clone())
        .filter(|other| *other != label);
    let targets: Vec<String> = ["another bar…".to_owned()].into_iter().chain(others.take(500)).collect();
    let label = StoredValue::new(label);
    let leave_for = move |name: String, hide: bool| {
        let outcome = if hide {
            "hidden, and its time counts for the bar before it".into()
        } else {
            format!("merged into {name}")
        };
        state.tell_briefly(format!("{} is {outcome}. To undo it, delete its rule under Rules.", label.get_value()));
        state.select(None);
        correct(name, hide);
    };
    let rename = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        correct(name.get_untracked(), false);
    };
    view! {
        <div class="head"><h3>"Correct it"</h3> {button("link", "Edit the rules", move || state.dialog.set(Some(Dialog::Rules)))}</div>
        <form class="group" on:submit=rename>
            <input aria-label="Name of the bar" required prop:value=name on:input=move |event| name.set(event_target_value(&event)) />
            <button>"Rename"</button>
        </form>
        <div class="actions">
            {choice("Merge into", targets.clone(), 0, move |index| leave_for(targets[index].clone(), false))}
            {button("", "Hide", move || leave_for(String::new(), true))}
        </div>
    }
    .into_any()
}
