//! Which page belongs to which document, and what became of that document.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::citation::{CheckedCitation, CitationState};
use crate::evidence::relocation::other_files::{is_backup, shared_ending};
use crate::source::{self, Fingerprint, Sources};
use crate::wiki::{Page, PageKind, Snapshot};
use crate::workspace::{RelPath, Role, conversion_of};

#[derive(Clone, Debug, PartialEq)]
pub enum DocumentState {
    Same,
    Changed,
    Renamed {
        to: RelPath,
        changed: bool,
    },
    Gone,
    /// Absent and git-ignored.
    Unavailable,
    /// The page has no hash of it yet.
    Unrecorded,
}

impl DocumentState {
    /// Where the document that stood at `path` is today.
    pub fn place_of<'a>(&'a self, path: &'a RelPath) -> Option<&'a RelPath> {
        match self {
            Self::Renamed { to, .. } => Some(to),
            Self::Gone | Self::Unavailable => None,
            _ => Some(path),
        }
    }

    pub fn is_changed(&self) -> bool {
        matches!(self, Self::Changed | Self::Renamed { changed: true, .. })
    }
}

/// The one document that a page is about: llmwiki's own record, or another tool's `source_file`.
pub fn document_of(page: &Page, sources: &Sources) -> Option<RelPath> {
    let documents = &sources.workspace.config.documents;
    let adopted = || match Vec::from_iter(page.meta.listed_files())[..] {
        [only] if page.meta.is_a(PageKind::Source) || page.yaml().contains("source_file") => {
            named_document(only.bare(), sources)
        }
        _ => None,
    };
    page.meta.document.clone().or_else(adopted).filter(|path| path.is_in(documents))
}

/// An original, such as a PDF, stands for its conversion.
pub fn named_document(name: &str, sources: &Sources) -> Option<RelPath> {
    let is_document = |path: &RelPath| sources.workspace.role(path) == Role::Document;
    let exact = sources.named(name).filter(is_document);
    let found = |path: &RelPath| sources.workspace.exists(path);
    let document = exact
        .clone()
        .filter(found)
        .or_else(|| sources.named(&format!("{name}.md")).filter(is_document).filter(found))
        .or(exact)?;
    Some(if sources.workspace.is_read_through_conversion(&document) { conversion_of(&document) } else { document })
}

/// The documents that have no page, among which a renamed one must be.
pub struct PagelessDocuments {
    by_hash: HashMap<Fingerprint, Vec<RelPath>>,
    free: HashSet<RelPath>,
}

impl PagelessDocuments {
    pub fn new(wiki: &Snapshot, owned: &HashSet<RelPath>) -> Self {
        let mut documents = wiki.workspace.documents().files;
        documents.retain(|document| !owned.contains(document));
        let hashed = documents
            .par_iter()
            .filter_map(|path| Some((source::read(wiki.workspace, path).ok()?.fingerprint(), path)));
        let mut by_hash = HashMap::<_, Vec<_>>::default();
        for (hash, path) in hashed.collect::<Vec<_>>() {
            by_hash.entry(hash).or_default().push(path.clone());
        }
        Self { by_hash, free: documents.into_iter().collect() }
    }

    /// The document with the same text, which any number of pages may be tied to.
    pub fn identical(&self, old: &RelPath, hash: Fingerprint) -> Option<RelPath> {
        self.by_hash
            .get(&hash)?
            .iter()
            .filter(|path| !is_backup(path))
            .max_by_key(|path| shared_ending(path, old))
            .cloned()
    }

    /// Claims the document with the same text.
    pub fn take_identical(&mut self, old: &RelPath, hash: Fingerprint) -> Option<RelPath> {
        let same = self.by_hash.get(&hash)?.iter().filter(|path| self.free.contains(*path) && !is_backup(path));
        self.free.take(same.max_by_key(|path| shared_ending(path, old))?)
    }

    /// Claims the document that at least half of a page's citations of the old one moved to.
    pub fn take_edited(&mut self, old: &RelPath, citations: &[CheckedCitation]) -> Option<RelPath> {
        let of_old: Vec<&CheckedCitation> =
            citations.iter().filter(|checked| checked.citation.path.as_ref() == Some(old)).collect();
        let mut moved_to = std::collections::BTreeMap::<&RelPath, usize>::new();
        for now in
            of_old.iter().filter(|checked| checked.state == CitationState::Moved).flat_map(|checked| &checked.now)
        {
            *moved_to.entry(&now.path).or_default() += 1;
        }
        let (path, _) =
            moved_to.into_iter().max_by_key(|(_, count)| *count).filter(|(_, count)| count * 2 >= of_old.len())?;
        self.free.take(path)
    }
}
