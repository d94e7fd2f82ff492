//! Handing in a body: through the gate, and then to its page or to a proposal.

use anyhow::Result;
use rayon::prelude::*;

use super::completion::{Completion, Outcome};
use super::land::{finish, interrupted, land, landing_entry, store_citations};
use super::review;
use super::verdicts;
use crate::evidence::WriterView;
use crate::gate::{self, Accepted, Draft, GateResult, Submission};
use crate::wiki::{Edits, Page, Snapshot, prompts, proposal, prose_hash};
use crate::workspace::{Lock, Workspace};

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
    if Page::load(lock, &submission.page).is_ok_and(|page| page.is_before_a_judge()) {
        return verdicts::complete(lock, &submission);
    }
    let done = |outcome| Ok(Completion::new(outcome, &submission.page, Vec::new()));
    if let Some(uuid) = submission.uuid.filter(|uuid| prompts::page_of(lock, *uuid).as_ref() == Some(&submission.page))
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
    let wiki = Snapshot::new(lock);
    if submissions.len() > 1 {
        // One question to Git about all of them saves one for each.
        lock.private_among(wiki.paths().iter().chain(wiki.sources.paths()));
    }
    let check = |submission| gate::check(&wiki, submission);
    let results = match submissions {
        [only] => vec![check(only)],
        _ => submissions.par_iter().map(check).collect(),
    };
    conclude(lock, &wiki, results, submissions, destination)
}

/// Stores what passed. There is one result for each submission.
pub(super) fn conclude(
    lock: &Lock,
    wiki: &Snapshot,
    mut results: Vec<GateResult>,
    submissions: &[Submission],
    destination: Destination,
) -> Result<Vec<Completion>> {
    store_citations(wiki, &mut results);
    let accepted: Vec<&Accepted> = results.iter().flat_map(|result| &result.accepted).collect();
    let (passed, overtaken) = match destination {
        Destination::Page => (Outcome::Completed, land(lock, &accepted)?),
        Destination::Proposal => {
            accepted.iter().try_for_each(|accepted| review::propose(lock, accepted))?;
            (Outcome::Proposed, Vec::new())
        }
    };
    let completion = |(GateResult { accepted, mut findings }, submission): (GateResult, &Submission)| {
        let late = overtaken.iter().find(|finding| finding.path == submission.page);
        findings.splice(..0, late.cloned());
        let outcome = if accepted.is_some() && late.is_none() { passed } else { Outcome::Refused };
        Completion::new(outcome, &submission.page, findings)
    };
    Ok(results.into_iter().zip(submissions).map(completion).collect())
}

/// Whether a page already says what `body` says.
fn holds(lock: &Lock, page: &Page, body: &str) -> bool {
    let wiki = Snapshot::new(lock);
    let prose = |text: &str| {
        let (draft, mut edits) = (Draft::new(&page.path, text, str::to_owned), Edits::default());
        draft.directives.iter().for_each(|directive| edits.replace(directive.clone(), ""));
        let body = edits.apply(draft.page.body());
        prose_hash(&body, &crate::wiki::markdown::scan(&body))
    };
    prose(&WriterView::of(&wiki, page).text) == prose(body)
}
