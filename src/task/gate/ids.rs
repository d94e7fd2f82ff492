//! Gives each citation of a draft its footnote id, keeping the ids that the page already has.

use foldhash::{HashMap, HashSet};

use crate::evidence::{Checked, CitationState, Freshness, Ids, Known, Placed, Record};
use crate::source::Span;
use crate::task::draft::Draft;
use crate::task::syntax::markers;
use crate::wiki::{Edits, markdown};

fn unavailable<'f, 'p>(freshness: &'f Freshness<'p>) -> impl Iterator<Item = &'f Checked<'p>> {
    freshness.citations.iter().filter(|checked| checked.state == CitationState::Unavailable)
}

/// The ids that a draft may use as they stand on the page. One whose passage is lost is not among them.
pub fn known<'p>(freshness: &Freshness<'p>) -> Known<'p> {
    let private: HashSet<&str> = unavailable(freshness).filter_map(|checked| checked.citation.id()).collect();
    let mut known = freshness.known(true);
    known.retain(|id, place| place.is_some() || private.contains(id));
    known
}

/// A citation of someone's private source can't be checked here. Handed back unchanged, it is carried over with its pin.
pub fn keep_unavailable(mut draft: Draft, freshness: &Freshness) -> Draft {
    let markers = markers(freshness);
    let by_marker: HashMap<&str, &str> = unavailable(freshness)
        .filter_map(|checked| checked.citation.id())
        .filter_map(|id| Some((markers.get(id)?.as_str(), id)))
        .collect();
    for mark in &mut draft.scan.marks {
        if let Some(id) = by_marker.get(&draft.body[mark.range.clone()]) {
            mark.kind = markdown::MarkKind::Footnote((*id).to_owned());
        }
    }
    // The stored footnotes of a page that was copied whole are written afresh, so they define nothing.
    let stored: HashSet<&str> = freshness.page.meta.sources.iter().filter_map(|entry| entry.id.as_deref()).collect();
    let copied = draft.scan.footnotes.extract_if(.., |footnote| stored.contains(footnote.label.as_str()));
    draft.directives.extend(copied.map(|footnote| footnote.range));
    draft
}

pub fn carried(draft: &Draft, freshness: &Freshness) -> Vec<Record> {
    let is_used = |checked: &&Checked| {
        draft.scan.marks.iter().any(|mark| mark.label().is_some() && mark.label() == checked.citation.id())
    };
    let record = |checked: &Checked| {
        checked.citation.entry().zip(checked.was()).map(|(entry, was)| Record::replacing(entry, was, entry.pin.clone()))
    };
    unavailable(freshness).filter(is_used).filter_map(record).collect()
}

/// Replaces the draft's marks with footnote references, and returns the records in the page's own order.
pub fn assign(draft: &Draft, placed: &[Placed], freshness: &Freshness, edits: &mut Edits) -> Vec<Record> {
    let mut assigner = Assigner::new(draft, placed, freshness);
    for mark in placed.chunk_by(|a, b| a.range == b.range) {
        let ids: Vec<String> = mark.iter().map(|placed| assigner.id_for(placed)).collect();
        edits.replace(mark[0].range.clone(), crate::evidence::reference(&ids, &draft.body, &mark[0].range));
    }
    let mut records = assigner.records;
    for record in carried(draft, freshness) {
        for mark in draft.scan.marks.iter().filter(|mark| mark.label() == record.id.as_deref()) {
            edits.replace(
                mark.range.clone(),
                crate::evidence::reference(record.id.as_slice(), &draft.body, &mark.range),
            );
        }
        records.push(record);
    }
    let order: HashMap<&str, usize> = freshness
        .page
        .scan()
        .footnotes
        .iter()
        .enumerate()
        .map(|(at, footnote)| (footnote.label.as_str(), at))
        .collect();
    records.sort_by_key(|record| record.id.as_deref().and_then(|id| order.get(id)).copied().unwrap_or(usize::MAX));
    records
}

struct Assigner<'a> {
    /// For each place, the page's citations of it, once for each use and in the order of use.
    unchanged: HashMap<&'a Span, std::collections::VecDeque<&'a Checked<'a>>>,
    /// Citations whose place the draft doesn't name. A new citation nearby is taken for one of them, edited.
    spare: Vec<&'a Checked<'a>>,
    assigned: HashMap<Span, String>,
    fresh: Ids,
    records: Vec<Record>,
    recorded: HashSet<String>,
}

impl<'a> Assigner<'a> {
    fn new(draft: &Draft, placed: &[Placed], freshness: &'a Freshness<'a>) -> Self {
        let by_id: HashMap<&str, &Checked> =
            freshness.citations.iter().filter_map(|checked| Some((checked.citation.id()?, checked))).collect();
        let cited: HashSet<&Span> = placed.iter().map(|placed| &placed.span).collect();
        let (mut unchanged, mut spare) =
            (HashMap::<_, std::collections::VecDeque<_>>::default(), Vec::<&Checked>::new());
        for checked in freshness.page.scan().marks.iter().filter_map(|mark| by_id.get(mark.label()?).copied()) {
            match checked.now.as_ref().filter(|now| cited.contains(now)) {
                Some(now) => unchanged.entry(now).or_default().push_back(checked),
                None if checked.state == CitationState::Unavailable => {}
                None => spare.push(checked),
            }
        }
        let mut fresh = Ids::of(freshness.page);
        fresh.avoid(draft.scan.footnotes.iter().map(|footnote| footnote.label.as_str()));
        Self {
            unchanged,
            spare,
            assigned: HashMap::default(),
            fresh,
            records: Vec::new(),
            recorded: HashSet::default(),
        }
    }

    fn id_for(&mut self, placed: &Placed) -> String {
        let span = &placed.span;
        let same = self.unchanged.get_mut(span).and_then(|uses| uses.pop_front());
        if let (None, Some(id)) = (same, self.assigned.get(span)) {
            return id.clone();
        }
        let old = same.or_else(|| self.take_spare(span));
        let id =
            old.and_then(|checked| checked.citation.id()).map_or_else(|| self.fresh.next(&span.path), str::to_owned);
        if self.recorded.insert(id.clone()) {
            // An intact citation keeps its pin, so that its line doesn't change.
            let intact = same.filter(|checked| checked.state == CitationState::Intact);
            let pin = intact.and_then(|checked| checked.citation.entry()?.pin.clone());
            self.records.push(Record { id: Some(id.clone()), replaces: None, span: span.clone(), pin });
        }
        self.assigned.insert(span.clone(), id.clone());
        id
    }

    fn take_spare(&mut self, span: &Span) -> Option<&'a Checked<'a>> {
        let overlaps = |checked: &&Checked| {
            checked.now.as_ref().is_some_and(|now| now.path == span.path && now.lines.overlaps(span.lines))
        };
        let lost_here =
            |checked: &&Checked| checked.state.is_lost() && checked.citation.path.as_ref() == Some(&span.path);
        let taken = self.spare.iter().copied().find(overlaps).or_else(|| self.spare.iter().copied().find(lost_here))?;
        self.spare.retain(|checked| !std::ptr::eq(*checked, taken));
        Some(taken)
    }
}
