//! Every version of a page or a document that a command replaced, kept outside Git.

use anyhow::Result;

use super::Page;
use crate::workspace::{Lock, OWN_DIR, RelPath, Role, SOURCE_LIMIT, Workspace};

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
    let versions = files.filter_map(|file| Some((RelPath::root().join(file.parent().below(&top())?), file)));
    versions.filter(|(page, _)| workspace.role(page) == Role::Page).collect()
}

/// Keeps `page` as it reads without its task, unless the newest kept version is the same or it holds nothing.
pub fn keep(lock: &Lock, page: &Page) -> Result<()> {
    if page.is_bare_placeholder() {
        return Ok(());
    }
    let mut settled = page.clone();
    settled.clear_task();
    keep_version(lock, &page.path, &settled).map(drop)
}

fn keep_version(lock: &Lock, path: &RelPath, page: &Page) -> Result<RelPath> {
    let file = keep_file(lock, path, page.text().as_bytes())?;
    lock.write_page(&file, Some(page.text().as_bytes()), |old| page.record_text(old))?;
    Ok(file)
}

/// Keeps what a page or a document holds, unless the newest kept version is the same. Returns where it is kept.
pub fn keep_file(lock: &Lock, path: &RelPath, content: &[u8]) -> Result<RelPath> {
    let newest = versions(lock, path).pop();
    if let Some((_, file)) = &newest
        && lock.read(file, SOURCE_LIMIT).is_ok_and(|kept| kept == content)
    {
        return Ok(file.clone());
    }
    lock.keep_out_of_git(&top())?;
    let number = newest.map_or(1, |(number, _)| number.saturating_add(1));
    let file = folder(path).join(&format!("{number}.md"));
    lock.write(&file, content)?;
    Ok(file)
}

/// Moves a renamed page's versions along with it, after any that the new name has. `moved` makes one read rightly there.
pub fn follow_rename(lock: &Lock, old: &RelPath, new: &RelPath, moved: impl Fn(&Page) -> Page) -> Result<()> {
    for (_, file) in versions(lock, old) {
        let Ok(version) = Page::load_as(lock, &file, old) else { continue };
        let kept = keep_version(lock, new, &moved(&version))?;
        // Where the file system ignores case, the two names can be one folder.
        if !lock.is_same_file(&kept, &file) {
            lock.remove_page(&file)?;
        }
    }
    Ok(())
}
