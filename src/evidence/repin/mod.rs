//! Bringing a page's pins up to date without touching its prose.

pub mod constants;
pub mod reconversion;
pub mod update;
