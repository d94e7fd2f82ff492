//! The pin: the hashes that say whether cited text is unchanged, and by which it is found again.

pub mod context;
pub mod enclosing_function;
mod encoding;
pub mod layers;
pub mod line_index;
pub mod occurrences;
pub mod pin;
pub mod token_fingerprint;
mod token_hash;
