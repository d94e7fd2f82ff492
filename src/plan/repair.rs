//! The tasks that mend a page: folding another into it, or putting right what lint found.

use super::evidence_set::EvidenceSet;
use super::planner::Planner;
use super::refresh;
use crate::claims::{FOR_LOST, next_batch, to_repair};
use crate::evidence::{Freshness, ProblemKind, validate_citations};
use crate::search::SourceSearch;
use crate::source::Fingerprint;
use crate::wiki::{Task, TaskKind, TaskSubject, claim_at};
use crate::workspace::RelPath;

/// Lines shown on each side of what a page to be mended cites.
const MARGIN: usize = 3;
/// Bytes of search results for each claim whose citation is wrong.
const FOR_UNSUPPORTED: usize = 3000;

/// Claims in doubt that one task lists. The gate tells the writer of any others.
const MOST_DOUBTED: usize = 8;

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
    let (_, problems) = validate_citations(page.body(), page.scan(), planner.sources, &freshness.known(false), None);
    let faults = problems.iter().filter(|problem| problem.kind != ProblemKind::Corrected);
    let claims = page.claims();
    let texts = faults.filter_map(|problem| claim_at(claims, problem.offset)).map(|claim| claim.text.clone());
    texts.chain(refresh::queries(freshness, &planner.history)).collect()
}

pub fn task(planner: &Planner, freshness: &Freshness, search: &SourceSearch, repair: &Repair) -> Task {
    let (merges, mend, margin) = match repair {
        Repair::Merge(other) => (Some(other), Vec::new(), 0),
        Repair::Mend(faults) => (None, faults.clone(), MARGIN),
    };
    let both = || [freshness].into_iter().chain(merges.and_then(|other| planner.freshness(other)));
    let (page, mut evidence) = (freshness.page, EvidenceSet::new(planner.wiki, &Vec::from_iter(both())));
    for query in queries(planner, freshness) {
        search.gather(&query, FOR_UNSUPPORTED, |_| true).iter().for_each(|span| evidence.show(span, 0));
    }
    let batch = next_batch(&Vec::from_iter(both()), &planner.history, false);
    both().for_each(|freshness| refresh::gather(&mut evidence, freshness, &planner.history, search, &batch, false));
    both()
        .flat_map(|freshness| &freshness.citations)
        .flat_map(|checked| &checked.now)
        .for_each(|now| evidence.show(now, margin));
    for path in both().flat_map(Freshness::files_now) {
        evidence.name(&path);
    }
    let mut task = Task {
        mend,
        merges: merges.cloned(),
        doubts: Some(batch).filter(|batch| !batch.is_empty()),
        ..Task::new(TaskKind::Repair, &TaskSubject::Name(page.title().into()), page, evidence.finish())
    };
    if let Some(merged) = merges.and_then(|other| planner.wiki.page(other)) {
        task.fold_in(merged);
    }
    task
}

/// What to search the sources for: the claims that a check or a judge doubts.
pub(super) fn doubted_words(planner: &Planner, freshness: &Freshness) -> Vec<String> {
    to_repair(planner.wiki, freshness)
        .into_iter()
        .take(MOST_DOUBTED)
        .map(|doubted| doubted.claim.text.clone())
        .collect()
}

/// What such claims cite, and what else the sources say on their subjects.
pub(super) fn gather_doubted(
    evidence: &mut EvidenceSet,
    planner: &Planner,
    freshness: &Freshness,
    search: &SourceSearch,
) {
    let doubted = to_repair(planner.wiki, freshness);
    let cited = doubted.iter().take(MOST_DOUBTED).flat_map(|doubted| &doubted.citations);
    cited.flat_map(|checked| &checked.now).for_each(|now| evidence.show(now, MARGIN));
    for doubted in doubted.iter().take(MOST_DOUBTED) {
        search.gather(&doubted.claim.text, FOR_LOST, |_| true).iter().for_each(|span| evidence.show(span, 0));
    }
}

/// The keys of the doubts that the next task is for.
pub(super) fn doubts_to_repair(planner: &Planner, freshness: &Freshness) -> Vec<Fingerprint> {
    let doubted = to_repair(planner.wiki, freshness);
    doubted.iter().take(MOST_DOUBTED).flat_map(|doubted| &doubted.doubts).map(|doubt| doubt.key()).collect()
}
