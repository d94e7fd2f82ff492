//! Search results for a reader: the best passage of each file, with a snippet and the page's state.

use std::ops::Range;

use serde::Serialize;

use super::pages::best_passages;
use super::snippet::snippet;
use super::sources::SourceSearch;
use super::tokens::Vocabulary;
use crate::evidence::{PageState, assess};
use crate::source::{Sources, Span, Text};
use crate::wiki::markdown::readable;
use crate::wiki::{Page, Snapshot};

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
}

pub fn search_pages(wiki: &Snapshot, query: &str, limit: usize) -> Vec<Hit> {
    let (best, vocabulary) = (best_passages(wiki, query, limit), Vocabulary::of([query]));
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
            state: Some(freshness.state()),
            title: Some(passage.page.title().to_owned()),
        })
    });
    hits.collect()
}

pub fn search_sources(sources: &Sources, query: &str, limit: usize) -> Vec<Hit> {
    let index = SourceSearch::new(sources, [query]).index;
    let hits = index.best_of_each_file(query, limit).into_iter().filter_map(|hit| {
        let text = sources.get(&hit.span.path).ok().filter(|text| text.has(hit.span.lines))?;
        let masked = text.masked(&sources.workspace.config.allow_secrets);
        let (snippet, highlights) = snippet(&index.vocabulary, masked.as_ref().unwrap_or(&text).slice(hit.span.lines));
        Some(Hit { span: hit.span, score: hit.score, snippet, highlights, state: None, title: None })
    });
    hits.collect()
}
