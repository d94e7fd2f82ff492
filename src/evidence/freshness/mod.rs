//! Whether a citation, a document or a page is stale. `assess` works it out.

pub mod assess;
pub mod backed;
pub mod citation;
pub mod document;
mod older_hashes;
pub mod page;
mod reasons;
pub mod same_code;
pub mod ties;
