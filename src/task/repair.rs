//! Tasks that mend a page: folding another into it, or putting right what lint found.

use std::borrow::Cow;

use anyhow::Result;

use super::evidence::Gathered;
use super::gate::{self, Submission};
use super::land::{self, Completion, Destination};
use super::plan::{Job, Planner};
use super::request::Request;
use super::stage::{Staging, write_jobs};
use super::{Author, Summary, prompts_folder, refresh};
use crate::evidence::{Freshness, ProblemKind, claim_at, verify};
use crate::search::SourceSearch;
use crate::source::Sources;
use crate::wiki::{Page, Task, TaskKind, Wiki};
use crate::workspace::{Lock, RelPath, fault};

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
    pub(super) fn of(task: &Task) -> Self {
        task.merges.clone().map_or_else(|| Self::Mend(task.mend.clone()), Self::Merge)
    }
}

/// Stages a repair of each page, in place of any task that it has.
pub fn stage_repairs(lock: &Lock, repairs: &[(RelPath, Repair)]) -> Result<Staging> {
    let (wiki, sources, request) = (Wiki::new(lock), Sources::new(lock), Request::default());
    let planner = Planner::new(&wiki, &sources, &request);
    let judged = |(page, _): &(RelPath, Repair)| match planner.freshness(page) {
        Some(freshness) if !freshness.has_proposal => Ok(freshness),
        Some(_) => {
            Err(fault(format!("{page} has a proposal waiting"), "accept or reject it first, with `llmwiki review`"))
        }
        None => Err(fault(format!("{page} can't be read"), "`llmwiki lint` says why")),
    };
    let pages: Vec<&Freshness> = repairs.iter().map(judged).collect::<Result<_>>()?;
    let search = SourceSearch::new(&sources, pages.iter().flat_map(|freshness| queries(&planner, freshness)));
    let (mut staging, mut jobs) = (Staging::default(), Vec::new());
    for (freshness, (_, repair)) in pages.into_iter().zip(repairs) {
        let (page, task) = (freshness.page, task(&planner, freshness, &search, repair));
        match page
            .sentinel
            .filter(|uuid| page.meta.task.as_ref() == Some(&task) && lock.exists(&prompts_folder::prompt(*uuid)))
        {
            Some(uuid) => staging.staged.push(Summary::new(&page.path, &task, Some(uuid))),
            None => jobs.push(Job { page: Cow::Borrowed(page), task }),
        }
    }
    if !jobs.is_empty() {
        // A killed run may have written a prompt for a task that it never staged.
        super::stage::sweep(lock, &wiki)?;
        write_jobs(lock, &planner, &jobs, &[], &mut staging)?;
    }
    Ok(staging)
}

/// What to search the sources for: each claim whose citation or quote is wrong, or has lost its place.
pub(super) fn queries(planner: &Planner, freshness: &Freshness) -> Vec<String> {
    let page = freshness.page;
    let (_, problems) = verify(page.body(), page.scan(), planner.sources, &freshness.known(false), None);
    let faults = problems.iter().filter(|problem| problem.kind != ProblemKind::Corrected);
    faults.map(|problem| claim_at(page, problem.offset)).chain(refresh::queries(freshness, &planner.past)).collect()
}

pub(super) fn task(planner: &Planner, freshness: &Freshness, search: &SourceSearch, repair: &Repair) -> Task {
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
    let mut task =
        Task { mend, merges: merges.cloned(), ..Task::new(TaskKind::Repair, page.title(), page, evidence.finish()) };
    if let Some(merged) = merges.and_then(|other| planner.wiki.page(other)) {
        task.fold_in(merged);
    }
    task
}

/// Puts a body that code has edited through the gate, with no task staged, so that a refusal leaves no trace.
pub fn amend(lock: &Lock, page: &Page, body: String, destination: Destination) -> Result<Completion> {
    let (wiki, sources) = (Wiki::new(lock), Sources::new(lock));
    let task = Task::new(TaskKind::Repair, page.title(), page, Vec::new());
    let uuid = Some(uuid::Uuid::new_v4());
    let submission =
        Submission { uuid, page: page.path.clone(), body: Ok(body), author: Author::of(page), force: false };
    let verdict = gate::check_unstaged(&wiki, &sources, page, &task, &submission);
    Ok(land::conclude(lock, &sources, vec![verdict], &[submission], destination)?.remove(0))
}
