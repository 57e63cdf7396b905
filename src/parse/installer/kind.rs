//! `kind create cluster`. On a terminal it prints only the end of each step.

use super::{FAILED, Line, OK, SURE, after_any, brief};
use crate::model::StepEvent::{Begin, End, Reason};
use crate::model::Tier;
use crate::parse::Author;

/// Test runners print the same ticks, so only these count.
const STEPS: [&str; 10] = [
    "Ensuring node image",
    "Preparing nodes",
    "Configuring the external load balancer",
    "Writing configuration",
    "Starting control-plane",
    "Installing CNI",
    "Installing StorageClass",
    "Joining more control-plane nodes",
    "Joining worker nodes",
    "Waiting ≤",
];

pub fn read(text: &str, line: &mut Line) -> Option<Author> {
    let text = text.trim_ascii();
    if text.starts_with("Creating cluster \"") && text.ends_with("\" ...") {
        line.see(Tier::Kind, Begin, "kind create cluster");
    } else if text.starts_with("Set kubectl context to \"kind-") {
        line.see(Tier::Kind, OK, "");
    } else if let Some(error) = after_any(text, &["ERROR: failed to create cluster: "]) {
        // After the first wrapper comes only the command line that it ran.
        let cause = error.split_once(": command \"").map_or(error, |parts| parts.0);
        line.see(Tier::Kind, FAILED, "kind create cluster");
        line.see(Tier::Kind, Reason, &brief(cause));
    } else {
        let (mark, step) = text.split_once(' ')?;
        let event = match mark {
            "•" => Begin,
            "✓" => OK,
            // kind goes on when its wait runs out.
            "✗" if step.starts_with("Waiting") => End(None),
            "✗" => FAILED,
            _ => return None,
        };
        let name = STEPS.iter().find(|name| step.starts_with(**name))?;
        line.see(Tier::KindStep, event, &name.replace('≤', "for Ready"));
    }
    SURE
}
