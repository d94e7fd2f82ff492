//! `.llmwiki/seen`: the code files that the outline has been offered, one `HASH PATH` to a line. A second line,
//! `names HASH PATH`, has a hash of the file's public names.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::source::{self, Fingerprint};
use crate::workspace::{FileError, Lock, OWN_DIR, RelPath, Workspace};

/// A union merge can leave a file with several hashes.
#[derive(Default)]
pub struct Seen {
    texts: BTreeMap<RelPath, Vec<Fingerprint>>,
    names: BTreeMap<RelPath, BTreeSet<Fingerprint>>,
}

const NAMES: &str = "names ";

pub fn path() -> RelPath {
    RelPath::root().join(OWN_DIR).join("seen")
}

impl Seen {
    /// `None` before the first outline.
    pub fn load(workspace: &Workspace) -> Result<Option<Self>, FileError> {
        let Some(text) = workspace.read_optional(&path())? else { return Ok(None) };
        let mut seen = Self::default();
        for line in text.lines() {
            let Some((hash, file)) = line.trim_start_matches(NAMES).split_once(' ') else { continue };
            match Fingerprint::parse(hash).zip(RelPath::parse(file)) {
                Some((hash, file)) if line.starts_with(NAMES) => drop(seen.names.entry(file).or_default().insert(hash)),
                Some((hash, file)) => seen.texts.entry(file).or_default().push(hash),
                None => {}
            }
        }
        Ok(Some(seen))
    }

    /// Whether `hash` is of the file's text, or of its public names, as they were offered.
    pub fn has(&self, file: &RelPath, hash: Fingerprint) -> bool {
        self.texts
            .get(file)
            .into_iter()
            .flatten()
            .chain(self.names.get(file).into_iter().flatten())
            .any(|it| *it == hash)
    }

    /// Under any path.
    pub fn has_text(&self, hash: Fingerprint) -> bool {
        self.texts.values().any(|hashes| hashes.contains(&hash))
    }

    pub fn has_path(&self, file: &RelPath) -> bool {
        self.texts.contains_key(file)
    }

    pub fn has_folder(&self, folder: &RelPath) -> bool {
        self.texts.keys().any(|file| file.folder() == folder.as_str())
    }

    pub fn insert(&mut self, file: &RelPath, text: Fingerprint, names: Option<Fingerprint>) {
        self.texts.insert(file.clone(), vec![text]);
        self.names.insert(file.clone(), names.into_iter().collect());
    }

    pub fn remove(&mut self, file: &RelPath) {
        self.texts.remove(file);
    }

    /// Writes one hash of each file's text, and says whether that changed anything.
    pub fn save(&self, lock: &Lock) -> Result<bool> {
        let line = |(file, hashes): (&RelPath, &Vec<Fingerprint>)| {
            let today =
                (hashes.len() > 1).then(|| source::read(lock, file).ok()).flatten().map(|text| text.fingerprint());
            let text = today.filter(|hash| hashes.contains(hash)).or(hashes.last().copied())?;
            let names = self.names.get(file).into_iter().flatten().map(|hash| format!("{NAMES}{hash} {file}\n"));
            Some(format!("{text} {file}\n{}", String::from_iter(names)))
        };
        let old = lock.read_optional(&path())?.unwrap_or_default();
        lock.write(
            &path(),
            crate::wiki::listings::index::with_endings_of(&old, self.texts.iter().filter_map(line).collect()),
        )
    }
}
