//! The line that `-v=3` prints for every request, in its three wordings.

use super::Served;
use crate::model::Interner;
use crate::parse::{Uncharted, Work};
use crate::read::scan;
use crate::time::Span;

/// `None` if the message is no request line.
pub fn work(message: &str, names: &mut Interner) -> Option<Work> {
    let mut served = Served { verb: "", url: "", user_agent: "", audit_id: "", duration: Span::ZERO };
    let (mut latency, mut status, mut hijacked) = ("", "", false);
    if message.starts_with("\"HTTP\"") || message.starts_with("verb=") {
        // Half of the line is about API Priority and Fairness, between the client's address and the outcome.
        let (head, tail) = message.split_at(scan::find(message, "\" srcIP").map_or(0, |quote| quote + 1));
        let outcome = &tail[scan::find(tail, " resp=").filter(|_| !head.is_empty()).unwrap_or(0)..];
        for (key, value) in scan::pairs(head).chain(scan::pairs(outcome)) {
            match key {
                "verb" => served.verb = value,
                "URI" => served.url = value,
                "latency" => latency = value,
                "userAgent" | "UserAgent" => served.user_agent = value,
                "audit-ID" => served.audit_id = value,
                "hijacked" => hijacked = true,
                "resp" => {
                    status = value;
                    if !served.user_agent.is_empty() {
                        break;
                    }
                }
                _ => {}
            }
        }
    } else {
        // `GET /api/v1/nodes/n1: (3.2ms) 200 [demo/v1 192.0.2.7:50412]`
        let (target, rest) = message.split_once(": (")?;
        (served.verb, served.url) = target.split_once(" ").filter(|(_, url)| url.starts_with('/'))?;
        (latency, status) = rest.split_once(") ")?;
        hijacked = status.starts_with("hijacked");
        served.user_agent =
            rest.split_once(" [").and_then(|(_, client)| client.rsplit_once(' ')).map_or("", |pair| pair.0);
    }
    let Some(duration) = scan::go_duration(latency).filter(|duration| *duration >= Span::ZERO) else {
        return Some(Work::Uncharted(Uncharted::Damaged));
    };
    let user_agent = scan::unescape(served.user_agent);
    let served = Served { duration, user_agent: &user_agent, ..served };
    let Some(mut timed) = served.timed(names).filter(|_| !hijacked) else {
        return Some(Work::Uncharted(Uncharted::Stream));
    };
    timed.call.status = status.as_bytes().get(..3).and_then(scan::digits).unwrap_or(0) as u16;
    Some(Work::Request(timed))
}

/// How long a request waited for API Priority and Fairness. The line has it only above 100 ms.
pub fn queue_wait(message: &str) -> Option<Span> {
    scan::go_duration(scan::value(message, "fl_priorityandfairness")?)
}
