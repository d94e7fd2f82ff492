//! The pack that answers a question: the best passages of pages and sources, ready to be cited.

use serde::Serialize;

use crate::claims::{ListedClaim, examine, page_state};
use crate::evidence::{Freshness, PageState, assess, markers};
use crate::search::{MOST_PAGES, Scope, SourceSearch, best_passages};
use crate::source::{Lines, Span, Text, numbered, secrets};
use crate::wiki::{Edits, Page, Reader, Snapshot};
use crate::workspace::RelPath;

/// Bytes of each kind of passage. Together they stay under what an agent host shows of a command's output.
const FROM_PAGES: usize = 4_500;
const FROM_SOURCES: usize = 7_500;

#[derive(Serialize)]
pub struct Pack {
    pub question: String,
    pub pages: Vec<PageExcerpt>,
    pub sources: Vec<SourceExcerpt>,
}

#[derive(Serialize)]
pub struct PageExcerpt {
    #[serde(flatten)]
    pub span: Span,
    pub title: String,
    pub state: PageState,
    pub superseded_by: Option<RelPath>,
    /// In the writer's syntax, with today's line numbers.
    pub text: String,
    /// The citations in it whose evidence has changed.
    pub in_doubt: Vec<String>,
    /// The claims that start in it, with their states.
    pub claims: Vec<ListedClaim>,
}

#[derive(Serialize)]
pub struct SourceExcerpt {
    #[serde(flatten)]
    pub span: Span,
    /// With line numbers.
    pub text: String,
    pub name: Option<String>,
    pub superseded_by: Option<RelPath>,
}

pub fn pack(wiki: &Snapshot, question: &str) -> Pack {
    let pages = page_excerpts(wiki, Reader::USER, question);
    let budget = FROM_SOURCES.saturating_sub(pages.iter().map(|page| page.text.len()).sum());
    let search = SourceSearch::new(wiki, Reader::USER, Scope::All, &[question]);
    let spans = search.gather(question, budget, |_| true);
    let excerpt = |span: Span| {
        let text = wiki.sources.get(&span.path).ok()?;
        let masked = text.masked(&wiki.workspace.config.allow_secrets);
        Some(SourceExcerpt {
            text: numbered(masked.as_ref().unwrap_or(&text), span.lines),
            name: search.name_of(&span).map(|name| secrets::mask(&name, &wiki.workspace.config.allow_secrets).into()),
            superseded_by: wiki.replacement_of(&span.path).cloned(),
            span,
        })
    };
    Pack { question: question.to_owned(), pages, sources: spans.into_iter().filter_map(excerpt).collect() }
}

pub fn page_excerpts(wiki: &Snapshot, reader: Reader, question: &str) -> Vec<PageExcerpt> {
    let best = best_passages(wiki, reader, question, MOST_PAGES);
    let pages: Vec<&Page> = best.iter().map(|passage| passage.page).collect();
    let mut used = 0;
    let excerpts = best.iter().zip(assess(wiki, &pages)).map(|(passage, freshness)| {
        let markers = markers(&freshness);
        let doubtful = freshness.cited_in(passage.lines).filter(|checked| checked.is_doubtful());
        let claims = examine(wiki, &freshness).into_iter().map(|claim| ListedClaim::new(wiki, passage.page, &claim));
        PageExcerpt {
            claims: claims.filter(|claim| passage.lines.numbers().contains(&claim.line)).collect(),
            span: Span::new(&passage.page.path, passage.lines),
            title: passage.page.title().to_owned(),
            state: page_state(wiki, &freshness),
            superseded_by: wiki.replacement_for(passage.page).cloned(),
            text: secrets::mask(&in_writers_syntax(&freshness, passage.lines), &wiki.workspace.config.allow_secrets)
                .into(),
            in_doubt: doubtful.filter_map(|checked| markers.get(checked.citation.id()?).cloned()).collect(),
        }
    });
    let has_room = |excerpt: &PageExcerpt| {
        used += excerpt.text.len();
        used - excerpt.text.len() < FROM_PAGES
    };
    excerpts.take_while(has_room).collect()
}

fn in_writers_syntax(freshness: &Freshness, lines: Lines) -> String {
    let (page, markers, mut edits) = (freshness.page, markers(freshness), Edits::default());
    for mark in &page.scan().marks {
        if let Some(marker) = mark.label().and_then(|id| markers.get(id)) {
            edits.replace(mark.range.clone(), marker);
        }
    }
    let head = &page.text()[..page.text().len() - page.body().len()];
    let text = Text::new(format!("{head}{}", edits.apply(page.body())));
    if text.has(lines) { text.excerpt(lines) } else { String::new() }
}
