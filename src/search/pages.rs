//! Searching the pages. Archived pages and placeholders are left out.

use rayon::prelude::*;

use super::meaning::{Meaning, Piece, Similarity};
use super::passages::cut;
use super::rank::{Counted, Index, Unit, best_of_each_file};
use super::tokens::{Matcher, Vocabulary};
use crate::source::{Fingerprint, Lines, Text, secrets};
use crate::wiki::markdown::{readable, without_place};
use crate::wiki::{Page, Reader, Snapshot};
use crate::workspace::RelPath;

/// How many pages a question is answered from.
pub const MOST_PAGES: usize = 5;

pub struct PagePassage<'w> {
    pub page: &'w Page,
    /// Lines of the page's file.
    pub lines: Lines,
    pub score: f32,
}

/// The best passage of each of the best `limit` pages. The page of a document that another replaces comes last.
pub fn best_passages<'w>(wiki: &'w Snapshot, reader: Reader, query: &str, limit: usize) -> Vec<PagePassage<'w>> {
    let vocabulary = Vocabulary::of([query]);
    // Pages are read and dropped one by one, so memory doesn't grow with the wiki.
    let read = |matcher: &mut Matcher, path: &'w RelPath| {
        let page = Page::load_without_record(wiki.workspace, path).ok()?;
        let (text, passages) = passages_of(&page)?;
        let passages = passages.into_iter().map(|lines| (lines, "", text.slice(lines)));
        Some(Counted::new(matcher, path, &names_of(&page), passages))
    };
    let paths = wiki.pages_for(reader);
    let pages = paths.par_iter().copied().with_min_len(64).map_init(|| vocabulary.matcher(), read);
    let counted: Vec<Counted> = pages.flatten().collect();
    let mut ranked = Index::new(&vocabulary, &counted).rank(&vocabulary.query(query), Unit::File);
    if let Some(similarity) = Meaning::compare(wiki.workspace, |meaning| similarity(wiki, &paths, meaning, &[query])) {
        ranked = similarity.blend(query, ranked, |_| true);
    }
    // Only the records of the best pages are read.
    let mut replaced = Vec::new();
    let current = best_of_each_file(ranked).filter_map(|hit| {
        let is_replaced = wiki.page(&hit.span.path).is_some_and(|page| page.record.replaced_by.is_some());
        if is_replaced {
            replaced.push(hit);
            None
        } else {
            Some(hit)
        }
    });
    let current = Vec::from_iter(current.take(limit));
    let best = current.into_iter().chain(replaced).take(limit);
    best.filter_map(|hit| {
        Some(PagePassage { page: wiki.page(&hit.span.path)?, lines: hit.span.lines, score: hit.score })
    })
    .collect()
}

pub(super) fn similarity(
    wiki: &Snapshot,
    shown: &[&RelPath],
    meaning: &mut Meaning,
    queries: &[&str],
) -> anyhow::Result<Similarity> {
    let versions = wiki.skim(|_, text| Fingerprint::of_parts([text]));
    let all = wiki.paths().iter().zip(versions);
    let pieces = |path: &RelPath| {
        let page = Page::load(wiki.workspace, path).ok()?;
        let (text, passages) = passages_of(&page)?;
        let words = |lines| format!("{}\n{}", page.title(), readable(text.slice(lines)));
        let piece = |lines| Piece { lines, words: secrets::mask(&words(lines), &[]).into_owned() };
        Some(passages.into_iter().map(piece).collect())
    };
    let versions = Vec::from_iter(all.filter(|(path, _)| shown.binary_search(path).is_ok()));
    meaning.similarity(&versions, |path| pieces(path).unwrap_or_default(), queries)
}

fn passages_of(page: &Page) -> Option<(Text, Vec<Lines>)> {
    if page.is_placeholder() || page.meta.is_archived() {
        return None;
    }
    let text = Text::new(page.text().to_owned());
    let first = text.line_at(page.text().len() - page.body().len()).max(1);
    // Citations' footnotes hold only paths, which would make every page match its sources' names.
    let is_prose = |number: &usize| !text.line(*number).is_empty() && !is_stored_footnote(text.line(*number));
    let last = if page.body().trim().is_empty() { None } else { (first..=text.line_count()).rfind(is_prose) };
    let mut passages = last.map(|last| cut(&text, Lines::new(first, last), true)).unwrap_or_default();
    if passages.is_empty() {
        passages.extend(text.trimmed(text.all()));
    }
    Some((text, passages))
}

fn names_of(page: &Page) -> String {
    let meta = &page.meta;
    let names = meta.aliases.iter().chain(&meta.tags).chain(&meta.description).map(String::as_str);
    std::iter::once(page.title()).chain(names).collect::<Vec<_>>().join("\n")
}

fn is_stored_footnote(line: &str) -> bool {
    line.starts_with("[^") && without_place(line).ends_with(')') && line.contains("]: [")
}
