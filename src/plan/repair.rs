//! The tasks that mend a page: folding another into it, or putting right what lint found.

use super::gathered::Gathered;
use super::planner::Planner;
use super::refresh;
use crate::claims::{claim_at, claims_of};
use crate::evidence::{Freshness, ProblemKind, verify};
use crate::search::SourceSearch;
use crate::wiki::{Task, TaskKind, TaskSubject};
use crate::workspace::RelPath;

/// Lines shown on each side of what a page to be mended cites.
const MARGIN: usize = 3;
/// Bytes of search results for each claim whose citation is wrong.
const FOR_UNSUPPORTED: usize = 3000;

pub enum Repair {
    /// Fold this page in, and archive it.
    Merge(RelPath),
    /// Put these things right.
    Mend(Vec<String>),
}

impl Repair {
    pub fn of(task: &Task) -> Self {
        task.merges.clone().map_or_else(|| Self::Mend(task.mend.clone()), Self::Merge)
    }
}

/// What to search the sources for: each claim whose citation or quote is wrong, or has lost its place.
pub fn queries(planner: &Planner, freshness: &Freshness) -> Vec<String> {
    let page = freshness.page;
    let (_, problems) = verify(page.body(), page.scan(), planner.sources, &freshness.known(false), None);
    let faults = problems.iter().filter(|problem| problem.kind != ProblemKind::Corrected);
    let claims = claims_of(page);
    let texts = faults.filter_map(|problem| claim_at(&claims, problem.offset)).map(|claim| claim.text.clone());
    texts.chain(refresh::queries(freshness, &planner.history)).collect()
}

pub fn task(planner: &Planner, freshness: &Freshness, search: &SourceSearch, repair: &Repair) -> Task {
    let (merges, mend, margin) = match repair {
        Repair::Merge(other) => (Some(other), Vec::new(), 0),
        Repair::Mend(faults) => (None, faults.clone(), MARGIN),
    };
    let (page, mut evidence) = (freshness.page, Gathered::new(planner.sources));
    for query in queries(planner, freshness) {
        search.gather(&query, FOR_UNSUPPORTED, |_| true).iter().for_each(|span| evidence.show(span, 0));
    }
    let both = || [freshness].into_iter().chain(merges.and_then(|other| planner.freshness(other)));
    let mut cited: Vec<_> = both().flat_map(|freshness| &freshness.citations).collect();
    cited.sort_by_key(|checked| !checked.is_doubtful());
    cited.into_iter().flat_map(|checked| &checked.now).for_each(|now| evidence.show(now, margin));
    for path in both().flat_map(Freshness::files_now) {
        evidence.name(&path);
    }
    let mut task = Task {
        mend,
        merges: merges.cloned(),
        ..Task::new(TaskKind::Repair, &TaskSubject::Name(page.title().into()), page, evidence.finish())
    };
    if let Some(merged) = merges.and_then(|other| planner.wiki.page(other)) {
        task.fold_in(merged);
    }
    task
}
