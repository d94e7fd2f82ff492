//! Taking from each kind of source, so that no changelog or test suite fills a list by itself.

use foldhash::HashMap;

use super::rank::{Ranked, sort};
use crate::source::Purpose;
use crate::wiki::Snapshot;

/// What the best passage of a kind keeps of its score, and how much less each further one does.
fn worth(purpose: Purpose) -> (f32, f32) {
    match purpose {
        Purpose::Document | Purpose::Implementation => (1.0, 0.97),
        Purpose::Documentation => (0.9, 0.85),
        Purpose::Test | Purpose::Example => (0.65, 0.8),
        Purpose::Changelog => (0.6, 0.6),
    }
}

/// `ranked` is sorted, and so is the result. A document that another replaces comes last.
pub fn vary(wiki: &Snapshot, mut ranked: Vec<Ranked>, most_of_a_file: usize) -> Vec<Ranked> {
    let (mut of_file, mut of_kind) = (HashMap::default(), HashMap::default());
    ranked.retain(|hit| {
        *of_file.entry(hit.span.path.clone()).and_modify(|count| *count += 1).or_insert(1) <= most_of_a_file
    });
    for hit in &mut ranked {
        let purpose = Purpose::of(wiki.workspace, &hit.span.path);
        let (first, decline) = worth(purpose);
        hit.score *= *of_kind.entry(purpose).and_modify(|share| *share *= decline).or_insert(first);
    }
    sort(&mut ranked);
    put_last(&mut ranked, |hit| wiki.replacement_of(&hit.span.path).is_some());
    ranked
}

/// Scores go on falling down the list.
pub fn put_last(ranked: &mut Vec<Ranked>, is_last: impl Fn(&Ranked) -> bool) {
    let last = Vec::from_iter(ranked.extract_if(.., |hit| is_last(hit)));
    let lowest = ranked.last().map_or(f32::MAX, |hit| hit.score);
    ranked.extend(last.into_iter().map(|hit| Ranked { score: hit.score.min(lowest), ..hit }));
}
