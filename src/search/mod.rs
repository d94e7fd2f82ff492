//! Ranking passages of the files as they are now. By words, a search costs one read of the files, since only the
//! words of the queries at hand are counted. By meaning, it needs the vectors that `llmwiki index` keeps.

mod commits;
mod definitions;
mod gather;
mod imports;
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

pub use commits::explaining_commits;
pub use indexing::{Indexed, build_index};
pub use meaning::{Hub, ModelFiles};
pub use pages::{MOST_PAGES, PagePassage, PageSearch};
pub use rank::{Ranked, Weights};
pub use related::Related;
pub use snippet::{SNIPPET_BYTES, snippet};
pub use sources::{Scope, SourceSearch};
pub use tokens::{Matcher, TermId, Vocabulary, is_stop_word, terms};
pub use variety::put_last;
