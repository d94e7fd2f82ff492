//! The evidence for a refresh: what stands today behind each claim in doubt.

use super::evidence_set::EvidenceSet;
use super::planner::Planner;
use crate::claims::claims_in_doubt;
use crate::evidence::{DocumentState, Freshness, GitHistory, Reason};
use crate::search::SourceSearch;
use crate::source::{Fingerprint, Span};
use crate::workspace::RelPath;

/// Lines shown on each side of a changed passage.
const MARGIN: usize = 6;
/// Bytes of search results for each citation that has lost its place.
const FOR_LOST: usize = 3000;

/// What to search the sources for, for each citation that has lost its place.
pub fn queries(freshness: &Freshness, history: &GitHistory) -> Vec<String> {
    let lost =
        claims_in_doubt(freshness).into_iter().filter(|(checked, _)| checked.state.is_lost() && checked.now.is_none());
    let query = |(checked, claims): (_, Vec<String>)| {
        let old: String = history.pinned_text(checked).unwrap_or_default().chars().take(600).collect();
        format!("{} {old}", claims.join(" "))
    };
    lost.map(query).collect()
}

pub fn gather(
    evidence: &mut EvidenceSet,
    freshness: &Freshness,
    history: &GitHistory,
    search: &SourceSearch,
    batch: &[Fingerprint],
    forced: bool,
) {
    let doubts_all = forced || freshness.reasons.contains(&Reason::Expired);
    let in_batch = || freshness.citations.iter().filter(|checked| batch.contains(&checked.key()));
    for checked in in_batch().filter(|checked| checked.is_doubtful()) {
        checked.now.iter().for_each(|now| evidence.show(now, MARGIN));
    }
    let changes = if doubts_all { Vec::new() } else { history.document_changes(freshness) };
    for (document, state) in freshness.documents() {
        let Some(document) = state.place_of(document) else { continue };
        let is_unrecorded = *state == DocumentState::Unrecorded && freshness.document_now() == Some(document);
        match changes.iter().find(|change| change.path == *document) {
            Some(change) => change.lines.iter().for_each(|lines| evidence.show(&Span::new(document, *lines), MARGIN)),
            None if state.is_changed() || is_unrecorded || doubts_all => evidence.show_whole(document),
            None => {}
        }
    }
    for query in queries(freshness, history) {
        search.gather(&query, FOR_LOST, |_| true).iter().for_each(|span| evidence.show(span, 0));
    }
    for now in freshness.citations.iter().filter(|_| doubts_all).flat_map(|checked| &checked.now) {
        evidence.show(now, 2);
    }
}

/// For each citation of a replaced document: the newer one, and the words of the claims that rest on it.
pub fn replaced_claims<'f>(freshness: &'f Freshness<'f>) -> Vec<(&'f RelPath, String)> {
    let doubts = claims_in_doubt(freshness).into_iter();
    let words = |claims: Vec<String>| format!("{} {}", freshness.page.title(), claims.join(" "));
    doubts.filter_map(|(checked, claims)| Some((checked.replaced_by.as_ref()?, words(claims)))).collect()
}

impl Planner<'_> {
    /// Shows what newer documents say in place of those that a page cites, and then what their own pages cite.
    pub(super) fn gather_newer(&self, evidence: &mut EvidenceSet, freshness: &Freshness, search: &SourceSearch) {
        let found = replaced_claims(freshness)
            .into_iter()
            .map(|(newer, words)| search.gather(&words, FOR_LOST, |path| path == newer));
        // Each claim's best passage goes before any claim's second.
        let mut found = Vec::from_iter(found.flat_map(|spans| spans.into_iter().enumerate()));
        found.sort_by_key(|(rank, _)| *rank);
        evidence.show_within(found.iter().map(|(_, span)| span), 0, usize::MAX);
        for (_, newer) in freshness.replacements() {
            let pages = self.pages.iter().filter(|other| other.document_now() == Some(newer));
            let cited = pages.flat_map(|own| &own.citations).flat_map(|checked| &checked.now);
            evidence.show_within(cited.filter(|span| span.path == *newer), 1, 2 * FOR_LOST);
            if evidence.size_of(newer) <= 2 * FOR_LOST || evidence.name(newer).is_some_and(|file| file.lines.is_empty())
            {
                evidence.show_whole(newer);
            }
        }
        evidence.next_tier();
    }
}
