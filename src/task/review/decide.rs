//! Making a proposal, and accepting or rejecting it.

use anyhow::Result;
use serde::Serialize;
use uuid::Uuid;

use crate::check::Finding;
use crate::check::rules::{bad_citation, page_changed, source_changed};
use crate::evidence::{CheckedCitation, CitationState, Freshness, WriterView, assess};
use crate::gate::{self, Accepted, GateResult, Submission};
use crate::plan::outline;
use crate::source::secrets;
use crate::task::{cancel, land};
use crate::wiki::markdown::one_line;
use crate::wiki::proposal::{self, Proposal};
use crate::wiki::{Event, PROPOSED, Page, ProposalTask, Snapshot, TaskKind, names, prompts};
use crate::workspace::{Fault, Level, Lock, RelPath, Workspace, fault};

/// What came of accepting or rejecting several proposals.
#[derive(Default, Serialize)]
pub struct Decisions {
    pub done: Vec<RelPath>,
    pub failed: Vec<Undecided>,
}

#[derive(Serialize)]
pub struct Undecided {
    pub page: RelPath,
    pub error: String,
    pub hint: String,
    pub findings: Vec<Finding>,
}

impl Decisions {
    fn add(&mut self, page: &RelPath, outcome: Result<Vec<Finding>>) {
        let (Fault { message, hint }, findings) = match outcome {
            Err(error) => (Fault::from(&error), Vec::new()),
            Ok(findings) => match findings.iter().find(|finding| finding.severity == Level::Error) {
                Some(first) => (Fault { message: first.message.clone(), hint: first.hint.clone() }, findings),
                None => return self.done.push(page.clone()),
            },
        };
        self.failed.push(Undecided { page: page.clone(), error: message, hint, findings });
    }
}

/// The proposal is written first, so a crash loses no body.
pub fn propose(lock: &Lock, accepted: &Accepted) -> Result<()> {
    let mut task = accepted.task.clone();
    // With `--force`, the body was written over edits that the task doesn't know.
    task.rebase_on(&accepted.before);
    if let Some(merged) = task.merges.as_ref().and_then(|merged| Page::load(lock, merged).ok()) {
        task.fold_in(&merged);
    }
    task.evidence.retain(|evidence| evidence.new);
    let mut proposed = accepted.after.clone();
    let own_keys = Some([&accepted.before, &accepted.after].map(proposal::own_keys_hash));
    let origin = ProposalTask { uuid: accepted.uuid, at: lock.now().to_string(), task, own_keys };
    proposed.edit_record(|record| record.proposal = Some(origin.into()));
    proposal::save(lock, &proposed)?;
    let path = &accepted.before.path;
    lock.redoing(path, || hand_over(lock, &Page::load(lock, path)?, accepted.uuid))
}

/// Takes the task off a page, now that its proposal holds it.
pub fn hand_over(lock: &Lock, page: &Page, uuid: Uuid) -> Result<()> {
    let mut waiting = page.clone();
    waiting.clear_task();
    if page.is_bare_placeholder() {
        waiting.set_body(&format!("{PROPOSED}\n"));
    }
    waiting.save(lock)?;
    prompts::remove(lock, uuid)
}

/// Finishes a proposing or an accepting that was cut short.
pub fn finish_interrupted(lock: &Lock) -> Result<()> {
    for path in proposal::pages(lock) {
        let (Ok(proposed), Ok(page)) = (proposal::load(lock, &path), Page::load(lock, &path)) else { continue };
        if page.sentinel == Some(proposed.origin.uuid) {
            hand_over(lock, &page, proposed.origin.uuid)?;
        } else if has_landed(&proposed, &page) {
            finish_accepting(lock, &proposed, &page)?;
        }
    }
    Ok(())
}

fn has_landed(proposed: &Proposal, page: &Page) -> bool {
    !proposed.origin.task.is_staged_on(page) && page.has_text_of(&proposed.page) && !page.meta.verified.is_empty()
}

fn finish_accepting(lock: &Lock, proposed: &Proposal, page: &Page) -> Result<()> {
    land::finish(lock, &[(proposed.origin.uuid, page, land::landing_entry(lock, proposed.origin.uuid, page))])?;
    proposal::remove(lock, &page.path)
}

/// The proposals that the user named, or all; parents before their children.
pub fn choose(wiki: &Snapshot, typed: &[String]) -> Result<Vec<RelPath>> {
    let find = |typed: &String| {
        // Its page may have been deleted.
        if let Some(exact) = wiki.workspace.argument(typed).ok().filter(|path| wiki.is_proposed(path)) {
            return Ok(exact);
        }
        let deleted = wiki.proposed().iter().find(|path| path.stem() == typed && !wiki.has(path));
        wiki.find(typed).map(|page| page.path.clone()).or_else(|error| deleted.cloned().ok_or(error))
    };
    let mut pages =
        if typed.is_empty() { wiki.proposed().to_vec() } else { typed.iter().map(find).collect::<Result<_>>()? };
    let is_overview = |page: &RelPath| names::is_overview(&wiki.workspace.config, page);
    pages.sort_by_cached_key(|page| (!is_overview(page), page.as_str().matches('/').count(), page.clone()));
    pages.dedup();
    Ok(pages)
}

pub(super) fn require(workspace: &Workspace, page: &RelPath) -> Result<()> {
    if workspace.exists(&proposal::file(workspace, page)) {
        Ok(())
    } else {
        Err(fault(format!("{page} has no proposal"), "`llmwiki review list` shows those that wait"))
    }
}

/// Why a proposal can't be accepted as it stands, short of what the gate may find.
pub(super) fn obstacles(
    wiki: &Snapshot,
    proposed: &Proposal,
    evidence: &Freshness,
    current: Option<&Page>,
) -> Vec<Finding> {
    let (path, mut findings) = (&proposed.page.path, Vec::new());
    let start_over = format!("run `llmwiki review reject {}`, then `llmwiki synth` for a new one", path.for_shell());
    if current.is_none_or(|page| !proposed.origin.task.is_staged_on(page)) {
        let what = if current.is_some() { "changed" } else { "was deleted, or can't be read," };
        findings.push(page_changed::RULE.finding(
            path,
            1,
            format!("conflict: {path} {what} after the proposal was written"),
            &start_over,
        ));
    }
    if current.is_some_and(|page| proposed.has_conflicting_keys(page)) {
        let message = format!("conflict: the frontmatter was edited both in {path} and in its proposal");
        let hint = format!("make it the same in {}, then accept again", proposal::file(wiki.workspace, path));
        findings.push(page_changed::RULE.finding(path, 1, message, hint));
    }
    if let Some(merged) = proposed.origin.task.edited_merge(wiki) {
        let message = format!("conflict: {} changed after the proposal was written", merged.path);
        findings.push(page_changed::RULE.finding(path, 1, message, &start_over));
    }
    let merged = proposed.origin.task.merges.as_ref().and_then(|merged| wiki.page(merged));
    let is_carried = |pin: &Option<String>| {
        current.into_iter().chain(merged).any(|page| page.citations().iter().any(|own| own.pin == *pin))
    };
    // What the page already has in doubt, and the proposal only carries over, goes on being stale.
    let mut own = evidence.clone();
    let is_new = |checked: &CheckedCitation| !checked.citation.stored().is_some_and(|stored| is_carried(&stored.pin));
    own.narrow_to(is_new, |_| true, wiki.workspace.now());
    if own.is_stale() {
        findings.push(source_changed::RULE.finding(
            path,
            1,
            format!("since the proposal was written, {}", own.explanation()),
            &start_over,
        ));
    }
    if let Some(checked) = own.citations.iter().find(|checked| checked.state == CitationState::Unavailable) {
        let message = format!("{} is not in this clone, so it can't be checked", checked.citation.label());
        findings.push(bad_citation::RULE.finding(
            path,
            1,
            message,
            "accept the proposal in a clone that has the source",
        ));
    }
    findings
}

/// `by` is an OKF actor, such as `human:ID`. One failure doesn't stop the rest.
pub fn accept(lock: &Lock, pages: &[RelPath], by: &str) -> Decisions {
    let mut decisions = Decisions::default();
    pages.iter().for_each(|page| decisions.add(page, accept_one(lock, page, by)));
    decisions
}

fn accept_one(lock: &Lock, path: &RelPath, by: &str) -> Result<Vec<Finding>> {
    require(lock, path)?;
    let (proposed, current) = (proposal::load(lock, path)?, Page::load(lock, path).ok());
    if let Some(page) = current.as_ref().filter(|page| has_landed(&proposed, page)) {
        return finish_accepting(lock, &proposed, page).map(|()| Vec::new());
    }
    let wiki = Snapshot::new(lock);
    let evidence = assess(&wiki, &[&proposed.page]).remove(0);
    let obstacles = obstacles(&wiki, &proposed, &evidence, current.as_ref());
    let Some(current) = current.filter(|_| obstacles.is_empty()) else { return Ok(obstacles) };
    // The file came with a clone and may have been edited, so its body passes the gate again.
    let directives = format!("<!-- title: {} -->\n", one_line(proposed.page.title()));
    let author = proposed.page.author();
    let body = directives + &WriterView::new(&wiki, &evidence).text;
    // Edits since are obstacles, and what the body leaves out is in the diff that the reviewer has read.
    let submission = Submission { force: true, ..Submission::new(Some(proposed.origin.uuid), path, body, author) };
    let mut result = [gate::check_unstaged(&wiki, &current, &proposed.origin.task, &submission)];
    if let Some(Accepted { after, .. }) = &mut result[0].accepted {
        after.edit_record(|record| record.verdicts.extend(proposed.page.record.verdicts.iter().cloned()));
    }
    land::store_citations(&wiki, &mut result);
    let [GateResult { accepted, findings }] = result;
    let Some(mut accepted) = accepted else { return Ok(findings) };
    // Tags are taken as they stand, since reading them as a writer's would respell the user's own.
    let new_tags =
        Vec::from_iter(proposed.page.meta.tags.iter().filter(|tag| !current.meta.tags.contains(tag)).cloned());
    accepted.after.edit(|frontmatter| frontmatter.add_tags(&current.meta.tags, &new_tags));
    if proposed.has_edited_keys() {
        proposed.copy_keys_to(&mut accepted.after);
    }
    if proposed.page.knows_its_authors() {
        // What a reviewer typed into the proposal is theirs, and not the writer's.
        accepted.after.record_authors_as_in(&proposed.page);
    }
    let mut verified = accepted.after.meta.verified.clone();
    let written = accepted.after.written_at().unwrap_or_default();
    verified.retain(|event| event.by != by && event.at.as_str() >= written);
    verified.push(Event { by: by.to_owned(), at: lock.now().to_string() });
    accepted.after.edit(|frontmatter| frontmatter.set("verified", &verified));
    prompts::drop_prompt(lock, &current)?;
    let overtaken = land::land(lock, &[&accepted])?;
    if !overtaken.is_empty() {
        return Ok(overtaken);
    }
    proposal::remove(lock, path)?;
    Ok(findings)
}

/// `pages` come parents first, and are rejected in the opposite order.
pub fn reject(lock: &Lock, pages: &[RelPath], reason: Option<&str>) -> Decisions {
    let mut decisions = Decisions::default();
    pages.iter().rev().for_each(|page| decisions.add(page, reject_one(lock, page, reason).map(|()| Vec::new())));
    decisions
}

fn reject_one(lock: &Lock, path: &RelPath, reason: Option<&str>) -> Result<()> {
    require(lock, path)?;
    if let Some(reason) = reason.map(one_line).filter(|reason| !reason.is_empty()) {
        proposal::add_reason(lock, path, &secrets::mask(&reason, &lock.config.allow_secrets))?;
    }
    if let Some(proposed) = proposal::load(lock, path)
        .ok()
        .filter(|proposed| proposed.origin.task.kind == TaskKind::Outline && !lock.config.is_in_private_folder(path))
    {
        outline::forget_seen(lock, &proposed.origin.task)?;
    }
    match Page::load(lock, path) {
        Ok(page) if page.is_placeholder() || page.sentinel.is_some() => {
            cancel::withdraw(lock, &page)?;
            // That took away only a judge's task on the proposal.
            if page.is_placeholder() && page.awaits_verdicts() {
                cancel::withdraw(lock, &Page::load(lock, path)?)?;
            }
        }
        _ => {}
    }
    proposal::remove(lock, path)
}
