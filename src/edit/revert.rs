//! Bringing a page's previous body back, with the citations and pins that it had. The present one is kept in turn.

use anyhow::Result;

use super::rename::refresh_footnotes;
use crate::task;
use crate::wiki::{Event, Page, history, index, keys, log};
use crate::workspace::{Lock, decode, fault};

/// How many commits are searched where the local history has nothing, as in a fresh clone.
const COMMITS_SEARCHED: usize = 40;
/// The keys that belong to a body, and so come back with it.
const OF_THE_BODY: &[&str] = &["description", "sources", keys::HASH, keys::WANTED, keys::WRITER, keys::EXTRACT];

pub fn revert(lock: &Lock, before: &Page) -> Result<()> {
    let old = previous(lock, before).ok_or_else(|| {
        fault(format!("{} has no earlier body", before.path), "neither .llmwiki/history/ nor Git holds a different one")
    })?;
    let mut page = before.clone();
    page.clear_task();
    page.set_body(&old.body().replace("\r\n", "\n"));
    page.edit(|frontmatter| {
        OF_THE_BODY.iter().for_each(|key| frontmatter.copy(key, &old));
        if old.meta.extract.is_some() != before.meta.extract.is_some() {
            frontmatter.copy("status", &old);
        }
        frontmatter.remove("verified");
        if before.meta.is_ours() {
            frontmatter.set("generated", &Event::generated(lock.now()));
        }
    });
    refresh_footnotes(&mut page);
    page.check_storable()?;
    if !before.is_placeholder() {
        history::keep(lock, before)?;
    }
    page.save(lock)?;
    index::update(lock, &[&page], &[])?;
    log::record(lock, &[log::Entry::new(lock, lock.now(), "Reverted", &page)])?;
    task::drop_prompt(lock, before)
}

fn previous(lock: &Lock, page: &Page) -> Option<Page> {
    let differs = |old: &Page| !old.is_placeholder() && old.prose_hash() != page.prose_hash();
    let kept = history::versions(lock, &page.path).into_iter().rev();
    kept.filter_map(|(_, file)| Page::load_as(lock, &file, &page.path).ok()).find(differs).or_else(|| {
        let git = lock.git().ok()?;
        let committed = git.blobs(&git.versions(&page.path, COMMITS_SEARCHED)).ok()?.into_iter().flatten();
        committed.filter_map(|bytes| Some(Page::new(&page.path, decode(bytes).ok()?))).find(differs)
    })
}
