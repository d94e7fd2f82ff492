//! Bringing a page's pins up to date without touching its prose.

pub mod reconversion;
pub mod update;
