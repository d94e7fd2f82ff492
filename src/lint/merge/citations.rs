//! Which side's pin each citation of a merged body gets.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::Sides;
use super::prose::Piece;
use crate::evidence::{CitationRecord, Ids, Retain, forget, pinned_evidence, store};
use crate::source::Span;
use crate::wiki::{Edits, Page, SourceEntry, parse_repo_uri};
use crate::workspace::RelPath;

fn entry<'p>(page: &'p Page, id: &str) -> Option<&'p SourceEntry> {
    page.meta.sources.iter().find(|entry| entry.id.as_deref() == Some(id))
}

pub(super) fn record(entry: &SourceEntry, id: Option<&str>) -> Option<CitationRecord> {
    let (path, lines) = parse_repo_uri(&entry.resource)?;
    let record = CitationRecord::replacing(entry, Span::new(&path, lines?), entry.pin.clone());
    Some(CitationRecord { id: id.map(str::to_owned), ..record })
}

pub(super) fn file_of(entry: &SourceEntry) -> RelPath {
    parse_repo_uri(&entry.resource).map(|(path, _)| path).unwrap_or_default()
}

fn mark(id: &str) -> String {
    format!("[^{id}]")
}

/// Each branch gives its new citation the next free id, which is the same on both. Theirs gets another.
pub fn rename_clashes(base: Option<&Page>, ours: &Page, theirs: &mut Page) {
    let (before, Some(base)) = (theirs.clone(), base) else { return };
    let (mut ids, mut edits, mut renamed, mut clashing) = (Ids::of(ours), Edits::default(), Vec::new(), Vec::new());
    ids.avoid(before.meta.sources.iter().filter_map(|entry| entry.id.as_deref()));
    for own in &before.meta.sources {
        let Some(id) = own.id.as_deref().filter(|id| entry(base, id).is_none()) else { continue };
        if entry(ours, id).is_some_and(|other| pinned_evidence(other) != pinned_evidence(own)) {
            let new = ids.next(&file_of(own));
            let definitions = before.scan().footnotes.iter().filter(|it| it.label == id).map(|it| it.range.start);
            for at in before.uses_of(id).iter().copied().chain(definitions) {
                edits.replace(at..at + mark(id).len(), mark(&new));
            }
            renamed.extend(record(own, Some(&new)));
            clashing.push(own);
        }
    }
    theirs.edit_body(edits);
    forget(theirs, &clashing);
    store(theirs, &renamed, Retain::All, None);
}

/// Whose words rest on a citation.
#[derive(Clone, Copy, Default)]
struct CitationUse {
    ours: bool,
    theirs: bool,
}

pub struct Citations(Vec<CitationRecord>);

impl Citations {
    /// Where words of both sides rest on one id that they pinned differently, theirs is given a new id in `pieces`.
    pub fn choose(pages: Sides<&Page>, pieces: &mut [Piece]) -> Self {
        let mut reliance = reliance(pieces);
        let (mut ids, mut records) = (Ids::of(pages.ours), Vec::new());
        ids.avoid(pages.theirs.meta.sources.iter().filter_map(|entry| entry.id.as_deref()));
        let listed = [pages.ours, pages.theirs].into_iter().chain(pages.base).flat_map(|page| &page.meta.sources);
        for id in listed.filter_map(|entry| entry.id.as_deref()) {
            let Some(relied) = reliance.remove(id) else { continue };
            let entries = pages.map(|page| entry(page, id));
            let (Some(ours), Some(theirs)) = (entries.ours, entries.theirs) else {
                records.extend(
                    entries.ours.or(entries.theirs).or(entries.base.flatten()).and_then(|it| record(it, Some(id))),
                );
                continue;
            };
            let evidence = entries.map(|entry| entry.and_then(pinned_evidence));
            let chosen = match relied {
                _ if evidence.ours == evidence.theirs => {
                    let moved = entries.map(|entry| entry.map(|entry| (&entry.resource, &entry.pin))).settled();
                    if moved == Some(Some((&theirs.resource, &theirs.pin))) { theirs } else { ours }
                }
                CitationUse { ours: true, theirs: true } => {
                    let new = ids.next(&file_of(theirs));
                    pieces.iter_mut().for_each(|piece| cite_theirs_too(piece, id, &new));
                    records.extend(record(theirs, Some(&new)));
                    ours
                }
                CitationUse { theirs: true, .. } => theirs,
                CitationUse { ours: true, .. } => ours,
                // Both have the same words, so whichever looked at the evidence again has checked them.
                _ if evidence.settled() == Some(evidence.theirs) => theirs,
                _ => ours,
            };
            records.extend(record(chosen, Some(id)));
        }
        Self(records)
    }

    /// `page` has our frontmatter, and the merged body.
    pub fn store(self, pages: Sides<&Page>, page: &mut Page) {
        let Self(mut records) = self;
        // An item with no mark pins a link, or a file that another tool listed. It is known by what it says.
        let is_unmarked =
            |page: &Page, entry: &SourceEntry| entry.id.as_deref().is_none_or(|id| page.uses_of(id).is_empty());
        let has = |page: &Page, wanted: &SourceEntry| page.meta.sources.iter().any(|entry| entry == wanted);
        let in_base = |entry: &SourceEntry| pages.base.is_some_and(|base| has(base, entry));
        let is_dropped = |entry: &&SourceEntry| {
            if is_unmarked(pages.ours, entry) {
                in_base(entry) && !has(pages.theirs, entry)
            } else {
                records.iter().all(|record| record.id != entry.id)
            }
        };
        forget(page, &Vec::from_iter(pages.ours.meta.sources.iter().filter(is_dropped)));
        let is_new =
            |entry: &&SourceEntry| is_unmarked(pages.theirs, entry) && !in_base(entry) && !has(pages.ours, entry);
        let mut unmarked = Vec::from_iter(
            pages.theirs.meta.sources.iter().filter(is_new).filter_map(|it| record(it, it.id.as_deref())),
        );
        unmarked.retain(|new| new.id.is_none() || records.iter().all(|record| record.id != new.id));
        records.extend(unmarked);
        store(page, &records, Retain::All, None);
    }
}

/// For each id that the body uses. A citation covers the text back to the previous one in its paragraph.
fn reliance(pieces: &[Piece]) -> HashMap<String, CitationUse> {
    let (mut by_id, mut since_last) = (HashMap::<String, CitationUse>::default(), CitationUse::default());
    for piece in pieces {
        let texts = match piece {
            Piece::Shared(text) => vec![(text, false, false)],
            Piece::Ours(text) => vec![(text, true, false)],
            Piece::Theirs(text) => vec![(text, false, true)],
            Piece::Conflict { ours, theirs } => vec![(ours, true, false), (theirs, false, true)],
        };
        let mut labels = BTreeSet::new();
        for (text, ours, theirs) in texts.iter().filter(|(text, ..)| !text.is_empty()) {
            since_last = CitationUse { ours: since_last.ours || *ours, theirs: since_last.theirs || *theirs };
            labels.extend(text.split("[^").skip(1).filter_map(|rest| Some(rest.split_once(']')?.0)));
        }
        for label in &labels {
            let known = by_id.entry((*label).to_owned()).or_default();
            *known = CitationUse { ours: known.ours || since_last.ours, theirs: known.theirs || since_last.theirs };
        }
        if !labels.is_empty() || texts.iter().any(|(text, ..)| text.ends_with("\n\n")) {
            since_last = CitationUse::default();
        }
    }
    by_id
}

/// In a conflict each side keeps its own pin. Elsewhere a mark may cover words of both, and gets both.
fn cite_theirs_too(piece: &mut Piece, id: &str, new: &str) {
    match piece {
        Piece::Conflict { theirs, .. } => *theirs = theirs.replace(&mark(id), &mark(new)),
        Piece::Shared(text) | Piece::Ours(text) | Piece::Theirs(text)
            if !text.starts_with(&format!("{}:", mark(id))) =>
        {
            *text = text.replace(&mark(id), &(mark(id) + &mark(new)));
        }
        _ => {}
    }
}
