//! The human gate. A body that passed is kept as a proposal, and its page stays as it was until a person decides.

mod decide;
mod inspect;

pub use decide::{Decisions, accept, choose, finish_interrupted, hand_over, propose, reject};
pub use inspect::{Detail, Listed, Piece, PieceKind, list, show};
