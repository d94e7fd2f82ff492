//! `.llmwiki/seen`: the code files that the outline has been offered, one `HASH PATH` to a line.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::source::{self, Fingerprint};
use crate::workspace::{FileError, Lock, OWN_DIR, RelPath, Workspace};

/// A union merge can leave a file with several hashes.
#[derive(Default)]
pub struct Seen(BTreeMap<RelPath, Vec<Fingerprint>>);

pub fn path() -> RelPath {
    RelPath::root().join(OWN_DIR).join("seen")
}

impl Seen {
    /// `None` before the first outline.
    pub fn load(workspace: &Workspace) -> Result<Option<Self>, FileError> {
        let Some(text) = workspace.read_optional(&path())? else { return Ok(None) };
        let mut seen = Self::default();
        for (hash, file) in text.lines().filter_map(|line| line.split_once(' ')) {
            if let Some((hash, file)) = Fingerprint::parse(hash).zip(RelPath::parse(file)) {
                seen.0.entry(file).or_default().push(hash);
            }
        }
        Ok(Some(seen))
    }

    pub fn has(&self, file: &RelPath, hash: Fingerprint) -> bool {
        self.0.get(file).is_some_and(|hashes| hashes.contains(&hash))
    }

    pub fn insert(&mut self, file: &RelPath, hash: Fingerprint) {
        self.0.insert(file.clone(), vec![hash]);
    }

    pub fn remove(&mut self, file: &RelPath) {
        self.0.remove(file);
    }

    /// Writes one line for each file, and says whether that changed anything.
    pub fn save(&self, lock: &Lock) -> Result<bool> {
        let line = |(file, hashes): (&RelPath, &Vec<Fingerprint>)| {
            let today =
                (hashes.len() > 1).then(|| source::read(lock, file).ok()).flatten().map(|text| text.fingerprint());
            Some(format!("{} {file}\n", today.filter(|hash| hashes.contains(hash)).or(hashes.last().copied())?))
        };
        let old = lock.read_optional(&path())?.unwrap_or_default();
        lock.write(&path(), super::index::with_endings_of(&old, self.0.iter().filter_map(line).collect()))
    }
}
