//! Whole documents that a page names in its frontmatter, under any key, as other tools' pages do.

use foldhash::HashSet;

use super::document::{DocumentState, named_document};
use crate::source::{Fingerprint, Sources};
use crate::wiki::{NamedFile, Page, Snapshot, StoredTie, parse_repo_uri};
use crate::workspace::RelPath;

#[derive(Clone, Debug)]
pub struct Tie {
    /// The value, as the page has it.
    pub name: String,
    pub path: RelPath,
    /// Of the document, when the tie was recorded.
    pub hash: Option<Fingerprint>,
    pub state: DocumentState,
}

impl Tie {
    /// Where the document is today.
    pub fn now(&self) -> Option<&RelPath> {
        self.state.place_of(&self.path)
    }

    pub fn stored(&self) -> Option<StoredTie> {
        Some(StoredTie { name: self.name.clone(), path: self.now().unwrap_or(&self.path).clone(), hash: self.hash? })
    }
}

/// A recorded tie lasts while the page has its value, though that may no longer lead anywhere.
pub fn ties_of(wiki: &Snapshot, page: &Page) -> Vec<Tie> {
    let (mut ties, mut seen) = (Vec::new(), HashSet::default());
    for named in &page.meta.named_files {
        let stored = page.record.ties.iter().find(|stored| stored.name == named.value);
        let path = stored.map(|stored| stored.path.clone()).or_else(|| resolve(wiki, page, named));
        ties.extend(path.filter(|path| seen.insert(path.clone())).map(|path| Tie {
            name: named.value.clone(),
            path,
            hash: stored.map(|stored| stored.hash),
            state: DocumentState::Unrecorded,
        }));
    }
    ties
}

fn resolve(wiki: &Snapshot, page: &Page, named: &NamedFile) -> Option<RelPath> {
    let (name, workspace) = (named.bare(), wiki.workspace);
    // Under a key such as `related`, a name means the page of that name if there is one.
    let is_a_page = || !name.contains('/') && wiki.has_page_called(name.trim_end_matches(".md"));
    if named.value.starts_with("repo://") || (!named.is_source && is_a_page()) {
        return None;
    }
    let from_page = page.path.parent().resolve(name).filter(|path| workspace.exists(path));
    let document = from_page.and_then(|path| named_document(path.as_str(), &wiki.sources));
    let is_there = |path: &RelPath| workspace.exists(path) || workspace.exists(&path.parent().join(path.stem()));
    document.or_else(|| named_document(name, &wiki.sources)).filter(is_there)
}

/// The documents that some page already stands for, and that need no other.
pub fn owned_documents(wiki: &Snapshot) -> HashSet<RelPath> {
    let of_page = |page: &&Page| {
        let listed = page.meta.listed_files().filter_map(|named| named_document(named.bare(), &wiki.sources));
        // Pinning gives lines to an item that another tool listed for the page as a whole.
        let pinned = page.meta.sources.iter().filter(|entry| entry.id.is_none());
        let pinned = pinned.filter_map(|entry| Some(parse_repo_uri(&entry.resource)?.0));
        let tied = ties_of(wiki, page).into_iter().map(|tie| tie.path);
        Vec::from_iter(page.meta.document.clone().into_iter().chain(listed).chain(pinned).chain(tied))
    };
    wiki.pages().iter().flat_map(of_page).collect()
}

/// The ties with what their documents say today: all of them, or only those that have no record yet.
pub fn rehashed(sources: &Sources, ties: &[Tie], all: bool) -> Vec<StoredTie> {
    let record = |tie: &Tie| {
        let is_due = (all || tie.hash.is_none()) && tie.state != DocumentState::Unavailable;
        let today = || Some(sources.get(tie.now()?).ok()?.fingerprint());
        Tie { hash: if is_due { today() } else { tie.hash }, ..tie.clone() }.stored()
    };
    ties.iter().filter_map(record).collect()
}
