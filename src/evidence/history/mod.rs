//! The earlier versions of cited files. Whether a page is stale never depends on history being there.

mod diffs;
mod placement;

pub use diffs::EvidenceChange;

use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use crate::evidence::freshness::citation::CheckedCitation;
use crate::evidence::pins::line_index::LineIndex;
use crate::evidence::relocation::by_diff::{Alignment, FileRevision};
use crate::evidence::relocation::same_file::find_same;
use crate::source::{Lines, Sources, Text};
use crate::workspace::{RelPath, decode};

/// How many commits of one file are searched for the pinned text.
const COMMITS_SEARCHED: usize = 40;
/// Values that are made once each, whichever thread asks first.
struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let cell = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        cell.get_or_init(make).clone()
    }
}

/// A file as the index or a commit has it.
#[derive(Clone)]
struct Earlier {
    /// `None` for the index.
    commit: Option<String>,
    file: Arc<FileRevision>,
}

pub struct GitHistory<'a> {
    sources: &'a Sources<'a>,
    /// Newest first.
    earlier: Memo<RelPath, Arc<[Earlier]>>,
    today: Memo<RelPath, Option<Arc<FileRevision>>>,
    alignments: Memo<(Option<String>, RelPath, RelPath), Arc<Alignment>>,
    changed_since: Memo<Option<String>, Arc<[Arc<FileRevision>]>>,
}

impl<'a> GitHistory<'a> {
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, earlier: Memo::new(), today: Memo::new(), alignments: Memo::new(), changed_since: Memo::new() }
    }

    fn earlier(&self, path: &RelPath) -> Arc<[Earlier]> {
        let fetch = || {
            let versions = self.sources.workspace.git().ok()?.versions(path, COMMITS_SEARCHED).into_iter();
            let read = |(commit, bytes)| {
                Some(Earlier { commit, file: FileRevision::new(path, Text::new(decode(bytes).ok()?).into()).into() })
            };
            Some(versions.filter_map(read).collect())
        };
        self.earlier.get(path.clone(), || fetch().unwrap_or_default())
    }

    fn today(&self, path: &RelPath) -> Option<Arc<FileRevision>> {
        self.today.get(path.clone(), || Some(FileRevision::new(path, self.sources.get(path).ok()?).into()))
    }

    fn align(&self, old: &Earlier, new: Arc<FileRevision>) -> Arc<Alignment> {
        let key = (old.commit.clone(), old.file.path.clone(), new.path.clone());
        self.alignments.get(key, || Alignment::new(old.file.clone(), new).into())
    }

    /// The newest version that has the pinned text, at lines which `fits` accepts.
    fn last_seen(&self, checked: &CheckedCitation, fits: impl Fn(&Text, Lines) -> bool) -> Option<(Earlier, Lines)> {
        let (pin, was) = (&checked.citation.pin()?, checked.was()?);
        self.earlier(&was.path).iter().find_map(|old| {
            let index = LineIndex::new(&was.path, &old.file.text);
            let lines = find_same(&index, pin, was.lines)?;
            let has_its_context = !checked.has_other_context() || pin.changed_context(&index, lines).is_none();
            (has_its_context && fits(&old.file.text, lines)).then(|| (old.clone(), lines))
        })
    }
}
