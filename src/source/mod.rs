//! Sources: the documents and code that pages cite, as numbered lines.

mod comments;
mod enclosing;
mod handwritten;
mod kind;
pub mod layout;
mod lines;
pub mod markdown;
pub mod numbers;
mod original;
mod place;
pub mod secrets;
mod store;
mod surface;
mod syntax;
mod text;
mod title;
mod vocabulary;
pub mod yaml;

pub use comments::{doc_comments, gist};
pub use enclosing::{enclosing, heading_at, is_statement};
pub use handwritten::{Searchable, is_bulky, read_handwritten, read_searchable};
pub use kind::{Purpose, is_markdown, is_page_marker, is_prose, is_temporary};
pub use lines::{Lines, Span, SpanSet};
pub use original::{InOriginal, ORIGIN_KEY, Reconversion, letters, origin_of};
pub use place::{Place, seconds};
pub use store::{Sources, fold, read};
pub use surface::{hash_of_names, offerings};
pub use syntax::{Definition, DefinitionKind, Outline, Syntax, Token, TokenKind, require_grammars};
pub use text::{Fingerprint, ORIGINAL_KEY, Text, numbered};
pub use title::{is_transcript, title_of};
pub use vocabulary::{find_word, is_in_identifier};
