//! Searching the pages. Archived pages and placeholders are left out.

use rayon::prelude::*;

use super::passages::cut;
use super::rank::{Counted, Index};
use super::tokens::{Matcher, Vocabulary};
use crate::source::{Lines, Text};
use crate::wiki::{Page, Snapshot};

/// How many pages a question is answered from.
pub const MOST_PAGES: usize = 5;

pub struct PagePassage<'w> {
    pub page: &'w Page,
    /// Lines of the page's file.
    pub lines: Lines,
    pub score: f32,
}

/// The best passage of each of the best `limit` pages.
pub fn best_passages<'w>(wiki: &'w Snapshot, query: &str, limit: usize) -> Vec<PagePassage<'w>> {
    let vocabulary = Vocabulary::of([query]);
    // Pages are read and dropped one by one, so memory doesn't grow with the wiki.
    let counted = wiki
        .shown_paths()
        .into_par_iter()
        .with_min_len(64)
        .map_init(|| vocabulary.matcher(), |matcher, path| count(matcher, &Page::load(wiki.workspace, path).ok()?));
    let counted = counted.flatten().collect();
    let best = Index::new(vocabulary, counted).best_of_each_file(query, limit);
    best.into_iter()
        .filter_map(|hit| {
            Some(PagePassage { page: wiki.page(&hit.span.path)?, lines: hit.span.lines, score: hit.score })
        })
        .collect()
}

fn count(matcher: &mut Matcher, page: &Page) -> Option<Counted> {
    if page.is_placeholder() || page.meta.is_archived() {
        return None;
    }
    let text = Text::new(page.text().to_owned());
    let first = text.line_at(page.text().len() - page.body().len()).max(1);
    // Citations' footnotes hold only paths, which would make every page match its sources' names.
    let is_prose = |number: &usize| !text.line(*number).is_empty() && !is_stored_footnote(text.line(*number));
    let last = (first..=text.line_count()).rfind(is_prose).filter(|_| !page.body().trim().is_empty());
    let mut passages = last.map(|last| cut(&text, Lines::new(first, last), true)).unwrap_or_default();
    if passages.is_empty() {
        passages.extend(text.trimmed(text.all()));
    }
    let meta = &page.meta;
    let names = meta.aliases.iter().chain(&meta.tags).chain(&meta.description).map(String::as_str);
    let title = std::iter::once(page.title()).chain(names).collect::<Vec<_>>().join("\n");
    Some(Counted::new(matcher, &page.path, &title, passages.into_iter().map(|lines| (lines, text.slice(lines)))))
}

fn is_stored_footnote(line: &str) -> bool {
    line.starts_with("[^") && line.ends_with(')') && line.contains("]: [")
}
