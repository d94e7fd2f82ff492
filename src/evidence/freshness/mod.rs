//! Whether a citation, a document or a page is stale. `assess` works it out.

pub mod assess;
pub mod citation;
pub mod document;
pub mod linked_documents;
mod older_hashes;
pub mod page;
mod reasons;
