//! BM25 over passages, built from the files as they are now. Only the words of the queries at hand are
//! indexed, so a search costs one read of the files and needs no stored index.

mod hits;
mod pages;
mod passages;
mod rank;
mod related;
mod snippet;
mod sources;
mod tokens;

pub use hits::{Hit, search_pages, search_sources};
pub use pages::{MOST_PAGES, best_passages};
pub use related::Related;
pub use sources::SourceSearch;
pub use tokens::{Matcher, is_stop_word, terms};
