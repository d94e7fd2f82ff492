//! Landing what passed the gate. The order of writes is history, page, index, log, then the prompt goes;
//! so a prompt whose page is no longer pending is the sign of a landing that was cut short.

use anyhow::Result;
use jiff::Timestamp;
use rayon::prelude::*;
use serde::Serialize;
use uuid::Uuid;

use super::draft::Draft;
use super::gate::{self, Accepted, Check, Report, Submission, Verdict};
use super::syntax::WriterView;
use super::{prompts_folder, review};
use crate::evidence::{Reach, Retain, pin_all, store};
use crate::lint::Finding;
use crate::source::Sources;
use crate::wiki::{Edits, Page, Wiki, history, index, log, proposal, prose_hash};
use crate::workspace::{Fault, Lock, RelPath, Role, Workspace, is_collision};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Completed,
    Proposed,
    Refused,
}

#[derive(Debug, Serialize)]
pub struct Completion {
    pub outcome: Outcome,
    pub page: RelPath,
    pub findings: Vec<Finding>,
}

/// Where a body goes once it has passed.
#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    Page,
    Proposal,
}

impl Destination {
    pub fn new(workspace: &Workspace, propose: bool) -> Self {
        if propose || workspace.config.review { Self::Proposal } else { Self::Page }
    }
}

pub fn complete(lock: &Lock, submission: Submission, destination: Destination) -> Result<Completion> {
    let done = |outcome| Ok(Completion { outcome, page: submission.page.clone(), findings: Vec::new() });
    if let Some(uuid) =
        submission.uuid.filter(|uuid| prompts_folder::page_of(lock, *uuid).as_ref() == Some(&submission.page))
    {
        if proposal::load(lock, &submission.page).is_ok_and(|proposed| proposed.origin.uuid == uuid) {
            review::hand_over(lock, &Page::load(lock, &submission.page)?, uuid)?;
            return done(Outcome::Proposed);
        }
        let has_landed = |page: &Page| submission.body.as_ref().is_ok_and(|body| holds(lock, page, body));
        if let Some(page) = interrupted(lock, uuid).filter(has_landed) {
            finish(lock, &[(uuid, &page, landing_entry(lock, uuid, &page))])?;
            return done(Outcome::Completed);
        }
    }
    Ok(complete_all(lock, &[submission], destination)?.remove(0))
}

/// Checks and lands bodies for different pages, with one pass over the sources and one write of the index and log.
pub fn complete_all(lock: &Lock, submissions: &[Submission], destination: Destination) -> Result<Vec<Completion>> {
    let (wiki, sources) = (Wiki::new(lock), Sources::new(lock));
    if submissions.len() > 1 {
        // One question to Git about all of them saves one for each.
        lock.private_among(wiki.paths().iter().chain(sources.paths()));
    }
    let check = |submission| gate::check(&wiki, &sources, submission);
    let verdicts = match submissions {
        [only] => vec![check(only)],
        _ => submissions.par_iter().map(check).collect(),
    };
    conclude(lock, &sources, verdicts, submissions, destination)
}

/// Stores what passed. There is one verdict for each submission.
pub(super) fn conclude(
    lock: &Lock,
    sources: &Sources,
    mut verdicts: Vec<Verdict>,
    submissions: &[Submission],
    destination: Destination,
) -> Result<Vec<Completion>> {
    store_citations(sources, &mut verdicts);
    let accepted: Vec<&Accepted> = verdicts.iter().flat_map(|(accepted, _)| accepted).collect();
    let (passed, overtaken) = match destination {
        Destination::Page => (Outcome::Completed, land(lock, &accepted)?),
        Destination::Proposal => {
            accepted.iter().try_for_each(|accepted| review::propose(lock, accepted))?;
            (Outcome::Proposed, Vec::new())
        }
    };
    let completion = |((accepted, mut findings), submission): (Verdict, &Submission)| {
        let late = overtaken.iter().find(|finding| finding.path == submission.page);
        findings.splice(..0, late.cloned());
        let outcome = if accepted.is_some() && late.is_none() { passed } else { Outcome::Refused };
        Completion { outcome, page: submission.page.clone(), findings }
    };
    Ok(verdicts.into_iter().zip(submissions).map(completion).collect())
}

/// Pins the new citations of what passed, and writes them into its page. A page that grows too large is refused.
pub(super) fn store_citations(sources: &Sources, verdicts: &mut [Verdict]) {
    let records = verdicts.iter().flat_map(|(accepted, _)| accepted).flat_map(|accepted| &accepted.records);
    let reach = if verdicts.len() > 1 { Reach::Everywhere } else { Reach::SmallTrees };
    let pins = pin_all(sources, records.filter(|record| record.pin.is_none()).map(|record| &record.span), reach);
    verdicts.par_iter_mut().for_each(|(verdict, findings)| {
        let Some(Accepted { after, records, .. }) = verdict else { return };
        records
            .iter_mut()
            .for_each(|record| record.pin = record.pin.take().or_else(|| pins.get(&record.span).cloned()));
        store(after, records, Retain::OnlyThese);
        if let Err(error) = after.check_storable() {
            let (Fault { message, hint }, mut report) = (Fault::from(&error), Report::new(&after.path));
            report.add(Check::BadBody, 1, message, hint);
            findings.splice(..0, report.findings);
            *verdict = None;
        }
    });
}

/// Returns a refusal for each page that someone saved after the gate had read it.
pub(super) fn land(lock: &Lock, accepted: &[&Accepted]) -> Result<Vec<Finding>> {
    let is_confirmed = |Accepted { before, after, .. }: &Accepted| !before.is_placeholder() && before.reads_like(after);
    let began = match accepted {
        [only] if is_confirmed(only) => lock.begin(&confirming(only.uuid)),
        [only] => lock.begin(&format!("land {}", only.uuid)),
        _ => lock.now(),
    };
    for Accepted { before, .. } in accepted {
        history::keep(lock, before)?;
    }
    let (mut landed, mut overtaken) = (Vec::new(), Vec::new());
    let outcomes: Vec<Result<()>> = accepted.par_iter().map(|accepted| save(lock, accepted, began)).collect();
    for (accepted, outcome) in accepted.iter().zip(outcomes) {
        let Accepted { uuid, after, .. } = accepted;
        match outcome {
            Ok(()) if is_confirmed(accepted) => {
                landed.push((*uuid, after, Some(log::Entry::new(lock, began, "Confirmed", after))))
            }
            Ok(()) => landed.push((*uuid, after, landing_entry(lock, *uuid, after))),
            Err(error) if is_collision(&error) => {
                let mut report = Report::new(&after.path);
                report.add(
                    Check::PageChanged,
                    1,
                    error.to_string(),
                    "run `llmwiki synth` for a prompt that includes the edit",
                );
                overtaken.append(&mut report.findings);
            }
            Err(error) => return Err(error),
        }
    }
    finish(lock, &landed)?;
    Ok(overtaken)
}

/// A merged page is archived first, since only the survivor's task says that it must be.
fn save(lock: &Lock, accepted: &Accepted, began: Timestamp) -> Result<()> {
    let survivor = &accepted.after;
    let merged =
        accepted.task.merges.as_ref().filter(|merged| lock.role(merged) == Role::Page && **merged != survivor.path);
    let Some(merged) = merged.and_then(|merged| Page::load(lock, merged).ok()) else {
        return survivor.save(lock).map(drop);
    };
    let mut archived = merged.clone();
    archived.clear_task();
    archived.edit(|frontmatter| {
        frontmatter.set("status", &"deprecated");
        frontmatter.set("superseded_by", &survivor.path.relative_to(&merged.path));
    });
    prompts_folder::drop_prompt(lock, &merged)?;
    archived.save(lock)?;
    index::update(lock, &[&archived], &[])?;
    let entry = log::Entry::new(lock, began, "Archived", &archived);
    log::record(lock, std::slice::from_ref(&entry))?;
    if let Err(error) = survivor.save(lock) {
        merged.save(lock)?;
        index::update(lock, &[&merged], &[])?;
        log::take_back(lock, &entry)?;
        return Err(error);
    }
    Ok(())
}

fn confirming(uuid: Uuid) -> String {
    format!("confirm {uuid}")
}

/// Made from what is on disk alone, so that it comes out the same after a kill.
pub(super) fn landing_entry(lock: &Lock, uuid: Uuid, page: &Page) -> Option<log::Entry> {
    if let Some(began) = lock.unfinished(&confirming(uuid)) {
        return Some(log::Entry::new(lock, began, "Confirmed", page));
    }
    let written = page.meta.generated.as_ref().filter(|_| page.meta.is_ours())?;
    Some(log::Entry::new(lock, written.at.parse().ok()?, "Wrote", page))
}

pub(super) fn finish(lock: &Lock, landed: &[(Uuid, &Page, Option<log::Entry>)]) -> Result<()> {
    if landed.is_empty() {
        return Ok(());
    }
    index::update(lock, &landed.iter().map(|(_, page, _)| *page).collect::<Vec<_>>(), &[])?;
    log::record(lock, &landed.iter().flat_map(|(.., entry)| entry.clone()).collect::<Vec<_>>())?;
    landed.iter().try_for_each(|(_, page, _)| proposal::forget_reasons(lock, &page.path))?;
    landed.iter().try_for_each(|(uuid, ..)| prompts_folder::remove(lock, *uuid))
}

/// The page of a task whose prompt is still there although the page has been written.
pub(super) fn interrupted(lock: &Lock, uuid: Uuid) -> Option<Page> {
    let path = prompts_folder::page_of(lock, uuid)
        .filter(|path| lock.role(path) == Role::Page && !lock.exists(&proposal::file(path)))?;
    Page::load(lock, &path).ok().filter(|page| page.sentinel.is_none() && !page.is_placeholder())
}

/// Whether a page already says what `body` says.
fn holds(lock: &Lock, page: &Page, body: &str) -> bool {
    let (wiki, sources) = (Wiki::new(lock), Sources::new(lock));
    let prose = |text: &str| {
        let (draft, mut edits) = (Draft::new(text), Edits::default());
        draft.directives.iter().for_each(|directive| edits.replace(directive.clone(), ""));
        let body = edits.apply(&draft.body);
        prose_hash(&body, &crate::wiki::markdown::scan(&body))
    };
    prose(&WriterView::of(&wiki, &sources, page).text) == prose(body)
}
