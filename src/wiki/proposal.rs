//! Proposals and the reasons for rejecting them. A proposal is the page as it would be stored, pins and all, in a
//! file of its own; so it can be reviewed in any clone, and text that only moves doesn't spoil it.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Page, Task};
use crate::workspace::{Cause, FileError, Lock, OWN_DIR, RelPath, Role, Workspace};

/// The task that a proposal answers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    pub uuid: Uuid,
    pub at: String,
    pub task: Task,
}

pub struct Proposal {
    /// With the path of the page that it is for.
    pub page: Page,
    pub origin: Origin,
}

fn top(name: &str) -> RelPath {
    RelPath::root().join(OWN_DIR).join(name)
}

pub fn file(page: &RelPath) -> RelPath {
    top("proposals").join(page.as_str())
}

fn reasons_file(page: &RelPath) -> RelPath {
    top("rejections").join(page.as_str())
}

/// The pages that have a proposal, sorted.
pub fn pages(workspace: &Workspace) -> Vec<RelPath> {
    let (top, files) = (top("proposals"), workspace.files_in(&top("proposals")).files);
    let pages = files.iter().filter_map(|file| Some(RelPath::root().join(file.below(&top)?)));
    pages.filter(|page| workspace.role(page) == Role::Page).collect()
}

pub fn load(workspace: &Workspace, page: &RelPath) -> Result<Proposal, FileError> {
    let proposed = Page::load_as(workspace, &file(page), page)?;
    let damaged =
        || Cause::other("has lost its x-llmwiki-proposal line", "reject it, and run `llmwiki synth`").at(&file(page));
    Ok(Proposal { origin: *proposed.meta.proposal.clone().ok_or_else(damaged)?, page: proposed })
}

pub fn save(lock: &Lock, proposed: &Page) -> Result<()> {
    proposed.check_storable()?;
    lock.write(&file(&proposed.path), proposed.text()).map(drop)
}

pub fn remove(lock: &Lock, page: &RelPath) -> Result<()> {
    lock.remove_and_prune(&file(page), &top(""))
}

/// Why a reviewer turned down earlier proposals for a page, as a list.
pub fn reasons(workspace: &Workspace, page: &RelPath) -> Option<String> {
    workspace.read_optional(&reasons_file(page)).ok()?
}

pub fn add_reason(lock: &Lock, page: &RelPath, reason: &str) -> Result<()> {
    let (old, line) = (reasons(lock, page).unwrap_or_default(), format!("- {reason}"));
    if old.lines().all(|known| known != line) {
        lock.write(&reasons_file(page), format!("{old}{line}\n"))?;
    }
    Ok(())
}

pub fn forget_reasons(lock: &Lock, page: &RelPath) -> Result<()> {
    if lock.exists(&reasons_file(page)) { lock.remove_and_prune(&reasons_file(page), &top("")) } else { Ok(()) }
}

/// Moves a renamed page's proposal and reasons along with it.
pub fn follow_rename(lock: &Lock, old: &RelPath, new: &RelPath) -> Result<()> {
    if lock.exists(&reasons_file(old)) {
        lock.rename(&reasons_file(old), &reasons_file(new))?;
    }
    if lock.exists(&file(old)) && !lock.exists(&file(new)) {
        lock.rename(&file(old), &file(new))?;
    }
    Ok(())
}
