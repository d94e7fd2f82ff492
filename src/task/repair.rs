//! Staging repairs, and landing those that code makes.

use anyhow::Result;

use super::Summary;
use super::completion::Completion;
use super::stage::{Staging, write_jobs};
use super::submit::{Destination, conclude};
use crate::evidence::Freshness;
use crate::gate::{self, Submission};
use crate::plan::repair::{self, Repair};
use crate::plan::{Job, JobPage, Planner, Request, Searches};
use crate::wiki::{Page, Snapshot, Task, TaskKind, TaskSubject, prompts};
use crate::workspace::{Lock, RelPath, fault};

/// Stages a repair of each page, in place of any task that it has.
pub fn stage_repairs(lock: &Lock, repairs: &[(RelPath, Repair)]) -> Result<Staging> {
    let (wiki, request) = (Snapshot::new(lock), Request::default());
    let mut planner = Planner::new(&wiki, &request);
    let is_concerned = |path: &RelPath| {
        repairs.iter().any(|(page, repair)| page == path || matches!(repair, Repair::Merge(other) if other == path))
    };
    planner.relocate_by_diff(|freshness| is_concerned(&freshness.page.path));
    let judged = |(page, _): &(RelPath, Repair)| match planner.freshness(page) {
        Some(freshness) if !freshness.has_proposal => Ok(freshness),
        Some(_) => {
            Err(fault(format!("{page} has a proposal waiting"), "accept or reject it first, with `llmwiki review`"))
        }
        None => Err(fault(format!("{page} can't be read"), "`llmwiki lint` says why")),
    };
    let pages: Vec<&Freshness> = repairs.iter().map(judged).collect::<Result<_>>()?;
    let queries = pages.iter().zip(repairs).map(|(freshness, (_, repair))| {
        let merged = if let Repair::Merge(other) = repair { planner.freshness(other) } else { None };
        (freshness.page, [*freshness].into_iter().chain(merged).flat_map(|it| repair::queries(&planner, it)).collect())
    });
    let searches = Searches::new(&wiki, queries);
    let (mut staging, mut jobs) = (Staging::default(), Vec::new());
    for (freshness, (_, wanted)) in pages.into_iter().zip(repairs) {
        let (page, task) = (freshness.page, repair::task(&planner, freshness, searches.of(freshness.page), wanted));
        match page.sentinel.filter(|uuid| page.task() == Some(&task) && lock.exists(&prompts::prompt(*uuid))) {
            Some(uuid) => staging.staged.push(Summary::new(&page.path, &task, Some(uuid))),
            None => jobs.push(Job { page: JobPage::Existing(page), task }),
        }
    }
    if !jobs.is_empty() {
        // A killed run may have written a prompt for a task that it never staged.
        super::stage::sweep(lock, &wiki, &lock.files_in(&prompts::folder()))?;
        write_jobs(lock, &planner, &jobs, &[], &mut staging)?;
    }
    Ok(staging)
}

/// Puts a body that code has edited through the gate, with no task staged, so that a refusal leaves no trace.
pub fn amend(lock: &Lock, page: &Page, body: String, destination: Destination) -> Result<Completion> {
    let wiki = Snapshot::new(lock);
    let mut task = Task::new(TaskKind::Repair, &TaskSubject::Name(page.title().into()), page, Vec::new());
    // No writer is shown anything, so what is stale stays so.
    task.doubts = Some(Vec::new());
    let uuid = Some(uuid::Uuid::new_v4());
    // Code has changed only the links that the user confirmed, and those may be a person's.
    let submission = Submission { force: true, ..Submission::new(uuid, &page.path, body, page.author()) };
    let mut result = gate::check_unstaged(&wiki, page, &task, &submission);
    result.accepted.iter_mut().for_each(|accepted| accepted.was_told = false);
    Ok(conclude(lock, &wiki, vec![result], &[submission], destination)?.remove(0))
}
