//! Every version of a page that a command replaced, kept outside Git.

use anyhow::Result;

use super::Page;
use crate::workspace::{Lock, OWN_DIR, RelPath, Workspace};

fn top() -> RelPath {
    RelPath::root().join(OWN_DIR).join("history")
}

fn folder(page: &RelPath) -> RelPath {
    top().join(page.as_str())
}

/// The kept versions of a page, oldest first.
pub fn versions(workspace: &Workspace, page: &RelPath) -> Vec<(u32, RelPath)> {
    let files = workspace.files_in(&folder(page)).files.into_iter();
    let mut versions: Vec<(u32, RelPath)> = files.filter_map(|file| Some((file.stem().parse().ok()?, file))).collect();
    versions.sort_unstable();
    versions
}

/// Every kept version of every page, with the page's path.
pub fn all(workspace: &Workspace) -> Vec<(RelPath, RelPath)> {
    let files = workspace.files_in(&top()).files.into_iter().filter(|file| file.has_extension(&["md"]));
    files.filter_map(|file| Some((RelPath::root().join(file.parent().below(&top())?), file))).collect()
}

/// Keeps `page` as it reads without its task, unless the newest kept version is the same.
pub fn keep(lock: &Lock, page: &Page) -> Result<()> {
    let mut settled = page.clone();
    settled.clear_task();
    let newest = versions(lock, &page.path).pop();
    if newest
        .as_ref()
        .is_some_and(|(_, file)| lock.read_optional(file).ok().flatten().as_deref() == Some(settled.text()))
    {
        return Ok(());
    }
    lock.keep_out_of_git(&top())?;
    let number = newest.map_or(1, |(number, _)| number.saturating_add(1));
    lock.write(&folder(&page.path).join(&format!("{number}.md")), settled.text()).map(drop)
}

/// Moves a renamed page's versions along with it, after any that the new name has.
pub fn follow_rename(lock: &Lock, old: &RelPath, new: &RelPath) -> Result<()> {
    let mut number = versions(lock, new).last().map_or(0, |(number, _)| *number);
    for (_, file) in versions(lock, old) {
        number = number.saturating_add(1);
        lock.rename(&file, &folder(new).join(&format!("{number}.md")))?;
    }
    Ok(())
}
