//! What became of a page, and of a run.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Refreshed,
    Repaired,
    /// Edited by code.
    Fixed,
    /// Another page now links to it.
    Linked,
    Archived,
    Marked,
    Checked,
    Proposed,
    Staged,
    Deferred,
    Failed,
    Declined,
    Skipped,
    Unchanged,
}

impl Outcome {
    pub fn is_idle(self) -> bool {
        matches!(self, Self::Declined | Self::Skipped | Self::Unchanged)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Finished,
    /// A page failed, or errors remain.
    Failed,
    Declined,
    /// A call limit or a budget ended it.
    Unfinished,
    /// The model or the disk did.
    Stopped,
    /// No workflow fits the request.
    Unmatched,
}
