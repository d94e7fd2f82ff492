//! Proposals and the reasons for rejecting them. A proposal is the page as it would be stored, pins and all, in a
//! file of its own; so it can be reviewed in any clone, and text that only moves doesn't spoil it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::source::{Fingerprint, yaml};
use crate::wiki::{Page, ProposalTask, frontmatter, history};
use crate::workspace::{Cause, FileError, Lock, PAGE_LIMIT, RelPath, Role, Workspace, record_of};
use std::borrow::Cow;

pub struct Proposal {
    /// With the path of the page that it is for.
    pub page: Page,
    pub origin: ProposalTask,
}

impl Proposal {
    /// Whether someone has changed keys of their own, such as `publish`, in the proposal's file.
    pub fn has_edited_keys(&self) -> bool {
        self.origin.own_keys.is_some_and(|[_, proposed]| proposed != own_keys_hash(&self.page))
    }

    /// Whether the page's keys were changed as well, and in another way, so that neither version has all the edits.
    pub fn has_conflicting_keys(&self, page: &Page) -> bool {
        let now = own_keys_hash(page);
        self.has_edited_keys()
            && self.origin.own_keys.is_some_and(|[before, _]| now != before && now != own_keys_hash(&self.page))
    }

    pub fn copy_keys_to(&self, page: &mut Page) {
        let (ours, theirs) = (own_keys(&self.page), own_keys(page));
        let differing = ours.keys().chain(theirs.keys()).filter(|key| ours.get(*key) != theirs.get(*key));
        page.edit(|frontmatter| differing.for_each(|key| frontmatter.copy(key, self.page.yaml())));
    }
}

/// The keys that llmwiki doesn't write again at a landing, with their values.
fn own_keys(page: &Page) -> BTreeMap<String, String> {
    let is_ours = |key: &str| key.starts_with("x-llmwiki-") || ["sources", "generated", "verified"].contains(&key);
    let (fields, _) = frontmatter::read(page.yaml());
    let named = fields.iter().filter_map(|(key, value)| Some((key.as_str()?.to_owned(), yaml::line(value))));
    named.filter(|(key, _)| !is_ours(key)).collect()
}

pub fn own_keys_hash(page: &Page) -> Fingerprint {
    Fingerprint::of_parts(own_keys(page).into_iter().flat_map(|(key, value)| [key, value]))
}

pub fn file(workspace: &Workspace, page: &RelPath) -> RelPath {
    workspace.own_file(&format!("proposals/{page}"), || workspace.is_private_page(page))
}

fn reasons_file(workspace: &Workspace, page: &RelPath) -> RelPath {
    workspace.own_file(&format!("rejections/{page}"), || workspace.is_private_page(page))
}

/// The pages that have a proposal, sorted.
pub fn pages(workspace: &Workspace) -> Vec<RelPath> {
    let mut pages = BTreeSet::new();
    for top in workspace.own_folders().map(|folder| folder.join("proposals")) {
        let files = workspace.files_in(&top).files;
        pages.extend(files.iter().filter_map(|file| Some(RelPath::root().join(file.below(&top)?))));
    }
    pages.into_iter().filter(|page| workspace.role(page) == Role::Page).collect()
}

pub fn load(workspace: &Workspace, page: &RelPath) -> Result<Proposal, FileError> {
    let proposed = Page::load_as(workspace, &file(workspace, page), page)?;
    let damaged =
        || Cause::other("has lost its record", "reject it, and run `llmwiki synth`").at(&file(workspace, page));
    Ok(Proposal { origin: *proposed.record.proposal.clone().ok_or_else(damaged)?, page: proposed })
}

/// What a judge's task on this page is about: its proposal if one waits, and else the page.
pub fn or_page<'p>(workspace: &Workspace, page: &'p Page) -> Cow<'p, Page> {
    load(workspace, &page.path).map_or(Cow::Borrowed(page), |proposed| Cow::Owned(proposed.page))
}

pub fn save(lock: &Lock, proposed: &Page) -> Result<()> {
    proposed.save_as(lock, &file(lock, &proposed.path)).map(drop)
}

pub fn remove(lock: &Lock, page: &RelPath) -> Result<()> {
    // One that can't be read is rejected as a whole, whatever it holds.
    if lock.read(&file(lock, page), PAGE_LIMIT).is_ok() {
        lock.remove_page(&file(lock, page))
    } else {
        lock.discard(&record_of(&file(lock, page)))?;
        lock.discard(&file(lock, page))
    }
}

/// Why a reviewer turned down earlier proposals for a page, as a list.
pub fn reasons(workspace: &Workspace, page: &RelPath) -> Option<String> {
    workspace.read_optional(&reasons_file(workspace, page)).ok()?
}

pub fn add_reason(lock: &Lock, page: &RelPath, reason: &str) -> Result<()> {
    let (old, line) = (reasons(lock, page).unwrap_or_default(), format!("- {reason}"));
    if old.lines().all(|known| known != line) {
        lock.write(&reasons_file(lock, page), format!("{old}{line}\n"))?;
    }
    Ok(())
}

pub fn forget_reasons(lock: &Lock, page: &RelPath) -> Result<()> {
    if reasons(lock, page).is_some() { lock.remove(&reasons_file(lock, page)) } else { Ok(()) }
}

/// Moves a renamed page's proposal and reasons along with it. `moved` makes the proposal read rightly there.
pub fn follow_rename(lock: &Lock, old: &RelPath, new: &RelPath, moved: impl Fn(&Page) -> Page) -> Result<()> {
    if let Some(text) = reasons(lock, old)
        && !lock.is_same_file(&reasons_file(lock, old), &reasons_file(lock, new))
    {
        text.lines().try_for_each(|line| add_reason(lock, new, line.trim_start_matches("- ")))?;
        lock.remove(&reasons_file(lock, old))?;
    }
    let Ok(proposed) = Page::load_as(lock, &file(lock, old), old) else { return Ok(()) };
    if lock.is_same_file(&file(lock, old), &file(lock, new)) {
        moved(&proposed).save_as(lock, &file(lock, old))?;
        return lock.rename_page(&file(lock, old), &file(lock, new));
    }
    let moved = moved(&proposed);
    // Usually the copy of an earlier try, but nothing proves that.
    if let Some(other) = lock.read_optional(&file(lock, new))?.filter(|other| other != moved.text()) {
        history::keep_file(lock, &file(lock, new), other.as_bytes())?;
    }
    moved.save_as(lock, &file(lock, new))?;
    lock.remove_page(&file(lock, old))
}
