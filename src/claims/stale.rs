//! What `stale` reports: everything that is not intact, with what a reader needs to judge it.

use rayon::prelude::*;
use serde::Serialize;

use super::listing::unreadable_among;
use super::state::claims_in_doubt;
use crate::evidence::{
    CheckedCitation, CitationState, DocumentState, EvidenceChange, Freshness, GitHistory, Reason, assess,
    assess_changes,
};
use crate::source::Span;
use crate::wiki::Snapshot;
use crate::workspace::{FileError, RelPath, Workspace};

#[derive(Serialize)]
pub struct StaleReport {
    pub pages: Vec<PageReport>,
    /// With paths given: every page that rests on them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dependents: Option<Vec<Dependent>>,
    pub checked: usize,
    pub unreadable: Vec<FileError>,
}

#[derive(Serialize)]
pub struct Dependent {
    pub page: RelPath,
    pub affected: bool,
}

#[derive(Serialize)]
pub struct PageReport {
    pub page: RelPath,
    pub stale: bool,
    pub reasons: Vec<Reason>,
    pub citations: Vec<CitationReport>,
    /// The reasons in a sentence, and the next step. Empty unless the page is stale.
    pub message: String,
    pub hint: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub document_diff: Option<String>,
}

#[derive(Serialize)]
pub struct CitationReport {
    /// None for a marker that was typed by hand.
    pub id: Option<String>,
    pub state: CitationState,
    pub was: Option<Span>,
    pub now: Option<Span>,
    /// For a citation that makes its page stale.
    #[serde(flatten)]
    pub doubt: Option<InDoubt>,
}

#[derive(Serialize)]
pub struct InDoubt {
    /// Those that rest on the citation.
    pub claims: Vec<String>,
    #[serde(flatten)]
    pub change: EvidenceChange,
}

/// Judges the pages at `paths`, and other pages by what they cite there; with no paths, everything.
pub fn stale_report(workspace: &Workspace, paths: &[RelPath]) -> StaleReport {
    let wiki = Snapshot::new(workspace);
    let all = wiki.pages();
    // Which pages rest on a path depends on their intact citations too.
    let mut pages = if paths.is_empty() { assess_changes(&wiki, &all) } else { assess(&wiki, &all) };
    let chosen = |path: &RelPath| path.is_selected_by(paths);
    pages.retain(|freshness| chosen(&freshness.page.path) || freshness.depends_on(chosen));
    for freshness in pages.iter_mut().filter(|freshness| !chosen(&freshness.page.path)) {
        freshness.narrow_to(chosen, workspace.now());
    }
    let history = GitHistory::new(&wiki.sources);
    let dependent =
        |freshness: &Freshness| Dependent { page: freshness.page.path.clone(), affected: freshness.is_stale() };
    StaleReport {
        dependents: (!paths.is_empty()).then(|| pages.iter().map(dependent).collect()),
        checked: pages.len(),
        unreadable: unreadable_among(&wiki, &all, paths),
        pages: pages.par_iter_mut().filter_map(|freshness| page_report(freshness, &history)).collect(),
    }
}

fn page_report(freshness: &mut Freshness, history: &GitHistory) -> Option<PageReport> {
    history.refine(freshness);
    let (page, stale) = (freshness.page, freshness.is_stale());
    let freshness = &*freshness;
    // They come in the order of the citations.
    let mut claims = claims_in_doubt(freshness).into_iter().map(|(_, claims)| claims);
    let citation = |checked: &CheckedCitation| CitationReport {
        id: checked.citation.id().map(str::to_owned),
        state: checked.state,
        was: checked.was(),
        now: checked.now.clone(),
        doubt: checked
            .is_doubtful()
            .then(|| InDoubt { claims: claims.next().unwrap_or_default(), change: history.change(checked) }),
    };
    let citations: Vec<_> =
        freshness.citations.iter().filter(|checked| checked.state != CitationState::Intact).map(citation).collect();
    let document_moved =
        matches!(freshness.document, Some((_, DocumentState::Renamed { .. } | DocumentState::Unavailable)));
    (stale || document_moved || !citations.is_empty()).then(|| PageReport {
        page: page.path.clone(),
        stale,
        reasons: freshness.reasons.clone(),
        citations,
        message: freshness.explanation(),
        hint: if stale { freshness.next_step() } else { String::new() },
        document_diff: history.document_change(freshness).map(|change| change.diff),
    })
}
