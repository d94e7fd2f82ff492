//! Changes that a person asks for by name: pin, mark, move and merge.

mod mark;
mod pin;
mod rename;

pub use mark::{Marking, mark};
pub use pin::pin;
pub use rename::{Rewritten, merge, rename};
