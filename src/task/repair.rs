//! Tasks that mend a page: folding another into it, or putting right what lint found.

use std::borrow::Cow;

use anyhow::Result;

use super::evidence::Gathered;
use super::plan::{Job, Planner};
use super::request::Request;
use super::stage::{Staging, write_jobs};
use super::{Summary, prompts_folder};
use crate::evidence::Freshness;
use crate::source::Sources;
use crate::wiki::{Page, Task, TaskKind, Wiki, index, log};
use crate::workspace::{Lock, RelPath, fault};

pub enum Repair {
    /// Fold this page in, and archive it.
    Merge(RelPath),
}

/// Stages a repair of `page`, in place of any task that it has.
pub fn stage_repair(lock: &Lock, page: &RelPath, repair: Repair) -> Result<Summary> {
    let (wiki, sources, request) = (Wiki::new(lock), Sources::new(lock), Request::default());
    let planner = Planner::new(&wiki, &sources, &request);
    let freshness =
        planner.freshness(page).ok_or_else(|| fault(format!("{page} can't be read"), "`llmwiki lint` says why"))?;
    if freshness.has_proposal {
        return Err(fault(
            format!("{page} has a proposal waiting"),
            "accept or reject it first, with `llmwiki review`",
        ));
    }
    let Repair::Merge(other) = repair;
    let task = task(&planner, freshness, freshness.page.title(), Some(&other));
    if let Some(uuid) = freshness
        .page
        .sentinel
        .filter(|uuid| freshness.page.meta.task.as_ref() == Some(&task) && lock.exists(&prompts_folder::prompt(*uuid)))
    {
        return Ok(Summary::new(page, &task, Some(uuid)));
    }
    let mut staging = Staging::default();
    write_jobs(lock, &planner, &[Job { page: Cow::Borrowed(freshness.page), task }], &[], &mut staging)?;
    staging.staged.pop().ok_or_else(|| staging.unusable.remove(0).into())
}

pub(super) fn task(planner: &Planner, freshness: &Freshness, subject: &str, merges: Option<&RelPath>) -> Task {
    let mut evidence = Gathered::new(planner.sources);
    let both = || [freshness].into_iter().chain(merges.and_then(|other| planner.freshness(other)));
    let mut cited: Vec<_> = both().flat_map(|freshness| &freshness.citations).collect();
    cited.sort_by_key(|checked| !checked.is_doubtful());
    cited.into_iter().flat_map(|checked| &checked.now).for_each(|now| evidence.show(now, 0));
    for path in both().flat_map(Freshness::files_now) {
        evidence.name(&path);
    }
    Task {
        merges: merges.cloned(),
        merged_prose: merges.and_then(|other| planner.wiki.page(other)).map(Page::prose_hash),
        ..Task::new(TaskKind::Repair, subject, freshness.page.prose_hash(), evidence.finish())
    }
}

/// Archives the page that was folded into `survivor`.
pub(super) fn archive_merged(lock: &Lock, merged: &RelPath, survivor: &RelPath) -> Result<()> {
    let is_page = lock.role(merged) == crate::workspace::Role::Page;
    let Some(before) = Page::load(lock, merged).ok().filter(|_| is_page && merged != survivor) else { return Ok(()) };
    let mut page = before.clone();
    page.clear_task();
    page.edit(|frontmatter| {
        frontmatter.set("status", &"deprecated");
        frontmatter.set("superseded_by", &survivor.relative_to(merged));
    });
    if page.save(lock)? {
        index::update(lock, &[&page], &[])?;
        log::record(lock, &[log::Entry::new(lock, lock.now(), "Archived", &page)])?;
    }
    super::drop_prompt(lock, &before)
}
