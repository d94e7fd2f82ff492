//! What `search` and `query` give a reader: the best passages, each with what is known against it.

mod hits;
mod pack;

pub use hits::{Hit, search_pages, search_sources};
pub use pack::{Pack, pack, page_excerpts};
