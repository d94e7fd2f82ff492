//! A page's record: all that llmwiki keeps of a page and that a reader doesn't want, one fact to a line.
//! `docs/format.md` gives the grammar. `workspace/records.rs` keeps the two files in step.

pub mod facts;
pub mod keys;
mod older_formats;
mod read;
mod write;
