//! The evidence for a refresh: what stands today behind each claim in doubt.

use super::gathered::Gathered;
use crate::claims::claims_in_doubt;
use crate::evidence::{DocumentState, Freshness, GitHistory, Reason};
use crate::search::SourceSearch;
use crate::source::Span;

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
    evidence: &mut Gathered,
    freshness: &Freshness,
    history: &GitHistory,
    search: &SourceSearch,
    forced: bool,
) {
    let doubts_all = forced || freshness.reasons.contains(&Reason::Expired);
    for checked in freshness.citations.iter().filter(|checked| checked.is_doubtful()) {
        checked.now.iter().for_each(|now| evidence.show(now, MARGIN));
    }
    if let Some(document) = freshness.document_now() {
        let is_changed = freshness.reasons.contains(&Reason::DocumentChanged);
        let is_unrecorded = matches!(freshness.document, Some((_, DocumentState::Unrecorded)));
        match history.document_change(freshness).filter(|_| !doubts_all) {
            Some(change) => {
                change.lines.into_iter().for_each(|lines| evidence.show(&Span::new(document, lines), MARGIN))
            }
            None if is_changed || is_unrecorded || doubts_all => evidence.show_whole(document),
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
