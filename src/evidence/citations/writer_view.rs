//! A stored page in the writer's syntax, with today's line numbers.

use std::collections::VecDeque;

use foldhash::HashMap;

use crate::evidence::freshness::assess::assess;
use crate::evidence::freshness::citation::CitationState;
use crate::evidence::freshness::page::Freshness;
use crate::evidence::history::GitHistory;
use crate::wiki::markdown::{Link, LinkForm, Mark, marker, one_line};
use crate::wiki::{Claim, Edits, PLACEHOLDER, PROPOSED, Page, SKIPPED, Snapshot, Target, names};

/// A page's citations as they stand today, placed as closely as Git's history allows.
pub fn assess_with_history<'p>(wiki: &Snapshot, page: &'p Page) -> Freshness<'p> {
    let mut freshness = assess(wiki, &[page]).remove(0);
    GitHistory::new(&wiki.sources).refine(&mut freshness);
    freshness
}

#[derive(Default)]
pub struct WriterView {
    pub text: String,
    /// How each link was stored, by how the writer sees it, so that one handed back untouched keeps its bytes.
    pub stored_links: HashMap<String, VecDeque<String>>,
}

impl WriterView {
    pub fn of(wiki: &Snapshot, page: &Page) -> Self {
        Self::new(wiki, &assess_with_history(wiki, page))
    }

    pub fn new(wiki: &Snapshot, freshness: &Freshness) -> Self {
        Self::with_edits(wiki, freshness, Edits::default())
    }

    /// With more changes to the body, such as notes beside its claims.
    pub fn with_edits(wiki: &Snapshot, freshness: &Freshness, mut edits: Edits) -> Self {
        let page = freshness.page;
        let mut view = Self::default();
        if page.is_placeholder() {
            return view;
        }
        let (body, scan) = (page.body(), page.scan());
        let markers = markers(freshness);
        for mark in &scan.marks {
            mark.label()
                .and_then(|id| markers.get(id))
                .into_iter()
                .for_each(|marker| edits.replace(mark.range.clone(), marker));
        }
        for footnote in scan.footnotes.iter().filter(|footnote| page.is_citation(footnote)) {
            let line_end = body[footnote.range.end..].find('\n').map_or(body.len(), |at| footnote.range.end + at + 1);
            let next = body[line_end..].trim_start_matches(['\r', '\n']);
            edits.replace(
                footnote.range.start..if next.starts_with("[^") { body.len() - next.len() } else { line_end },
                "",
            );
        }
        for link in page.body_links() {
            let stored = body[link.range.clone()].replace("\r\n", "\n");
            let shown = as_wikilink(wiki, page, link).inspect(|shown| edits.replace(link.range.clone(), shown));
            view.stored_links.entry(shown.unwrap_or(stored.clone())).or_default().push_back(stored);
        }
        let text =
            edits.apply(body).replace("\r\n", "\n").replace(PLACEHOLDER, "").replace(SKIPPED, "").replace(PROPOSED, "");
        let description =
            page.meta.description.iter().map(|text| format!("<!-- description: {} -->\n", one_line(text)));
        view.text = description.chain([text.trim_matches('\n').to_owned(), "\n".into()]).collect();
        view
    }
}

/// The marker for each footnote id. A passage with no known place gets `?`, never its old line numbers.
pub fn markers<'p>(freshness: &Freshness<'p>) -> HashMap<&'p str, String> {
    let shown = freshness.citations.iter().filter_map(|checked| {
        let citation = &checked.citation;
        let text = match (&checked.now, &citation.path) {
            (Some(now), _) => marker(&now.path, Some(now.lines)),
            (None, Some(path)) if checked.state == CitationState::Unavailable => marker(path, citation.lines),
            (None, Some(path)) if freshness.document.as_ref().is_some_and(|(document, _)| document == path) => {
                marker(freshness.document_now().unwrap_or(path), None)
            }
            (None, path) => marker(path.as_ref()?, None),
        };
        Some((citation.id()?, text))
    });
    shown.collect()
}

/// The markers of those of a claim's marks that `is_wanted` accepts, by where they start.
pub fn markers_beside(freshness: &Freshness, claim: &Claim, is_wanted: impl Fn(usize) -> bool) -> String {
    let (scan, markers) = (freshness.page.scan(), markers(freshness));
    let marks =
        claim.marks.iter().filter(|at| is_wanted(**at)).flat_map(|at| &scan.marks[scan.marks_in(&(*at..at + 1))]);
    let as_typed = |mark: &Mark| freshness.page.body()[mark.range.clone()].to_owned();
    marks.map(|mark| mark.label().and_then(|id| markers.get(id)).cloned().unwrap_or_else(|| as_typed(mark))).collect()
}

/// One claim with today's line numbers, and with the citations that cover it from elsewhere.
pub fn claim_in_writers_syntax(wiki: &Snapshot, freshness: &Freshness, claim: &Claim) -> String {
    let (body, mut edits) = (freshness.page.body(), Edits::default());
    edits.replace(0..claim.range.start, "");
    edits.replace(claim.range.end..body.len(), markers_beside(freshness, claim, |at| !claim.range.contains(&at)));
    let view = WriterView::with_edits(wiki, freshness, edits).text;
    let described = freshness.page.meta.description.as_ref().and_then(|_| view.split_once("-->\n"));
    described.map_or(view.as_str(), |(_, words)| words).to_owned()
}

fn as_wikilink(wiki: &Snapshot, page: &Page, link: &Link) -> Option<String> {
    let label = &page.body()[link.label.clone()?];
    if link.form != LinkForm::Inline
        || link.embed
        || link.target.starts_with('#')
        || label.contains(['[', ']', '|', '\n'])
    {
        return None;
    }
    let resolved = wiki.resolve(&page.path, link);
    let name = match &resolved.target {
        Target::Page(path) => wiki.link_name(path),
        Target::Dead => wiki.wanted_as(page, link)?.to_owned(),
        _ => return None,
    };
    Some(match resolved.anchor {
        Some(anchor) => format!("[[{name}#{anchor}|{label}]]"),
        None if name == label || names::slug(label) == name => format!("[[{label}]]"),
        None => format!("[[{name}|{label}]]"),
    })
}
