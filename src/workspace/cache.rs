//! The user's cache folder. It lies outside the root, may be deleted at any time, and never changes a verdict.

use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use super::{Fault, Workspace};

/// What a person who waits on the cache should hear.
pub enum CacheEvent {
    /// In bytes.
    Downloaded { done: u64, total: u64 },
    /// In passages.
    Embedded { done: u64, total: u64 },
    /// The command goes on without it, or without some of it.
    Unusable(Fault),
}

pub struct Cache {
    pub folder: PathBuf,
    pub tell: Box<dyn Fn(CacheEvent) + Send + Sync>,
}

impl Workspace {
    /// The folder that is this root's own, in all worktrees of its repository.
    pub fn cache_folder(&self) -> Option<PathBuf> {
        let all = &self.cache.as_ref()?.folder;
        let root = self.in_main_worktree().unwrap_or_else(|| self.root.clone());
        Some(all.join(format!("{:016x}", xxh3_64(root.as_os_str().as_encoded_bytes()))))
    }

    /// Where this root stands in the main worktree, if it lies in a linked one.
    fn in_main_worktree(&self) -> Option<PathBuf> {
        let git = self.git().ok().filter(|git| git.top().join(".git").is_file())?;
        let common = dunce::canonicalize(git.top().join(git.line(&["rev-parse", "--git-common-dir"]).ok()?)).ok()?;
        let top = if common.ends_with(".git") { common.parent()? } else { &common };
        Some(top.iter().chain(self.root.strip_prefix(git.top()).ok()?).collect())
    }

    pub fn tell(&self, event: CacheEvent) {
        if let Some(cache) = &self.cache {
            (cache.tell)(event);
        }
    }
}
