//! Which of a page's doubts one task puts to its writer. Only those are pinned again when the task lands.

use super::state::claims_in_doubt;
use crate::evidence::{CheckedCitation, Freshness, GitHistory};
use crate::source::Fingerprint;
use crate::wiki::Task;

/// What one prompt has room for, beside the page itself.
const BATCH_BYTES: usize = 8_000;
/// A longer diff is left out, and the writer reads today's lines instead.
pub const LONGEST_DIFF: usize = 6_000;
/// A doubt's heading and explanation.
const ENTRY_BYTES: usize = 120;

/// The keys of the doubts that a task shows, of its own page and of any that it folds in.
pub fn batch_of(task: &Task, pages: &[&Freshness], history: &GitHistory) -> Vec<Fingerprint> {
    task.doubts.clone().unwrap_or_else(|| next_batch(pages, history))
}

/// The keys of as many doubts as fit, and of one at least. Those with no lines to hand back come first.
pub fn next_batch(pages: &[&Freshness], history: &GitHistory) -> Vec<Fingerprint> {
    // An extract is written afresh, so none of its citations is only copied.
    if let [only] = pages
        && only.page.is_unedited_extract()
    {
        return only.citations.iter().filter(|it| it.is_doubtful()).map(CheckedCitation::key).collect();
    }
    let mut doubts = Vec::from_iter(pages.iter().flat_map(|page| claims_in_doubt(page)));
    doubts.sort_by_key(|(checked, _)| checked.now.is_some());
    let (mut batch, mut used) = (Vec::new(), 0);
    for (checked, claims) in doubts {
        used += ENTRY_BYTES + claims.iter().map(String::len).sum::<usize>() + diff_bytes(checked, history);
        if used > BATCH_BYTES && !batch.is_empty() {
            break;
        }
        batch.push(checked.key());
    }
    batch
}

fn diff_bytes(checked: &CheckedCitation, history: &GitHistory) -> usize {
    history.change(checked).diff.map(|diff| diff.len()).filter(|length| *length <= LONGEST_DIFF).unwrap_or(0)
}
