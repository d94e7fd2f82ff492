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
    /// The command goes on without it.
    Unusable(Fault),
}

pub struct Cache {
    pub folder: PathBuf,
    pub tell: Box<dyn Fn(CacheEvent) + Send + Sync>,
}

impl Workspace {
    /// The folder that is this root's own.
    pub fn cache_folder(&self) -> Option<PathBuf> {
        Some(self.cache.as_ref()?.folder.join(format!("{:016x}", xxh3_64(self.root.as_os_str().as_encoded_bytes()))))
    }

    pub fn tell(&self, event: CacheEvent) {
        if let Some(cache) = &self.cache {
            (cache.tell)(event);
        }
    }
}
