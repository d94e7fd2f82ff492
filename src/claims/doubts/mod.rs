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

pub use doubt::{Cited, Doubt, DoubtKind, Setting};

use super::claim::{Claim, ClaimKind};

/// `cited` is empty for a claim that cites nothing.
pub fn doubts_about(setting: &Setting, claim: &Claim, cited: &[Cited]) -> Vec<Doubt> {
    let mut doubts = Vec::from_iter(extent::check(claim, cited));
    match claim.kind {
        // Every word of it has been checked.
        ClaimKind::Quote => {}
        ClaimKind::Code => doubts.extend(code::check(setting, claim, cited)),
        _ => {
            doubts.extend(identifiers::check(setting, claim, cited));
            if !cited.is_empty() {
                doubts.extend(numbers::check(setting, claim, cited));
                doubts.extend(names::check(setting, claim, cited));
            }
        }
    }
    doubts
}
