//! Checks with no model. None can prove a claim; each finds something in it that its evidence lacks.

mod code;
mod doubt;
mod extent;
mod identifiers;
mod names;
mod numbers;
mod quantities;
#[cfg(test)]
mod tests;
mod units;

pub use doubt::{Doubt, DoubtKind, Grounds, Setting};

use super::claim::{Claim, ClaimKind};

pub fn doubts_about(setting: &Setting, claim: &Claim, grounds: &Grounds) -> Vec<Doubt> {
    let is_cited = !grounds.spans.is_empty();
    let mut doubts = Vec::from_iter(extent::check(claim, grounds));
    match claim.kind {
        // Every word of it has been checked.
        ClaimKind::Quote => {}
        ClaimKind::Code => doubts.extend(grounds.read().and_then(|cited| code::check(setting, claim, cited))),
        _ => {
            doubts.extend(identifiers::check(setting, claim, is_cited));
            if is_cited {
                doubts.extend(numbers::check(setting, claim, grounds));
                doubts.extend(names::check(setting, claim, grounds));
            }
        }
    }
    doubts
}
