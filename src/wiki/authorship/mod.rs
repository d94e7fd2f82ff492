//! Telling a person's text from a writer's, and whether a page was edited.

pub mod authors;
pub mod parts;
pub mod rewrite;
mod version;
