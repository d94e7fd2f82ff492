//! Ranking passages of the files as they are now. By words, a search costs one read of the files, since only the
//! words of the queries at hand are counted. By meaning, it needs the vectors that `llmwiki index` keeps.

mod gather;
mod indexing;
mod meaning;
mod names;
mod outlined;
mod pages;
mod passages;
mod rank;
mod related;
mod snippet;
mod sources;
mod tokens;
mod variety;

pub use indexing::{Indexed, build_index};
pub use meaning::{Hub, ModelFiles};
pub use pages::{MOST_PAGES, best_passages};
pub use rank::Ranked;
pub use related::Related;
pub use snippet::snippet;
pub use sources::{Scope, SourceSearch};
pub use tokens::{Matcher, Vocabulary, is_stop_word, terms};
