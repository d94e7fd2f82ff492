//! Claims: what a page says, piece by piece, with the citations that each piece rests on and its state.

mod claim;
mod listing;
mod rewording;
mod stale;
mod state;

pub use claim::{Claim, claim_at, claims_of};
pub use listing::{ShownClaim, ShownLines, list_claims, shown_claims};
pub use rewording::{still_by_hand, words_of};
pub use stale::{CitationReport, PageReport, stale_report};
pub use state::{ClaimState, claims_in_doubt};
