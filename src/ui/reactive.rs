//! Leptos' primitives behind boxes. It would otherwise be compiled anew for every closure, into the download.

use leptos::prelude::*;
use std::sync::Arc;

/// Runs `action` now, and again whenever a signal that it read changes.
pub fn effect<T>(action: impl Fn() -> T + 'static) {
    fn run(action: Box<dyn Fn()>) {
        Effect::new(action);
    }
    run(Box::new(move || drop(action())));
}

/// A view that is made again whenever a signal that it read changes.
pub fn live<V: IntoView + 'static>(view: impl Fn() -> V + Send + Sync + 'static) -> AnyView {
    fn show(view: Box<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
        (move || view()).into_any()
    }
    show(Box::new(move || view().into_any()))
}

/// A memo of something too large to compare.
pub fn derived<T: Send + Sync + 'static>(compute: impl Fn() -> T + Send + Sync + 'static) -> Memo<Arc<T>> {
    Memo::new_with_compare(move |_| Arc::new(compute()), |_, _| true)
}
