//! Everything that users keep or send, in formats that have a version: links and saved runs.

pub mod excerpt;
pub mod link;
pub mod pack;
mod search;
