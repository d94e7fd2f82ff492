//! Gives each citation of a draft its footnote id, keeping the ids that the page already has.

use foldhash::{HashMap, HashSet};

use crate::evidence::{
    CheckedCitation, CitationRecord, CitationState, Freshness, Ids, PlacedCitation, PlacesById, markers, reference,
};
use crate::source::{Fingerprint, Sources, Span};
use crate::wiki::markdown::marker;
use crate::wiki::{Anchor, Edits, Page};

fn unavailable<'f, 'p>(freshness: &'f Freshness<'p>) -> impl Iterator<Item = &'f CheckedCitation<'p>> {
    freshness.citations.iter().filter(|checked| checked.state == CitationState::Unavailable)
}

/// The ids that a draft may use as they stand on the page. One whose passage is lost is not among them.
pub fn reusable_ids<'p>(freshness: &Freshness<'p>) -> PlacesById<'p> {
    let private: HashSet<&str> = unavailable(freshness).filter_map(|checked| checked.citation.id()).collect();
    let mut known = freshness.known(true);
    known.retain(|id, place| place.is_some() || private.contains(id));
    known
}

/// The text of a body, made to use the page's own footnotes where it must. Every line keeps its number.
///
/// A citation of someone's private source can't be checked here; handed back unchanged, it is carried over with its
/// pin. The footnotes of a page that was copied whole are dropped, since they are written afresh. One that the writer
/// made in their likeness is checked as the marker that it stands for.
pub fn with_stored_ids(text: &str, freshness: &Freshness) -> String {
    if freshness.citations.is_empty() && !text.contains("[^") {
        return text.to_owned();
    }
    let (page, draft) = (freshness.page, Page::of_body(&freshness.page.path, text.to_owned()));
    let imitated = draft.citations().iter().filter_map(|it| Some((it.label()?, marker(it.path.as_ref()?, it.lines))));
    let imitated: HashMap<&str, String> = imitated.filter(|(label, _)| !page.is_citation_label(label)).collect();
    let markers = markers(freshness);
    let by_marker: HashMap<&str, &str> = unavailable(freshness)
        .filter_map(|checked| checked.citation.id())
        .filter_map(|id| Some((markers.get(id)?.as_str(), id)))
        .collect();
    let (scan, mut edits) = (draft.scan(), Edits::default());
    for mark in &scan.marks {
        if let Some(id) = by_marker.get(&text[mark.range.clone()]) {
            edits.replace(mark.range.clone(), reference(&[(*id).to_owned()], text, &mark.range));
        } else if let Some(marker) = mark.label().and_then(|label| imitated.get(label)) {
            edits.replace(mark.range.clone(), marker);
        }
    }
    for footnote in scan.footnotes.iter().filter(|it| it.names_lines || page.is_citation_label(&it.label)) {
        edits.replace(footnote.range.clone(), "\n".repeat(text[footnote.range.clone()].matches('\n').count()));
    }
    edits.apply(text)
}

fn unavailable_citations(draft: &Page, freshness: &Freshness) -> Vec<CitationRecord> {
    let is_used = |checked: &&CheckedCitation| checked.citation.id().is_some_and(|id| !draft.uses_of(id).is_empty());
    let record = |checked: &CheckedCitation| Some(CitationRecord::keeping(checked.citation.stored()?, checked.was()?));
    unavailable(freshness).filter(is_used).filter_map(record).collect()
}

/// Replaces the draft's marks with footnote references, and returns the citations to store.
pub fn assign(
    draft: &Page,
    placed: &[PlacedCitation],
    freshness: &Freshness,
    edits: &mut Edits,
) -> Vec<CitationRecord> {
    let mut assigner = IdAssigner::new(draft, placed, freshness);
    for mark in placed.chunk_by(|a, b| a.range == b.range) {
        let ids: Vec<String> = mark.iter().map(|placed| assigner.id_for(placed)).collect();
        edits.replace(mark[0].range.clone(), reference(&ids, draft.body(), &mark[0].range));
    }
    let mut records = assigner.records;
    records.extend(unavailable_citations(draft, freshness));
    records
}

/// A citation that keeps its entry as it is if the new body cites its text again, so that branches don't collide over
/// line numbers.
pub struct KeptCitations {
    pub record: CitationRecord,
    pub now: Span,
}

pub fn kept_citations(sources: &Sources, old: &Freshness) -> Vec<KeptCitations> {
    let stands = |checked: &CheckedCitation| {
        let stored = checked.citation.stored().filter(|_| checked.state.holds() && !checked.is_doubtful())?;
        let (was, now) = (checked.was()?, checked.now.clone()?);
        if let Some(pin) = checked.pin_for_new_claims(sources) {
            let record =
                CitationRecord { pin: Some(pin), claims: None, ..CitationRecord::replacing(stored, now.clone()) };
            return Some(KeptCitations { record, now });
        }
        // A renamed document is followed as a whole.
        (was.path == now.path || old.document_now() != Some(&now.path)).then(|| KeptCitations {
            // The gate has held the new words against this very text.
            record: CitationRecord { claims: None, ..CitationRecord::keeping(stored, was) },
            now,
        })
    };
    old.citations.iter().filter_map(stands).collect()
}

/// Gives its old pin back to each citation in doubt that the writer was not shown, and so only copied.
pub fn keep_unshown_stale(records: &mut [CitationRecord], old: &Freshness, is_own_page: bool, shown: &[Fingerprint]) {
    for checked in old.citations.iter().filter(|checked| checked.is_doubtful() && !shown.contains(&checked.key())) {
        let Some((stored, was)) = checked.citation.stored().zip(checked.was()) else { continue };
        // The citations of a page that is folded in get new ids.
        let is_copy = |record: &&mut CitationRecord| {
            checked.now.as_ref() == Some(&record.span) && (!is_own_page || record.anchor == stored.anchor)
        };
        for record in records.iter_mut().filter(|record| record.pin.is_none()).filter(is_copy) {
            (record.span, record.pin) = (was.clone(), CitationRecord::keeping(stored, was.clone()).pin);
        }
    }
}

struct IdAssigner<'a> {
    /// For each place, the page's citations of it, once for each use and in the order of use.
    unchanged: HashMap<&'a Span, std::collections::VecDeque<&'a CheckedCitation<'a>>>,
    /// Citations whose place the draft doesn't name. A new citation nearby is taken for one of them, edited.
    spare: Vec<&'a CheckedCitation<'a>>,
    assigned: HashMap<Span, String>,
    fresh: Ids,
    records: Vec<CitationRecord>,
    recorded: HashSet<String>,
}

impl<'a> IdAssigner<'a> {
    fn new(draft: &Page, placed: &[PlacedCitation], freshness: &'a Freshness<'a>) -> Self {
        let by_id: HashMap<&str, &CheckedCitation> =
            freshness.citations.iter().filter_map(|checked| Some((checked.citation.id()?, checked))).collect();
        let cited: HashSet<&Span> = placed.iter().map(|placed| &placed.span).collect();
        let (mut unchanged, mut spare) =
            (HashMap::<_, std::collections::VecDeque<_>>::default(), Vec::<&CheckedCitation>::new());
        for checked in freshness.page.scan().marks.iter().filter_map(|mark| by_id.get(mark.label()?).copied()) {
            match checked.now.as_ref().filter(|now| cited.contains(now)) {
                Some(now) => unchanged.entry(now).or_default().push_back(checked),
                None if checked.state == CitationState::Unavailable => {}
                None => spare.push(checked),
            }
        }
        let mut fresh = Ids::of(freshness.page);
        fresh.avoid_those_of(draft);
        Self {
            unchanged,
            spare,
            assigned: HashMap::default(),
            fresh,
            records: Vec::new(),
            recorded: HashSet::default(),
        }
    }

    fn id_for(&mut self, placed: &PlacedCitation) -> String {
        let span = &placed.span;
        let same = self.unchanged.get_mut(span).and_then(|uses| uses.pop_front());
        if let (None, Some(id)) = (same, self.assigned.get(span)) {
            return id.clone();
        }
        let old = same.or_else(|| self.take_spare(span));
        let id = old.and_then(|checked| checked.citation.id()).map_or_else(|| self.fresh.next(span), str::to_owned);
        if self.recorded.insert(id.clone()) {
            self.records.push(CitationRecord::new(Anchor::Footnote(id.clone()), span.clone()));
        }
        self.assigned.insert(span.clone(), id.clone());
        id
    }

    fn take_spare(&mut self, span: &Span) -> Option<&'a CheckedCitation<'a>> {
        let overlaps = |checked: &&CheckedCitation| {
            checked.now.as_ref().is_some_and(|now| now.path == span.path && now.lines.overlaps(span.lines))
        };
        let lost_here =
            |checked: &&CheckedCitation| checked.state.is_lost() && checked.citation.path.as_ref() == Some(&span.path);
        let taken = self.spare.iter().copied().find(overlaps).or_else(|| self.spare.iter().copied().find(lost_here))?;
        self.spare.retain(|checked| !std::ptr::eq(*checked, taken));
        Some(taken)
    }
}
