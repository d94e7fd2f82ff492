//! Bringing a page's previous body back, with the citations and pins that it had. The present one is kept in turn.

use anyhow::Result;
use jiff::Timestamp;

use super::redirect::refresh_footnotes;
use crate::source::Sources;
use crate::wiki::{Page, Record, Verdict, Written, as_written, history, index, log, prompts};
use crate::workspace::{Lock, decode, fault, record_of};

/// How many commits are searched where the local history has nothing, as in a fresh clone.
const COMMITS_SEARCHED: usize = 40;
/// The keys that belong to a body, and so come back with it.
const OF_THE_BODY: &[&str] = &["description", "sources"];

/// Names the body that a revert brings back, so that running it again after a kill finishes it and doesn't undo it.
fn job(reverted: &Page) -> String {
    format!("revert {} to {}", reverted.path, reverted.version().text)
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
        if old.record.extract.is_some() != before.record.extract.is_some() {
            frontmatter.copy("status", old.yaml());
        }
        frontmatter.remove("verified");
    });
    page.edit_record(|record| {
        let earlier = Record::clone(&old.record);
        (record.pins, record.wanted, record.accepted_doubts) = (earlier.pins, earlier.wanted, earlier.accepted_doubts);
        match earlier.document_hash.get() {
            Some(hash) => record.document_hash.set(*hash),
            None => record.document_hash = Default::default(),
        }
        // Each verdict is of certain words, so those of both bodies can stand until the next landing.
        let is_new = |old: &Verdict| before.record.verdicts.iter().all(|own| own.key != old.key);
        record.verdicts.extend(earlier.verdicts.into_iter().filter(is_new));
    });
    refresh_footnotes(&mut page, &old, &Sources::new(lock));
    page.check_storable()?;
    let began = lock.begin(&job(&page));
    if before.is_ours() {
        let by = old.record.written.get().map(|written| written.by.clone()).unwrap_or_default();
        page.edit_record(|record| record.written.set(Written::new(began, &by)));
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
    let differs = |old: &Page| !old.is_placeholder() && !old.has_text_of(page);
    let kept = history::versions(lock, &page.path).into_iter().rev();
    // A kept version is there because a command replaced it, so any difference in it is worth bringing back.
    let wording = |page: &Page| Vec::from_iter(page.parts().iter().map(|part| as_written(page, part)));
    let was_replaced = |old: &Page| !old.is_placeholder() && wording(old) != wording(page);
    kept.filter_map(|(_, file)| Page::load_as(lock, &file, &page.path).ok()).find(was_replaced).or_else(|| {
        let git = lock.git().ok()?;
        let committed = git.versions(&page.path, COMMITS_SEARCHED).into_iter();
        let read = |(commit, bytes): (Option<String>, Vec<u8>)| {
            let record = git.file_at(commit.as_deref().unwrap_or(":0"), &record_of(&page.path)).unwrap_or_default();
            Some(Page::of_version(&page.path, decode(bytes).ok()?, &decode(record).ok()?))
        };
        committed.filter_map(read).find(differs)
    })
}
