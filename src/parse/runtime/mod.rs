//! containerd and CRI-O, which time each sandbox, pull and container to the nanosecond.

mod containerd;
mod crio;

use super::{Author, Observer};
use crate::model::{Producer, Witness};
use crate::read::{Entry, Syntax, scan};

pub fn read(entry: &Entry, observer: &mut Observer) -> Option<Author> {
    let (message, pairs) = scan::quoted(Some(&entry.message).filter(|_| entry.syntax == Syntax::Logfmt)?)?;
    let message = scan::unescape(message);
    let (subject, fact) =
        containerd::read(&message, pairs, observer).or_else(|| crio::read(&message, pairs, observer))?;
    observer.witness(Witness::Runtime, None, subject, fact);
    Some(Author::Is(Producer::Runtime))
}
