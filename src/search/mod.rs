//! BM25 over passages, built from the files as they are now. Only the words of the queries at hand are
//! indexed, so a search costs one read of the files and needs no stored index.

mod passages;
mod rank;
mod related;
mod sources;
mod tokens;

pub use related::Related;
pub use sources::SourceSearch;
pub use tokens::{Matcher, terms};
