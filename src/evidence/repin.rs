//! Bringing a page's record of its evidence up to date without touching its prose.

use foldhash::HashMap;
use rayon::prelude::*;

use super::census::{Reach, pin_all};
use super::document::DocumentState;
use super::drift::{CheckedCitation, CitationState};
use super::footnotes::{CitationRecord, Ids, Retain, reference, store};
use super::freshness::{Freshness, Reason};
use super::verify::{CitationProblem, PlacedCitation, PlacesById, ProblemKind, verify};
use crate::source::{Sources, Span};
use crate::wiki::{Edits, Page, keys, repo_uri};
use crate::workspace::{Fault, RelPath};

/// What `pin` made of one page.
pub struct PinOutcome<'p> {
    pub before: &'p Page,
    /// `None` if there was nothing to record, or `force` was refused.
    pub after: Option<Page>,
    pub pinned: usize,
    pub problems: Vec<CitationProblem>,
}

/// The changes to one page, waiting for their pins.
#[derive(Default)]
struct Update {
    edits: Edits,
    records: Vec<CitationRecord>,
    document: Option<RelPath>,
    /// Also take the document's present hash.
    rehash: bool,
    unexpire: bool,
}

impl<'p> Freshness<'p> {
    /// What each footnote id means today. A changed passage is given only if `trust_changed`.
    pub fn known(&self, trust_changed: bool) -> PlacesById<'p> {
        let place =
            |checked: &CheckedCitation| checked.now.clone().filter(|_| trust_changed || !checked.state.is_lost());
        self.citations.iter().filter_map(|checked| Some((checked.citation.id()?, place(checked)))).collect()
    }
}

/// The pages whose moved citations or renamed document can simply be followed, with that done.
pub fn follow_moves<'f, 'p: 'f>(sources: &Sources, pages: impl IntoIterator<Item = &'f Freshness<'p>>) -> Vec<Page> {
    let plan = |freshness: &'f Freshness<'p>| {
        let mut update = Update::default();
        for checked in
            freshness.citations.iter().filter(|checked| checked.state == CitationState::Moved && !checked.is_doubtful())
        {
            update.records.extend(replacement(checked));
        }
        // Following it would hide that the prose names the old path.
        if let Some((_, DocumentState::Renamed { to, .. })) = &freshness.document
            && !freshness.reasons.contains(&Reason::NamesOldPath)
            && !freshness.citations.iter().any(|checked| checked.state.is_lost())
        {
            update.document = Some(to.clone());
        }
        (freshness.page, update)
    };
    apply_all(sources, pages.into_iter().map(plan).collect()).into_iter().flatten().collect()
}

/// The page with these of its changed citations pinned where they stand today.
pub fn confirm(sources: &Sources, page: &Page, citations: &[&CheckedCitation]) -> Page {
    let update =
        Update { records: citations.iter().filter_map(|checked| replacement(checked)).collect(), ..Update::default() };
    apply_all(sources, vec![(page, update)]).remove(0).unwrap_or_else(|| page.clone())
}

/// Pins typed markers and unpinned items. With `force`, also records that changed evidence still bears the claims out.
pub fn pin_pages<'p>(sources: &Sources, pages: &[Freshness<'p>], force: bool) -> Vec<PinOutcome<'p>> {
    let planned: Vec<(Update, Vec<CitationProblem>)> =
        pages.par_iter().map(|freshness| plan_pins(sources, freshness, force)).collect();
    let (mut outcomes, mut updates) = (Vec::new(), Vec::new());
    for (freshness, (update, problems)) in pages.iter().zip(planned) {
        outcomes.push(PinOutcome { before: freshness.page, after: None, pinned: update.records.len(), problems });
        updates.push((freshness.page, update));
    }
    for (outcome, after) in outcomes.iter_mut().zip(apply_all(sources, updates)) {
        outcome.after = after;
    }
    outcomes
}

fn plan_pins(sources: &Sources, freshness: &Freshness, force: bool) -> (Update, Vec<CitationProblem>) {
    let page = freshness.page;
    let needs_pin = |checked: &&CheckedCitation| match checked.state {
        CitationState::Unpinned => true,
        CitationState::Unavailable => false,
        // A pin made in a large tree didn't look for copies; this command does.
        CitationState::Intact => checked.citation.pin.as_ref().is_some_and(|pin| pin.copies.is_none()),
        _ => force,
    };
    let mut update = Update { unexpire: force && freshness.reasons.contains(&Reason::Expired), ..Update::default() };
    let unrecorded = matches!(freshness.document, Some((_, DocumentState::Unrecorded)));
    if (force || unrecorded) && !page.is_placeholder() {
        (update.document, update.rehash) = (freshness.document_now().cloned(), true);
    }
    if !force && !freshness.citations.iter().any(|checked| needs_pin(&checked)) {
        return (update, Vec::new());
    }
    let (placed, mut problems) = verify(page.body(), page.scan(), sources, &freshness.known(force), None);
    problems.retain(|problem| problem.kind != ProblemKind::Corrected);
    for checked in freshness.citations.iter().filter(needs_pin).filter(|checked| checked.citation.entry().is_some()) {
        match replacement(checked) {
            Some(mut record) => {
                let corrected = placed.iter().find(|placed| placed.id.is_some() && placed.id == record.id);
                record.span = corrected.map_or(record.span, |placed| placed.span.clone());
                update.records.push(record);
            }
            None => problems.push(unplaceable(page, checked)),
        }
    }
    if force && freshness.reasons.contains(&Reason::DocumentGone) {
        let fault = Fault { message: freshness.explanation(), hint: freshness.next_step() };
        problems.push(CitationProblem { kind: ProblemKind::BadCitation, offset: 0, fault });
    }
    if force && !problems.is_empty() {
        return (Update::default(), problems);
    }
    replace_markers(freshness, &placed, &problems, &mut update);
    (update, problems)
}

fn replace_markers(
    freshness: &Freshness,
    placed: &[PlacedCitation],
    problems: &[CitationProblem],
    update: &mut Update,
) {
    let page = freshness.page;
    let mut ids = Ids::of(page);
    let holding = freshness.citations.iter().filter(|checked| checked.state.holds());
    let mut by_span: HashMap<&Span, String> =
        holding.filter_map(|checked| Some((checked.now.as_ref()?, checked.citation.id()?.to_owned()))).collect();
    // A marker stays as typed while any of its places is wrong, or a quote beside it is.
    let faulty: foldhash::HashSet<usize> = problems
        .iter()
        .flat_map(|problem| {
            match page.scan().block_at(problem.offset).filter(|_| problem.kind == ProblemKind::UnsupportedQuote) {
                Some(block) => {
                    page.scan().marks[page.scan().marks_in(&block.range)].iter().map(|mark| mark.range.start).collect()
                }
                None => vec![problem.offset],
            }
        })
        .collect();
    for mark in placed
        .chunk_by(|a, b| a.range == b.range)
        .filter(|mark| mark[0].id.is_none() && !faulty.contains(&mark[0].range.start))
    {
        let mut named = Vec::new();
        for PlacedCitation { span, .. } in mark {
            let id = by_span.entry(span).or_insert_with(|| {
                let id = ids.next(&span.path);
                update.records.push(CitationRecord {
                    id: Some(id.clone()),
                    replaces: None,
                    span: span.clone(),
                    pin: None,
                });
                id
            });
            named.push(id.clone());
        }
        update.edits.replace(mark[0].range.clone(), reference(&named, page.body(), &mark[0].range));
    }
}

fn replacement(checked: &CheckedCitation) -> Option<CitationRecord> {
    Some(CitationRecord::replacing(checked.citation.entry()?, checked.now.clone()?, None))
}

fn unplaceable(page: &Page, checked: &CheckedCitation) -> CitationProblem {
    let fault = checked.fault.as_deref().cloned().unwrap_or_else(|| Fault {
        message: format!("the text cited as {} can't be found today", checked.citation.label()),
        hint: "replace its footnote mark with ^[path:first-last], or refresh the page with `llmwiki synth`".into(),
    });
    CitationProblem {
        kind: ProblemKind::BadCitation,
        offset: checked.citation.offsets(page).first().copied().unwrap_or(0),
        fault,
    }
}

/// The updated pages, with `None` for each that came out the same.
fn apply_all(sources: &Sources, updates: Vec<(&Page, Update)>) -> Vec<Option<Page>> {
    let spans = updates.iter().flat_map(|(_, update)| &update.records).map(|record| &record.span);
    let pins = pin_all(sources, spans, Reach::Everywhere);
    let apply = |(before, mut update): (&Page, Update)| {
        if update.records.is_empty() && update.edits.is_empty() && update.document.is_none() && !update.unexpire {
            return None;
        }
        let mut page = before.clone();
        page.edit_body(update.edits);
        if !update.records.is_empty() {
            update.records.iter_mut().for_each(|record| record.pin = pins.get(&record.span).cloned());
            store(&mut page, &update.records, Retain::All);
        }
        if let Some(document) = &update.document {
            record_document(&mut page, sources, document, update.rehash);
        }
        if update.unexpire {
            page.edit(|frontmatter| frontmatter.remove("stale_after"));
        }
        (page.text() != before.text()).then_some(page)
    };
    updates.into_par_iter().map(apply).collect()
}

/// Records where a page's document is, under the key that the page already uses, and with `rehash` what it holds.
pub fn record_document(page: &mut Page, sources: &Sources, document: &RelPath, rehash: bool) {
    let hash = sources.get(document).ok().filter(|_| rehash).map(|text| text.fingerprint());
    let is_elsewhere = super::document_of(page, sources).as_ref() != Some(document);
    let by_source_file = page.meta.document.is_none() && page.yaml().contains("source_file");
    let old_hash = page.meta.document_hash;
    page.edit(|frontmatter| {
        match (is_elsewhere, by_source_file) {
            (true, true) => frontmatter.set("source_file", document),
            (true, false) => frontmatter.set("resource", &repo_uri(document, None)),
            (false, _) => {}
        }
        if let Some(hash) = hash.filter(|hash| Some(*hash) != old_hash) {
            frontmatter.set(keys::HASH, &hash);
        }
    });
}
