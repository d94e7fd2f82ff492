//! The names of pages, and where links lead.

pub mod anchors;
pub mod names;
pub mod near_names;
pub mod outbound;
pub mod relink;
pub mod resolve;
