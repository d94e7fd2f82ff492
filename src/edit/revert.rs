//! Bringing a page's previous body back, with the citations and pins that it had. The present one is kept in turn.

use anyhow::Result;
use jiff::Timestamp;

use super::redirect::refresh_footnotes;
use crate::source::Sources;
use crate::wiki::{Event, Page, history, index, keys, log, prompts};
use crate::workspace::{Lock, decode, fault};

/// How many commits are searched where the local history has nothing, as in a fresh clone.
const COMMITS_SEARCHED: usize = 40;
/// The keys that belong to a body, and so come back with it.
const OF_THE_BODY: &[&str] =
    &["description", "sources", keys::HASH, keys::WANTED, keys::WRITER, keys::EXTRACT, keys::STOOD];

/// Names the body that a revert brings back, so that running it again after a kill finishes it and doesn't undo it.
fn job(reverted: &Page) -> String {
    format!("revert {} to {}", reverted.path, reverted.body_hash())
}

pub fn revert(lock: &Lock, before: &Page) -> Result<()> {
    if let Some(began) = lock.unfinished(&job(before)) {
        return record(lock, before, began);
    }
    let old = previous(lock, before).ok_or_else(|| {
        fault(format!("{} has no earlier body", before.path), "neither .llmwiki/history/ nor Git holds a different one")
    })?;
    let mut page = before.clone();
    page.clear_task();
    page.set_body(&old.body().replace("\r\n", "\n"));
    page.edit(|frontmatter| {
        OF_THE_BODY.iter().for_each(|key| frontmatter.copy(key, old.yaml()));
        if old.meta.extract.is_some() != before.meta.extract.is_some() {
            frontmatter.copy("status", old.yaml());
        }
        frontmatter.remove("verified");
    });
    // Each verdict is of certain words, so those of both bodies can stand until the next landing.
    let earlier = old.meta.verdicts.iter().filter(|old| before.meta.verdicts.iter().all(|own| own.claim != old.claim));
    page.set_verdicts(&Vec::from_iter(earlier.chain(&before.meta.verdicts).cloned()));
    refresh_footnotes(&mut page, &Sources::new(lock));
    page.check_storable()?;
    let began = lock.begin(&job(&page));
    if before.meta.is_ours() {
        page.edit(|frontmatter| frontmatter.set("generated", &Event::generated(began)));
        page.record_authors_as_in(&old);
    }
    history::keep(lock, before)?;
    prompts::drop_prompt(lock, before)?;
    page.save(lock)?;
    record(lock, &page, began)
}

fn record(lock: &Lock, page: &Page, began: Timestamp) -> Result<()> {
    index::update(lock, &[page], &[])?;
    log::record(lock, &[log::Entry::new(lock, began, "Reverted", page)]).map(drop)
}

fn previous(lock: &Lock, page: &Page) -> Option<Page> {
    let differs = |old: &Page| !old.is_placeholder() && !old.reads_like(page);
    let kept = history::versions(lock, &page.path).into_iter().rev();
    // A kept version is there because a command replaced it, so any difference in it is worth bringing back.
    let was_replaced = |old: &Page| !old.is_placeholder() && old.wording() != page.wording();
    kept.filter_map(|(_, file)| Page::load_as(lock, &file, &page.path).ok()).find(was_replaced).or_else(|| {
        let git = lock.git().ok()?;
        let committed = git.versions(&page.path, COMMITS_SEARCHED).into_iter();
        committed.filter_map(|(_, bytes)| Some(Page::new(&page.path, decode(bytes).ok()?))).find(differs)
    })
}
