//! Which citations each claim rests on.

use super::citation::CheckedCitation;
use super::page::Freshness;
use crate::wiki::Claim;

/// A claim of a stored page, with its citations as they stand today.
pub struct BackedClaim<'a> {
    pub claim: &'a Claim,
    pub citations: Vec<&'a CheckedCitation<'a>>,
}

pub fn backed_claims<'a>(freshness: &'a Freshness<'a>) -> Vec<BackedClaim<'a>> {
    let uses = freshness.uses();
    let links = freshness.unmarked_uses();
    let with_citations = |claim: &'a Claim| {
        let mut citations = Vec::<&CheckedCitation>::new();
        for mark in &claim.marks {
            let at_mark = uses[uses.partition_point(|(at, _)| at < mark)..].iter().take_while(|(at, _)| at == mark);
            citations.extend(at_mark.map(|(_, checked)| *checked));
        }
        let is_a_note_on =
            |checked: &CheckedCitation| checked.citation.stored().is_some_and(|it| it.notes.contains(&claim.id));
        citations.retain(|checked| checked.is_doubtful() || !is_a_note_on(checked));
        let within = links[links.partition_point(|(at, _)| *at < claim.range.start)..].iter();
        citations.extend(within.take_while(|(at, _)| *at < claim.range.end).map(|(_, checked)| *checked));
        if citations.len() > 1 {
            let mut seen = foldhash::HashSet::default();
            citations.retain(|checked| seen.insert(std::ptr::from_ref(*checked)));
        }
        BackedClaim { claim, citations }
    };
    freshness.page.claims().iter().map(with_citations).collect()
}
