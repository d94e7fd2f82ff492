//! Which page belongs to which document, and what became of that document.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::drift::{CheckedCitation, CitationState, shared_ending};
use crate::source::{self, Fingerprint, Sources};
use crate::wiki::{Page, PageKind, Snapshot};
use crate::workspace::{RelPath, Role, is_original};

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

/// The one document that a page is about: llmwiki's own record, or another tool's `source_file`.
pub fn document_of(page: &Page, sources: &Sources) -> Option<RelPath> {
    let documents = &sources.workspace.config.documents;
    let adopted = || match page.meta.named_files.as_slice() {
        [only] if page.meta.is_a(PageKind::Source) || page.yaml().contains("source_file") => {
            named_document(only, sources)
        }
        _ => None,
    };
    page.meta.document.clone().or_else(adopted).filter(|path| path.is_in(documents))
}

fn named_document(name: &str, sources: &Sources) -> Option<RelPath> {
    let name = name.trim_start_matches("[[").trim_end_matches("]]");
    let is_document = |path: &RelPath| sources.workspace.role(path) == Role::Document;
    let exact = sources.named(name).filter(is_document);
    let found = |path: &RelPath| sources.workspace.exists(path);
    exact
        .clone()
        .filter(found)
        .or_else(|| sources.named(&format!("{name}.md")).filter(is_document).filter(found))
        .or(exact)
}

/// The documents that some page already stands for.
pub struct Owners(HashSet<RelPath>);

impl Owners {
    pub fn new(pages: &[&Page], sources: &Sources) -> Self {
        let owned = pages.iter().flat_map(|page| {
            let named = page.meta.named_files.iter().filter_map(|name| named_document(name, sources));
            page.meta.document.clone().into_iter().chain(named)
        });
        Self(owned.collect())
    }

    pub fn has(&self, document: &RelPath) -> bool {
        // An adopted page may name the PDF that this was converted from.
        let original = || document.as_str().strip_suffix(".md").and_then(RelPath::parse).filter(is_original);
        self.0.contains(document) || original().is_some_and(|original| self.0.contains(&original))
    }
}

/// The documents that have no page, among which a renamed one must be.
pub(super) struct Unowned {
    by_hash: HashMap<Fingerprint, Vec<RelPath>>,
    free: HashSet<RelPath>,
}

impl Unowned {
    pub fn new(wiki: &Snapshot) -> Self {
        let owners = Owners::new(&wiki.pages(), &wiki.sources);
        let mut documents = wiki.workspace.documents().files;
        documents.retain(|document| !owners.has(document));
        let hashed = documents
            .par_iter()
            .filter_map(|path| Some((source::read(wiki.workspace, path).ok()?.fingerprint(), path)));
        let mut by_hash = HashMap::<_, Vec<_>>::default();
        for (hash, path) in hashed.collect::<Vec<_>>() {
            by_hash.entry(hash).or_default().push(path.clone());
        }
        Self { by_hash, free: documents.into_iter().collect() }
    }

    /// Claims the document with the same text.
    pub fn take_identical(&mut self, old: &RelPath, hash: Fingerprint) -> Option<RelPath> {
        let same = self.by_hash.get(&hash)?.iter().filter(|path| self.free.contains(*path));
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
