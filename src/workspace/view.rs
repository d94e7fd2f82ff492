//! The root as the index or `HEAD` has it. Files are read from the working tree, and only those that differ come
//! from Git, because fetching every blob is ten times slower.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;

use super::git::Git;
use super::{Cause, Listing, RelPath, Role, Workspace};

/// Content by path; `None` where the file is absent.
type Replaced = BTreeMap<RelPath, Option<Arc<[u8]>>>;

#[derive(Clone)]
pub(super) struct View {
    tracked: Arc<Tracked>,
    replaced: Replaced,
}

#[derive(Default)]
struct Tracked {
    files: HashSet<RelPath>,
    folders: HashSet<RelPath>,
    /// Their files are not in our index, so they are read as they stand.
    submodules: Vec<RelPath>,
}

/// The commit that is being made.
pub struct Commit {
    /// The root with the staged content.
    pub after: Workspace,
    /// What the commit adds, changes or deletes.
    pub changed: Vec<RelPath>,
    changes: Vec<Change>,
}

/// One line of Git's raw diff: a path and its object on the left-hand side.
struct Change {
    path: RelPath,
    old_object: Option<String>,
}

impl Workspace {
    pub fn commit_in_progress(&self) -> Result<Commit> {
        let git = self.git()?;
        let (tracked, unstaged, staged) = std::thread::scope(|scope| {
            let unstaged = scope.spawn(|| changes(&git, &["diff-files", "--raw", "--ignore-submodules"]));
            let staged = scope.spawn(|| {
                changes(&git, &["diff", "--cached", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules"])
            });
            let rejoin = |thread: std::thread::ScopedJoinHandle<'_, _>| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            (tracked(&git), rejoin(unstaged), rejoin(staged))
        });
        let view = View { tracked: Arc::new(tracked?), replaced: self.old_contents(&git, &unstaged?)? };
        let changes: Vec<Change> = staged?;
        let changed = changes.iter().map(|change| change.path.clone()).collect();
        Ok(Commit { after: self.through(view), changed, changes })
    }

    fn through(&self, view: View) -> Self {
        Self { view: Some(view), ..self.reopened() }
    }

    fn old_contents(&self, git: &Git, changes: &[Change]) -> Result<Replaced> {
        // Of a file that is neither page nor source, only its presence matters.
        let is_read = |change: &&Change| change.old_object.is_some() && self.role(&change.path) != Role::Other;
        let objects: Vec<String> =
            changes.iter().filter(is_read).flat_map(|change| change.old_object.clone()).collect();
        let mut blobs = git.blobs(&objects)?.into_iter();
        let mut content = |change: &Change| match is_read(&change) {
            true => blobs.next().flatten().map(Arc::from),
            false => change.old_object.as_ref().map(|_| Arc::from([])),
        };
        Ok(changes.iter().map(|change| (change.path.clone(), content(change))).collect())
    }
}

impl Commit {
    /// The root as `HEAD` has it: empty before the first commit.
    pub fn before(&self) -> Result<Workspace> {
        let mut view = self.after.view.clone().expect("the staged root is always made with a view");
        view.replaced.extend(self.after.old_contents(&self.after.git()?, &self.changes)?);
        Ok(self.after.through(view))
    }
}

fn tracked(git: &Git) -> Result<Tracked> {
    let mut tracked = Tracked::default();
    for entry in git.fields(&["ls-files", "--stage"])? {
        let Some(path) = entry.split_once('\t').and_then(|(_, path)| git.path(path)) else { continue };
        let mut folder = path.folder();
        while !folder.is_empty() && !tracked.folders.contains(folder) {
            tracked.folders.insert(RelPath::root().join(folder));
            folder = folder.rsplit_once('/').map_or("", |(parent, _)| parent);
        }
        if entry.starts_with("160000") {
            tracked.submodules.push(path);
        } else {
            tracked.files.insert(path);
        }
    }
    Ok(tracked)
}

fn changes(git: &Git, arguments: &[&str]) -> Result<Vec<Change>> {
    let fields = git.fields(arguments)?;
    let change = |[details, path]: &[String; 2]| {
        let object = details.split(' ').nth(2).filter(|object| object.bytes().any(|digit| digit != b'0'));
        Some(Change { path: git.path(path)?, old_object: object.map(str::to_owned) })
    };
    Ok(fields.as_chunks().0.iter().filter_map(change).collect())
}

impl View {
    /// Whether `path` exists in this view; `None` where the working tree knows.
    pub fn has(&self, workspace: &Workspace, path: &RelPath) -> Option<bool> {
        if let Some(content) = self.replaced.get(path) {
            return Some(content.is_some());
        }
        if self.tracked.files.contains(path) || self.tracked.folders.contains(path) {
            return Some(true);
        }
        // Ignored files are never staged, yet private sources among them are still cited.
        let beside_git = path.is_root()
            || workspace.is_git_ignored(path)
            || self.tracked.submodules.iter().any(|submodule| path.is_in(submodule));
        let held = |(inner, content): (&RelPath, &Option<_>)| content.is_some() && inner.is_in(path);
        (!beside_git).then(|| self.replaced.iter().any(held))
    }

    /// The content of `path` in this view; `None` where the working tree has it.
    pub fn read(&self, workspace: &Workspace, path: &RelPath, limit: u64) -> Option<Result<Vec<u8>, Cause>> {
        match self.replaced.get(path) {
            Some(Some(content)) if content.len() as u64 > limit => Some(Err(Cause::TooLarge { limit })),
            Some(Some(content)) => Some(Ok(content.to_vec())),
            _ => (self.has(workspace, path) == Some(false)).then_some(Err(Cause::Missing)),
        }
    }

    pub fn adjust(&self, workspace: &Workspace, listing: &mut Listing, wanted: impl Fn(&RelPath) -> bool) {
        listing.files.retain(|path| self.has(workspace, path) != Some(false));
        listing.unusable.retain(|error| self.has(workspace, &error.path) != Some(false));
        let restored = self.replaced.iter().filter(|(path, content)| content.is_some() && wanted(path));
        listing.files.extend(restored.map(|(path, _)| path.clone()));
    }
}
