//! Changes that a person asks for by name: pin, mark, move, merge and revert.

mod mark;
mod pin;
mod redirect;
mod references;
mod rename;
mod revert;

pub use mark::{Marking, mark};
pub use pin::pin;
pub use rename::{Rewritten, merge, rename};
pub use revert::revert;
