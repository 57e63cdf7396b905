//! What is open, and what opening more does to it. Knows nothing of the browser.

pub mod relation;
