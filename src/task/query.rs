//! The pack that answers a question: the best passages of pages and sources, ready to be cited.

use serde::Serialize;

use super::Author;
use super::gate::{self, Submission};
use super::prompt::numbered;
use super::syntax::markers;
use crate::evidence::{Checked, Freshness, PageState, assess};
use crate::lint::Finding;
use crate::search::{SourceSearch, best_passages};
use crate::source::{Lines, Sources, Span, Text, secrets};
use crate::wiki::markdown::marker;
use crate::wiki::{Edits, Page, Task, Wiki};

pub(super) const MOST_PAGES: usize = 5;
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
    /// In the writer's syntax, with today's line numbers.
    pub text: String,
    /// The citations in it whose evidence has changed.
    pub in_doubt: Vec<String>,
}

#[derive(Serialize)]
pub struct SourceExcerpt {
    #[serde(flatten)]
    pub span: Span,
    /// With line numbers.
    pub text: String,
}

pub fn pack(wiki: &Wiki, sources: &Sources, question: &str) -> Pack {
    let pages = page_excerpts(wiki, sources, question);
    let budget = FROM_SOURCES.saturating_sub(pages.iter().map(|page| page.text.len()).sum());
    let spans = SourceSearch::new(sources, [question]).gather(question, budget, |_| true);
    let excerpt = |span: Span| {
        let text = sources.get(&span.path).ok()?;
        let masked = text.masked(&wiki.workspace.config.allow_secrets);
        Some(SourceExcerpt { text: numbered(masked.as_ref().unwrap_or(&text), span.lines), span })
    };
    Pack { question: question.to_owned(), pages, sources: spans.into_iter().filter_map(excerpt).collect() }
}

pub(super) fn page_excerpts(wiki: &Wiki, sources: &Sources, question: &str) -> Vec<PageExcerpt> {
    let best = best_passages(wiki, question, MOST_PAGES);
    let pages: Vec<&Page> = best.iter().map(|passage| passage.page).collect();
    let mut used = 0;
    let excerpts = best.iter().zip(assess(wiki, sources, &pages)).map(|(passage, freshness)| {
        let markers = markers(&freshness);
        let doubtful = cited_in(&freshness, passage.lines).filter(|checked| checked.is_doubtful());
        PageExcerpt {
            span: Span::new(&passage.page.path, passage.lines),
            title: passage.page.title().to_owned(),
            state: freshness.state(),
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

/// The citations that these lines of a page use.
pub(super) fn cited_in<'f, 'p>(freshness: &'f Freshness<'p>, lines: Lines) -> impl Iterator<Item = &'f Checked<'p>> {
    let page = freshness.page;
    let is_within = move |offset: &usize| lines.numbers().contains(&page.line_at(*offset));
    freshness.citations.iter().filter(move |checked| checked.citation.offsets(page).iter().any(is_within))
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

/// An answer that passed the gate, in the writer's syntax.
pub struct Answer {
    pub answer: String,
    pub citations: Vec<Span>,
}

/// Puts an answer that won't be stored through the gate.
pub fn check_answer(
    wiki: &Wiki,
    page: &Page,
    task: &Task,
    body: &str,
    author: &Author,
) -> (Option<Answer>, Vec<Finding>) {
    let submission =
        Submission { uuid: None, page: page.path.clone(), body: Ok(body.into()), author: author.clone(), force: false };
    let (accepted, findings) = gate::check_unstaged(wiki, &Sources::new(wiki.workspace), page, task, &submission);
    let answer = accepted.map(|accepted| {
        let (page, mut edits) = (&accepted.after, Edits::default());
        for mark in &page.scan().marks {
            if let Some(record) = accepted.records.iter().find(|record| record.id.as_deref() == mark.label()) {
                edits.replace(mark.range.clone(), marker(&record.span.path, Some(record.span.lines)));
            }
        }
        // The paths of links start from a page that won't exist.
        for (link, label) in
            page.body_links().filter(|link| !link.is_external()).filter_map(|link| Some((link, link.label.clone()?)))
        {
            edits.replace(link.range.clone(), &page.body()[label]);
        }
        let citations = accepted.records.iter().map(|record| record.span.clone()).collect();
        Answer { answer: edits.apply(page.body()).trim().to_owned(), citations }
    });
    (answer, findings)
}
