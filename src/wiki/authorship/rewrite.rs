//! Saving the changes that llmwiki makes to a page by itself: a link pointed elsewhere, a citation pinned or followed.
//!
//! Tasks, proposals and the record of a landing all hold hashes of a body, in order to notice a person's edit. Only
//! here are those hashes carried over a change, so only these changes don't count as edits.

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;

use crate::wiki::{Page, Part, Snapshot, Task, TextKey, proposal};
use crate::workspace::{FileError, Lock, RelPath, is_collision};

pub struct Rewrite<'p> {
    pub before: &'p Page,
    pub after: Page,
}

impl<'p> Rewrite<'p> {
    /// Carries over the hashes that the page holds of itself.
    pub fn new(before: &'p Page, mut after: Page) -> Self {
        if before.body() == after.body() && before.record.pins == after.record.pins {
            return Self { before, after };
        }
        let claims = renamed(before.claims().iter().map(|it| it.id), after.claims().iter().map(|it| it.id));
        let parts = renamed(before.parts().iter().map(Part::key), after.parts().iter().map(Part::key));
        let carry = |key: &mut TextKey, renamed: &HashMap<TextKey, TextKey>| *key = *renamed.get(key).unwrap_or(key);
        after.edit_record(|record| {
            record.pins.iter_mut().flat_map(|line| &mut line.claims).for_each(|claim| carry(claim, &claims));
            record.writers_parts.iter_mut().flatten().for_each(|part| carry(part, &parts));
            for verdict in &mut record.verdicts {
                verdict.claim_id.and_then(|old| claims.get(&old)).into_iter().for_each(|new| verdict.move_to(*new));
            }
        });
        if before.is_unedited_extract() {
            let version = after.version();
            after.edit_record(|record| record.extract = record.extract.and(Some(version)));
        }
        if let Some((uuid, mut task)) =
            after.sentinel.zip(after.task().filter(|task| task.is_staged_on(before)).cloned())
        {
            task.rebase_on(&after);
            after.set_task(uuid, &task);
        }
        Self { before, after }
    }

    /// Lets a task that another file holds stand on the new body too. Says whether that changed the task.
    fn admit_as_merged(&self, task: &mut Task) -> bool {
        let is_due = task.folds_in(self.before) && !task.folds_in(&self.after);
        if is_due {
            task.merged_on.push(self.after.version());
        }
        is_due
    }
}

/// The new key for each old one that a rewrite changed. Nothing pairs them if it added or removed any.
fn renamed(
    old: impl ExactSizeIterator<Item = TextKey>,
    new: impl ExactSizeIterator<Item = TextKey>,
) -> HashMap<TextKey, TextKey> {
    if old.len() == new.len() { old.zip(new).filter(|(old, new)| old != new).collect() } else { HashMap::default() }
}

/// What came of saving several pages.
#[derive(Default)]
pub struct Saved {
    pub changed: Vec<RelPath>,
    /// Pages whose frontmatter would have been damaged, and which are left as they were.
    pub left: Vec<FileError>,
}

/// Saves each page that can be saved, and adds it to `saved`; then fails if any write did.
///
/// A task in another file learns the new hash before the page changes, and keeps the old one, so a kill between the
/// two spoils nothing.
pub fn save_all<'p>(lock: &Lock, wiki: &'p Snapshot, mut rewrites: Vec<Rewrite<'p>>, saved: &mut Saved) -> Result<()> {
    keep_storable(&mut rewrites, saved);
    if rewrites.is_empty() {
        return Ok(());
    }
    // One question to Git about all of them saves one for each.
    lock.private_among(rewrites.iter().map(|rewrite| &rewrite.after.path));
    tell_proposals(lock, wiki, &rewrites)?;
    tell_merges(wiki, &mut rewrites);
    // A page that moves comes early too, so that no link is pointed at it before it is there.
    let is_early = |Rewrite { before, after }: &Rewrite| {
        after.task().is_some_and(|task| task.merges.is_some()) || before.path != after.path
    };
    let (early, rest): (Vec<Rewrite>, Vec<Rewrite>) = rewrites.into_iter().partition(is_early);
    for Rewrite { after, .. } in early {
        if after.save(lock)? {
            saved.changed.push(after.path);
        }
    }
    save_each(lock, rest, saved)
}

/// Like [`save_all`], for changes that other pages' tasks must not take for llmwiki's own.
pub fn save_each(lock: &Lock, mut rewrites: Vec<Rewrite>, saved: &mut Saved) -> Result<()> {
    keep_storable(&mut rewrites, saved);
    let outcomes: Vec<Result<bool>> = rewrites.par_iter().map(|rewrite| rewrite.after.save(lock)).collect();
    let mut failures = Vec::new();
    for (rewrite, outcome) in rewrites.into_iter().zip(outcomes) {
        match outcome {
            Ok(true) => saved.changed.push(rewrite.after.path),
            Ok(false) => {}
            Err(error) => failures.push(error),
        }
    }
    // A collision is worth another try only if nothing worse happened.
    failures.into_iter().min_by_key(is_collision).map_or(Ok(()), Err)
}

fn keep_storable(rewrites: &mut Vec<Rewrite>, saved: &mut Saved) {
    rewrites.retain(|rewrite| match rewrite.after.check_storable() {
        Ok(()) => true,
        Err(error) => {
            if saved.left.iter().all(|known| known.path != rewrite.before.path) {
                saved.left.push(FileError::from_failure(&rewrite.before.path, &error));
            }
            false
        }
    });
}

fn tell_proposals(lock: &Lock, wiki: &Snapshot, rewrites: &[Rewrite]) -> Result<()> {
    let by_path: HashMap<&RelPath, &Rewrite> = rewrites.iter().map(|rewrite| (&rewrite.before.path, rewrite)).collect();
    for path in wiki.proposed() {
        let Ok(mut proposed) = proposal::load(lock, path) else { continue };
        let task = &mut proposed.origin.task;
        let mut has_changed = false;
        if let Some(own) =
            by_path.get(path).filter(|own| task.is_staged_on(own.before) && !task.is_staged_on(&own.after))
        {
            task.staged_on.push(own.after.version());
            has_changed = true;
        }
        if let Some(merged) = task.merges.as_ref().and_then(|merged| by_path.get(merged)) {
            has_changed |= merged.admit_as_merged(task);
        }
        if has_changed {
            proposed.page.edit_record(|record| record.proposal = Some(proposed.origin.into()));
            proposal::save(lock, &proposed.page)?;
        }
    }
    Ok(())
}

/// Updates the task of each page that a rewritten one is being merged into.
fn tell_merges<'p>(wiki: &'p Snapshot, rewrites: &mut Vec<Rewrite<'p>>) {
    for survivor in wiki.pages() {
        let Some(merged) = survivor.task().and_then(|task| task.merges.as_ref()) else { continue };
        let position = |path: &RelPath| rewrites.iter().position(|rewrite| rewrite.before.path == *path);
        let (Some(merged), own) = (position(merged), position(&survivor.path)) else { continue };
        let mut after = own.map_or(survivor, |at| &rewrites[at].after).clone();
        let Some((uuid, mut task)) = after.sentinel.zip(after.task().cloned()) else { continue };
        if !rewrites[merged].admit_as_merged(&mut task) {
            continue;
        }
        after.set_task(uuid, &task);
        match own {
            Some(at) => rewrites[at].after = after,
            None => rewrites.push(Rewrite { before: survivor, after }),
        }
    }
}
