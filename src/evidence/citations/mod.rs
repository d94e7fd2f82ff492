//! Citations as a page stores them and as a writer types them, and whether their lines exist.

pub mod footnotes;
pub mod line_links;
pub mod stored;
pub mod validate;
pub mod writer_view;
