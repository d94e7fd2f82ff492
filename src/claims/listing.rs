//! Claims as commands report them.

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use super::state::{BackedClaim, ClaimState, backed_claims};
use crate::evidence::{CheckedCitation, Freshness, assess};
use crate::source::{Sources, Span, Text, numbered, secrets};
use crate::wiki::{Page, Snapshot};
use crate::workspace::{FileError, RelPath};

#[derive(Serialize)]
pub struct ListedClaim {
    pub page: RelPath,
    pub line: usize,
    pub text: String,
    pub state: ClaimState,
    /// Where the cited text stands today, or else where it stood.
    pub citations: Vec<Span>,
}

#[derive(Serialize)]
pub struct ClaimList {
    pub claims: Vec<ListedClaim>,
    pub unreadable: Vec<FileError>,
}

/// The claims of the pages at `paths`, and those of other pages that rest on sources there; with no paths, all.
/// An archived page claims nothing any more.
pub fn list_claims(wiki: &Snapshot, paths: &[RelPath]) -> ClaimList {
    let is_chosen = |path: &RelPath| path.is_selected_by(paths);
    let pages = if paths.iter().all(|path| wiki.has(path)) && !paths.is_empty() {
        wiki.pages_at(&Vec::from_iter(wiki.paths().iter().filter(|path| is_chosen(path))))
    } else {
        wiki.pages()
    };
    let allowed = &wiki.workspace.config.allow_secrets;
    let of_page = |freshness: &Freshness| {
        let page = freshness.page;
        let is_wanted = |backed: &BackedClaim| {
            is_chosen(&page.path) || backed.citations.iter().any(|checked| checked.files().any(is_chosen))
        };
        let listed = |backed: BackedClaim| ListedClaim {
            page: page.path.clone(),
            line: page.line_at(backed.claim.range.start),
            text: secrets::mask(&backed.claim.text, allowed).into_owned(),
            state: backed.state(),
            citations: backed.citations.iter().filter_map(|checked| checked.now.clone().or(checked.was())).collect(),
        };
        backed_claims(freshness).into_iter().filter(is_wanted).map(listed).collect::<Vec<_>>()
    };
    let mut assessed = assess(wiki, &pages);
    assessed.retain(|freshness| !freshness.page.meta.is_archived());
    assessed.retain(|freshness| is_chosen(&freshness.page.path) || freshness.depends_on(is_chosen));
    let claims = assessed.par_iter().flat_map_iter(of_page).collect();
    ClaimList { claims, unreadable: unreadable_among(wiki, &pages, paths) }
}

/// The pages that can't be read, in whole or in their citations. If `paths` names a source, any of them may rest on it.
pub fn unreadable_among(wiki: &Snapshot, pages: &[&Page], paths: &[RelPath]) -> Vec<FileError> {
    let mut unreadable = wiki.unreadable_so_far();
    unreadable
        .extend(pages.iter().filter(|page| !page.meta.is_archived()).filter_map(|page| page.unreadable_evidence()));
    let config = &wiki.workspace.config;
    let holds_only_pages = |path: &RelPath| wiki.has(path) || (path.is_in(&config.wiki) && !config.wiki.is_root());
    if paths.iter().all(holds_only_pages) {
        unreadable.retain(|error| error.path.is_selected_by(paths));
    }
    unreadable
}

/// A claim beside the lines that it cites today, for a reviewer or a judge.
pub struct ShownClaim {
    /// In the page's file.
    pub line: usize,
    pub text: String,
    pub evidence: Vec<ShownLines>,
}

pub struct ShownLines {
    pub span: Span,
    /// Numbered, with credentials masked.
    pub text: String,
    /// They are as they were pinned.
    pub is_unchanged: bool,
}

/// The claims that cite lines which exist.
pub fn shown_claims(sources: &Sources, freshness: &Freshness) -> Vec<ShownClaim> {
    let allowed = &sources.workspace.config.allow_secrets;
    let mut masked = HashMap::<RelPath, Option<Text>>::default();
    let mut lines_of = |checked: &CheckedCitation| {
        let span = checked.now.clone().filter(|span| !sources.workspace.is_private_code(&span.path))?;
        let text = sources.get(&span.path).ok().filter(|text| text.has(span.lines))?;
        let safe = masked.entry(span.path.clone()).or_insert_with(|| text.masked(allowed));
        Some(ShownLines {
            text: numbered(safe.as_ref().unwrap_or(&text), span.lines),
            is_unchanged: checked.state.holds(),
            span,
        })
    };
    let mut shown = Vec::new();
    for BackedClaim { claim, citations } in backed_claims(freshness) {
        let evidence: Vec<ShownLines> = citations.into_iter().filter_map(&mut lines_of).collect();
        if !evidence.is_empty() {
            let text = secrets::mask(&claim.text, allowed).into_owned();
            shown.push(ShownClaim { line: freshness.page.line_at(claim.range.start), text, evidence });
        }
    }
    shown
}
