//! A line on the terminal that says how far a long read is. A CI job's log gets none.

use super::terminal::to_standard_error;
use crate::words;
use std::cell::Cell;
use std::io::{self, IsTerminal, Read};
use std::time::{Duration, Instant};

const QUIET_AT_FIRST: Duration = Duration::from_millis(500);
const BETWEEN_LINES: Duration = Duration::from_millis(100);
/// With the figures, this fits 80 columns even if every character is a wide one.
const NAME_CHARS: usize = 20;

thread_local! {
    /// Shared by all reads, so that a folder of many short files is one long read.
    static NEXT_LINE: Cell<Instant> = Cell::new(Instant::now() + QUIET_AT_FIRST);
    static IS_SHOWN: Cell<bool> = const { Cell::new(false) };
}

pub struct Reading<R> {
    inner: R,
    name: String,
    /// 0 for a pipe.
    size: u64,
    /// As much as is read here, while other threads read the rest.
    share: u64,
    done: u64,
    is_watched: bool,
}

impl<R> Reading<R> {
    pub fn new(inner: R, path: &str, size: u64) -> Reading<R> {
        let name = words::shorten(&words::one_line(path.rsplit('/').next().unwrap_or(path)), NAME_CHARS);
        Reading { inner, name, size, share: size, done: 0, is_watched: io::stderr().is_terminal() }
    }

    pub fn up_to(self, offset: u64) -> Reading<R> {
        Reading { share: offset.min(self.size), ..self }
    }

    fn line(&self) -> String {
        let done = match self.size {
            0 => words::bytes(self.done),
            size => format!("{}% of {}", (self.done * 100 / self.share).min(100), words::bytes(size)),
        };
        format!("Reading {}: {done}", self.name)
    }
}

impl<R: Read> Read for Reading<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.done += length as u64;
        if self.is_watched && NEXT_LINE.get() <= Instant::now() {
            NEXT_LINE.set(Instant::now() + BETWEEN_LINES);
            erase();
            to_standard_error(&self.line());
            IS_SHOWN.set(true);
        }
        Ok(length)
    }
}

/// Makes room for other output. With spaces, since not every Windows console knows the escape codes.
pub fn erase() {
    if IS_SHOWN.take() {
        to_standard_error(&format!("\r{:79}\r", ""));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn says_how_much_was_read() {
        for (size, line) in [(8192, "Reading a [2J.log: 25% of 8 KiB"), (0, "Reading a [2J.log: 2 KiB")] {
            let mut reading = Reading::new(io::repeat(0), "logs/a\u{1b}[2J.log", size);
            reading.read_exact(&mut [0; 2048]).unwrap();
            assert_eq!(reading.line(), line);
        }
    }
}
