//! Judging what a run has just landed. A judge that can't be had costs no page: its claims stay `cited`.

use anyhow::Result;
use foldhash::HashSet;

use super::options::Options;
use super::report::Report;
use super::workers::{self, Attempt};
use crate::claims::ClaimFilter;
use crate::plan::Request;
use crate::task;
use crate::wiki::TaskKind;
use crate::workspace::{RelPath, Workspace};

/// Returns the pages on which a claim was rejected. `max_pages` has counted each of them already.
pub(super) fn judge_landed(
    workspace: &Workspace,
    options: &Options,
    pages: HashSet<RelPath>,
    report: &mut Report,
) -> Result<HashSet<RelPath>> {
    let request = Request {
        only: Some(pages),
        judging: Some(ClaimFilter { stale: false, again: false }),
        writer: options.backend.author(),
        ..Request::default()
    };
    let staging = task::stage(&workspace.lock()?, &request, if options.is_spent() { 0 } else { usize::MAX }, false)?;
    let mut tasks = [staging.waiting, staging.staged].concat();
    tasks.retain(|task| task.kind == TaskKind::Verify);
    let attempts = workers::write(workspace, options, tasks, usize::MAX)?;
    let (mut rejected, mut unfinished) = (HashSet::default(), Vec::new());
    for (task, attempt) in
        attempts.into_iter().chain(staging.deferred.into_iter().map(|task| (task, Attempt::Deferred)))
    {
        let (completion, why) = match attempt {
            Attempt::Passed(completion) => (Some(completion), None),
            Attempt::Partial(completion, why, _) => (Some(completion), Some(why)),
            Attempt::Failed(why, _) => (None, Some(format!("its claims were not judged: {why}"))),
            Attempt::Deferred => (None, Some("its claims were not judged, as the run ended first".into())),
        };
        report.notes.extend(why.map(|why| format!("{}: {why}; `llmwiki verify` asks again", task.page)));
        match completion {
            Some(completion) => {
                rejected.extend(completion.verdicts.filter(|tally| tally.rejected > 0).map(|_| task.page));
                report.take_findings(completion);
            }
            None => unfinished.push(task),
        }
    }
    if !unfinished.is_empty() {
        workspace.change(|lock| task::withdraw_all(lock, &unfinished))?;
    }
    Ok(rejected)
}
