//! Standard output and standard error. Names and log text are untrusted, and a terminal obeys control characters.

use super::{Result, progress};
use crate::refusal::FETCH_COMMAND;
use crate::words;
use std::fmt::Display;
use std::io::{self, Write};

/// With control characters spelled out, as in `\n` and `\u{1b}`.
pub fn escaped(text: &str) -> String {
    text.chars()
        .map(|char| if words::is_control(char) { char.escape_default().collect() } else { String::from(char) })
        .collect()
}

/// Says something on standard error, in one line. A command to copy gets a line of its own.
pub fn tell(message: impl Display) {
    progress::erase();
    let message = message.to_string();
    to_standard_error(&match message.strip_suffix(FETCH_COMMAND) {
        Some(prose) => format!("kube-bringup: {}\n  {FETCH_COMMAND}\n", escaped(prose.trim_end())),
        None => format!("kube-bringup: {}\n", escaped(&message)),
    });
}

/// A failure is ignored: there is nowhere to report it, and it must not cost the result.
pub fn to_standard_error(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

pub fn print(text: &str) -> Result<()> {
    progress::erase();
    let mut output = io::stdout().lock();
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        // After a broken pipe, a reader such as `head` has seen enough.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("Standard output could not be written: {error}. Check where it leads.").into())
        }
        _ => Ok(()),
    }
}
