//! The gate that every body passes, whoever wrote it. It reports all that is wrong at once, and writes nothing.

mod checks;
mod dropped;
mod ids;
mod render;

use uuid::Uuid;

use super::draft::Draft;
use super::syntax::{WriterView, current};
use super::{Author, task_of};
use crate::evidence::{Past, ProblemKind, Record, verify};
use crate::lint::Finding;
use crate::source::Sources;
use crate::wiki::{Page, Task, TaskKind, Wiki};
use crate::workspace::{Fault, Level, RelPath, Role};
use dropped::{Relation, dropped};

/// A body handed in for a task.
pub struct Submission {
    /// `None` if what was typed is no UUID.
    pub uuid: Option<Uuid>,
    pub page: RelPath,
    /// The body, or why its file can't be one.
    pub body: Result<String, Fault>,
    pub author: Author,
    /// Go on even though the page was edited after staging, or the body leaves out what a person wrote.
    pub force: bool,
}

/// A body that passed, as the page that it makes. Its new citations still lack their pins.
pub struct Accepted {
    pub uuid: Uuid,
    pub task: Task,
    pub before: Page,
    pub after: Page,
    pub records: Vec<Record>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Check {
    NotPending,
    UuidMismatch,
    PageChanged,
    SourceChanged,
    EmptyBody,
    BadBody,
    BadCitation,
    UnsupportedQuote,
    NoCitation,
    Secret,
    UncitedClaim,
    UnknownIdentifier,
    DroppedSource,
    DroppedText,
    PrivateQuote,
    BrokenLink,
    BrokenAnchor,
    CorrectedCitation,
}

impl Check {
    pub fn rule(self) -> (&'static str, Level) {
        match self {
            Self::NotPending => ("not-pending", Level::Error),
            Self::UuidMismatch => ("uuid-mismatch", Level::Error),
            Self::PageChanged => ("page-changed", Level::Error),
            Self::SourceChanged => ("source-changed", Level::Error),
            Self::EmptyBody => ("empty-body", Level::Error),
            Self::BadBody => ("bad-body", Level::Error),
            Self::BadCitation => ("bad-citation", Level::Error),
            Self::UnsupportedQuote => ("unsupported-quote", Level::Error),
            Self::NoCitation => ("no-citation", Level::Error),
            Self::Secret => ("secret", Level::Error),
            Self::UncitedClaim => ("uncited-claim", Level::Warning),
            Self::UnknownIdentifier => ("unknown-identifier", Level::Warning),
            Self::DroppedSource => ("dropped-source", Level::Warning),
            Self::DroppedText => ("dropped-text", Level::Warning),
            Self::PrivateQuote => ("private-quote", Level::Info),
            Self::BrokenLink => ("broken-link", Level::Warning),
            Self::BrokenAnchor => ("broken-anchor", Level::Warning),
            Self::CorrectedCitation => ("corrected-citation", Level::Info),
        }
    }
}

/// What the gate has to say about one body. Lines are those of the body as it was handed in.
pub struct Report {
    page: RelPath,
    pub findings: Vec<Finding>,
}

impl Report {
    pub fn new(page: &RelPath) -> Self {
        Self { page: page.clone(), findings: Vec::new() }
    }

    pub fn add(
        &mut self,
        check: Check,
        line: usize,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> &mut Finding {
        let (rule, severity) = check.rule();
        self.findings.push_mut(Finding {
            rule,
            severity,
            path: self.page.clone(),
            line,
            message: message.into(),
            hint: hint.into(),
        })
    }

    pub fn refuses(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Level::Error)
    }
}

pub type Verdict = (Option<Accepted>, Vec<Finding>);

impl Report {
    fn conclude(mut self, accepted: Option<Accepted>) -> Verdict {
        self.findings.sort_by_key(|finding| (finding.severity, finding.line));
        (accepted.filter(|_| !self.refuses()), self.findings)
    }
}

/// Judges a body for the task that its page holds.
pub fn check(wiki: &Wiki, sources: &Sources, submission: &Submission) -> Verdict {
    let mut report = Report::new(&submission.page);
    let accepted = pending_page(wiki, submission, &mut report).and_then(|page| {
        let task = task_of(&page, sources)?.1.into_owned();
        judge(wiki, sources, page, task, submission, &mut report)
    });
    report.conclude(accepted)
}

/// Judges a body for a task that no page holds. Its line numbers are today's, whatever the task once showed.
pub fn check_unstaged(wiki: &Wiki, sources: &Sources, page: &Page, task: &Task, submission: &Submission) -> Verdict {
    let mut report = Report::new(&page.path);
    let accepted = judge(wiki, sources, page.clone(), task.clone(), submission, &mut report);
    report.findings.retain(|finding| finding.rule != Check::SourceChanged.rule().0);
    report.conclude(accepted)
}

fn judge(
    wiki: &Wiki,
    sources: &Sources,
    page: Page,
    task: Task,
    submission: &Submission,
    report: &mut Report,
) -> Option<Accepted> {
    let uuid = submission.uuid.unwrap_or_default();
    let edited = (!task.is_on(&page)).then_some(&page).or(task.edited_merge(wiki));
    if let Some(page) = edited.filter(|_| !submission.force) {
        let hint = "run `llmwiki synth` for a prompt that includes the edit; `--force` replaces it, and keeps it in .llmwiki/history";
        report.add(Check::PageChanged, 1, format!("{} was edited after this task was staged", page.path), hint);
    }
    let text =
        submission.body.as_ref().map_err(|fault| report.add(Check::BadBody, 1, &fault.message, &fault.hint)).ok()?;
    let draft = Draft::new(text);
    checks::secrets(text, &wiki.workspace.config.allow_secrets, report);
    if !checks::is_a_body(&draft, report) {
        return None;
    }
    let freshness = current(wiki, sources, &Past::new(sources), &page);
    let draft = ids::keep_unavailable(draft, &freshness);
    let shown: Vec<RelPath> = task.evidence.iter().map(|evidence| evidence.path.clone()).collect();
    let (placed, mut problems) = verify(&draft.body, &draft.scan, sources, &ids::known(&freshness), Some(&shown));
    let merged = task.merges.as_ref().and_then(|merged| wiki.page(merged));
    problems.retain(|problem| {
        ![&page].into_iter().chain(merged).any(|old| checks::is_old_aside(&draft, problem.offset, old))
    });
    let cites_nothing = placed.is_empty() && problems.is_empty() && ids::carried(&draft, &freshness).is_empty();
    for problem in problems {
        let check = match problem.kind {
            ProblemKind::BadCitation => Check::BadCitation,
            ProblemKind::UnsupportedQuote => Check::UnsupportedQuote,
            ProblemKind::Corrected => Check::CorrectedCitation,
        };
        report.add(check, draft.line_at(problem.offset), problem.fault.message, problem.fault.hint);
    }
    let judged = checks::Judged { sources, task: &task, freshness: &freshness, draft: &draft, placed: &placed };
    judged.sources_unchanged(report);
    if matches!(submission.author, Author::Model { is_blind: true, .. }) {
        judged.citations_shown(report);
    }
    judged.citations_present(cites_nothing, report);
    judged.identifiers_known(report);
    judged.sources_kept(&freshness, report);
    judged.privacy_kept(report);
    let (after, records) = render::page(wiki, &judged, WriterView::new(wiki, &freshness), &submission.author, report);
    let merged = merged.map(|merged| current(wiki, sources, &Past::new(sources), merged));
    let own = if task.kind == TaskKind::Repair && merged.is_none() { Relation::Mended } else { Relation::Refreshed };
    for (old, relation) in [(&freshness, own)].into_iter().chain(merged.iter().map(|old| (old, Relation::FoldedIn))) {
        if relation == Relation::FoldedIn {
            judged.sources_kept(old, report);
        }
        // After an edit that the writer never saw, `page-changed` says it all.
        if edited.is_none() || submission.force {
            checks::text_kept(old, dropped(old, relation, &after, &records), submission.force, report);
        }
    }
    Some(Accepted { uuid, task, after, records, before: page })
}

fn pending_page(wiki: &Wiki, submission: &Submission, report: &mut Report) -> Option<Page> {
    let path = &submission.page;
    let list = "`llmwiki pending` lists the tasks with their pages; `llmwiki synth` stages new ones";
    let (check, message, hint) = match (wiki.workspace.role(path) == Role::Page)
        .then(|| Page::load(wiki.workspace, path))
    {
        Some(Ok(page)) if page.sentinel.is_some() && page.sentinel == submission.uuid => return Some(page),
        Some(Ok(page)) if page.sentinel.is_some() => (
            Check::UuidMismatch,
            format!("{path} is waiting for another task"),
            "the page was staged again, or this UUID is another page's: read the prompt that `llmwiki pending` lists for it",
        ),
        Some(Ok(_)) => (Check::NotPending, format!("{path} has no pending task"), list),
        Some(Err(error)) => (Check::NotPending, error.to_string(), list),
        None => (Check::NotPending, format!("{path} is not a page of this wiki"), list),
    };
    report.add(check, 1, message, hint);
    None
}
