//! Files that the repository has and this clone doesn't: outside a sparse checkout, in a submodule that isn't
//! initialised, or behind a pointer of Git LFS. They are not gone.

use std::collections::BTreeSet;

use super::{Cause, FileError, RelPath, Workspace};

#[derive(Default)]
pub(super) struct LeftOut {
    files: BTreeSet<RelPath>,
    submodules: Vec<RelPath>,
}

pub(super) fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.len() < 1024 && bytes.starts_with(b"version https://git-lfs.github.com/spec/")
}

impl Workspace {
    fn left_out(&self) -> &LeftOut {
        let ask = || {
            let git = self.git().ok()?;
            let (top, own) = (git.top(), git.top().join(".git"));
            // Most clones are whole, and listing a large index takes as long as a command may.
            let is_sparse = || {
                if own.is_dir() {
                    own.join("info/sparse-checkout").exists()
                } else {
                    git.line(&["config", "--bool", "core.sparseCheckout"]).is_ok_and(|on| on == "true")
                }
            };
            (top.join(".gitmodules").exists() || is_sparse()).then_some(())?;
            let mut left_out = LeftOut::default();
            for entry in git.fields(&["ls-files", "-t", "--stage"]).ok()? {
                let Some(path) = entry.split_once('\t').and_then(|(_, path)| git.path(path)) else { continue };
                if entry.get(2..8) == Some("160000") && !self.absolute(&path).join(".git").exists() {
                    left_out.submodules.push(path);
                } else if entry.starts_with('S') && self.absolute(&path).symlink_metadata().is_err() {
                    left_out.files.insert(path);
                }
            }
            Some(left_out)
        };
        self.left_out.get_or_init(|| ask().unwrap_or_default())
    }

    /// Whether Git has this file, or one in this folder, and was told not to put it here.
    pub fn is_not_checked_out(&self, path: &RelPath) -> bool {
        let LeftOut { files, submodules } = self.left_out();
        let inside = files.range(path.clone()..).take_while(|file| file.as_str().starts_with(path.as_str()));
        inside.take(64).any(|file| file.is_in(path)) || submodules.iter().any(|submodule| path.is_in(submodule))
    }

    pub fn files_not_checked_out(&self) -> impl Iterator<Item = &RelPath> {
        self.left_out().files.iter()
    }

    /// Whether a file that can't be read here may well be whole in another clone.
    pub fn is_unavailable(&self, error: &FileError) -> bool {
        // Ignored code can't be cited, so code that is cited and ignored has left the repository.
        let is_private_document = || error.path.is_in(&self.config.documents) && self.is_git_ignored(&error.path);
        let is_absent_by_choice = || is_private_document() || self.is_not_checked_out(&error.path);
        error.cause == Cause::LfsPointer || error.path.is_commit() || (error.is_missing() && is_absent_by_choice())
    }
}
