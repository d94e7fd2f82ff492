//! A claim together with what became of its evidence.

use std::fmt;

use foldhash::HashMap;
use serde::Serialize;

use super::claim::{Claim, claims_of};
use crate::evidence::{CheckedCitation, Freshness};
use crate::source::secrets;

/// In the order in which they take precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ClaimState {
    /// Its evidence changed or went.
    Stale,
    Cited,
    Uncited,
}

impl fmt::Display for ClaimState {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

/// A claim of a stored page, with its citations as they stand today.
pub struct BackedClaim<'a> {
    pub claim: Claim,
    pub citations: Vec<&'a CheckedCitation<'a>>,
}

impl BackedClaim<'_> {
    pub fn state(&self) -> ClaimState {
        if self.citations.iter().any(|checked| checked.is_doubtful()) {
            ClaimState::Stale
        } else if self.citations.is_empty() {
            ClaimState::Uncited
        } else {
            ClaimState::Cited
        }
    }
}

pub fn backed_claims<'a>(freshness: &'a Freshness<'a>) -> Vec<BackedClaim<'a>> {
    let uses = freshness.uses();
    let with_citations = |claim: Claim| {
        let mut citations = Vec::<&CheckedCitation>::new();
        for mark in &claim.marks {
            let at_mark = uses[uses.partition_point(|(at, _)| at < mark)..].iter().take_while(|(at, _)| at == mark);
            citations.extend(at_mark.map(|(_, checked)| *checked));
        }
        let mut seen = foldhash::HashSet::default();
        citations.retain(|checked| seen.insert(std::ptr::from_ref(*checked)));
        BackedClaim { claim, citations }
    };
    claims_of(freshness.page).into_iter().map(with_citations).collect()
}

/// Each citation in doubt, with the words of the claims that rest on it.
pub fn claims_in_doubt<'a>(freshness: &'a Freshness<'a>) -> Vec<(&'a CheckedCitation<'a>, Vec<String>)> {
    let doubtful: Vec<&CheckedCitation> = freshness.citations.iter().filter(|checked| checked.is_doubtful()).collect();
    if doubtful.is_empty() {
        return Vec::new();
    }
    let mut texts = HashMap::<_, Vec<String>>::default();
    for BackedClaim { claim, citations } in backed_claims(freshness) {
        for checked in citations.into_iter().filter(|checked| checked.is_doubtful()) {
            texts.entry(std::ptr::from_ref(checked)).or_default().push(secrets::mask(&claim.text, &[]).into_owned());
        }
    }
    doubtful
        .into_iter()
        .map(|checked| (checked, texts.remove(&std::ptr::from_ref(checked)).unwrap_or_default()))
        .collect()
}
