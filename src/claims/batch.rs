//! Which of a page's doubts one task puts to its writer. Only those are pinned again when the task lands.

use std::collections::BTreeSet;

use super::examine::examine;
use crate::evidence::{BackedClaim, CheckedCitation, Freshness, GitHistory, backed_claims};
use crate::source::Fingerprint;
use crate::wiki::{Snapshot, Task};

/// What one prompt has room for, beside the page itself.
const BESIDE_PAGE: usize = 8_000;
/// The same where the page isn't shown.
const WITHOUT_PAGE: usize = 16_000;
/// A longer diff is left out, and the writer reads today's lines instead.
pub const LONGEST_DIFF: usize = 6_000;
/// Bytes of search results for each citation that has lost its place.
pub const FOR_LOST: usize = 1_200;
/// A doubt's heading and explanation, and the lines around a short passage.
const ENTRY_BYTES: usize = 300;

/// The keys of the doubts that a task shows, of its own page and of any that it folds in.
pub fn batch_of(task: &Task, pages: &[&Freshness], history: &GitHistory) -> Vec<Fingerprint> {
    task.doubts.clone().unwrap_or_else(|| next_batch(pages, history, false))
}

/// The keys of as many doubts as fit, and of one at least. Those with no lines to hand back come first.
pub fn next_batch(pages: &[&Freshness], history: &GitHistory, is_by_claim: bool) -> Vec<Fingerprint> {
    let mut doubts = Vec::from_iter(pages.iter().flat_map(|page| &page.citations).filter(|it| it.is_doubtful()));
    // An extract is written afresh, so none of its citations is only copied.
    if doubts.is_empty() || matches!(pages, [only] if only.page.is_unedited_extract()) {
        return doubts.into_iter().map(CheckedCitation::key).collect();
    }
    doubts.sort_by_key(|checked| checked.now.is_some());
    let claims = Vec::from_iter(pages.iter().flat_map(|page| backed_claims(page)));
    let (mut batch, mut used) = (Vec::new(), 0);
    for first in doubts {
        let group = group_of(first, &claims);
        if batch.contains(&first.key()) {
            continue;
        }
        used += group.iter().map(|checked| size_of(checked, &claims, history)).sum::<usize>();
        // Nothing lands while a citation has no lines, so all of those must be shown.
        if used > if is_by_claim { WITHOUT_PAGE } else { BESIDE_PAGE } && !batch.is_empty() && first.now.is_some() {
            break;
        }
        batch.extend(group.iter().map(|checked| checked.key()));
    }
    batch
}

fn rests_on(backed: &BackedClaim, checked: &CheckedCitation) -> bool {
    backed.citations.iter().any(|own| std::ptr::eq(*own, checked))
}

/// A citation, with the others in doubt that its claims rest on. A claim is answered for as a whole.
fn group_of<'a>(first: &'a CheckedCitation<'a>, claims: &[BackedClaim<'a>]) -> Vec<&'a CheckedCitation<'a>> {
    let (mut group, mut done) = (vec![first], 0);
    while let Some(checked) = group.get(done).copied() {
        for other in claims.iter().filter(|backed| rests_on(backed, checked)).flat_map(|backed| &backed.citations) {
            if other.is_doubtful() && !group.iter().any(|known| std::ptr::eq(*known, *other)) {
                group.push(other);
            }
        }
        done += 1;
    }
    group
}

fn size_of(checked: &CheckedCitation, claims: &[BackedClaim], history: &GitHistory) -> usize {
    let change = history.change(checked);
    let diff = change.diff.filter(|diff| diff.len() <= LONGEST_DIFF).or(change.text).map_or(0, |text| text.len());
    let words: usize =
        claims.iter().filter(|backed| rests_on(backed, checked)).map(|it| 2 * it.claim.range.len()).sum();
    ENTRY_BYTES + diff + words + if checked.now.is_none() { FOR_LOST } else { 0 }
}

/// Indexes into the page's claims of those that a writer must answer for: the ones on a citation of `batch`, and the ones
/// with a doubt among `to_repair`.
pub fn claims_to_answer(
    wiki: &Snapshot,
    freshness: &Freshness,
    batch: &[Fingerprint],
    to_repair: &[Fingerprint],
) -> BTreeSet<usize> {
    let claims = examine(wiki, freshness).into_iter().enumerate().filter(|(_, examined)| {
        examined.citations.iter().any(|checked| checked.is_doubtful() && batch.contains(&checked.key()))
            || examined.objections().any(|doubt| to_repair.contains(&doubt.key()))
    });
    claims.map(|(at, _)| at).collect()
}
