//! From a body that was handed in to the page that it would make, and the rules' findings on it.

use foldhash::HashSet;
use uuid::Uuid;

use super::draft::Draft;
use super::ids;
use super::render::{Rendered, render};
use crate::check::rules::{bad_body, empty_body, not_pending, page_changed, source_changed, uuid_mismatch};
use crate::check::{Finding, Landing, Subject, check_draft};
use crate::evidence::{CitationRecord, assess_closely, task_of, verify};
use crate::wiki::markdown::{BlockKind, one_line};
use crate::wiki::{Author, Page, Snapshot, Task};
use crate::workspace::{Fault, Level, RelPath, Role};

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
    /// A warning refuses it too, so that the writer hears of it while it can still act.
    pub strict: bool,
}

/// A body that passed, as the page that it makes. Its new citations still lack their pins.
pub struct Accepted {
    pub uuid: Uuid,
    pub task: Task,
    pub before: Page,
    pub after: Page,
    pub records: Vec<CitationRecord>,
    /// A writer has read the gate's warnings, which is not so where code made the edit.
    pub was_told: bool,
    /// The page's citations whose text stands, wherever it has moved.
    pub standing: Vec<ids::Standing>,
}

pub struct GateResult {
    /// `None` if any finding is an error, or for a strict submission a warning.
    pub accepted: Option<Accepted>,
    /// Errors first. Lines are those of the body as it was handed in.
    pub findings: Vec<Finding>,
}

impl GateResult {
    fn new(accepted: Option<Accepted>, mut findings: Vec<Finding>, submission: &Submission) -> Self {
        findings.sort_by_key(|finding| (finding.severity, finding.line));
        let refuses = if submission.strict { Level::Warning } else { Level::Error };
        Self { accepted: accepted.filter(|_| findings.iter().all(|finding| finding.severity > refuses)), findings }
    }
}

/// Judges a body for the task that its page holds.
pub fn check(wiki: &Snapshot, submission: &Submission) -> GateResult {
    let mut findings = Vec::new();
    let accepted = match pending_page(wiki, submission) {
        Ok((page, task)) => judge(wiki, page, task, submission, &mut findings),
        Err(refusal) => return GateResult::new(None, vec![*refusal], submission),
    };
    GateResult::new(accepted, findings, submission)
}

/// Judges a body for a task that no page holds. Its line numbers are today's, whatever the task once showed.
pub fn check_unstaged(wiki: &Snapshot, page: &Page, task: &Task, submission: &Submission) -> GateResult {
    let mut findings = Vec::new();
    let accepted = judge(wiki, page.clone(), task.clone(), submission, &mut findings);
    findings.retain(|finding| *finding.rule != source_changed::RULE);
    GateResult::new(accepted, findings, submission)
}

pub(super) fn pending_page(wiki: &Snapshot, submission: &Submission) -> Result<(Page, Task), Box<Finding>> {
    let path = &submission.page;
    let not_pending = |message: String| {
        let hint = "`llmwiki pending` lists the tasks with their pages; `llmwiki synth` stages new ones";
        Box::new(not_pending::RULE.finding(path, 1, message, hint))
    };
    if wiki.workspace.role(path) != Role::Page {
        return Err(not_pending(format!("{path} is not a page of this wiki")));
    }
    let page = Page::load(wiki.workspace, path).map_err(|error| not_pending(error.to_string()))?;
    let (uuid, task) =
        task_of(&page, &wiki.sources).ok_or_else(|| not_pending(format!("{path} has no pending task")))?;
    if Some(uuid) != submission.uuid {
        let hint = "the page was staged again, or this UUID is another page's: read the prompt that `llmwiki pending` lists for it";
        return Err(Box::new(uuid_mismatch::RULE.finding(
            path,
            1,
            format!("{path} is waiting for another task"),
            hint,
        )));
    }
    Ok((page, task))
}

fn judge(
    wiki: &Snapshot,
    page: Page,
    task: Task,
    submission: &Submission,
    findings: &mut Vec<Finding>,
) -> Option<Accepted> {
    let edited = if task.is_on(&page) { task.edited_merge(wiki) } else { Some(&page) };
    findings.extend(edited.filter(|_| !submission.force).map(|edited| edited_since_staging(&page, edited)));
    let text = match &submission.body {
        Ok(text) => text,
        Err(fault) => {
            findings.push(bad_body::RULE.finding(&page.path, 1, &fault.message, &fault.hint));
            return None;
        }
    };
    let old = assess_closely(wiki, &page);
    let draft = Draft::new(&page.path, text, |body| ids::with_stored_ids(body, &old));
    if draft.is_empty() {
        let message = "the body holds nothing but blanks and comments";
        findings.push(empty_body::RULE.finding(&page.path, 1, message, "write the page as the prompt asks"));
        return None;
    }
    let merged = task.merges.as_ref().and_then(|merged| wiki.page(merged)).map(|merged| assess_closely(wiki, merged));
    let shown: Vec<RelPath> = task.evidence.iter().map(|evidence| evidence.path.clone()).collect();
    let mut verified = verify(draft.page.body(), draft.page.scan(), &wiki.sources, &ids::known(&old), Some(&shown));
    let notes: HashSet<String> = [&old]
        .into_iter()
        .chain(&merged)
        .flat_map(|old| uncited_blockquotes(old.page))
        .map(|(_, words)| words)
        .collect();
    let kept: HashSet<usize> =
        uncited_blockquotes(&draft.page).filter(|(_, words)| notes.contains(words)).map(|(start, _)| start).collect();
    // An uncited blockquote that the page already had is a person's note, which a refresh must be able to keep.
    verified.1.retain(|problem| {
        !draft.page.scan().block_at(problem.offset).is_some_and(|block| kept.contains(&block.range.start))
    });

    let Rendered { after, records, link_faults } = render(wiki, &draft, &verified.0, &old, &task, &submission.author);
    let landing = Landing {
        task: &task,
        author: &submission.author,
        is_forced: submission.force,
        handed_in: text,
        verified: &verified,
        after: &after,
        records: &records,
        link_faults: &link_faults,
        merged: merged.as_ref(),
        is_outdated: edited.is_some(),
    };
    findings.extend(check_draft(&Subject::draft(wiki, &draft.page, &old, &landing)));
    let standing = ids::standing(&old, &after);
    let uuid = submission.uuid.unwrap_or_default();
    Some(Accepted { uuid, task, after, records, standing, before: page, was_told: true })
}

pub(super) fn edited_since_staging(page: &Page, edited: &Page) -> Finding {
    let hint = match page.is_before_a_judge() {
        true => "run `llmwiki verify` for a new prompt; `--force` stores the verdicts on the claims that are unchanged",
        false => {
            "run `llmwiki synth` for a prompt that includes the edit; `--force` replaces it, and keeps it in .llmwiki/history"
        }
    };
    page_changed::RULE.finding(&page.path, 1, format!("{} was edited after this task was staged", edited.path), hint)
}

/// Where each starts, and its words.
fn uncited_blockquotes(page: &Page) -> impl Iterator<Item = (usize, String)> {
    let scan = page.scan();
    let blocks = scan
        .blocks
        .iter()
        .filter(|block| block.kind == BlockKind::Blockquote && scan.marks_in(&block.range).is_empty());
    blocks.map(|block| (block.range.start, one_line(&page.body()[block.range.clone()])))
}
