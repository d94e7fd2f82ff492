//! One pass over the sources that finds every place where any of a set of passages stands.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::line_index::{LineIndex, Occurrence, Passage, Surroundings, hash_block};
use super::pin::{Copies, Pin};
use crate::source::{self, Sources, Span};
use crate::workspace::{RelPath, Workspace};

/// For each passage's text hash, the files that hold it and where.
pub type OccurrenceIndex = HashMap<u64, Vec<(RelPath, Vec<Occurrence>)>>;

/// How far a new pin looks for copies of its text.
#[derive(Clone, Copy, PartialEq)]
pub enum CopySearch {
    Everywhere,
    /// Only in a tree of up to 4,000 sources, so that landing one page never costs a read of a huge one.
    SmallTrees,
}

const SMALL_TREE: usize = 4000;

pub fn find_occurrences<'a>(
    workspace: &Workspace,
    files: &[RelPath],
    passages: impl Iterator<Item = &'a Passage>,
) -> OccurrenceIndex {
    let mut by_anchor = HashMap::<u32, HashSet<(u16, u32)>>::default();
    let mut wanted = HashSet::default();
    for passage in passages {
        by_anchor.entry(passage.anchor).or_default().insert((passage.anchor_offset, passage.length));
        wanted.insert(passage.text);
    }
    let search = |path: &RelPath| {
        let text = source::read(workspace, path).ok()?;
        let index = LineIndex::new(path, &text);
        let mut found = HashMap::<u64, Vec<Occurrence>>::default();
        for (at, hash) in index.hashes.iter().enumerate() {
            let outlines = by_anchor.get(hash).into_iter().flatten();
            for lines in outlines.filter_map(|(offset, length)| index.around_anchor(at + 1, *offset, *length)) {
                if let Some(hash) = wanted.get(&hash_block(&text, lines).0) {
                    found.entry(*hash).or_default().push(index.occurrence(lines));
                }
            }
        }
        Some((path.clone(), found))
    };
    let mut all = OccurrenceIndex::default();
    for (path, found) in files.par_iter().filter_map(search).collect::<Vec<_>>() {
        for (hash, mut occurrences) in found {
            occurrences.sort_by_key(|occurrence| occurrence.lines);
            occurrences.dedup_by_key(|occurrence| occurrence.lines);
            all.entry(hash).or_default().push((path.clone(), occurrences));
        }
    }
    all
}

/// Pins for spans. A span that can't be read gets none.
pub fn pin_all<'a>(
    sources: &Sources,
    spans: impl IntoIterator<Item = &'a Span>,
    reach: CopySearch,
) -> HashMap<Span, Pin> {
    let mut by_file = HashMap::<&RelPath, HashSet<&Span>>::default();
    for span in spans {
        by_file.entry(&span.path).or_default().insert(span);
    }
    let pin_file = |(path, spans): (&RelPath, HashSet<&'a Span>)| {
        let Ok(text) = sources.get(path) else { return Vec::new() };
        let index = LineIndex::new(path, &text);
        spans.into_iter().filter(|span| text.has(span.lines)).map(|span| (span, Pin::new(&index, span.lines))).collect()
    };
    let pins: Vec<(&Span, Pin)> = Vec::from_iter(by_file).into_par_iter().flat_map_iter(pin_file).collect();
    let files = match reach {
        _ if pins.is_empty() => None,
        CopySearch::Everywhere => Some(sources.paths().to_vec()),
        CopySearch::SmallTrees => sources.workspace.sources_up_to(SMALL_TREE),
    };
    let occurrences =
        files.map(|files| find_occurrences(sources.workspace, &files, pins.iter().map(|(_, pin)| &pin.passage)));
    let finish = |(span, mut pin): (&Span, Pin)| {
        pin.copies = occurrences.as_ref().map(|occurrences| copies(&pin, &span.path, occurrences));
        (span.clone(), pin)
    };
    pins.into_iter().map(finish).collect()
}

fn copies(pin: &Pin, own: &RelPath, occurrences: &OccurrenceIndex) -> Copies {
    let holders = occurrences.get(&pin.passage.text).map_or(&[][..], Vec::as_slice);
    if holders.len() > Copies::MOST.into() {
        return Copies { files: Copies::MOST, likeness: Surroundings::BEST, paths: u16::MAX };
    }
    let mut copies = Copies::default();
    for (path, occurrences) in holders.iter().filter(|(path, _)| path != own) {
        let likeness = occurrences.iter().map(|copy| pin.surroundings.likeness(&copy.surroundings)).max();
        copies.files = (copies.files + 1).min(Copies::MOST);
        copies.likeness = copies.likeness.max(likeness.unwrap_or(0));
        copies.paths |= Copies::path_bits(path);
    }
    copies
}
