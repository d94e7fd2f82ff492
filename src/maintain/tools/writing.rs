//! The tools that change pages. Each records an outcome for every page, and goes on past one that fails.

use anyhow::Result;

use crate::check::Finding;
use crate::check::rules::{bad_citation, unsupported_quote};
use crate::edit::{self, MarkAs};
use crate::evidence::{Freshness, assess};
use crate::lint;
use crate::maintain::outcome::{Outcome, Status};
use crate::maintain::session::{Job, Session, Step};
use crate::maintain::tool::Tool;
use crate::maintain::workflow::Scope;
use crate::maintain::{links, scope};
use crate::plan::repair::Repair;
use crate::task::{self, Destination};
use crate::wiki::{Page, Snapshot, TaskKind};
use crate::workspace::{Fault, Level, RelPath};
use crate::writer::{self, Backend, Options, Progress, Usage};

/// A repair's prompt beyond the page itself, for an estimate.
const REPAIR_PROMPT_BYTES: usize = 9_000;
const MOST_FAULTS: usize = 20;

/// Why a tool that makes a body can't be used on a page.
fn obstacle(tool: Tool, freshness: &Freshness, backend: &Backend) -> Option<&'static str> {
    let page = freshness.page;
    let is_being_mended = page.task().is_some_and(|task| task.kind == TaskKind::Repair && task.merges.is_none());
    let is_edited_by_code = matches!(tool, Tool::FixLinks | Tool::AddLinks);
    Some(match tool {
        _ if page.meta.is_archived() => "it is archived; activate it first",
        _ if freshness.has_proposal => "a proposal waits for `llmwiki review`",
        _ if freshness.is_orphaned() => "no source is left; `llmwiki maintain archive-sourceless` archives it",
        Tool::Refresh
            if matches!(backend, Backend::Extract) && !page.is_placeholder() && !page.is_unedited_extract() =>
        {
            "the extract backend rewrites only its own pages"
        }
        Tool::Refresh => return None,
        _ if page.is_placeholder() => "it is not written yet",
        _ if page.sentinel.is_some() && (is_edited_by_code || !is_being_mended) => "it has a pending task",
        // Passing the gate pins a page again, which would hide that nobody has looked at the change.
        _ if is_edited_by_code && freshness.is_stale() => "it is stale; refresh it first",
        _ => return None,
    })
}

fn refusal(error: &str, findings: &[Finding]) -> String {
    let errors = findings.iter().filter(|finding| finding.severity == Level::Error).take(3);
    errors.fold(error.to_owned(), |said, finding| format!("{said}; {}: {}", finding.rule, finding.message))
}

impl Session<'_> {
    /// Those of `pages` that `tool` can work on. The rest are recorded with the reason.
    pub fn workable(&mut self, job: &Job, tool: Tool, pages: Vec<RelPath>) -> Vec<RelPath> {
        if !tool.has_a_body() {
            return pages;
        }
        let wiki = Snapshot::new(self.workspace);
        let pages: Vec<&Page> = pages.iter().filter_map(|page| wiki.page(page)).collect();
        let outcome = if job.workflow.scope == Scope::Page { Outcome::Failed } else { Outcome::Skipped };
        let mut workable = Vec::new();
        for freshness in assess(&wiki, &pages) {
            match obstacle(tool, &freshness, self.options.backend) {
                Some(why) => self.record(&freshness.page.path, outcome, why),
                None => workable.push(freshness.page.path.clone()),
            }
        }
        workable
    }

    pub fn estimate(&self, job: &Job, tool: Option<Tool>, pages: &[RelPath]) -> Result<Option<Usage>> {
        Ok(match tool {
            Some(Tool::Refresh) => {
                let options = self.options_for(pages, job.workflow.scope != Scope::Stale);
                writer::synth(self.workspace, &Options { dry_run: true, ..options })?.usage
            }
            Some(Tool::Repair) => {
                let bodies: usize = pages.iter().map(|page| self.workspace.size(page) as usize).sum();
                Some(Usage::estimate(bodies + pages.len() * REPAIR_PROMPT_BYTES, bodies))
            }
            _ => None,
        })
    }

    fn options_for(&self, pages: &[RelPath], force: bool) -> Options<'_> {
        Options {
            only: Some(pages.iter().cloned().collect()),
            force,
            max_pages: self.pages_left,
            ..self.options.clone()
        }
    }

    /// Stages what `pages` need, and has the backend write it.
    pub(super) fn write(&mut self, tool: Tool, pages: &[RelPath], force: bool) -> Result<()> {
        let (host, name) = (self.host, tool.to_string());
        let progress = |progress: Progress| match progress {
            Progress::Started(task) => {
                host.progress(Step { tool: &name, page: Some(&task.page), status: "started", message: "" })
            }
            Progress::Finished(task, status) => {
                host.progress(Step { tool: &name, page: Some(&task.page), status, message: "" })
            }
            Progress::Queued(_) => {}
        };
        let report = writer::synth(self.workspace, &Options { progress: &progress, ..self.options_for(pages, force) })?;
        let written = report.completed.len() + report.proposed.len() + report.failed.len();
        self.pages_left = self.pages_left.map(|left| left.saturating_sub(written));
        pages.iter().for_each(|page| self.record(page, Outcome::Unchanged, "there was nothing to stage"));
        for task in report.staged.iter().chain(&report.waiting) {
            self.record(&task.page, Outcome::Staged, task.prompt.as_ref().map(RelPath::as_str).unwrap_or_default());
        }
        let landed = if tool == Tool::Refresh { Outcome::Refreshed } else { Outcome::Repaired };
        for (tasks, outcome) in
            [(&report.deferred, Outcome::Deferred), (&report.completed, landed), (&report.proposed, Outcome::Proposed)]
        {
            tasks.iter().for_each(|task| self.record(&task.page, outcome, ""));
        }
        self.findings.extend(report.findings);
        for failure in &report.failed {
            self.record(&failure.task.page, Outcome::Failed, refusal(&failure.error, &failure.findings));
        }
        for error in report.skipped.iter().filter(|error| pages.contains(&error.path)) {
            self.record(&error.path, Outcome::Failed, error.to_string());
        }
        if let Some(Fault { message, hint }) = report.stopped {
            self.end(Status::Stopped, message, hint);
        }
        Ok(())
    }

    pub(super) fn repair(&mut self, job: &Job, pages: &[RelPath], instruction: Option<&str>) -> Result<()> {
        let policy = job.workflow.direct_policy();
        let mut faults = scope::findings(self.workspace, |finding| job.workflow.answers(finding))?;
        let repair = |page: &RelPath| {
            let faults = faults.remove(page).into_iter().flatten().take(MOST_FAULTS);
            let all = policy.into_iter().chain(instruction).map(str::to_owned).chain(faults);
            (
                page.clone(),
                Repair::Mend(all.map(|text| crate::source::secrets::mask(&text, &[]).into_owned()).collect()),
            )
        };
        let repairs: Vec<_> = pages.iter().map(repair).collect();
        let staging = self.workspace.change(|lock| task::stage_repairs(lock, &repairs))?;
        staging.unusable.iter().for_each(|error| self.record(&error.path, Outcome::Failed, error.to_string()));
        let staged: Vec<RelPath> = staging.staged.into_iter().map(|task| task.page).collect();
        self.write(Tool::Repair, &staged, false)
    }

    pub(super) fn fix_citations(&mut self, job: &Job, pages: &[RelPath]) -> Result<()> {
        let lock = self.workspace.lock()?;
        let mut changed = lint::fix(&lock, pages, false)?.files;
        changed.extend(edit::pin(&lock, None, pages, false)?.pages);
        drop(lock);
        pages.iter().filter(|page| changed.contains(*page)).for_each(|page| self.record(page, Outcome::Fixed, ""));
        let wrong = scope::findings(self.workspace, |finding| {
            [&bad_citation::RULE, &unsupported_quote::RULE].contains(&finding.rule)
        })?;
        let wrong: Vec<RelPath> = pages.iter().filter(|page| wrong.contains_key(*page)).cloned().collect();
        if wrong.is_empty() { Ok(()) } else { self.repair(job, &wrong, None) }
    }

    /// `edit` gives a page's new body, in the writer's syntax.
    pub(super) fn amend(&mut self, pages: &[RelPath], edit: impl Fn(&Snapshot, &Page) -> Result<String>) -> Result<()> {
        for path in pages {
            let lock = self.workspace.lock()?;
            let page = Page::load(&lock, path)?;
            let body = edit(&Snapshot::new(&lock), &page)?;
            let completion = task::amend(&lock, &page, body, Destination::new(&lock, self.options.propose))?;
            match completion.outcome {
                task::Outcome::Completed => self.record(path, Outcome::Fixed, ""),
                task::Outcome::Proposed => self.record(path, Outcome::Proposed, ""),
                task::Outcome::Refused => {
                    self.record(path, Outcome::Failed, refusal("the gate refused it", &completion.findings))
                }
            }
        }
        Ok(())
    }

    pub(super) fn add_links(&mut self, pages: &[RelPath], targets: &[RelPath]) -> Result<()> {
        self.amend(pages, |wiki, page| Ok(links::added(wiki, page, targets)))?;
        let is_fixed = |page: &&RelPath| matches!(self.outcomes.get(*page), Some((Outcome::Fixed, _)));
        if let Some(page) = pages.iter().find(is_fixed) {
            targets.iter().for_each(|target| self.record(target, Outcome::Linked, format!("from {page}")));
        }
        Ok(())
    }

    pub(super) fn mark(&mut self, pages: &[RelPath], marking: MarkAs) {
        for path in pages {
            match self.workspace.change(|lock| edit::mark(lock, &Page::load(lock, path)?, marking, false)) {
                Ok(true) if marking == MarkAs::Archived => self.record(path, Outcome::Archived, ""),
                Ok(true) => self.record(path, Outcome::Marked, ""),
                Ok(false) => self.record(path, Outcome::Unchanged, "it is already marked so"),
                Err(error) => self.record(path, Outcome::Failed, format!("{error:#}")),
            }
        }
    }
}
