//! Carrying pages over to a new conversion of their documents.

use foldhash::{HashMap, HashSet};

use super::update::{Update, apply_all};
use crate::evidence::citations::validate::unsupported_quotes;
use crate::evidence::freshness::citation::CheckedCitation;
use crate::evidence::freshness::document::DocumentState;
use crate::evidence::freshness::page::Freshness;
use crate::evidence::freshness::ties::Tie;
use crate::evidence::relocation::after_reconversion::SameWords;
use crate::source::{Reconversion, Sources, Span};
use crate::wiki::Page;
use crate::workspace::RelPath;

/// Each page with its citations pinned where their words stand in the new conversions; `None` if it has none such.
/// `pages` were assessed before those were written. A citation whose words came out differently is left, and is stale.
pub fn follow_reconversions(sources: &Sources, pages: &[Freshness], all: &[Reconversion]) -> Vec<Option<Page>> {
    let with_words =
        all.iter().filter_map(|it| Some((&it.was, (it, SameWords::new(&it.old, &*sources.get(&it.now).ok()?)))));
    let by_path: HashMap<_, _> = with_words.collect();
    let unchanged = |path: &RelPath, state: &DocumentState| {
        by_path.get(path).map(|(it, _)| *it).filter(|it| it.is_same_original && *state == DocumentState::Same)
    };
    let plan = |freshness: &Freshness| {
        let mut update = Update::default();
        let find = |checked: &CheckedCitation| {
            let old = checked.now.as_ref().filter(|_| checked.state.holds() && !checked.is_doubtful())?;
            let (it, words) = by_path.get(&old.path)?;
            Some(Span::new(&it.now, words.find(old.lines)?))
        };
        let found = Vec::from_iter(freshness.citations.iter().filter_map(|checked| Some((checked, find(checked)?))));
        let misquoted = misquoted(sources, freshness, &found);
        for (checked, span) in
            found.iter().filter(|(checked, _)| checked.citation.id().is_none_or(|id| !misquoted.contains(id)))
        {
            update.repin(checked, span);
        }
        if let Some((path, state)) = &freshness.document {
            update.document = by_path.get(path).map(|(it, _)| it.now.clone());
            update.rehash = unchanged(path, state).is_some();
        }
        let tie = |tie: &Tie| match unchanged(&tie.path, &tie.state) {
            Some(it) => {
                Tie { path: it.now.clone(), hash: Some(sources.get(&it.now).ok()?.fingerprint()), ..tie.clone() }
                    .stored()
            }
            None => tie.stored(),
        };
        if freshness.ties.iter().any(|tie| by_path.contains_key(&tie.path)) {
            update.ties = Some(freshness.ties.iter().filter_map(tie).collect());
        }
        update.unreviewed()
    };
    apply_all(sources, pages.iter().map(|it| (it.page, plan(it))).collect())
}

/// The ids beside a quote that has a fault of the old conversion in it, such as a hyphen. Its page must be refreshed.
fn misquoted<'p>(
    sources: &Sources,
    freshness: &Freshness<'p>,
    found: &[(&CheckedCitation<'p>, Span)],
) -> HashSet<&'p str> {
    if found.is_empty() {
        return HashSet::default();
    }
    let (page, mut places) = (freshness.page, freshness.known(false));
    places.extend(found.iter().filter_map(|(checked, span)| Some((checked.citation.id()?, Some(span.clone())))));
    let (scan, problems) = (page.scan(), unsupported_quotes(page, sources, &places));
    let blocks = problems.iter().filter_map(|it| scan.block_at(it.offset));
    // A quote with no mark of its own rests on the last one above it.
    let marks = blocks
        .map(|block| scan.marks_in(&block.range))
        .flat_map(|own| &scan.marks[own.start.min(own.end.saturating_sub(1))..own.end]);
    marks.filter_map(|mark| mark.label()).collect()
}
