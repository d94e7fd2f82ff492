//! Search results for a reader: the best passages, with a snippet and the page's state.

use std::ops::Range;

use serde::Serialize;

use crate::claims::{ListedClaim, doubted_claims, page_state};
use crate::evidence::{PageState, assess};
use crate::search::{Ranked, Scope, SourceSearch, Vocabulary, best_passages, snippet};
use crate::source::{Purpose, Span, Text, secrets};
use crate::wiki::markdown::readable;
use crate::wiki::{Page, Reader, Snapshot};
use crate::workspace::RelPath;

/// A file of code does many things, so a search of code gives several of its passages.
const MOST_OF_A_CODE_FILE: usize = 3;

#[derive(Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub span: Span,
    pub score: f32,
    /// On one line, with credentials masked.
    pub snippet: String,
    /// The bytes of the snippet that match.
    pub highlights: Vec<Range<usize>>,
    /// `None` for a source.
    pub state: Option<PageState>,
    pub title: Option<String>,
    /// The claims in the passage that are stale or unsupported.
    pub doubted: Vec<ListedClaim>,
    /// For a source: the definition or the headings that the passage stands under, and what the file is for.
    pub name: Option<String>,
    pub kind: Option<Purpose>,
    /// The document that replaces this one, or the one of this page.
    pub superseded_by: Option<RelPath>,
}

pub fn search_pages(wiki: &Snapshot, reader: Reader, query: &str, limit: usize) -> Vec<Hit> {
    let (best, vocabulary) = (best_passages(wiki, reader, query, limit), Vocabulary::of([query]));
    let pages: Vec<&Page> = best.iter().map(|passage| passage.page).collect();
    let hits = best.iter().zip(assess(wiki, &pages)).filter_map(|(passage, freshness)| {
        let text = Text::new(passage.page.text().to_owned());
        let text = text.masked(&wiki.workspace.config.allow_secrets).unwrap_or(text);
        let words = readable(text.has(passage.lines).then(|| text.slice(passage.lines))?);
        let (snippet, highlights) = snippet(&vocabulary, &words);
        Some(Hit {
            span: Span::new(&passage.page.path, passage.lines),
            score: passage.score,
            snippet,
            highlights,
            state: Some(page_state(wiki, &freshness)),
            doubted: doubted_claims(wiki, &freshness, passage.lines),
            title: Some(passage.page.title().to_owned()),
            name: None,
            kind: None,
            superseded_by: wiki.replacement_for(passage.page).cloned(),
        })
    });
    hits.collect()
}

pub fn search_sources(wiki: &Snapshot, reader: Reader, scope: Scope, query: &str, limit: usize) -> Vec<Hit> {
    let (search, workspace) = (SourceSearch::new(wiki, reader, scope, &[query]), wiki.workspace);
    let ranked = search.rank(query, limit, if scope == Scope::All { 1 } else { MOST_OF_A_CODE_FILE }, |_| true);
    let hits = ranked.into_iter().filter_map(|Ranked { span, score }| {
        let name = search.name_of(&span);
        let is_test = search.is_inline_test(&span);
        let kind = if is_test { Purpose::Test } else { Purpose::of(workspace, &span.path) };
        let text = wiki
            .sources
            .get(&span.path)
            .ok()
            .filter(|text| text.has(span.lines) && (scope == Scope::All || !is_test))?;
        let masked = text.masked(&workspace.config.allow_secrets);
        let (snippet, highlights) = snippet(&search.vocabulary, masked.as_ref().unwrap_or(&text).slice(span.lines));
        let name = name.map(|name| secrets::mask(&name, &workspace.config.allow_secrets).into_owned());
        let superseded_by = wiki.replacement_of(&span.path).cloned();
        Some(Hit {
            span,
            score,
            snippet,
            highlights,
            state: None,
            title: None,
            doubted: Vec::new(),
            name,
            kind: Some(kind),
            superseded_by,
        })
    });
    hits.take(limit).collect()
}
