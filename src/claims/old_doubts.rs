//! Telling the doubts that a change brought from those that were there before it.

use foldhash::HashSet;
use jiff::Timestamp;

use crate::evidence::{CheckedCitation, DocumentState, Freshness};
use crate::workspace::RelPath;

/// What was in doubt at some earlier time. A citation is known by its id and its pin, so it may have changed pages.
pub struct OldDoubts {
    stale: HashSet<String>,
    /// With what each one's function had become.
    nearby: HashSet<(String, u32)>,
    /// A page, and a document of it.
    documents: HashSet<(RelPath, RelPath)>,
}

fn nearby_key(checked: &CheckedCitation) -> Option<(String, u32)> {
    Some((checked.citation.identity(), checked.nearby.as_ref()?.tokens))
}

impl OldDoubts {
    pub fn of(pages: &[Freshness]) -> Self {
        let citations = || pages.iter().flat_map(|freshness| &freshness.citations);
        let documents = pages.iter().flat_map(|freshness| {
            let lost = freshness.documents().filter(|(_, state)| state.is_changed() || **state == DocumentState::Gone);
            lost.map(|(document, _)| (freshness.page.path.clone(), document.clone()))
        });
        Self {
            stale: citations()
                .filter(|checked| checked.is_doubtful())
                .map(|checked| checked.citation.identity())
                .collect(),
            nearby: citations().filter_map(nearby_key).collect(),
            documents: documents.collect(),
        }
    }

    /// Leaves a page with only the doubts that are new.
    pub fn subtract_from(&self, freshness: &mut Freshness, now: Timestamp) {
        let is_new = |checked: &CheckedCitation| {
            if checked.is_doubtful() {
                !self.stale.contains(&checked.citation.identity())
            } else {
                nearby_key(checked).is_some_and(|key| !self.nearby.contains(&key))
            }
        };
        let is_old = |path: &RelPath| self.documents.contains(&(freshness.page.path.clone(), path.clone()));
        let old = freshness.documents().filter(|(path, _)| is_old(path));
        let old = Vec::from_iter(old.flat_map(|(path, state)| [path].into_iter().chain(state.place_of(path))).cloned());
        freshness.narrow_to(is_new, |path| !old.contains(path), now);
    }
}
