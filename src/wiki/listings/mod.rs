//! The two files that list pages: the index and the log.

pub mod index;
mod items;
pub mod log;
